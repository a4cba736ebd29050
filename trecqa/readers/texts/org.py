"""Emacs' Org files."""

import re
from collections.abc import Iterator
from html import escape

from trecqa.readers.document import Document
from trecqa.readers.prose import Nesting
from trecqa.readers.source import Source
from trecqa.readers.texts.outlines import (
    BREAK,
    code_html,
    definition_html,
    heading_html,
    inline,
    item_html,
    next_line,
    outline_document,
)

_HEADING = re.compile(r"(\*+) ++(?:\[#\w\] )?(.*)")
_SETTING = re.compile(r"#\+(\w+):(.*)")
_UNSEEN = re.compile(r"#(?: |$|\+)|:[\w-]++:(?: |$)|-{5,}$|CLOCK: ")  # comments, drawers and rules
_ITEM = re.compile(r"(?:[-+*]|(\d{1,9}[.)])) ++(?:(.{1,200}?) ::(?: |$))?(.*)")
_INLINE = {
    r"\[\[(?:[^\[\]]*+\]\[)?[^\[\]\s]{1,300}\.(?:png|jpe?g|gif|svg)\]\]": "",  # a picture
    r"\[\[(?:[^\[\]]*+\]\[)?([^\[\]]*+)\]\]": r"\1",
    r"\[fn:[\w-]*+\]|\\\\$|^\[@\d+\] |\[\[[^\[\]]*+\]\[|\]\]": "",  # the last two, of a link on two lines
    r"""(?<![^\s("'>])([*/_=~+])(?=\S)(.{1,300}?)(?<=\S)\1(?![^\s.,;:!?)"'-])""": r"\2",
    r"(?<=\w)\^\{([^{}]*+)\}": r"<sup>\1</sup>",
    r"(?<=\w)_\{([^{}]*+)\}": r"<sub>\1</sub>",
}


def read_org(source: Source) -> Iterator[Document]:
    lines, settings = source.text().split("\n"), dict[str, str]()
    yield outline_document(_html(lines, settings), settings, len(lines))


def _html(lines: list[str], settings: dict[str, str]) -> Iterator[str]:
    nesting, end, in_table = Nesting(), "", False
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if in_table and not text.startswith("|"):
            in_table = False
            yield "</table>"
        if end:
            if text.lower().startswith(end):
                end = ""
                yield BREAK
            elif end != "#+end_comment":
                yield escape(line) + "\n"
        elif block := re.match(r"#\+begin_(src|example|export|comment)\b", text, re.IGNORECASE):
            end = f"#+end_{block[1].lower()}"
            yield f"{BREAK}<pre><!--{number + 1}-->"
        elif heading := _HEADING.match(line):
            nesting = Nesting()
            yield heading_html(len(heading[1]), inline(heading[2], number, _INLINE))
        elif setting := _SETTING.match(text):
            settings.setdefault(setting[1].lower().replace("filetags", "keywords"), setting[2].strip(" <>[]"))
            if setting[1].lower() in ("caption", "subtitle"):
                yield f"{BREAK}<p class=caption>{inline(setting[2], number, _INLINE)}</p>"
        elif text.startswith("|"):
            if not text.startswith("|-"):
                tag = "<th>" if not in_table and following.lstrip().startswith("|-") else "<td>"
                cells = text[1:].removesuffix("|").split("|")
                yield "<tr>" if in_table else f"{BREAK}<table><tr>"
                yield from (tag + inline(cell, number, _INLINE) for cell in cells)
                in_table = True
        elif not text or _UNSEEN.match(text):
            yield BREAK
        elif text.startswith(": "):
            yield code_html([text[2:]], number)
        elif item := _ITEM.match(text):
            html, depth = inline(item[3], number, _INLINE), nesting.level(indent)
            nesting.open(indent)
            if item[2]:
                yield definition_html(inline(item[2], number, _INLINE), html)
            else:
                yield item_html(item[1] or "-", depth, html)
        else:
            nesting.level(indent)
            yield next_line(inline(text, number, _INLINE), number)
