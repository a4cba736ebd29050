"""Markdown, made into HTML that says on which line of the file each piece stands."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any

from pyromark import Markdown, Options

from trecqa.readers.document import Document
from trecqa.readers.metadata import described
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
}
_MAX_DEPTH = 50  # elements; HTML takes time in the square of its depth
_RAW = re.compile(r"<!--.*?(?:-->|\Z)|</?([a-z][\w:-]*+)[^<>]*+>|\n", re.DOTALL | re.IGNORECASE)
_ENCODED_LINE_END = re.compile(r"&#0*+10(?!\d);?|&#x0*+a(?![\da-f]);?|&NewLine;", re.IGNORECASE)
_CLOSING = re.compile(r"</([a-z][\w:-]*+)")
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
    yield described(replace(document, line=1), front)


def markdown_prose(text: str) -> Document:
    html = "".join(_html(_BARE_COLON.sub(rf"\1{_HIDDEN_COLON}", without_containers(text))))
    return fragment_prose(html.replace(_HIDDEN_COLON, ":"), last_line=text.count("\n"))


def _html(text: str) -> Iterator[str]:
    data, closed = text.encode(), set(_CLOSING.findall(text.lower())) if "</" in text else set()
    at = line = 0
    marked = -1  # the line of the last mark
    tags: list[str] = []
    raw: list[str] = []  # the lines of a block of HTML
    event: Any
    value: Any
    for event, span in _PARSER.events_with_range(text, merge_text=True):
        name, value = (event, None) if isinstance(event, str) else event.popitem()
        if name == "End":
            if raw:
                yield _raw("".join(raw), line, closed)
                raw.clear()
            tag = tags.pop()
            yield f"</{tag}>" if len(tags) < _MAX_DEPTH else " "
            continue
        if name == "Html":
            raw.append(value)
            continue
        if span["start"] > at:
            line, at = line + data.count(b"\n", at, span["start"]), span["start"]
        if name == "Start":
            tag, attributes = _element(*((value, None) if isinstance(value, str) else value.popitem()))
            tags.append(tag)
            yield f"<{tag}{attributes}>" if len(tags) <= _MAX_DEPTH else ""
            marked = -1 if tag in ("td", "pre") else marked
            continue
        if line != marked:
            yield f"<!--{(marked := line)}-->"
        match name:
            case "Text" if tags and tags[-1] == "pre":
                yield escape(value, quote=False)
                marked += value.count("\n")
            case "Text":
                yield _words(value)
            case "Code" if b"\n" in (written := data[at : span["end"]]):
                parts = (escape(part.strip("`> ")) for part in written.decode().split("\n"))
                yield _raw("\n".join(parts), line, closed)
            case "Code":
                yield f"<code>{escape(value, quote=False)}</code>"
            case "InlineHtml":
                yield _raw(value, line, closed)
            case "HardBreak":
                yield "<br>"
            case "SoftBreak":
                yield "</dt><dt>" if tags[-1] == "dt" else " "


def _element(name: str, detail: Any) -> tuple[str, str]:
    match name:
        case "Heading":
            return detail["level"].lower(), ""
        case "List":
            return ("ul", "") if detail is None else ("ol", f" start={detail}")
        case "Link":
            return "a", ' href="#"' if detail["dest_url"].startswith("#") else ' href="/"'
    return _TAGS.get(name, "x-markdown"), ""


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

    def marked(match: re.Match[str]) -> str:
        nonlocal line
        piece, tag = match[0], (match[1] or "").lower()
        if tag and tag not in closed and tag not in _NEVER_CLOSED:
            piece = "" if "=" in piece or piece.endswith("/>") else escape(piece)
        if "\n" not in match[0]:
            return piece if tag else ""
        line += match[0].count("\n")
        return f"{piece if tag else ''}<!--{line}-->"

    return f"<!--{line}-->" * html.endswith("\n") + _RAW.sub(marked, _ENCODED_LINE_END.sub(" ", html))
