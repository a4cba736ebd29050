"""HTML as prose: the article of a page, or the whole of a fragment."""

import re
from collections.abc import Iterator
from operator import itemgetter

from selectolax.lexbor import LexborHTMLParser

from trecqa.errors import InputError
from trecqa.files import decode
from trecqa.readers.boilerplate import around, article, strip_marks
from trecqa.readers.document import Document
from trecqa.readers.looks import is_unclosed
from trecqa.readers.metadata import described
from trecqa.readers.source import Source
from trecqa.readers.walker import walk
from trecqa.text.spacing import squeeze

# The names of `meta` elements, without their scheme and separators; for a date, the best first.
_FIELDS = {
    "author": "author authors creator byl",
    "keywords": "keywords keyword newskeywords subject tag",
    "doi": "doi identifier",
    "journal": "journaltitle publicationname",
    "date": """publishedtime datepublished publicationdate publishdate publisheddate published pubdate
        originalpublicationdate dateissued issued date onlinedate datecreated created""",
}
_SCHEME = re.compile(
    r"^(?:og|article|citation|bepress_citation|dc|dcterms|prism|sailthru|parsely)[-.:_]|[-.:_]"
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{4,40})"')
_DATED = """time, [itemprop^=date], [class*=date i], [class*=byline i], [class*=publish i], [class*=posted i],
    [id*=lastmod]"""
_DATE_NAME = re.compile(
    r"(?<![a-z])(?:(?:pub|post|entry|article)?date|byline|publish|posted|lastmod)|[a-z]Date|Byline"
)
_PRINTED_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?(?:[a-z]{2})? [A-Z][a-z]{2,8}\.?,? \d{4}|[A-Z][a-z]{2,8}\.? \d\d?(?:[a-z]{2})?, \d{4}"
)
_MAX_DATELINE = 200  # characters
_MAX_DATED = 50  # elements that are looked at
# A `charset` within a comment, a script or any tag but `meta` is not the page's.
_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)"""
    rb"""|<(?:meta\s[^<>]*?\bcharset|\?xml\s[^<>]*?encoding)\s*+=[\s"']*+([\w:.-]++)""",
    re.DOTALL | re.IGNORECASE,
)
MAX_NESTING = 20_000  # elements; the parser takes time in the square of this, and a second for so many
_SLICE = 1 << 15  # characters whose tags are counted at once
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|a|su[bp]|h[1-6]|pre)\b([^<>]*+)(?<=/)>")


def read_html(source: Source) -> Iterator[Document]:
    page = _parse(html_text(source.data(), source.charset))
    about = list(_about(page))
    yield described(walk(article(page)), about)


def fragment_prose(html: str, last_line: int | None = None, css: str = "") -> Document:
    """All the text of a mail, a feed's item, a chapter, or a file that was made into HTML."""
    page = _parse(html if last_line is None else f"<body>{html}")
    strip_marks(page, css)
    return walk(page.body, last_line)


def html_text(data: bytes, charset: str | None = None) -> str:
    """In the charset that came with it, or else in the one that it declares."""
    labels = (match[1].decode() for match in _CHARSET.finditer(data, 0, 1 << 16) if match[1])
    text = decode(data, charset or next((label for label in labels if "utf-16" not in label.lower()), None))
    # To a parser of HTML, XHTML's `<title/>` opens an element that takes in the rest of the page.
    is_xml = text.startswith("<?xml") or "/1999/xhtml" in text[:1000]
    return (
        _SELF_CLOSED.sub(lambda tag: f"<{tag[1]}{tag[2].rstrip('/')}></{tag[1]}>", text) if is_xml else text
    )


def _parse(html: str) -> LexborHTMLParser:
    """Counting the tags shows where it may be nested too deep. Many close by themselves, so the parser decides."""
    open_tags, suspicious = 0, MAX_NESTING
    for end in range(_SLICE, len(html), _SLICE):
        part = html[end - _SLICE : end]
        open_tags = max(0, open_tags + part.count("<") - 2 * part.count("</") - part.count("<!"))
        if open_tags > suspicious:
            if (body := LexborHTMLParser(html[:end]).body) and is_unclosed(body, MAX_NESTING):
                raise InputError(f"its HTML is nested over {MAX_NESTING:,} elements deep")
            suspicious *= 2
    return LexborHTMLParser(html)


def _about(page: LexborHTMLParser) -> Iterator[tuple[str, str]]:
    metas: dict[str, list[str]] = {}
    for meta in page.css("meta[content]"):
        given = meta.attributes
        name = given.get("name") or given.get("property") or given.get("itemprop") or ""
        metas.setdefault(_SCHEME.sub("", name.lower()), []).append(given["content"] or "")
    if title := page.css_first("head > title"):
        yield "title", title.text()
    for field, names in _FIELDS.items():
        values = (value for name in names.split() for value in metas.get(name, ()))
        yield from ((field, value) for value in values if field == "doi" or "://" not in value)
    for script in page.css("script[type='application/ld+json']"):
        yield from (("date", date) for date in _LINKED_DATE.findall(script.text())[:1])
    yield from (("date", date) for _, date in sorted(_shown_dates(page), key=itemgetter(0)))
    yield from (("date", date) for date in metas.get("modifiedtime", ()))


def _shown_dates(page: LexborHTMLParser) -> Iterator[tuple[bool, str]]:
    """Those of datelines, each after whether it is not declared to be the date of publication."""
    for node in page.css(_DATED)[:_MAX_DATED]:
        given = node.attributes
        names = " ".join(given.get(name) or "" for name in ("class", "id", "itemprop"))
        declared = "pubdate" in given or "published" in names.lower()
        # A date in a table, a sidebar or a list of links is that of something else.
        holder = node if node.tag == "td" else around(node, ("aside", "nav", "li", "td"), 6)
        if holder and "itemprop" not in given and (holder.tag != "li" or holder.css_first("a")):
            continue
        if (node.tag == "time" or _DATE_NAME.search(names)) and len(
            text := squeeze(node.text())
        ) <= _MAX_DATELINE:
            for date in (given.get("datetime") or given.get("content") or "", *_PRINTED_DATE.findall(text)):
                yield not declared, date
