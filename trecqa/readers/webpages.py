"""HTML as prose: the article of a page, or the whole of a fragment."""

import re
from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from trecqa.files import decode
from trecqa.readers.dates import parse_date
from trecqa.readers.document import Document, one_line
from trecqa.readers.furniture import article, strip_marks
from trecqa.readers.source import Source
from trecqa.readers.walker import walk

_DATE = 'meta[property="article:published_time"], meta[itemprop=datePublished], meta[name=date]'


def read_html(source: Source) -> Iterator[Document]:
    page = LexborHTMLParser(_decoded(source.data()))
    title, date = page.css_first("head > title"), page.css_first(_DATE)
    document = walk(article(page))
    yield replace(
        document,
        title=(one_line(title.text()) if title else "") or document.title,
        date=parse_date((date.attributes.get("content") or "").strip()) if date else None,
        whole_file=True,
    )


def fragment_prose(html: str, last_line: int | None = None) -> Document:
    """All the text of a mail, a feed's item, or a converted Word or Markdown file."""
    page = LexborHTMLParser(html if last_line is None else f"<body>{html}")
    strip_marks(page)
    return walk(page.body, last_line)


def _decoded(data: bytes) -> str:
    # Editors leave a stale `utf-8` or `iso-8859-1` behind, but these legacy names are always meant.
    declared = re.search(
        rb"(?i)charset=[\"']?(shift_jis|euc-[jk][pr]|gb2312|gbk|big5|koi8-r|windows-125[013-8])", data[:2048]
    )
    return data.decode(declared[1].decode(), "replace") if declared else decode(data)
