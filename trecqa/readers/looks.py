"""Terms and titles that HTML sets apart by their look, and not by a tag of their own."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from selectolax.lexbor import LexborNode

from trecqa.readers.prose import is_admonition
from trecqa.text.spacing import squeeze

MAX_HEADING = 300  # characters; more is a paragraph in a heading's type, or a tag that was never closed
MAX_DEPTH = 60  # elements; only tags that were never closed nest deeper
_MAX_TERM = 80  # characters
_MAX_PLAIN_TERM = 5  # words
_TERM_STYLES = frozenset(("b", "strong", "code", "tt", "em", "i"))
_TABLE_TITLE = re.compile(r"Table [A-Z]?[\d.-]*\d[.:]? *[-–—]? *[A-Z\"“`]")
_MARGIN = re.compile(r"margin-left: *(\d{1,4})")

Way = Literal["prev", "next"]


def classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").lower().split()


def number_attribute(node: LexborNode, name: str, default: int) -> int:
    value = (node.attributes.get(name) or "").strip()
    return int(value[:9]) if value.isdecimal() else default


def sibling(node: LexborNode, way: Way) -> LexborNode | None:
    return next((each for each in _siblings(node, way) if each.is_element_node), None)


def is_unclosed(node: LexborNode, depth: int = MAX_DEPTH) -> bool:
    """Whether it is one of many tags that were never closed. To measure each of those takes quadratic time."""
    for _ in range(depth):
        if (last := node.last_child) is None:
            return False
        node = last
    return True


def left_margin(node: LexborNode | None) -> int:
    margin = node and _MARGIN.search(node.attrs.get("style") or "")
    return int(margin[1]) if margin else 0


def is_bold(node: LexborNode) -> bool:
    """Whether all of its text is."""
    bold = "".join(each.text(strip=True) for each in node.css("b, strong"))
    return bool(bold) and len(bold) >= len(node.text(strip=True))


def is_term(text: str) -> bool:
    return 0 < len(text) <= _MAX_TERM and text[-1] not in ".,;!" and not is_admonition(text)


def ends_term(br: LexborNode, text: str) -> bool:
    """Whether a paragraph's first line is all in bold, italics or code, or is a few words above a sentence."""
    if not br.parent or br.parent.tag != "p":
        return False
    if all(node.tag in _TERM_STYLES or not _text(node).strip(", ") for node in _siblings(br, "prev")):
        return True
    below = squeeze("".join(map(_text, takewhile(lambda node: node.tag != "br", _siblings(br, "next")))))
    is_sentence = below[:1].isupper() and below.endswith(".") and len(below) > len(text) + 10
    return is_sentence and text.count(" ") < _MAX_PLAIN_TERM and text[-1] != ":"


def is_table_title(text: str, table: LexborNode) -> bool:
    """Whether this text, which is the last before the table, is its title."""
    if len(text) > MAX_HEADING:
        return False
    before = sibling(table, "prev") or (table.parent and sibling(table.parent, "prev"))
    if before and squeeze(before.text()) == text:
        named = before.tag == "figcaption" or {"title", "caption"}.intersection(classes(before))
        if named or is_bold(before):
            return True
    return bool(_TABLE_TITLE.match(text))


def _siblings(node: LexborNode, way: Way) -> Iterator[LexborNode]:
    while node := getattr(node, way):
        yield node


def _text(node: LexborNode) -> str:
    return "" if node.is_comment_node else node.text()
