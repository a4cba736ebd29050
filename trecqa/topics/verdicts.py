"""A table's column of verdicts, and the documents that its rows are about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.errors import InputError
from trecqa.ingest.parsing import escape
from trecqa.readers.document import USUAL_COLUMNS, Columns, Document, storable
from trecqa.readers.headers import Row
from trecqa.readers.layout import find_column, find_layout, plain_name
from trecqa.readers.references import noted_ris
from trecqa.readers.source import opened
from trecqa.readers.tables import Sheet
from trecqa.store import documents
from trecqa.text.terms import words
from trecqa.topics.labelled import listed, read_table

_USUAL = ("verdict", "judgement", "judgment", "included", "include", "label_included", "relevant", "decision")
_YES = "1 yes y true t include included relevant accept accepted keep"
_NO = "0 no n false f exclude excluded irrelevant notrelevant notincluded reject rejected"
_UNDECIDED = "maybe undecided unsure unclear unseen notseen conflict na nan none null ? - -1"
_VERDICTS = {
    word: verdict
    for said, verdict in ((_YES, True), (_NO, False), (_UNDECIDED, None))
    for word in said.split()
}
_OPENING = 1000  # characters of a text that tell two records of one title apart

Key = tuple[str, ...]


class JudgedRow(NamedTuple):
    line: int
    relevant: bool
    keys: list[Key]  # what may name its document, the surest first


def read_verdicts(path: Path, topic: str, label: str | None, columns: Columns) -> list[JudgedRow]:
    """The rows that say yes or no. Of a file that was exported for several topics, only those of this one."""
    names = [label] if label else [*_USUAL, "label"]
    table = _references(path, names) if path.suffix.lower() == ".ris" else read_table(path, names)
    if (at := find_column(table.header, names)) is None:
        wanted = f"wanted a column named {label}" if label else "name the column of verdicts with --label"
        raise InputError(f"{path}: {wanted}; it has {listed(table)}")
    rows = _rows_of(topic, table, path)
    said = [_plain(row.cells[at]) for row in rows]
    if "-1" in said and not any(_VERDICTS.get(each) is False for each in said):
        raise InputError(f"{path}: -1 may mean no or not judged; write 0 for no, and leave the others empty")
    for row, word in zip(rows, said, strict=True):
        if word and word not in _VERDICTS:
            raise InputError(
                f"{path}, line {row.line}: {row.cells[at][:40]!r} in the column {table.header[at]} is no verdict; "
                "write yes or no, 1 or 0, or nothing"
            )
    layout = find_layout(_without(table, at), columns)
    exact = find_column(table.header, ["docno"])
    return [
        JudgedRow(row.line, verdict, _row_keys(layout.document(row.cells, row.line), exact, row.cells))
        for row, word in zip(rows, said, strict=True)
        if (verdict := _VERDICTS.get(word)) is not None
    ]


def match(db: Database, path: Path, rows: Sequence[JudgedRow]) -> tuple[dict[int, bool], list[int]]:
    """The verdict of each document by its id, and the lines of the rows that name none, or not just one."""
    holders = _documents_by_key(db, {key for row in rows for key in row.keys})
    chosen: dict[int, JudgedRow] = {}
    unmatched = []
    for row in rows:
        # Records with the same title and text are the same record, however many there are.
        fitting = (ids for key in row.keys if (ids := holders[key]) and (not ids[1:] or key[0] == "text"))
        if not (found := next(fitting, [])):
            unmatched.append(row.line)
        for id in found:
            if (other := chosen.setdefault(id, row)).relevant != row.relevant:
                raise InputError(f"{path}: lines {other.line} and {row.line} judge one document differently")
    if not chosen:
        raise InputError(
            f"{path}: no row with a yes or a no has the id, DOI or title of a document here; index them first"
        )
    return {id: row.relevant for id, row in chosen.items()}, unmatched


def _rows_of(topic: str, table: Sheet, path: Path) -> list[Row]:
    """In a table that is no export, a column named `topic` may mean anything."""
    if (column := find_column(table.header, ["topic"])) is None:
        return table.rows
    names = [row.cells[column].strip().removeprefix("'").casefold() for row in table.rows]
    own = [row for row, name in zip(table.rows, names, strict=True) if name == topic.casefold()]
    others = sorted(set(filter(None, names)))
    if not own and others[1:] and {"docno", "verdict"} <= set(table.header):
        raise InputError(
            f"{path} has the judgements of several topics ({', '.join(others)[:200]}), and none of {topic}; "
            "export just one of them"
        )
    return own or table.rows


def _references(path: Path, names: Sequence[str]) -> Sheet:
    """An RIS file as a table, with a column for each note that gives a verdict or its topic."""
    try:
        with opened(path, USUAL_COLUMNS) as source:
            records = list(noted_ris(source))
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    present = list(dict.fromkeys(name for _, notes in records for name in notes))
    if (at := find_column(present, names)) is None:
        raise InputError(f"{path}: no reference has a note such as `N1  - {names[0]}: yes`")
    noted = (present[at], "topic")
    rows = []
    for each, notes in records:
        cells = each.id, each.title, each.text, each.fields.get("doi", "")
        rows.append(Row(each.line or 0, (*cells, *(notes.get(name, "") for name in noted))))
    return Sheet(("docno", "title", "abstract", "doi", *noted), rows)


def _plain(cell: str) -> str:
    """A spreadsheet may write 1 as 1.0 or 1,00."""
    with suppress(ValueError):
        return f"{float(cell.replace(',', '.').replace('−', '-')):g}"
    return plain_name(cell)


def _without(table: Sheet, column: int) -> tuple[str, ...]:
    return tuple("" if at == column else name for at, name in enumerate(table.header))


def _row_keys(row: Document, docno: int | None, cells: Sequence[str]) -> list[Key]:
    """Two files may each number their rows from 1, so an id counts only if the title does not speak against it."""
    row = storable(row)
    name = escape(row.id.removeprefix("'"))  # which an export puts before what looks like a formula
    title, text = _words(row.title), _words(row.text)
    keys: list[Key] = [("docno", cells[docno].strip().removeprefix("'"), title)] if docno is not None else []
    keys += [("id", name, title or text), *_content_keys(title, text, row.fields)]
    return keys if title else [*keys, ("id", name, "")]  # its text may be only the reader's note


def _documents_by_key(db: Database, wanted: set[Key]) -> defaultdict[Key, list[int]]:
    holders = defaultdict(list)
    names = documents.names(db)
    for document in documents.between(db, 0, documents.last_id(db)):
        title, text = _words(document.title), _words(document.text)
        keys = {("docno", document.docno, beside) for beside in ("", title)}
        keys |= {("id", names[document.id], beside) for beside in ("", title, text)} | {("text", "", text)}
        for key in wanted.intersection([*keys, *_content_keys(title, text, document.fields)]):
            holders[key].append(document.id)
    return holders


def _content_keys(title: str, text: str, fields: Mapping[str, str]) -> Iterator[Key]:
    if doi := fields.get("doi"):
        yield "doi", doi.casefold()
    if text:
        yield "text", title, text
    if title:
        yield "title", title


def _words(text: str) -> str:
    return " ".join(words(" ".join(text[: 2 * _OPENING].split())[:_OPENING])).casefold()
