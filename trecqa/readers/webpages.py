"""HTML as prose: the article of a page, or the whole of a fragment."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from trecqa.files import decode
from trecqa.readers.document import Document
from trecqa.readers.furniture import article, strip_marks
from trecqa.readers.metadata import described
from trecqa.readers.source import Source
from trecqa.readers.walker import walk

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
_MARKED_DATES = (
    "[itemprop~=datePublished], time[pubdate], .dt-published, time.published, abbr.published, time.entry-date",
    ":is(article, main, header, [class*=byline], [class*=meta], [class*=date]) time:not(aside *, li *, td *)",
    "meta[property='article:modified_time'], [itemprop~=dateModified]",
)
# A `charset` within a comment, a script or any tag but `meta` is not the page's.
_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)"""
    rb"""|<(?:meta\s[^<>]*?\bcharset|\?xml\s[^<>]*?encoding)\s*+=[\s"']*+([\w:.-]++)""",
    re.DOTALL | re.IGNORECASE,
)
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][\w:]*+)((?:\s[^<>]*+)?)(?:(?<=/)|/)>")


def read_html(source: Source) -> Iterator[Document]:
    page = LexborHTMLParser(html_text(source.data(), source.charset))
    about = list(_about(page))
    yield described(walk(article(page)), about)


def fragment_prose(html: str, last_line: int | None = None, css: str = "") -> Document:
    """All the text of a mail, a feed's item, a chapter, or a file that was made into HTML."""
    page = LexborHTMLParser(html if last_line is None else f"<body>{html}")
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
    for selector in _MARKED_DATES:
        if node := page.css_first(selector):
            given = node.attributes
            yield "date", given.get("datetime") or given.get("content") or given.get("title") or node.text()
