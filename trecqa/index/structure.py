"""What the index knows of a document's structure: by span, its role, its scope, and what begins there."""

from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from itertools import repeat

import numpy as np

from trecqa.index.arrayfile import Arrays
from trecqa.text.blocks import OPENS_SECTION, Linked
from trecqa.text.runs import offsets, ranges
from trecqa.text.sentences import Span

PASSAGE_WORDS = 90


class Role(IntEnum):
    """The kind of block that a span lies in. Those from HEADING on only label other text, and are in no passage."""

    PARAGRAPH = 0
    ITEM = 1
    ROW = 2
    CODE = 3
    TERM = 4
    HEADING = 5
    CAPTION = 6
    HEADER = 7
    TITLE = 8


_ROLES = {role.name.lower(): role.value for role in Role}
# These share no passage with other blocks.
_ALONE = {name for name, role in _ROLES.items() if role >= Role.HEADING or role == Role.ROW}
_NOTHING, _PASSAGE, _SECTION = range(3)  # what begins at a span
COLUMNS = {"roles": np.uint8, "openings": np.uint8, "scopes": np.int32}


def structure_of(blocks: Sequence[Linked], bounds: Sequence[Span]) -> bytes:
    """A row of `COLUMNS` for each sentence, packed to pass between processes. A text without blocks needs none."""
    if not blocks:
        return b""
    starts = [start for start, _ in bounds]
    kinds, block_starts, _, _, _, parents = zip(*blocks, strict=True)
    firsts = [*map(bisect_left, repeat(starts), block_starts), len(bounds)]
    # By block: the sentence after all that it governs. The extra one is for the parent -1.
    reaches = [*firsts[1:], len(bounds)]
    for number in range(len(blocks) - 1, -1, -1):
        if reaches[number] > reaches[parents[number]]:
            reaches[parents[number]] = reaches[number]
    table: list[int] = []
    sections: list[int] = []  # by block: its heading or term
    was_in, stood_alone = -1, False
    for kind, parent, first, end, reach in zip(kinds, parents, firsts, firsts[1:], reaches, strict=False):
        section = len(sections) if kind in OPENS_SECTION else sections[parent] if parent >= 0 else -1
        sections.append(section)
        if end > first:
            # A heading with nothing under it is all that its section says, like a term without a definition.
            kind = "term" if reach == end and kind == "heading" else kind
            role, alone, others = _ROLES[kind], kind in _ALONE, end - first - 1
            opening = _SECTION if section != was_in else _PASSAGE if alone or stood_alone else _NOTHING
            # A row's first sentence names what the others are about.
            table += role, opening, others if kind == "row" else 0
            if others:
                table += (role, _NOTHING, 0) * others
            table[-1] += reach - end  # its last sentence is context for all that it governs
            was_in, stood_alone = section, alone
    return np.array(table, np.int32).tobytes()


def unpack(structures: Sequence[bytes], first_spans: np.ndarray) -> Arrays:
    """The columns of some documents, with their titles. A scope is how many of the next spans one is context for."""
    table = np.zeros((first_spans[-1], len(COLUMNS)), np.int32)
    titles, ends = first_spans[:-1], first_spans[1:]
    given = np.fromiter(map(bool, structures), bool, len(structures))
    table[ranges(titles[given] + 1, ends[given])] = np.frombuffer(b"".join(structures), np.int32).reshape(
        -1, 3
    )
    bodies = titles[ends - titles > 1] + 1
    table[bodies, 1] = np.maximum(table[bodies, 1], _PASSAGE)
    table[titles] = np.column_stack(np.broadcast_arrays(Role.TITLE, _SECTION, ends - titles - 1))
    return {name: column.astype(kind) for (name, kind), column in zip(COLUMNS.items(), table.T, strict=True)}


def first_spans(openings: np.ndarray, token_starts: np.ndarray) -> Arrays:
    """Where each section and each passage begins. What lies between two openings is cut into equal passages."""
    firsts = np.flatnonzero(openings)
    sizes = np.diff(firsts, append=len(openings))
    before = token_starts[firsts]
    words = np.maximum(np.diff(before, append=token_starts[-1]), 1)
    count = np.maximum(np.rint(words / PASSAGE_WORDS), 1).astype(np.int64)
    middles = (token_starts[:-1] + token_starts[1:]) // 2 - np.repeat(before, sizes)
    within = np.minimum(
        middles * np.repeat(count, sizes) // np.repeat(words, sizes), np.repeat(count - 1, sizes)
    )
    numbers = within + np.repeat(offsets(count)[:-1], sizes)
    return {
        "sections": np.flatnonzero(openings == _SECTION).astype(np.int32),
        "passages": np.flatnonzero(np.diff(numbers, prepend=-1)).astype(np.int32),
    }
