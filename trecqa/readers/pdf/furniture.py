"""The lines of a PDF that are not its text: running heads, page numbers and tables of contents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from trecqa.readers.pdf.lines import Line, is_bold

_PAGE_NUMBER = re.compile(r"(?:Page |[-–] ?)?(?:\d{1,4}|[ivx]{1,6})(?: of \d+| ?/ ?\d+| ?[-–])?")
_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)|\b[ivx]{1,6}\b")
_LEADER = re.compile(r"(?<![.·…])(?<![.·…] )(?>(?:[.·…] ?){4,})(?:(\d{1,4})(?>(?:, ?\d+)*)|[ivxl]+)$")
_LABELS = ("chapter", "appendix")  # alone above its number, one may stand where other pages have their head
_MAX_HEAD = 200  # characters
_MAX_FIRST_PAGE = 1000  # a higher number that rises with the pages is rather an invoice's or a ticket's
_FULL_INDEX = 15  # entries on a page, whose numbers need not then be in order


def without_furniture(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    for _ in range(2):  # a head or a foot may have two lines
        heads = {id(line) for line in _running_heads(pages, body_size)}
        pages = [[line for line in lines if id(line) not in heads] for lines in pages]
        if not heads:
            break
    return [_without_contents(_without_number(lines), len(pages)) for lines in pages]


def _running_heads(pages: list[list[Line]], body_size: float) -> Iterator[Line]:
    """All that stands at a height where most pages' outermost lines repeat, but for their page number."""
    by_height: defaultdict[int, list[Line]] = defaultdict(list)
    for lines in pages:
        for line in _outermost(lines):
            if (
                line.size < 1.25 * body_size
                and len(line.text) < _MAX_HEAD
                and line.text.lower() not in _LABELS
            ):
                by_height[round(line.baseline / 2)].append(line)
    for lines in by_height.values():
        seen = Counter(key for line in lines for key in _keys(line))
        repeated = sum(any(seen[key] > 1 for key in _keys(line)) for line in lines)
        if repeated >= max(2, 0.7 * len(lines), len(pages) / 4):
            # A letterhead is kept once, and so is the header of a table that runs over many pages.
            once = not lines[0].page or (is_bold(lines[0]) and bool(lines[0].tabs))
            yield from (
                line for line in lines if not once or line.page > lines[0].page or seen[line.text, None] < 2
            )


def _outermost(lines: list[Line]) -> Iterator[Line]:
    """The lines at the top and at the bottom, where a space sets them apart."""
    heights = sorted({round(line.baseline) for line in lines})
    for edge, inner in (heights[:2], heights[:-3:-1]) if len(heights) > 1 else ():
        yield from (
            each for each in lines if round(each.baseline) == edge and abs(edge - inner) > 1.6 * each.size
        )


def _keys(line: Line) -> set[tuple[str, int | None]]:
    """The text, and the text without each number that could be the page's."""
    keys: set[tuple[str, int | None]] = {(line.text, None)}
    for number in _NUMBER.finditer(line.text):
        rest = line.text[: number.start()] + line.text[number.end() :]
        offset = int(number[0]) - line.page if number[0].isdecimal() else 0
        if offset < _MAX_FIRST_PAGE or not rest:
            keys.add((rest.strip(), offset))
    return keys


def _without_number(lines: list[Line]) -> list[Line]:
    heights = [line.baseline for line in lines]
    edges = (min(heights), max(heights)) if len(lines) > 1 else ()
    return [line for line in lines if line.baseline not in edges or not _PAGE_NUMBER.fullmatch(line.text)]


def _without_contents(lines: list[Line], page_count: int) -> list[Line]:
    """Dots also lead to prices and measures, but those are not a file's pages in order."""
    entries = {
        at: match for at, line in enumerate(lines) if line.text[-1:].isalnum() and (match := _leader(line))
    }
    numbers = [int(match[1]) for match in entries.values() if match[1]]
    in_order = len(entries) >= _FULL_INDEX or numbers == sorted(numbers)
    if len(entries) < 2 or not in_order or sum(number > page_count for number in numbers) > len(numbers) / 2:
        return lines
    # Between them are the first halves of long entries, and chapters, which have no dots.
    first, last = min(entries), max(entries)
    gone = {at for a, b in pairwise(entries) if b - a <= 4 for at in range(a, b)} | set(entries)
    gone |= {at for at in (first - 1, last + 1) if 0 <= at < len(lines) and lines[at].text[-1:].isdigit()}
    return [line for at, line in enumerate(lines) if at not in gone]


def _leader(line: Line) -> re.Match[str] | None:
    return _LEADER.search(line.text) if line.text.count(".") > 3 or not line.text.isascii() else None
