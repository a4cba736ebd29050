"""Markdown, made into HTML that says on which line of the file each piece stands."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from html import escape
from typing import Any

from pyromark import Markdown, Options

from trecqa.readers.document import Document
from trecqa.readers.metadata import with_metadata
from trecqa.readers.source import Source
from trecqa.readers.texts.dialects import without_containers, without_jsx
from trecqa.readers.texts.front_matter import split_front_matter
from trecqa.readers.webpages import fragment_prose

# Its own reading of a heading's attributes would take the `{id}` from `GET /users/{id}`.
_PARSER = Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_DEFINITION_LIST
)
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "List": "ul",
    "OrderedList": "ol",
    "Item": "li",
    "FootnoteDefinition": "div",
    "DefinitionList": "dl",
    "DefinitionListTitle": "dt",
    "DefinitionListDefinition": "dd",
    "Table": "table",
    "TableHead": "thead",
    "TableRow": "tr",
    "TableCell": "td",
    "Emphasis": "em",
    "Strong": "b",
    "Link": "a",
    **{f"H{level}": f"h{level}" for level in range(1, 7)},
}
_WITH_LINES = frozenset(("p", "li", "td", "dt", "dd", "pre", "h1", "h2", "h3", "h4", "h5", "h6"))
_MAX_DEPTH = 50  # elements; HTML takes time in the square of its depth
_RAW = re.compile(r"<!--.*?(?:-->|\Z)|</?([a-z][\w:-]*+)[^<>]*+>|\n", re.DOTALL | re.IGNORECASE)
_ENCODED_LINE_END = re.compile(r"&#0*+10(?!\d);?|&#x0*+a(?![\da-f]);?|&NewLine;", re.IGNORECASE)
_ANCHOR = re.compile(r"<a [^<>&\n]*+>|</a>")
_CLOSING = re.compile(r"</([a-zA-Z][\w:-]*+)")
_NEVER_CLOSED = frozenset(("br", "hr", "img", "wbr", "col", "p", "li", "dt", "dd", "tr", "td", "th"))
_ATTRIBUTES = re.compile(r"\{(?::|(?= ?[#.][^\W\d]|-\}))([^{}]*+)\}\s*+$")
_ID = re.compile(r"#([^\s}]+)")
_ALERT = re.compile(r"\[!([A-Za-z]+)\]")  # GitHub's
# The parser takes any line that begins with a colon for a definition, even `:smile:`.
_BARE_COLON = re.compile(r"(\n[ >]*+):(?![\s-])")
_HIDDEN_COLON = "\ufdd0"  # a code that Unicode keeps for a program's own use


def read_markdown(source: Source) -> Iterator[Document]:
    front, text = split_front_matter(source.text().replace("\0", ""))
    document = markdown_prose(without_jsx(text) if source.suffix == ".mdx" else text)
    yield with_metadata(replace(document, line=1), front)


def markdown_prose(text: str) -> Document:
    html = _html(_BARE_COLON.sub(rf"\1{_HIDDEN_COLON}", without_containers(text)))
    return fragment_prose(html.replace(_HIDDEN_COLON, ":"), last_line=text.count("\n"))


def _html(text: str) -> str:
    data, closed = text.encode(), {tag.lower() for tag in _CLOSING.findall(text)}
    at = line = shown = 0  # the last is the line that the HTML has reached
    line_end = -1  # an offset up to which the line is the same
    html: list[str] = []
    closings = [""]
    raw: list[str] = []  # the lines of a block of HTML
    event: Any  # a dictionary with one key, or a name that holds none of those keys
    for event, span in _PARSER.events_with_range(text, merge_text=True):
        if "End" in event:
            if raw:
                html.append(f"<!--{line}-->{_raw(''.join(raw), line, closed)}")
                shown, raw = line + len(raw), []
            html.append(closings.pop())
            continue
        if (start := span["start"]) > line_end and not raw:
            line, at, line_end = line + data.count(b"\n", at, start), start, data.find(b"\n", start)
        if "Start" in event:
            element = event["Start"]
            opening, closing, has_line = _tags(element) if type(element) is str else _detailed(element)
            if len(closings) > _MAX_DEPTH:
                closing = " "
            elif has_line:
                html.append(f"{opening}<!--{line}-->")
                shown = line
            else:
                html.append(opening)
            closings.append(closing)
            continue
        if line > shown and "Html" not in event:
            html.append("\n" * (line - shown))
            shown = line
        if "Text" in event:
            words = event["Text"]
            if closings[-1] == "</pre>":
                html.append(escape(words, quote=False))
                shown += words.count("\n")
            elif "&" in words or "<" in words or "{" in words or "[" in words or "\n" in words:
                html.append(_words(words))
            else:
                html.append(words)
        elif "Code" in event:
            if span["end"] > line_end and b"\n" in (written := data[start : span["end"]]):
                html.append("\n".join(escape(part.strip("`> ")) for part in written.decode().split("\n")))
                shown += written.count(b"\n")
            else:
                html.append(f"<code>{escape(event['Code'], quote=False)}</code>")
        elif "InlineHtml" in event:
            html.append(_raw(event["InlineHtml"], line, closed))
            shown += event["InlineHtml"].count("\n")
        elif "Html" in event:
            raw.append(event["Html"])
        elif event == "HardBreak":
            html.append("<br>")
        elif event == "SoftBreak" and closings[-1] == "</dt>":
            html.append("</dt><dt>")
    return "".join(html)


@lru_cache(256)
def _tags(name: str, attributes: str = "") -> tuple[str, str, bool]:
    """An element's two tags, and whether it says its line."""
    tag = _TAGS.get(name, "x-markdown")
    return f"<{tag}{attributes}>", f"</{tag}>", tag in _WITH_LINES


def _detailed(element: dict[str, Any]) -> tuple[str, str, bool]:
    name, detail = element.popitem()
    match name:
        case "Link":
            return _tags(name, ' href="#"' if detail["dest_url"].startswith("#") else ' href="/"')
        case "Heading":
            return _tags(detail["level"])
        case "List" if detail is not None:
            return _tags("OrderedList", f" start={detail}")
    return _tags(name)


def _words(text: str) -> str:
    anchor = ""
    if "{" in text and (attributes := _ATTRIBUTES.search(text)):
        id = _ID.search(attributes[1])
        text, anchor = text[: attributes.start()], f'<span id="{escape(id[1])}"></span>' if id else ""
    if alert := _ALERT.match(text):
        text = f"{alert[1].capitalize()}:{text[alert.end() :]}"
    return escape(text.replace("\n", " "), quote=False) + anchor


def _raw(html: str, line: int, closed: set[str]) -> str:
    """HTML with a mark for each line. A bare tag that nothing closes, as in `ssh <host>`, is text."""
    if "a" in closed and _ANCHOR.fullmatch(html):  # the commonest, told quickly
        return html

    def marked(match: re.Match[str]) -> str:
        nonlocal line
        piece, tag = match[0], (match[1] or "").lower()
        if tag and tag not in closed and tag not in _NEVER_CLOSED:
            piece = "" if "=" in piece or piece.endswith("/>") else escape(piece)
        ends = match[0].count("\n")
        line += ends
        mark = f"<!--{line}-->" if ends or tag in ("td", "th") else ""
        return (piece.replace("\n", " ") if tag else "") + "\n" * ends + mark

    return _RAW.sub(marked, _ENCODED_LINE_END.sub(" ", html))
