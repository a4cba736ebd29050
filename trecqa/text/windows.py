"""Cutting a window of so many bytes out of a text. Its size is that of its UTF-8 with single spaces."""

import re
from collections.abc import Sequence

from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze

_PIECE = re.compile(r"\S+")
REACH = 8  # characters looked at for each byte of the window, which allows for wide indentation


def size(text: str) -> int:
    return len(squeeze(text).encode())


def window(text: str, core: Span, limit: int, *frames: Span) -> Span:
    """The core, with whole words added on both sides in turn for as long as they fit.

    It fills each frame before it goes on to the next, wider one, and stays within the last.
    """
    frames = frames or ((0, len(text)),)
    first, last = max(frames[-1][0], core[0] - REACH * limit), min(frames[-1][1], core[1] + REACH * limit)
    pieces = [match.span() for match in _PIECE.finditer(text, first, last)]
    # A piece that the reach cuts through is no whole word.
    pieces = [
        (s, e) for s, e in pieces if (s > first or s == frames[-1][0]) and (e < last or e == frames[-1][1])
    ]
    inside = [i for i, (start, end) in enumerate(pieces) if start < core[1] and end > core[0]]
    if not inside or (used := size(text[pieces[inside[0]][0] : pieces[inside[-1]][1]])) > limit:
        return _cut(text, core, limit)
    left, right = inside[0], inside[-1]
    costs = [len(text[start:end].encode()) + 1 for start, end in pieces]
    for start, end in frames:
        while True:
            before = left > 0 and pieces[left - 1][0] >= start and used + costs[left - 1] <= limit
            after = (
                right + 1 < len(pieces) and pieces[right + 1][1] <= end and used + costs[right + 1] <= limit
            )
            if before and not (after and pieces[right][1] - core[1] <= core[0] - pieces[left][0]):
                left -= 1
                used += costs[left]
            elif after:
                right += 1
                used += costs[right]
            else:
                break
    return pieces[left][0], pieces[right][1]


def _cut(text: str, core: Span, limit: int) -> Span:
    """As much of the core's beginning as fits: whole words, or else whole characters of the first."""
    start, end = core
    pieces = list(_PIECE.finditer(text, start, min(end, start + REACH * limit + 1)))
    if not pieces:
        return start, start
    start = pieces[0].start()
    fitting = [piece.end() for piece in pieces[:limit] if size(text[start : piece.end()]) <= limit]
    if fitting:
        return start, fitting[-1]
    return start, start + len(pieces[0][0].encode()[:limit].decode(errors="ignore"))


def densest(spans: Sequence[Span], width: int) -> Span | None:
    """The first stretch of at most this many characters that covers the most of some ordered spans."""
    stretches = [
        (j - i, -i, (start, end))
        for i, (start, _) in enumerate(spans)
        for j, (_, end) in enumerate(spans[i:], i)
        if i == j or end - start <= width
    ]
    return max(stretches)[2] if stretches else None
