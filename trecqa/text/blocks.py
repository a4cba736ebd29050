"""The parts that a document's markup sets apart, and which of them give context to which."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["heading", "paragraph", "item", "caption", "header", "row", "term", "code"]

OPENS_SECTION = ("heading", "term")
_MAX_DEPTH = 24  # each block lends its words to all below it, which for an endless run of terms is quadratic
_LED_IN = ("item", "caption", "header", "row", "code")


class Block(NamedTuple):
    """A trimmed stretch of a document's text, though code keeps the indentation of its first line.

    A heading's `level` is 1 to 6. Any other block's is the number of list items and definitions around it, so an
    item or a term governs the blocks of a higher level that follow it. A table is its caption, its header of
    column names, and its rows.
    """

    kind: Kind
    start: int
    end: int
    level: int = 0
    anchor: str = ""  # the fragment that links to a heading or a term in its web page
    parent: int = -1  # the number of the nearest block that governs it, once they are linked


# A block's values. A plain tuple takes a tenth of the time to make, and to write as JSON.
Linked = tuple[Kind, int, int, int, str, int]


def linked(blocks: Iterable[Block]) -> list[Linked]:
    """Each block with its parent: its heading, defined term, outer item, caption, or the paragraph that leads in."""
    done: list[Linked] = []
    around: list[tuple[int, Kind, int]] = []  # the last block and all that govern it: number, kind and level
    for number, (kind, start, end, level, anchor, _) in enumerate(blocks):
        while around:
            parent, outer, its_level = around[-1]
            if _governs(outer, kind, level - its_level, parent == number - 1) and len(around) <= _MAX_DEPTH:
                break
            around.pop()
        else:
            parent = -1
        done.append((kind, start, end, level, anchor, parent))
        around.append((number, kind, level))
    return done


def _governs(outer: Kind, kind: Kind, deeper: int, follows: bool) -> bool:
    if kind == "heading":
        return outer == "heading" and deeper > 0
    match outer:
        case "heading":
            return True
        case "paragraph":
            return not deeper and kind in _LED_IN
        case "item":
            return deeper > 0
        case "term":  # terms in a row share the definition
            return deeper > 0 or (not deeper and kind == "term" and follows)
        case "caption":
            return not deeper and (kind == "row" or (kind == "header" and follows))
    return False
