"""HTML as prose: the article of a page, or the whole of a fragment."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from trecqa.errors import InputError
from trecqa.files import decode
from trecqa.readers.boilerplate import article, strip_marks
from trecqa.readers.document import Document
from trecqa.readers.looks import is_unclosed
from trecqa.readers.metadata import with_metadata
from trecqa.readers.page_metadata import page_metadata
from trecqa.readers.source import Source
from trecqa.readers.walker import walk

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
    about = list(page_metadata(page))  # before the boilerplate is cut
    yield with_metadata(walk(article(page)), about)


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
    if text.startswith("<?xml") or "/1999/xhtml" in text[:1000]:
        return _SELF_CLOSED.sub(lambda tag: f"<{tag[1]}{tag[2].rstrip('/')}></{tag[1]}>", text)
    return text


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
