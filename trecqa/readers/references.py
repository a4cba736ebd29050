"""The tagged formats in which references are exported: RIS, MEDLINE, Web of Science, RefWorks and EndNote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from html import unescape

from trecqa.errors import InputError
from trecqa.files import check_size
from trecqa.readers.dates import published
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.fields import as_fields, bare_doi, mesh_names
from trecqa.readers.prose import as_subscript, as_superscript
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

_TagValues = dict[str, list[str]]

_SCRIPT = re.compile(r"<(sup|sub|inf)>(?:<[ib]>)?([^<]*+)", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:i|b|u|em|strong|italic|bold|scp|sub|sup|inf)\s*+/?>", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"\s?(?>(?:</?(?:p|br|h\d|jats:(?:p|sec|title))\s*+/?>\s*+)+)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass(frozen=True)
class _Dialect:
    """How a tag is written, and which tags hold each part of a reference, the preferred first."""

    tag: str
    first: str  # a second one begins the next record, even without `ER` before it
    title: str
    abstract: str
    id: str
    year: str
    date: str
    author: str
    journal: str
    doi: str
    keywords: str
    mesh: str = ""
    month_and_day: str = ""
    by_line: str = ""  # each line of these is a value


_RIS = _Dialect(
    tag=r"\ufeff?([A-Z][A-Z0-9])  ?-(?: |$)",  # files joined end to end keep their marks
    first="TY",
    title="TI T1 CT BT",
    abstract="AB N2",
    id="ID DO AN",
    year="PY Y1",
    date="DA",
    month_and_day="Y2 Y3",  # Rayyan's; other programs put a whole date of access there
    author="AU A1",
    journal="JF T2 JO JA J1 J2",
    doi="DO DI",
    keywords="KW",
    by_line="AU A1 KW",
)
_MEDLINE = _Dialect(
    tag=r"\ufeff?([A-Z][A-Z0-9 ]{3})- ?",
    first="PMID",
    title="TI BTI TT",
    abstract="AB OAB",
    id="PMID",
    year="DP",
    date="",
    author="FAU AU CN",
    journal="JT TA",
    doi="AID LID",
    keywords="OT",
    mesh="MH",
)
_WEB_OF_SCIENCE = _Dialect(
    tag=r"\ufeff?([A-Z][A-Z0-9])(?: |$)",
    first="PT",
    title="TI",
    abstract="AB",
    id="UT DI",
    year="PY EY",
    date="PD EA",
    author="AF AU CA",
    journal="SO",
    doi="DI",
    keywords="DE ID",
    by_line="AF AU CA",
)
_REFWORKS = _Dialect(
    # Nothing marks a line that runs on, so `US adults` must not be taken for a tag.
    tag=r"\ufeff?([AKTU]\d\d?|A[BDNV]|C[LNR]|D[BOS]|ED|FD|I[DPS]|J[FO]|L[AKL]|NO|O[LPT]|P[BP]|PMC?ID|R[DT]"
    r"|S[FLNPRT]|UL|VO|W[PTV]|YR)(?: |$)",
    first="RT",
    title="T1",
    abstract="AB",
    id="ID DO",
    year="YR",
    date="FD",
    author="A1",
    journal="JF JO T2",
    doi="DO",
    keywords="K1",
)
_ENDNOTE = _Dialect(
    tag=r"\ufeff?%(\S)(?: |$)",
    first="0",
    title="T",
    abstract="X",
    id="F R M",
    year="D",
    date="8",
    author="A",
    journal="J B",
    doi="R",
    keywords="K",
    by_line="K",
)


def _read(dialect: _Dialect, source: Source) -> Iterator[Document]:
    return (_document(dialect, tags, line) for line, tags in _records(dialect, source))


read_ris = partial(_read, _RIS)
read_medline = partial(_read, _MEDLINE)
read_web_of_science = partial(_read, _WEB_OF_SCIENCE)
read_refworks = partial(_read, _REFWORKS)
read_endnote = partial(_read, _ENDNOTE)


def noted_ris(source: Source) -> Iterator[tuple[Document, dict[str, str]]]:
    """Each reference with its notes of the form `name: value`."""
    for line, tags in _records(_RIS, source):
        notes = (note.partition(":") for note in tags.get("N1", []))
        yield (
            _document(_RIS, tags, line),
            {name.strip(): value.strip() for name, colon, value in notes if colon},
        )


def _records(dialect: _Dialect, source: Source) -> Iterator[tuple[int, _TagValues]]:
    """Each record's first line and its tags' values. A value runs on over untagged lines."""
    tag_at = re.compile(dialect.tag).match
    lines: dict[str, list[list[str]]] = {}
    value: list[str] = []
    last, first_line, size, stray = None, 0, 0, False
    for number, line in enumerate(source.lines(), 1):
        tag = tag_at(line)
        if not tag or (dialect is _RIS and last and _is_wrapped(tag, last)):
            value.append(line)
            stray = stray or bool(line.strip())
            check_size(size := size + len(line), "a record")
            continue
        name, last = tag[1].rstrip(), tag
        if lines and (name == "ER" or (name == dialect.first and name in lines)):
            yield first_line, _joined(lines)
            lines, size = {}, 0
        value = [line[tag.end() :]]
        if name not in ("ER", "EF", "FN", "VR"):  # the last three stand around Web of Science's records
            first_line = first_line if lines else number
            lines.setdefault(name, []).append(value)
    if lines:
        yield first_line, _joined(lines)
    elif stray and not last:
        raise InputError("it holds no records of the kind that its name says")


def _is_wrapped(tag: re.Match[str], last: re.Match[str]) -> bool:
    """Whether a line of a title or an abstract only looks like a tag of RIS, as `T2 - weighted` does."""
    if "  -" in tag[0] or last[1] not in ("TI", "T1", "AB", "N2") or tag[1] in ("ER", "TY", "AB"):
        return False
    return "  -" in last[0] or (tag[1] in ("T1", "T2") and tag.string[tag.end() :][:1].islower())


def _joined(lines: dict[str, list[list[str]]]) -> _TagValues:
    values = {name: [*filter(str.strip, map("\n".join, each))] for name, each in lines.items()}
    return {name: each for name, each in values.items() if each}


def _document(dialect: _Dialect, tags: _TagValues, line: int) -> Document:
    def values(name: str) -> list[str]:
        found = tags.get(name, [])
        return "\n".join(found).split("\n") if found and name in dialect.by_line.split() else found

    def preferred(names: str) -> list[str]:
        return next((values(name) for name in names.split() if name in tags), [""])

    def every(names: str) -> list[str]:
        return [value for name in names.split() for value in values(name)]

    doi = bare_doi(" ".join(every(dialect.doi)))
    ids = (
        doi if name in dialect.doi.split() else tags[name][0] for name in dialect.id.split() if name in tags
    )
    abstract = preferred(dialect.abstract)
    if dialect in (_MEDLINE, _ENDNOTE):  # whose lines are wrapped, and never paragraphs
        abstract = [*map(squeeze, abstract)]
    elif dialect is _WEB_OF_SCIENCE:
        abstract = [re.sub(r"\n +", "\n", text) for text in abstract]
    month_and_day = " ".join(each for each in every(dialect.month_and_day) if each.strip().isdigit())
    return Document(
        untagged(paragraphs(abstract)),
        squeeze(untagged(preferred(dialect.title)[0])),
        next((each.strip().partition("\n")[0] for each in ids if each), ""),
        date=published(preferred(dialect.year)[0], preferred(dialect.date)[0] or month_and_day),
        line=line,
        fields=as_fields(
            author=map(untagged, preferred(dialect.author)),
            journal=untagged(preferred(dialect.journal)[0]),
            doi=doi,
            keywords=(untagged(each).lstrip("* ") for each in every(dialect.keywords)),
            mesh=mesh_names(every(dialect.mesh)),
        ),
    )


def untagged(text: str) -> str:
    """Publishers' abstracts come with some of HTML's tags and entities."""

    def script(match: re.Match[str]) -> str:
        before = match.string[match.start() - 1 : match.start()]
        return (as_superscript if match[1].lower() == "sup" else as_subscript)(before, match[2])

    if "<" in text:
        text = _INLINE_TAG.sub("", _SCRIPT.sub(script, text.replace("</sup><sup>", "")))
        text = _BLOCK_TAG.sub("\n\n", text).strip()
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)
