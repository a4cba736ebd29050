"""A PDF's title, date and fields: as the file states them, or where that is junk, as its first page shows."""

import re
from collections.abc import Callable
from ctypes import cast, create_string_buffer
from datetime import datetime
from itertools import groupby

from pypdfium2 import PdfDocument, raw

from trecqa.readers.dates import day, iso, parse_date
from trecqa.readers.fields import as_fields, bare_doi, keyword_list
from trecqa.readers.pdf.headings import Heading
from trecqa.readers.pdf.lines import HYPHENS, Line
from trecqa.text.spacing import squeeze

_KEYS = ("Title", "Author", "Subject", "Keywords", "CreationDate", "ModDate")
_JUNK = re.compile(
    r"""(?ix) [\0-\x1f\ufffd] | þÿ | Ã[^\x00-\x7f]  # wrongly encoded
    | ^\W*(?: untitled | unknown | unnamed | unspecified | anonymous | no.(?:title|job.name) | none | title | author
            | unbenannt | sans.titre | sin.título | (?:new.)?(?:do[ck]ument|presentation|(?:work)?book|slide|layout)
            | powerpoint.presentation | (?:windows.|microsoft.office.)?user | admin(?:istrator)? | owner )?
        (?:.document)? [\W\d]*+$  # a program's default
    | ^microsoft.\w+.-.| ^(?:doi|pii|https?|file|[a-z]):\S | ^(?:doi|pii): | \d\.\.\d+$
    | \.(?:pdf|docx?|od[tps]|rtf|txt|tex|dvi|e?ps|indd|qx[dp]|fm|pptx?|xlsx?|html?|md|jpe?g|png|tiff?)$"""
)
_CODE = re.compile(r"(?=[!-~]++$).*[\d_]")  # one word such as CMR10
_DATE = re.compile(
    r"(?:D:)?(\d{4})(?:(\d\d)(?:(\d\d)(?:(\d{4}(?:\d\d)?)([-+]\d\d(?:'?\d\d)?)?)?)?)?(?![\d/-])"
)
_LINE_TITLE = re.compile(r"(?=.{,80}$)\S+ .*[^.,;:]")
_SECTION = re.compile(r"(?i)1\.? |(?:table of )?contents$|abstract$|introduction$")
_MAX_TITLE = 300  # characters


def wide_string(ask: Callable[..., int], *arguments: object) -> str:
    """One of PDFium's strings. pypdfium2's own functions fail on one that is malformed."""
    buffer = create_string_buffer(size := ask(*arguments, None, 0))
    ask(*arguments, cast(buffer, raw.FPDF_WIDESTRING), size)
    return squeeze(buffer.raw[:-2].decode("utf-16-le", "replace").rstrip("\0"))


def stated(pdf: PdfDocument) -> dict[str, str]:
    return {key: wide_string(raw.FPDF_GetMetaText, pdf.raw, key.encode()) for key in _KEYS}


def title(info: dict[str, str], page: list[Line], headings: list[Heading], body_size: float) -> str:
    """A stated title of one word is mostly a file's or a font's name."""
    given = "" if _JUNK.search(info["Title"]) or _CODE.match(info["Title"]) else info["Title"]
    if " " in given or not given.isascii():
        return given
    return _shown_title(page, headings, body_size) or given


def _shown_title(page: list[Line], headings: list[Heading], body_size: float) -> str:
    """The largest type on the page, unless it only heads the first of several sections; or a line set apart."""
    lines = [line for line in page if not (line.turn or line.cells) and sum(map(str.isalpha, line.text)) > 2]
    runs = [list(run) for _, run in groupby(lines, lambda line: line.size)]
    largest = max((line.size for line in lines), default=0)
    if largest > 1.1 * body_size:
        # A journal's name may be a little larger than the title.
        run = max((run for run in runs if run[0].size > 0.9 * largest), key=lambda run: len(_text(run)))
        run = [line for at, line in enumerate(run) if run[0].baseline - line.baseline <= 2 * at * line.size]
    elif len(lines) > 1 and lines[0].baseline - lines[1].baseline > 1.6 * body_size:
        run = lines[:1] if _LINE_TITLE.fullmatch(lines[0].text) and not lines[0].tabs else []
    else:
        return ""
    peers = sum(heading.lines[-1].size == run[0].size for heading in headings) if run else 0
    is_cover = len(page) < 15 and peers != len(headings)
    text = _text(run)
    return text if (peers < 2 or is_cover) and len(text) <= _MAX_TITLE and not _SECTION.match(text) else ""


def _text(lines: list[Line]) -> str:
    return re.sub(f"[{HYPHENS}] ?", "-", " ".join(line.text for line in lines)).rstrip("*∗†‡ ")


def date(info: dict[str, str]) -> str | None:
    """Some programs, having no clock, write the first second of 1970."""
    dates = map(_date, (info["CreationDate"], info["ModDate"]))
    return next((each for each in dates if each and each >= "1971"), None)


def _date(text: str) -> str | None:
    if not (match := _DATE.match(text)):
        return parse_date(text.removeprefix("D:"))
    year, month, number, time, zone = match.groups()
    zone = (zone or "").replace("'", "")
    try:
        return iso(datetime.fromisoformat(f"{year}{month}{number}T{time}{zone}"))
    except ValueError:
        return day(int(year), int(month or 1), int(number or 1))


def fields(info: dict[str, str], page: list[Line]) -> dict[str, str]:
    """A page with several DOIs is a list of references."""
    texts = (line.text for line in page if "10." in line.text)
    dois = {doi.rstrip("]>" if "(" in doi else "]>)") for text in texts if (doi := bare_doi(text))}
    author, keywords = ("" if _JUNK.search(info[key]) else info[key] for key in ("Author", "Keywords"))
    # `Ruiz, Ana` is one name.
    names = re.split(r",? and |, ", author)
    return as_fields(
        author=names if all(" " in name for name in names) else author,
        keywords=keyword_list(keywords),
        doi=bare_doi(f"{info['Subject']} {info['Title']}") or (dois if len(dois) == 1 else ""),
    )
