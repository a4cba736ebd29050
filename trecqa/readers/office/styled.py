"""What all office formats are made of, as HTML for the walker: runs, styled paragraphs, tables and slides."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from html import escape
from itertools import accumulate
from typing import NamedTuple

from trecqa.readers.document import Document
from trecqa.readers.markers import numeral
from trecqa.readers.metadata import with_metadata
from trecqa.readers.prose import concatenated
from trecqa.readers.webpages import fragment_prose

_STYLES = {
    "title": "h1 class=title",
    **{f"heading{gap}{level}": f"h{min(level, 6)}" for level in range(1, 10) for gap in ("", " ")},
    **dict.fromkeys(("caption", "table caption"), "p class=caption"),
    **dict.fromkeys(("definition term", "list heading"), "dt"),
    **dict.fromkeys(("definition", "list contents"), "dd"),
    **dict.fromkeys(("code", "source code", "html preformatted", "preformatted text"), "pre"),
}
_CONTENTS = re.compile(r"(?:toc|contents) (?:\d|heading)")
# A symbol font draws other signs for the codes of letters, so that `mg` in it is `μγ`.
_SYMBOL_FONTS = {
    "symbol": str.maketrans(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-@£³´¸¹º»®¬«¥¶·Öå¢²Ò",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≅≤≥×÷≠≡≈→←↔∞∂•√∑′″®",
    ),
    "wingdings": str.maketrans("JLàèßûüýþo¨§Øl", "☺☹→→←✗✓☒☑☐☐▪➢●"),
}
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")  # Windows keeps those codes here too
_BOLD_LINE = re.compile(r"(?<!<td>)<p>(<b>[^<]{2,100}+(?<![.,;:])</b>)</p>(?=<p>|<li )")
_TITLE = re.compile(r"<h1 class=title>.*?</h1>")
_PAGE_NUMBER = re.compile(r"<p>(?:</?b>|[\W\d]|page|of)*?</p>", re.IGNORECASE)
_MAX_HEADERS = 5  # rows that merged cells can make one header
_MAX_REPEATED = 300  # characters of a cell that spans rows

NEEDS_OCR = "it has pictures but no text; it needs OCR"

Properties = Iterable[tuple[str, str]]


class Cell(NamedTuple):
    html: str
    columns: int = 1
    rows: int = 1
    continues: bool = False  # the cell above it, in the formats that do not count the rows
    look: str = ""  # its shade and style, if any


class ListLevel(NamedTuple):
    """Of a list. In `pattern`, `%2` is the number at the second level."""

    pattern: str = "-"
    style: str = "1"  # as the `type` of HTML's lists
    start: int = 1


class Numbering:
    """A list counts on after whatever interrupts it."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def restart(self, depth: int, number: int) -> None:
        self._counts[depth] = number - 1

    def label(self, depth: int, levels: Mapping[int, ListLevel]) -> str:
        """That of the next item."""
        level = levels.get(depth, ListLevel())
        counts = {outer: count for outer, count in self._counts.items() if outer < depth}
        self._counts = counts | {depth: self._counts.get(depth, level.start - 1) + 1}

        def number(match: re.Match[str]) -> str:
            outer = levels.get(at := int(match[1]) - 1, ListLevel())
            return numeral(self._counts.setdefault(at, outer.start), outer.style)

        return re.sub(r"%(\d)", number, level.pattern[:100])


def run(text: str, bold: object = False, position: str = "", font: str = "") -> str:
    """`position` is `superscript` or `subscript`, or else on the line."""
    signs = _SYMBOL_FONTS.get(font.lower())
    if not text.isascii():
        codes = signs or _SYMBOL_FONTS["symbol"]
        text = _SYMBOL_CODE.sub(lambda code: chr(ord(code[0]) - 0xF000).translate(codes), text)
    html = escape(text.translate(signs) if signs else text, quote=False)
    if position.startswith("su"):
        html = f"<{position[:3]}>{html}</{position[:3]}>"
    return f"<b>{html}</b>" if bold else html


def paragraph(html: str, style: str = "", outline: int = 0, label: str = "", depth: int = 0) -> str:
    """`outline` is a heading's level, and `label` the number or bullet before it."""
    tag = _STYLES.get(style := style.lower()) or (f"h{min(outline, 6)}" if 0 < outline < 10 else "p")
    html = html.replace("</b><b>", "")
    if _CONTENTS.match(style) or not (html.strip() or tag == "pre"):
        return ""
    is_number = any(map(str.isalnum, label)) and label != "o"
    if label and tag == "p":
        return f'<li aria-level={depth + 1} data-marker="{escape(label) if is_number else "-"}">{html}</li>'
    return f"<{tag}>{f'{escape(label)} ' if is_number else ''}{html}</{tag.partition(' ')[0]}>"


def table(rows: Sequence[Sequence[Cell]], headers: int = 0) -> str:
    """The first row is a header too if its shade or style sets it apart."""
    first, *others = [{cell.look for cell in row if cell.html} for row in rows[:3]] or [set()]
    if others and len(first) == 1 and any(first) and not any(first & other for other in others):
        headers = headers or 1
    while 0 < headers < min(len(rows), _MAX_HEADERS) and (
        any(cell.continues for cell in rows[headers]) or any(cell.rows > 1 for cell in rows[headers - 1])
    ):
        headers += 1
    above: dict[int, str] = {}
    html = []
    for row in rows:
        cells = []
        for cell, column in zip(row, accumulate((cell.columns for cell in row), initial=0), strict=False):
            text = above.get(column, "") + cell.html if cell.continues else cell.html
            above[column] = text if len(text) <= _MAX_REPEATED else ""
            spans = f" colspan={cell.columns} rowspan={cell.rows}" if cell.columns * cell.rows > 1 else ""
            cells.append(f"<td{spans}>{text}</td>")
        html.append(f"<tr>{''.join(cells)}</tr>")
    headers = headers if headers < len(rows) else min(1, len(rows) - 1)
    return f"<table><thead>{''.join(html[:headers])}</thead><tbody>{''.join(html[headers:])}</tbody></table>"


def text_document(
    html: str, properties: Properties, headers: Iterable[str], footers: Iterable[str]
) -> Document:
    """A word processor's document, between its running heads and feet, each once."""
    if not re.search("<h[1-6]", html):  # its author used no styles
        html = _BOLD_LINE.sub(r"<h6>\1</h6>", html)
    above, below = (_PAGE_NUMBER.sub("", "".join(dict.fromkeys(each))) for each in (headers, footers))
    document, title = fragment_prose(above + html.replace("</pre><pre>", "\n") + below), _TITLE.search(html)
    # The title among the properties is often that of the file from which this one was copied.
    titled = fragment_prose(title[0]) if title else document
    return with_metadata(document, [("title", titled.title), *properties])


def slide_document(slides: Iterable[str], properties: Properties) -> Document:
    """Slides, each of which is a page."""
    parts = [fragment_prose(slide) for slide in slides]
    starts = accumulate((len(part.text) + 2 * bool(part.text) for part in parts[:-1]), initial=0)
    document = concatenated(parts)
    pages = tuple(min(start, len(document.text)) for start in starts)
    title = parts[0].title if parts else ""
    return with_metadata(replace(document, pages=pages), [("title", title), *properties])
