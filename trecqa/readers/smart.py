"""SMART's dot format, and OHSUMED's variety of it."""

import re
from collections.abc import Iterator

from trecqa.errors import InputError
from trecqa.readers.dates import day, printed_day
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.fields import as_fields, mesh_names
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

_RECORD = re.compile(r"^\.I(?!\S)", re.MULTILINE)
_FIELD = re.compile(r"\n\.([A-Z])[ \t]*$", re.MULTILINE)
_ISSUE = re.compile(r" (\d\d)(\d\d);")  # the year and month in OHSUMED's `Am J Emerg Med 8703; 4(6):491-5`


def read_smart(source: Source) -> Iterator[Document]:
    for line, record in source.records(_RECORD):
        first, *rest = _FIELD.split(record)
        if len(words := first.split()) != 2:
            raise InputError(
                f"line {line}: wanted `.I` and an id, then fields such as `.W` on their own lines"
            )
        values: dict[str, list[str]] = {}
        for letter, value in zip(rest[::2], rest[1::2], strict=True):
            values.setdefault(letter, []).append(value)
        fields = {letter: paragraphs(parts) for letter, parts in values.items()}
        title = squeeze(fields.get("T", ""))
        if "U" in fields:
            yield _ohsumed(fields, title, line)
        else:
            # Queries ask for authors and keywords too. `.C`, `.N` and `.X` are codes and citation counts.
            text = paragraphs(fields.get(letter, "") for letter in "WKAB")
            id = words[1].lstrip("0") or "0"  # qrels leave out the padding
            about = as_fields(author=fields.get("A", "").split("\n"), keywords=fields.get("K", "").split(","))
            date = printed_day(fields.get("B", "")[:100])
            yield Document(text, title, id, date=date, line=line, fields=about)


def _ohsumed(fields: dict[str, str], title: str, line: int) -> Document:
    mesh = squeeze(fields.get("M", "")).removesuffix(".")
    issue = _ISSUE.search(fields.get("S", ""))
    return Document(
        fields.get("W", ""),
        title,
        fields["U"],
        date=day(1900 + int(issue[1]), int(issue[2])) if issue else None,
        line=line,
        fields=as_fields(
            author=fields.get("A", "").removesuffix("."),
            journal=issue.string[: issue.start()] if issue else "",
            mesh=mesh_names(mesh.split(";")),
        ),
    )
