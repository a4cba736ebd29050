"""Markdown, made into HTML that says on which line of the file each piece stands."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any

from pyromark import Markdown, Options

from trecqa.readers.dates import parse_date
from trecqa.readers.document import Document
from trecqa.readers.source import Source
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
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w-]+[ \t]*[:=]).*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_FRONT_FIELD = re.compile(r"^(title|date)[ \t]*[:=](.*)", re.MULTILINE | re.IGNORECASE)
_RAW = re.compile(r"<!--.*?(?:-->|\Z)|</?([a-z][\w:-]*+)[^<>]*+>|\n", re.DOTALL | re.IGNORECASE)
_ENCODED_LINE_END = re.compile(r"&#0*+10(?!\d);?|&#x0*+a(?![\da-f]);?|&NewLine;", re.IGNORECASE)
_CLOSING = re.compile(r"</([a-z][\w:-]*+)")
_NEVER_CLOSED = frozenset(("br", "hr", "img", "wbr", "col", "p", "li", "dt", "dd", "tr", "td", "th"))
_ATTRIBUTES = re.compile(r"\{(?::|(?= ?[#.][^\W\d]))([^{}]*+)\}\s*+$")
_ID = re.compile(r"#([^\s}]+)")
_ALERT = re.compile(r"\[!([A-Za-z]+)\]")  # GitHub's
# The parser takes any line that begins with a colon for a definition, even `:smile:`.
_BARE_COLON = re.compile(r"(\n[ >]*+):(?![\s-])")
_HIDDEN_COLON = "\ufdd0"  # a code that Unicode keeps for a program's own use
_FENCE = re.compile(r" *(`{3,}|~{3,})")
_CONTAINER = re.compile(r' *+(?:(?:!!!|\?\?\?\+?) ++(\w+)|===(?= ")|(:{3,}+) *+\{?(\w*+)\}?)(.*)')


def read_markdown(source: Source) -> Iterator[Document]:
    text, front = source.text().replace("\0", ""), {}
    if matter := _FRONT_MATTER.match(text):
        front = {name.lower(): value.strip().strip("\"'") for name, value in _FRONT_FIELD.findall(matter[0])}
        text = "\n" * matter[0].count("\n") + text[matter.end() :]
    if any(mark in text for mark in ("!!! ", "???", ":::", '=== "')):
        text = "\n".join(_without_containers(text.split("\n")))
    html = "".join(_html(_BARE_COLON.sub(rf"\1{_HIDDEN_COLON}", text))).replace(_HIDDEN_COLON, ":")
    document = fragment_prose(html, last_line=text.count("\n"))
    title = front.get("title") or document.title
    yield replace(document, title=title, date=parse_date(front.get("date", "")), whole_file=True, line=1)


def _without_containers(lines: list[str]) -> Iterator[str]:
    """MkDocs' admonitions and tabs, whose indented text would be read as code, and the `:::` of others."""
    indents: list[int] = []  # of the containers that are open
    fence = ""
    for line in lines:
        line = line.expandtabs(4) if indents else line
        indent = len(line) - len(line.lstrip(" "))
        while indents and line.strip() and indent < indents[-1] + 4:
            indents.pop()
        line = line[4 * len(indents) :]
        if marks := _FENCE.match(line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        elif not fence and (opening := _CONTAINER.match(line)):
            indents += [] if opening[2] else [indent]
            title = opening[4].strip(' "[]') or (opening[1] or opening[3] or "").capitalize()
            line = line[: len(line) - len(line.lstrip())] + (title and f"{title.rstrip(':')}:")
        yield line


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
