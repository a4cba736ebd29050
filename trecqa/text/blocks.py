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


def linked(blocks: Iterable[Block]) -> list[Block]:
    """Each block with its parent: its heading, defined term, outer item, caption, or the paragraph that leads in."""
    done: list[Block] = []
    depths: list[int] = []
    for block in blocks:
        parent = len(done) - 1
        while parent >= 0 and (depths[parent] == _MAX_DEPTH or not _governs(done[parent], block, done[-1])):
            parent = done[parent].parent
        done.append(Block(*block[:5], parent))
        depths.append(depths[parent] + 1 if parent >= 0 else 0)
    return done


def _governs(outer: Block, block: Block, previous: Block) -> bool:
    if block.kind == "heading":
        return outer.kind == "heading" and outer.level < block.level
    level = block.level == outer.level
    match outer.kind:
        case "heading":
            return True
        case "term":  # terms in a row share the definition
            return block.level > outer.level or (level and block.kind == "term" and previous is outer)
        case "item":
            return block.level > outer.level
        case "caption":
            return level and (block.kind == "row" or (block.kind == "header" and previous is outer))
        case "paragraph":
            return level and block.kind in _LED_IN
    return False
