"""AsciiDoc. A file that it includes is not opened."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from trecqa.readers.document import Document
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

_MAX_VALUE = 200  # characters of an attribute, which may be used any number of times
_HEADING = re.compile(r"(={1,6}|#{1,6}) ++(.*)")
_SETTING = re.compile(r":(!?[\w-]+!?):(?: |$)(.*)")
_UNSEEN = re.compile(r"\[.*\]$|[a-z]++::\S*?\[.*\]$|(?:\+|--|([=*_'<+-])\1{2,})$")  # and the edges of blocks
_FENCE = re.compile(r"-{4,}$|\.{4,}$|/{4,}$|\+{4,}$|```")
_ITEM = re.compile(r"(\*{1,5}|-|\.{1,5}|\d{1,9}\.) ++(.*)")
_TERM = re.compile(r"(.{1,200}?)(?<!:)(?::{2,4}|;;)(?: |$)(.*)")
_CELL = re.compile(r"(?:(?<!\S)(?:(\d\d?)?(?:\.(\d\d?))?\+)?[<>^]?[adehlms]?)?(?<!\\)\|")
_INLINE = {
    r"\[\[[^\[\]]*+\]\]|\[(?:[.#][\w .#-]*+\]|[a-z-]++\](?=[#*]))|image:[^\s\[]{1,300}+\[[^\[\]]*+\]| \+$": "",
    r"footnote:[\w-]*+\[([^\[\]]*+)\]": r" (\1)",
    # An address may begin with an attribute that is set outside the file.
    r"(?:(?<![a-z])(?:https?|link|xref|mailto|kbd|btn|pass|stem|latexmath):|\{[\w-]++\})"
    r"[^\s\[]{0,300}+\[([^\[\]]+?)\^?\]": r"\1",
    r"\b(?:link[a-z]*|xref):([^\s\[]{1,300}+)\[\d?\]": r"\1",
    r"&lt;&lt;(?:[^,&]*+, *)?([^&]*+)&gt;&gt;": r"\1",
    r"(?<![^\W_])(\*\*?|#)(?=\S)(.{1,300}?)(?<=\S)\1(?![^\W_]|\*)": r"\2",
    r"(?<![\w`])(__?|`)\+?(?=\S)(.{1,300}?)(?<=\S)(?:\+`|\1)(?![\w`])": r"\2",
    r"\^([^\s^]{1,50}+)\^": r"<sup>\1</sup>",
    r"~([^\s~/]{1,50}+)~": r"<sub>\1</sub>",
}


def read_asciidoc(source: Source) -> Iterator[Document]:
    lines, settings = [line.rstrip() for line in source.text().split("\n")], dict[str, str]()
    yield outline_document(_html(lines, settings), settings, len(lines))


def _html(lines: list[str], settings: dict[str, str]) -> Iterator[str]:
    def filled(text: str) -> str:
        return re.sub(r"\{([\w-]++)\}", lambda name: settings.get(name[1], name[0]), text)

    def words(text: str) -> str:
        return inline(filled(text), number, _INLINE)

    settings |= {"nbsp": " ", "plus": "+", "empty": ""}
    counts: dict[str, int] = {}  # of the lists that are open, by their marks
    number, previous = -1, ""
    while (number := number + 1) < len(lines):
        line, following = lines[number], "".join(lines[number + 1 : number + 2])
        if (fence := _FENCE.match(line)) or line.startswith("|==="):
            edge = fence[0] if fence else line
            end = next((at for at in range(number + 1, len(lines)) if lines[at] == edge), len(lines))
            if not fence:
                yield _table([(at, filled(lines[at])) for at in range(number + 1, end)], previous)
            elif line[0] == "+":  # HTML, which is passed through
                yield f"{BREAK}<!--{number + 1}-->{' '.join(lines[number + 1 : end])}{BREAK}"
            elif line[0] != "/":
                yield code_html(lines[number + 1 : end], number + 1)
            number = end
        elif heading := _HEADING.match(line):
            counts = {}
            if heading[1] == "=":
                settings.setdefault("title", heading[2])
            yield heading_html(len(heading[1]), words(heading[2]))
        elif (
            line[:1].isalnum()
            and re.fullmatch(r"([=~^-])\1+", following)
            and abs(len(following) - len(line)) < 3
        ):
            yield heading_html("=-~^".index(following[0]) + 1, words(line))
            number += 1
        elif setting := _SETTING.match(line):
            settings[setting[1]] = filled(setting[2])[:_MAX_VALUE]
        elif not line or line.startswith("//") or _UNSEEN.match(line):
            yield BREAK
        elif item := _ITEM.match(line.lstrip()):
            mark = item[1].lstrip("0123456789")
            marks = [*takewhile(mark.__ne__, counts), mark]
            counts = {each: counts.get(each, 0) + (each == mark) for each in marks}
            marker = f"{item[1].removesuffix(mark) or counts[mark]}." if "." in mark else "-"
            yield item_html(marker, len(marks) - 1, words(item[2]))
        elif term := _TERM.match(line):
            yield definition_html(words(term[1]), words(term[2]))
        elif line[0] == "." and line[1:2].isalnum():
            yield f"{BREAK}<p class=title>{words(line[1:])}</p>"
        elif line[0].isspace() and not previous:
            end = next((at for at in range(number, len(lines)) if not lines[at]), len(lines))
            yield code_html(lines[number:end], number)
            number = end
        else:
            if previous.startswith("= "):  # the line under the title
                settings.setdefault("author", re.sub("<[^<>]*>", "", line))
            counts = counts if previous else {}
            yield next_line(words(line), number)
        previous = line


def _table(lines: list[tuple[int, str]], options: str) -> str:
    """Cells fill the rows in turn, however they are spread over lines."""
    cells: list[tuple[int, int, list[str]]] = []  # columns, rows and text
    width = 0
    for number, line in lines:
        first, *rest = _CELL.split(line)
        if cells and first:
            cells[-1][2].append(next_line(inline(first, number, _INLINE), number))
        for across, down, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            cells.append((int(across or 1) or 1, int(down or 1), [inline(text, number, _INLINE)]))
        width = width or sum(cell[0] for cell in cells)
    if columns := re.search(r'cols="?(?:(\d\d?)(?:\*|"?\]|", ?|, ?[a-z]{2})|([^"\]]*))', options):
        width = int(columns[1] or len(re.split("[,;]", columns[2])))
    stands_apart = len(lines) > 2 and lines[0][1] and not lines[1][1]
    has_header = stands_apart or "header" in options.replace("noheader", "")
    html, room, taken = [], 0, Counter[int]()
    row = -1
    for across, down, texts in cells:
        if room <= 0:
            row += 1
            room = width - taken[row]
            html.append("<tr>")
        tag = "th" if has_header and not row else "td"
        html.append(f"<{tag} colspan={across} rowspan={down}>{''.join(texts)}")
        taken.update(dict.fromkeys(range(row + 1, row + down), across))
        room -= across
    return f"{BREAK}<table>{''.join(html)}</table>"
