"""The blocks of an HTML tree. Markdown, Word, mail and feeds all come this way."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from trecqa.readers.document import Document
from trecqa.readers.equations import linear_form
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
from trecqa.readers.prose import (
    ADMONITIONS,
    BULLETS,
    Drafted,
    as_subscript,
    as_superscript,
    assemble,
    is_admonition,
)
from trecqa.text.blocks import Kind
from trecqa.text.spacing import squeeze

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(_HEADINGS).union(
    """address article aside blockquote body caption center dd details dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
# A selector takes time for each name in it, so these are only the usual styles, with the commonest first.
_STYLES = "code a span b em strong i tt img acronym abbr var kbd font".split()  # noqa: SIM905
_SPECIAL = f":not({', '.join(_STYLES)}), [id], a[name]"
_ADMONITION_CLASSES = ADMONITIONS | {"admonition", "admonitionblock", "callout", "alert"}
_MAX_SUPERSCRIPT = 20  # characters, after which a new one begins
_MARKER = re.compile(rf"([{BULLETS}o])|\d{{1,3}}[.)]")


_Context = tuple[int, Iterator[str] | None, bool, bool, bool]  # level, markers, code, flat, admonition
_Opened = tuple[Kind, str, int, str]  # what the next text is: its kind, marker, level and anchor
_Entered = tuple[_Context, Kind | None]  # the context to go back to, and what the element opened
_OUTERMOST: _Context = 0, None, False, False, False


def walk(root: LexborNode | None, last_line: int | None = None) -> Document:
    """Given a `last_line`, the tree's line ends are a file's, and a comment gives the number of the line reached."""
    return assemble(_Walker(root, last_line is not None).drafts(root) if root else (), last_line)


def _mixed_elements(root: LexborNode) -> set[int]:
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
    return linear_form(node.tag or "", parts)


class _Walker:
    def __init__(self, root: LexborNode, by_line: bool) -> None:
        self._by_line, self._line, self._in_cell = by_line, 0, False
        self._mixed = _mixed_elements(root)
        self._has_margins = root.css_first("[style*=margin-left]:is(p)") is not None
        self._drafts: list[Drafted] = []
        self._words: list[str] = []
        # The context: what the elements around a node make of it. Where it is flat, all within is one block.
        self._level, self._markers, self._code, self._flat, self._admonition = _OUTERMOST
        self._opened: _Opened | None = None
        self._anchor = ""  # the last id since any text
        self._anchor_before = ""  # what that was when the heading or term opened
        self._breaks = 0  # in this block
        self._term_margin: int | None = None
        self._superscript = 0, ""  # the last of this block: where it ends in the words, and its own text

    def drafts(self, root: LexborNode) -> list[Drafted]:
        # A stack, since tags that were never closed nest thousands deep. Each open element has the children that
        # are left, and if it is a block what `_enter` gave.
        stack: list[tuple[Iterator[LexborNode], _Entered | None]] = [(iter([root]), None)]
        mixed, words = self._mixed, self._words
        while stack:
            for node in stack[-1][0]:
                if (tag := node.tag) in _BLOCKS:
                    if words:
                        self._end_block()
                    if anchor := node.id:
                        self._note_anchor(node, anchor)
                    if node.mem_id in mixed or self._flat:
                        if tag != "table" or not self._is_data(node):
                            stack.append((node.iter(include_text=True), self._enter(node, tag)))
                            break
                        self._table(node)
                    elif tag == "p" and not self._has_margins:
                        self._simple_block(node)
                    else:
                        entered = self._enter(node, tag)
                        self._simple_block(node)
                        self._leave(entered)
                elif tag == "-text":
                    if words or self._by_line or self._code or not node.is_empty_text_node:
                        self._text(node.text_content or "")
                elif tag == "-comment":
                    self._advance(node.comment_content)
                elif tag == "br":
                    self._break(node)
                elif tag == "sup":
                    self._add_superscript(node.text())
                elif tag == "sub":
                    self._text(as_subscript(words[-1] if words else "", node.text()))
                elif tag == "math":
                    self._text(_equation(node))
                else:
                    if anchor := node.id or (tag == "a" and node.attributes.get("name")) or None:
                        self._note_anchor(node, anchor)
                    if node.mem_id in mixed or (self._by_line and tag not in _STYLES):
                        stack.append((node.iter(include_text=True), None))
                        break
                    self._text(node.text())
            else:
                if left := stack.pop()[1]:
                    self._leave(left)
        self._flush()
        return self._drafts

    def _all_text(self, node: LexborNode) -> str:
        text = node.text_lexbor()
        if self._by_line:
            if first := node.first_child:
                self._advance(first.comment_content)
            if "\n" in text:
                self._line += text.count("\n")
        return text

    def _simple_block(self, node: LexborNode) -> None:
        """A block that holds only styled words, as most do."""
        if (text := self._all_text(node)) and not text.isspace():
            self._anchor = ""
            self._draft(text if self._by_line or self._code else text.replace("\n", " "))

    def _text(self, text: str) -> None:
        if text and not text.isspace():
            self._anchor = ""
        if self._by_line:
            self._line += text.count("\n")
        if text and (self._words or self._code or not text.isspace()):
            self._words.append(text if self._by_line or self._code else text.replace("\n", " "))

    def _add_superscript(self, text: str) -> None:
        """Editors cut a superscript wherever its type changes, as between a sign and its digits."""
        words, (end, begun) = self._words, self._superscript
        if 0 < end == len(words) and 0 < len(begun) < _MAX_SUPERSCRIPT:
            words.pop()
            text = begun + text
        self._text(as_superscript(words[-1] if words else "", text))
        self._superscript = len(words), text

    def _advance(self, comment: str | None) -> None:
        if comment and self._by_line and comment.isdecimal() and (line := int(comment)) > self._line:
            if self._words:
                self._words.append("\n" * (line - self._line))
            self._line = line

    def _note_anchor(self, node: LexborNode, anchor: str) -> None:
        if "indexterm" not in classes(node):  # DocBook numbers these anew in each release
            self._anchor = anchor
            if self._opened and not self._opened[3]:
                self._opened = *self._opened[:3], anchor

    def _enter(self, node: LexborNode, tag: str) -> _Entered:
        outer = self._level, self._markers, self._code, self._flat, self._admonition
        if self._flat:
            return outer, None
        opened: _Opened | None = None
        if tag == "p":
            opened = self._by_margin(node) if self._has_margins else None
        elif tag == "li":
            marker, stated = (next(self._markers), 0) if self._markers else stated_marker(node)
            level = stated if stated > self._level else self._level
            opened = "item", "" if self._in_cell else marker, level, ""
            self._level, self._markers = level + 1, None
        elif tag in _HEADINGS:
            self._flat = not is_unclosed(node) and len(node.text(strip=True)) <= MAX_HEADING
            if self._flat and not self._admonition:
                opened = "heading", "", _HEADINGS[tag], node.id or ""
        elif tag == "dt":
            self._flat = node.mem_id not in self._mixed or not (
                is_unclosed(node) or node.css_first("dl, ul, ol, p + p")
            )
            opened = "term", "", self._level, node.id or ""
        elif tag in ("ul", "ol"):
            # A list straight within a list belongs to the item before it.
            self._level, self._markers = self._level + (self._markers is not None), list_markers(node)
        elif tag == "dd":
            self._level += 1
        elif tag == "pre":
            self._code = self._flat = True
        elif _frames_admonition(node):
            self._admonition = True
        if not opened:
            return outer, None
        self._opened, self._anchor_before = opened, self._anchor
        return outer, opened[0]

    def _leave(self, entered: _Entered) -> None:
        outer, kind = entered
        _, _, _, stays_flat, _ = outer
        if self._words and stays_flat:
            self._end_block()
        elif self._words:
            self._flush()
        self._level, self._markers, self._code, self._flat, self._admonition = outer
        if self._opened and self._opened[0] == kind:  # it had no text
            self._opened = None

    def _end_block(self) -> None:
        if not self._flat:
            self._flush()
        elif not self._words[-1].endswith("\n"):
            self._words.append("\n" if self._code and not self._by_line else " ")

    def _by_margin(self, paragraph: LexborNode) -> _Opened | None:
        """groff writes a manual's option as a paragraph, and its definition as paragraphs further in."""
        margin = left_margin(paragraph)
        if self._term_margin is not None and margin > self._term_margin:
            self._level += 1
            return None
        is_above = margin and left_margin(sibling(paragraph, "next")) > margin
        self._term_margin = margin if is_above and is_term(squeeze(paragraph.text())) else None
        return ("term", "", self._level, paragraph.id or "") if self._term_margin else None

    def _break(self, br: LexborNode) -> None:
        self._breaks += 1
        if self._breaks == 1 and not (self._flat or self._opened or self._in_cell):
            text = squeeze("".join(self._words))
            if is_term(text) and ends_term(br, text):
                self._opened, self._anchor_before = ("term", "", self._level, self._anchor), ""
                self._flush()
                self._level, self._breaks = self._level + 1, 1
                return
        self._words.append(" " if self._by_line or (self._flat and not self._code) else "\n")

    def _flush(self) -> None:
        self._breaks, self._superscript = 0, (0, "")
        self._draft("".join(self._words))
        self._words.clear()

    def _draft(self, whole: str) -> None:
        if "\xad" in whole:  # a soft hyphen shows only where a line breaks
            whole = whole.replace("\xad", "")
        if not (text := whole.lstrip()):
            return
        line, opened, self._opened = self._line, self._opened, None
        if "\n" in text:
            line -= text.count("\n")
        if self._code:
            lines = whole[whole.rfind("\n", 0, -len(text)) + 1 :].rstrip().split("\n")
            text = "\n".join(map(str.rstrip, lines)).replace("\xa0", " ")
            return self._drafts.append(("code", text, self._level, "", line))
        text = "\n".join(map(squeeze, text.rstrip().split("\n"))) if "\n" in text else squeeze(text)
        kind, marker, level, anchor = opened or ("paragraph", "", self._level, "")
        if kind in ("paragraph", "item"):
            self._drafts.append((kind, marker + text, level, "", line))
        elif kind == "heading" and level > 1 and is_admonition(text):
            self._drafts.append(("paragraph", text, self._level, "", line))
        elif kind == "term" and (bullet := _MARKER.fullmatch(text)):  # a manual page's list
            self._opened = "item", "- " if bullet[1] else f"{text} ", level, ""
        else:
            if text[:3] + text[-3:] == "**  **":  # meant as bold, though Markdown wants no spaces
                text = text[2:-2].strip() or text
            self._drafts.append((kind, text, level, anchor or self._anchor_before, line))
            self._anchor = ""

    def _is_data(self, table: LexborNode) -> bool:
        if self._in_cell or self._flat or is_unclosed(table):
            return False
        frames_admonition = self._admonition and len(table.css("td")) <= 2
        return not frames_admonition and holds_data(table)

    def _table(self, table: LexborNode) -> None:
        outer = self._level, self._markers, self._admonition, self._drafts, self._term_margin
        self._in_cell = True
        drafts = list(table_drafts(table, self._cell, self._level))
        self._level, self._markers, self._admonition, self._drafts, self._term_margin = outer
        if drafts and self._drafts:
            kind, text, _, _, line = self._drafts[-1]
            if kind == "paragraph" and is_table_title(text, table):
                self._drafts[-1] = "caption", text, self._level, "", line
        self._drafts += drafts
        self._in_cell, self._opened, self._anchor = False, None, ""

    def _cell(self, cell: LexborNode) -> tuple[str, int]:
        if cell.mem_id not in self._mixed:
            text = self._all_text(cell).lstrip()
            return squeeze(text.replace("\xad", "")), self._line - text.count("\n")
        self._level, self._markers, self._code, self._flat, self._admonition = _OUTERMOST
        self._drafts, self._opened, self._term_margin = [], None, None
        drafts = self.drafts(cell)
        texts = [squeeze(draft[1]) for draft in drafts]
        parted = [text if text[-1] in ".,;:!?" else f"{text}," for text in texts[:-1]]
        return " ".join(parted + texts[-1:]), drafts[0][4] if drafts else self._line
