"""The reading order of a page with two columns."""

from collections import Counter
from itertools import pairwise

from trecqa.readers.pdf.lines import Line, PageText

_MIN_COLUMN_LINE = 25  # characters; the cells of a table, which is read by row, are mostly shorter


def in_reading_order(page: PageText) -> list[Line]:
    """Most pages are drawn in reading order, but some have their two columns drawn a row at a time."""
    lines = page.lines()
    if len(lines) < 3:
        return lines
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    middles = [left + (right - left) * share / 100 for share in range(35, 66, 2)]
    low, high = middles[0], middles[-1]
    parts = [part for line in lines for part in _parted(page, line, low, high)]
    if sum(first.left > low and second.right < high for first, second in pairwise(parts)) < 2:
        return lines
    gutter = min(middles, key=lambda x: sum(line.left < x < line.right for line in parts))
    return _by_column(parts, gutter) or lines


def _parted(page: PageText, line: Line, low: float, high: float) -> list[Line]:
    """A line of two columns has one tab, between these two places."""
    if len(line.tabs) == 1 and len(line.text) > 1.5 * _MIN_COLUMN_LINE and not line.turn:
        (tab,) = line.tabs
        if line.words[tab - 1][1] < high and line.words[tab][0] > low:
            return page.cut(line, [tab])
    return [line]


def _by_column(lines: list[Line], gutter: float) -> list[Line] | None:
    returns = sum(
        first.left >= gutter >= second.right and second.baseline < first.baseline
        for first, second in pairwise(lines)
    )
    if returns < max(2, sum(line.left < gutter < line.right for line in lines)):
        return None
    for side in (
        [each for each in lines if each.right <= gutter],
        [each for each in lines if each.left >= gutter],
    ):
        # Lines of prose are long, and mostly begin in the middle of a sentence.
        short = sum(len(line.text) for line in side) < _MIN_COLUMN_LINE * len(side)
        if short or not any(line.text[:1].islower() for line in side):
            return None
    # A line across both columns, such as a title, parts the page into bands.
    band, placed = 0, []
    for line in sorted(lines, key=lambda line: -line.baseline):
        across = line.left < gutter < line.right
        placed.append(((band + across, line.left >= gutter), line))
        band += 2 * across
    return [line for _, line in sorted(placed, key=lambda pair: pair[0])]


def align(pages: list[list[Line]]) -> None:
    """Measure each line from the margin of its own column, which also differs between left and right pages."""
    for lines in filter(None, pages):
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        turns = [at for at, (a, b) in enumerate(pairwise(lines), 1) if b.baseline > a.baseline + 2 * a.size]
        for start, end in pairwise([*turns, len(lines)]):
            column = [line for line in lines[start:end] if line.left - left > 0.3 * (right - left)]
            if 2 * len(column) > end - start:
                _shift(column, min(line.left for line in column) - left)
    odd, even = ([line for lines in pages[side::2] for line in lines] for side in (0, 1))
    if len(even) > 100:
        ours, theirs = (Counter(round(line.left) for line in side) for side in (odd, even))
        shifts = [0, *(b - a for a, _ in ours.most_common(3) for b, _ in theirs.most_common(3))]

        def overlap(shift: int) -> int:
            return sum(min(count, theirs[left + shift]) for left, count in ours.items())

        _shift(even, max(shifts, key=overlap))


def _shift(lines: list[Line], by: float) -> None:
    for line in lines:
        line.left, line.right = line.left - by, line.right - by
