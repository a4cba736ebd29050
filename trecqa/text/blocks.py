"""The parts that a document's markup sets apart."""

from typing import Literal, NamedTuple

Kind = Literal["heading", "paragraph", "item", "caption", "header", "row", "term", "code"]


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
