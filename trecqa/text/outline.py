"""What lies above and around a place in a document: its trail, its lead-in, and the stretch that a window may fill."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import itemgetter
from typing import Any

from trecqa.text.blocks import OPENS_SECTION, Block
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze

_START, _BLOCK_START = itemgetter(0), itemgetter(1)
_KIND, _PARENT = map(Block._fields.index, ["kind", "parent"])  # in a stored block, which is a plain list
_FLOWING = ("paragraph", "item", "code", "term")  # a window may pass from one of these to the next
_MAX_NAME = 200  # characters of a heading or term in a trail


class Outline:
    """A text with its sentences and its linked blocks, as stored. A text without blocks is one paragraph."""

    def __init__(self, text: str, bounds: Sequence[Span], blocks: Sequence[Sequence[Any]]) -> None:
        self.text, self.bounds = text, bounds
        self._blocks: Sequence[Sequence[Any]] = blocks or [Block("paragraph", 0, len(text))]

    def sentence_at(self, offset: int) -> int:
        """The number of the last sentence that begins at or before an offset."""
        return bisect_right(self.bounds, offset, 1, key=_START) - 1

    def block_at(self, offset: int) -> Block:
        return Block(*self._blocks[self._number(offset)])

    def blocks_in(self, start: int, end: int) -> list[Block]:
        return [Block(*block) for block in self._blocks[self._number(start) : self._number(end - 1) + 1]]

    def sections(self, offset: int) -> list[Block]:
        """The headings and terms that an offset lies in or under, outermost first."""
        return [block for block in self._lineage(self._number(offset)) if block.kind in OPENS_SECTION][::-1]

    def name(self, block: Block) -> str:
        return squeeze(self.text[block.start : min(block.end, block.start + _MAX_NAME)])

    def parent(self, offset: int) -> Block | None:
        number = self.block_at(offset).parent
        return Block(*self._blocks[number]) if number >= 0 else None

    def lead_in(self, offset: int) -> Span | None:
        """The sentence that introduces the list, table or code at an offset."""
        parent = self.parent(offset)
        if parent is None or parent.kind in OPENS_SECTION:
            return None
        start, end = self.bounds[self.sentence_at(parent.end - 1)]
        return start, end

    def frame(self, offset: int, reach: int) -> Span:
        """The stretch around an offset that stays in its section or row, as far as `reach` characters away."""
        if len(self._blocks) == 1:
            return self._blocks[0][1], self._blocks[0][2]
        first = last = number = self._number(offset)
        section = self._section(number)

        def joins(other: int) -> bool:
            kind, start, end, *_ = self._blocks[other]
            return (
                start - reach <= offset <= end + reach
                and kind in _FLOWING
                and self._section(other) == section
            )

        if joins(number):
            first = min(takewhile(joins, range(number, -1, -1)))
            last = max(takewhile(joins, range(number, len(self._blocks))))
        return self._blocks[first][1], self._blocks[last][2]

    def paragraph(self, sentence: int, first: int, last: int) -> tuple[int, int]:
        """Of the sentences from `first` to `last`, the first and last that no empty line parts from this one."""

        def follows_break(number: int) -> bool:
            return self.text.count("\n", self.bounds[number - 1][1], self.bounds[number][0]) > 1

        return (
            next(filter(follows_break, range(sentence, first, -1)), first),
            next(filter(follows_break, range(sentence + 1, last + 1)), last + 1) - 1,
        )

    def _number(self, offset: int) -> int:
        return bisect_right(self._blocks, offset, 1, key=_BLOCK_START) - 1

    def _lineage(self, number: int) -> Iterator[Block]:
        """A block, then those that govern it, from the inside out."""
        while number >= 0:
            yield (block := Block(*self._blocks[number]))
            number = block.parent

    def _section(self, number: int) -> int:
        """The number of the nearest heading or term at or above a block, or -1."""
        while number >= 0 and self._blocks[number][_KIND] not in OPENS_SECTION:
            number = self._blocks[number][_PARENT]
        return number
