"""BibTeX and BibLaTeX.

bibtexparser does not join values with `#`, and sets aside an entry that repeats a key or a field, as exports do.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from trecqa.errors import InputError
from trecqa.readers.dates import published
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.fields import as_fields, bare_doi, keyword_list
from trecqa.readers.references import untagged
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

_ON_ITS_LINE = re.compile(r"^[ \t\ufeff]*+@\w++[ \t]*+[{(]", re.MULTILINE)
_ENTRY = re.compile(r"%[^\n]*+|@(\w++)\s*+[{(]")
_KEY = re.compile(r"([^,=}\n]*+)(?:,|(?=\s*+[})]))")
_NAME = re.compile(r"(?>(?:[\s,]|%[^\n]*+)*)(?:([^\s=,{}()%@][^=,{}\n]*+)\s*+=|[})]|\Z)")
_PIECE = re.compile(r'\s*+(?:([{"])|([^\s#,{}()"]*+))')
_JOINED = re.compile(r"\s*+#")
_LINE = re.compile(r"\s*+([\w-]++) ?= ?\{(.*)\},?")
_MARK = re.compile(r'\\[\\"]|[{}"]')
_MATHS = re.compile(r"\$(?=\S)[^$]{1,300}+(?<=\S)\$(?!\d)")
_BARE_SIGN = re.compile(rf"\\.|{_MATHS.pattern}|[%&_#$]")
_TIE = re.compile(r"(?<=\S)~(?=\w)")
_AND = re.compile(r"\s+and\s+(?![^{}]{0,200}})", re.IGNORECASE)


def read_bibtex(source: Source) -> Iterator[Document]:
    macros: dict[str, str] = {}
    faults, keys = [], set[str]()
    for line, text in source.records(_ON_ITS_LINE):
        at = counted = 0
        while entry := _ENTRY.search(text, at):
            at, kind = entry.end(), (entry[1] or "comment").lower()
            line, counted = line + text.count("\n", counted, entry.start()), entry.start()
            if kind in ("comment", "preamble"):
                continue
            key = None if kind == "string" else _KEY.match(text, at)
            try:
                values, at = _values(text, key.end() if key else at, macros, source)
            except ValueError as error:
                if not (key and (values := _by_line(text[key.end() :]))):
                    faults.append(f"line {line}: {error}")
                    break
                at = len(text)
            if kind == "string":
                macros |= values
            else:
                document = _document(key[1].strip() if key else "", values, line)
                is_repeated = document.id in keys  # Scopus gives one key to an author's papers of a year
                yield replace(document, id=document.fields.get("doi", "")) if is_repeated else document
                keys.add(document.id)
    if faults and not keys:
        raise InputError(faults[0])
    for fault in faults:
        source.unread(fault)


def _values(text: str, at: int, macros: dict[str, str], source: Source) -> tuple[dict[str, str], int]:
    """An entry's values by name, and where it ends."""
    values, start = dict[str, str](), at
    while (name := _NAME.match(text, at)) and name[1]:
        pieces = []
        joined: re.Match[str] | None = name
        while joined and (piece := _PIECE.match(text, joined.end())):
            if piece[1]:
                at = _closing(text, piece.end(), piece[1])
                pieces.append(text[piece.end() : at - 1])
            else:
                at = piece.end()
                pieces.append(macros.get(piece[2].lower(), piece[2]))
                source.allowance.spend(len(pieces[-1]))  # macros can double each other
            joined = _JOINED.match(text, at)
        key, value = name[1].strip().lower(), "".join(pieces)
        if key not in values:
            values[key] = value
        elif key == "keywords":
            values[key] += f"; {value}"
    if not name:
        raise ValueError("the entry has something other than `name = {value}` in it")
    is_closed = name[0].endswith(("}", ")"))  # or else a stray brace may have taken in the rest
    return values if is_closed else _by_line(text[start:]) or values, name.end()


def _by_line(text: str) -> dict[str, str]:
    """Exports leave stray braces in abstracts, but write each value on a line of its own."""
    *lines, last = text.strip().split("\n")
    values = [_LINE.fullmatch(line.rstrip()) for line in lines]
    return {value[1].lower(): value[2] for value in values if value} if last == "}" and all(values) else {}


def _closing(text: str, at: int, opening: str) -> int:
    depth = int(opening == "{")
    for mark in _MARK.finditer(text, at):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not depth and mark[0] == ("}" if opening == "{" else '"'):
            return mark.end()
    raise ValueError("a brace or a quote of the entry is not closed")


def _document(key: str, values: dict[str, str], line: int) -> Document:
    def first(*names: str) -> str:
        return next((values[name] for name in names if values.get(name)), "")

    listed = (_plain(values.get(name, "")) for name in ("keywords", "author_keywords", "keywords-plus"))
    authors = _AND.split(squeeze(first("author", "editor")))
    doi = bare_doi(re.sub(r"[\\{}]", "", first("doi")))
    date = _plain(first("date") or f"{first('month')} {first('day')}")
    return Document(
        paragraphs(map(_plain, re.split(r"\n\s*?\n", first("abstract")))),
        ": ".join(filter(None, map(_plain, (first("title", "booktitle"), first("subtitle"))))),
        key or doi,
        date=published(_plain(first("year", "date")), date),
        line=line,
        fields=as_fields(
            author=(_plain(each) for each in authors if each != "others"),
            journal=_plain(first("journal", "journaltitle", "booktitle")),
            doi=doi,
            keywords=(keyword for each in listed for keyword in keyword_list(each)),
        ),
    )


def _plain(value: str) -> str:
    """Exports often leave `%`, `&`, `_` and the dollar unescaped, though TeX would take them for markup."""
    value = untagged(value)
    if "\\" not in value and not _MATHS.search(value):
        return squeeze(_TIE.sub(" ", re.sub("[{}]", "", value)).replace("---", "—").replace("--", "–"))
    from trecqa.readers.texts.latex import latex_text

    escaped = _BARE_SIGN.sub(lambda sign: sign[0] if len(sign[0]) > 1 else f"\\{sign[0]}", value)
    return squeeze(latex_text(escaped))
