"""What Org and AsciiDoc share: each is made into HTML a line at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from trecqa.readers.document import Document
from trecqa.readers.metadata import with_metadata
from trecqa.readers.webpages import fragment_prose

BREAK = "</li></dd></pre><p>"  # ends whichever is open
_FIELDS = {"title": "title", "author": "author", "date": "date", "revdate": "date", "keywords": "keywords"}


def outline_document(html: Iterator[str], settings: dict[str, str], lines: int) -> Document:
    document = replace(fragment_prose("".join(html), lines - 1), line=1)
    return with_metadata(document, [(_FIELDS[name], settings[name]) for name in _FIELDS if name in settings])


def inline(text: str, number: int, rules: dict[str, str]) -> str:
    html = escape(text, quote=False)
    for pattern, replacement in rules.items():
        html = re.sub(pattern, replacement, html)
    return f"<!--{number}-->{html}"


def next_line(html: str, number: int) -> str:
    """A line that may continue a block."""
    return f"<!--{number - 1}-->\n{html}" if number else html


def heading_html(level: int, html: str) -> str:
    return f"{BREAK}<h{min(level, 6)}>{html}</h{min(level, 6)}>"


def item_html(marker: str, depth: int, html: str) -> str:
    return f'{BREAK}</p><li aria-level={depth + 1} data-marker="{marker}">{html}'


def definition_html(term: str, html: str) -> str:
    return f"{BREAK}<dt>{term}<dd>{html}"


def code_html(lines: list[str], number: int) -> str:
    text = escape("\n".join(lines), quote=False)
    return f"{BREAK}<pre><!--{number}-->{text}{BREAK}"
