"""The blocks of an HTML tree. Markdown, Word, mail and feeds all come this way."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from trecqa.readers.document import Document, one_line
from trecqa.readers.equations import joined
from trecqa.readers.grids import holds_data, table_drafts
from trecqa.readers.looks import (
    MAX_DEPTH,
    MAX_HEADING,
    classes,
    ends_term,
    is_table_title,
    is_term,
    is_unclosed,
    left_margin,
    sibling,
)
from trecqa.readers.markers import list_markers, stated_marker
from trecqa.readers.prose import ADMONITIONS, BULLETS, Draft, assemble, is_admonition, lowered, raised

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(_HEADINGS).union(
    """address article aside blockquote body caption center dd details dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
_SPECIAL = ", ".join((*sorted(_BLOCKS), "br", "sup", "sub", "math", "[id]", "a[name]"))
_ADMONITION_CLASSES = ADMONITIONS | {"admonition", "admonitionblock", "callout", "alert"}
_MAX_SUPERSCRIPT = 20  # characters, after which a new one begins
_MARKER = re.compile(rf"([{BULLETS}o])|\d{{1,3}}[.)]")


class _Context(NamedTuple):
    """What the elements around a node make of it."""

    level: int = 0
    markers: Iterator[str] | None = None  # of the list
    code: bool = False
    flat: bool = False  # all within is one block
    admonition: bool = False


_Entered = tuple[_Context, Draft | None]  # the context to go back to, and what the element opened


def walk(root: LexborNode | None, last_line: int | None = None) -> Document:
    """Given a `last_line`, the tree's line ends are a file's, and a comment gives the number of the line reached."""
    return assemble(_Walker(root, last_line is not None).drafts(root) if root else (), last_line)


def _holders(root: LexborNode) -> set[int]:
    """The elements that hold more than styled words. The parser gives the text of any other in one call."""
    found = set()
    for node in root.css(_SPECIAL):
        while (parent := node.parent) and (id := parent.mem_id) not in found:
            found.add(id)
            node = parent
    return found


def _frames_admonition(node: LexborNode) -> bool:
    named = _ADMONITION_CLASSES.intersection(classes(node))
    return bool(named) and not (is_unclosed(node) or node.css_first("h1, h2"))


def _equation(node: LexborNode, depth: int = 0) -> str:
    if depth == MAX_DEPTH or not (parts := [_equation(child, depth + 1) for child in node.iter()]):
        parts = [node.text().strip()]
    return joined(node.tag or "", parts)


class _Walker:
    def __init__(self, root: LexborNode, by_line: bool) -> None:
        self._by_line, self._line, self._in_cell = by_line, 0, False
        self._mixed = _holders(root)
        self._has_margins = root.css_first("p[style*=margin-left]") is not None
        self._drafts: list[Draft] = []
        self._words: list[str] = []
        self._context = _Context()
        self._opened: Draft | None = None  # what the next text is; its own text is an item's marker
        self._anchor = ""  # the last id since any text
        self._above = ""  # what that was when the heading or term opened
        self._breaks = 0  # in this block
        self._term_margin: int | None = None
        self._superscript = 0, ""  # the last of this block: where it ends in the words, and its own text

    def drafts(self, root: LexborNode) -> list[Draft]:
        # A stack, since tags that were never closed nest thousands deep. Each open element has the children that
        # are left, and if it is a block what `_enter` gave.
        stack: list[tuple[Iterator[LexborNode], _Entered | None]] = [(iter([root]), (self._context, None))]
        while stack:
            for node in stack[-1][0]:
                if (tag := node.tag) == "-text":
                    self._text(node.text_content or "")
                elif tag in _BLOCKS:
                    if self._words:
                        self._end_block()
                    if anchor := node.id:
                        self._note_anchor(node, anchor)
                    if node.mem_id not in self._mixed:
                        entered = self._enter(node, tag)
                        self._text(self._all_text(node))
                        self._leave(*entered)
                    elif tag == "table" and self._is_data(node):
                        self._table(node)
                    else:
                        stack.append((node.iter(include_text=True), self._enter(node, tag)))
                        break
                elif tag == "-comment":
                    self._advance(node)
                elif tag == "br":
                    self._break(node)
                elif tag == "sup":
                    self._raise(node.text())
                elif tag == "sub":
                    self._text(lowered(self._words[-1] if self._words else "", node.text()))
                elif tag == "math":
                    self._text(_equation(node))
                else:
                    if anchor := node.id or (tag == "a" and node.attrs.get("name")) or None:
                        self._note_anchor(node, anchor)
                    if self._by_line or node.mem_id in self._mixed:
                        stack.append((node.iter(include_text=True), None))
                        break
                    self._text(node.text())
            else:
                if left := stack.pop()[1]:
                    self._leave(*left)
        return self._drafts

    def _all_text(self, node: LexborNode) -> str:
        if self._by_line and (first := node.first_child) and first.is_comment_node:
            self._advance(first)
        return node.text()

    def _text(self, text: str) -> None:
        if self._by_line:
            self._line += text.count("\n")
        if text.strip():
            self._anchor = ""
        elif not (text and (self._words or self._context.code)):
            return
        self._words.append(text if self._by_line or self._context.code else text.replace("\n", " "))

    def _raise(self, text: str) -> None:
        """Editors cut a superscript wherever its type changes, as between a sign and its digits."""
        words, (end, begun) = self._words, self._superscript
        if end == len(words) and 0 < len(begun) < _MAX_SUPERSCRIPT:
            words.pop()
            text = begun + text
        self._text(raised(words[-1] if words else "", text))
        self._superscript = len(words), text

    def _advance(self, comment: LexborNode) -> None:
        if (
            self._by_line
            and (number := comment.comment_content or "").isdecimal()
            and int(number) > self._line
        ):
            if self._words:
                self._words.append("\n" * (int(number) - self._line))
            self._line = int(number)

    def _note_anchor(self, node: LexborNode, anchor: str) -> None:
        if "indexterm" not in classes(node):  # DocBook numbers these anew in each release
            self._anchor = anchor
            if self._opened and not self._opened.anchor:
                self._opened = self._opened._replace(anchor=anchor)

    def _enter(self, node: LexborNode, tag: str) -> _Entered:
        outer = self._context
        if outer.flat or (tag == "p" and not self._has_margins):
            return outer, None
        level, markers, code, flat, admonition = outer
        opened, anchor = None, node.id or ""
        if tag == "p":
            level, opened = self._by_margin(node)
        elif tag == "li":
            marker, stated = (next(markers), level) if markers else stated_marker(node)
            opened = Draft("item", "" if self._in_cell else marker, max(level, stated))
            level, markers = opened.level + 1, None
        elif tag in _HEADINGS:
            if flat := not is_unclosed(node) and len(node.text(strip=True)) <= MAX_HEADING:
                opened = None if admonition else Draft("heading", "", _HEADINGS[tag], anchor)
        elif tag == "dt":
            flat = node.mem_id not in self._mixed or not (
                is_unclosed(node) or node.css_first("dl, ul, ol, p + p")
            )
            opened = Draft("term", "", level, anchor)
        elif tag in ("ul", "ol"):
            # A list straight within a list belongs to the item before it.
            level, markers = level + (markers is not None), list_markers(node)
        elif tag == "dd":
            level += 1
        elif tag == "pre":
            code = flat = True
        elif not (admonition := _frames_admonition(node)):
            return outer, None
        if opened:
            self._opened, self._above = opened, self._anchor
        self._context = _Context(level, markers, code, flat, admonition)
        return outer, opened

    def _leave(self, outer: _Context, opened: Draft | None) -> None:
        if outer.flat:
            return self._end_block()
        if self._words:
            self._flush()
        self._context = outer
        if opened and self._opened and self._opened.kind == opened.kind:  # it had no text
            self._opened = None

    def _end_block(self) -> None:
        if not self._context.flat:
            self._flush()
        elif self._words and not self._words[-1].endswith("\n"):
            self._words.append("\n" if self._context.code and not self._by_line else " ")

    def _by_margin(self, paragraph: LexborNode) -> tuple[int, Draft | None]:
        """groff writes a manual's option as a paragraph, and its definition as paragraphs further in."""
        level, margin = self._context.level, left_margin(paragraph)
        if self._term_margin is not None and margin > self._term_margin:
            return level + 1, None
        self._term_margin = None
        if (
            margin
            and left_margin(sibling(paragraph, "next")) > margin
            and is_term(one_line(paragraph.text()))
        ):
            self._term_margin = margin
            return level, Draft("term", "", level, paragraph.id or "")
        return level, None

    def _break(self, br: LexborNode) -> None:
        self._breaks += 1
        context = self._context
        if self._breaks == 1 and not (context.flat or self._opened or self._in_cell):
            text = one_line("".join(self._words))
            if is_term(text) and ends_term(br, text):
                self._opened, self._above = Draft("term", "", context.level, self._anchor), ""
                self._flush()
                self._context, self._breaks = context._replace(level=context.level + 1), 1
                return
        self._words.append(" " if self._by_line or (context.flat and not context.code) else "\n")

    def _flush(self) -> None:
        self._breaks, self._superscript = 0, (0, "")
        whole = "".join(self._words).replace("\xad", "")  # a soft hyphen shows only where a line breaks
        self._words.clear()
        if not (rest := whole.lstrip()):
            return
        line, opened, self._opened = self._line - rest.count("\n"), self._opened, None
        if self._context.code:
            lines = whole[whole.rfind("\n", 0, -len(rest)) + 1 :].rstrip().split("\n")
            text = "\n".join(map(str.rstrip, lines)).replace("\xa0", " ")
            self._drafts.append(Draft("code", text, self._context.level, line=line))
            return
        rest = rest.rstrip()
        text = "\n".join(map(one_line, rest.split("\n"))) if "\n" in rest else one_line(rest)
        if not opened or (opened.kind == "heading" and opened.level > 1 and is_admonition(text)):
            self._drafts.append(Draft("paragraph", text, self._context.level, line=line))
        elif opened.kind == "item":
            self._drafts.append(Draft("item", opened.text + text, opened.level, line=line))
        elif opened.kind == "term" and (marker := _MARKER.fullmatch(text)):  # a manual page's list
            self._opened = Draft("item", "- " if marker[1] else f"{text} ", opened.level)
        else:
            if text[:3] + text[-3:] == "**  **":  # meant as bold, though Markdown wants no spaces
                text = text[2:-2].strip() or text
            self._drafts.append(Draft(opened.kind, text, opened.level, opened.anchor or self._above, line))
            self._anchor = ""

    def _is_data(self, table: LexborNode) -> bool:
        if self._in_cell or self._context.flat or is_unclosed(table):
            return False
        frames_admonition = self._context.admonition and len(table.css("td")) <= 2
        return not frames_admonition and holds_data(table)

    def _table(self, table: LexborNode) -> None:
        outer = self._context, self._drafts, self._term_margin
        self._in_cell = True
        drafts = list(table_drafts(table, self._cell, outer[0].level))
        self._in_cell, (self._context, self._drafts, self._term_margin) = False, outer
        last = self._drafts[-1] if self._drafts else None
        if drafts and last and last.kind == "paragraph" and is_table_title(last.text, table):
            self._drafts[-1] = last._replace(kind="caption", level=self._context.level)
        self._drafts += drafts
        self._opened, self._anchor = None, ""

    def _cell(self, cell: LexborNode) -> tuple[str, int]:
        if cell.mem_id not in self._mixed:
            text = self._all_text(cell)
            self._line += text.count("\n")
            return one_line(text.replace("\xad", "")), self._line - text.lstrip().count("\n")
        self._context, self._drafts, self._opened, self._term_margin = _Context(), [], None, None
        drafts = self.drafts(cell)
        texts = [one_line(draft.text) for draft in drafts]
        parted = [text if text[-1] in ".,;:!?" else f"{text}," for text in texts[:-1]]
        return " ".join(parted + texts[-1:]), drafts[0].line if drafts else self._line
