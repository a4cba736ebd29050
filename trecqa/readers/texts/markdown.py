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
_WITH_LINES = frozenset(("p", "li", "td", "dt", "dd", "pre", "h1", "h2", "h3", "h4", "h5", "h6"))
_MAX_DEPTH = 50  # elements; HTML takes time in the square of its depth
_RAW = re.compile(r"<!--.*?(?:-->|\Z)|</?([a-z][\w:-]*+)[^<>]*+>|\n", re.DOTALL | re.IGNORECASE)
_ENCODED_LINE_END = re.compile(r"&#0*+10(?!\d);?|&#x0*+a(?![\da-f]);?|&NewLine;", re.IGNORECASE)
_CLOSING = re.compile(r"</([a-zA-Z][\w:-]*+)")
_NOT_PLAIN = re.compile(r"[&<{\n\[]")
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
    html = _html(_BARE_COLON.sub(rf"\1{_HIDDEN_COLON}", without_containers(text)))
    return fragment_prose(html.replace(_HIDDEN_COLON, ":"), last_line=text.count("\n"))


def _html(text: str) -> str:
    data, closed = text.encode(), {tag.lower() for tag in _CLOSING.findall(text)}
    at = line = shown = 0  # the last is the line that the HTML has reached
    html: list[str] = []
    tags = [""]
    raw: list[str] = []  # the lines of a block of HTML
    event: Any
    value: Any
    for event, span in _PARSER.events_with_range(text, merge_text=True):
        name, value = event.popitem() if type(event) is dict else (event, None)
        if name == "End":
            if raw:
                html.append(f"<!--{line}-->{_raw(''.join(raw), line, closed)}")
                shown, raw = line + len(raw), []
            tag = tags.pop()
            html.append(f"</{tag}>" if len(tags) <= _MAX_DEPTH else " ")
            continue
        if name == "Html":
            raw.append(value)
            continue
        if (start := span["start"]) > at:
            line, at = line + data.count(b"\n", at, start), start
        if name == "Start":
            tag, attributes = (
                (_TAGS.get(value, "x-markdown"), "") if type(value) is str else _element(*value.popitem())
            )
            if len(tags) <= _MAX_DEPTH:
                html.append(f"<{tag}{attributes}>")
                if tag in _WITH_LINES:
                    html.append(f"<!--{(shown := line)}-->")
            tags.append(tag)
            continue
        if line > shown:
            html.append("\n" * (line - shown))
            shown = line
        if name == "Text" and tags[-1] != "pre":
            html.append(_words(value) if _NOT_PLAIN.search(value) else value)
        elif name == "Text":
            html.append(escape(value, quote=False))
            shown += value.count("\n")
        elif name == "Code" and b"\n" in (written := data[at : span["end"]]):
            html.append("\n".join(escape(part.strip("`> ")) for part in written.decode().split("\n")))
            shown += written.count(b"\n")
        elif name == "Code":
            html.append(f"<code>{escape(value, quote=False)}</code>")
        elif name == "InlineHtml":
            html.append(_raw(value, line, closed))
            shown += value.count("\n")
        elif name == "HardBreak":
            html.append("<br>")
        elif name == "SoftBreak" and tags[-1] == "dt":
            html.append("</dt><dt>")
    return "".join(html)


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
        ends = match[0].count("\n")
        line += ends
        mark = f"<!--{line}-->" if ends or tag in ("td", "th") else ""
        return (piece.replace("\n", " ") if tag else "") + "\n" * ends + mark

    return _RAW.sub(marked, _ENCODED_LINE_END.sub(" ", html))
