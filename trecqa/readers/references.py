"""RIS and MEDLINE, the two tagged formats in which references are exported."""

import re
from collections.abc import Iterator

from trecqa.readers.dates import printed_day
from trecqa.readers.document import Document, mesh_field, one_line, paragraphs
from trecqa.readers.prose import lowered, raised
from trecqa.readers.source import Source

_RIS_RECORD = re.compile(r"^\ufeff?TY  ?- ", re.MULTILINE)  # files joined end to end keep their marks
_RIS_TAG = re.compile(r"^([A-Z][A-Z0-9])  ?-(?: |$)", re.MULTILINE)
_MEDLINE_RECORD = re.compile(r"^PMID- *\d", re.MULTILINE)
_MEDLINE_TAG = re.compile(r"^([A-Z][A-Z0-9 ]{3})- ?", re.MULTILINE)
_SCRIPT = re.compile(r"<(sup|sub|inf)>(?:<[ib]>)?([^<]*+)", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:i|b|em|strong|sub|sup|inf|p|br)\s*/?>", re.IGNORECASE)


def read_ris(source: Source) -> Iterator[Document]:
    for line, record in source.records(_RIS_RECORD):
        tags = _tags(record, _RIS_TAG)
        # Exports give the year in one tag and the day, with or without its year, in another.
        year, date = _first(tags, "PY", "Y1"), _first(tags, "DA")
        yield Document(
            _untagged(paragraphs(tags.get("AB") or tags.get("N2") or ())),
            _untagged(_first(tags, "TI", "T1", "CT", "BT")),
            _first(tags, "ID", "DO", "AN").removeprefix("https://doi.org/"),
            date=printed_day(date if year[:4] in date and date else year),
            line=line,
        )


def read_medline(source: Source) -> Iterator[Document]:
    for line, record in source.records(_MEDLINE_RECORD):
        tags = _tags(record, _MEDLINE_TAG)
        yield Document(
            paragraphs(map(one_line, tags.get("AB") or tags.get("OAB") or ())),
            _first(tags, "TI", "BTI"),
            tags["PMID"][0].split()[0],
            date=printed_day(_first(tags, "DP")),
            line=line,
            fields=mesh_field(map(one_line, tags.get("MH", ()))),
        )


def _tags(record: str, tag: re.Pattern[str]) -> dict[str, list[str]]:
    """Each tag's values. A value runs on over untagged lines, and whatever follows RIS's `ER` is left out."""
    tags: dict[str, list[str]] = {}
    parts = tag.split(record)
    for name, value in zip(parts[1::2], parts[2::2], strict=True):
        if name == "ER":
            break
        if value.strip():
            tags.setdefault(name.rstrip(), []).append(value)
    return tags


def _untagged(text: str) -> str:
    def script(match: re.Match[str]) -> str:
        before = match.string[match.start() - 1 : match.start()]
        return (raised if match[1].lower() == "sup" else lowered)(before, match[2])

    return _INLINE_TAG.sub("", _SCRIPT.sub(script, text.replace("</sup><sup>", ""))) if "<" in text else text


def _first(tags: dict[str, list[str]], *names: str) -> str:
    return next((one_line(tags[name][0]) for name in names if name in tags), "")
