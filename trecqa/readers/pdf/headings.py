"""Which lines of a PDF are headings: those that its outline names, and those in larger type."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from trecqa.readers.pdf.lines import Line, is_bold
from trecqa.readers.pdf.tables import CAPTION
from trecqa.readers.prose import is_admonition

_NOT_LETTERS = re.compile(r"[\W_]+")
_LABEL = re.compile(r"(?:chapter|appendix|part|section)?(?:[a-z]?\d*|[ivx]+)")  # once its dots are gone
_IN_WORDS = (
    "(?:one|two|three|four|five|six|seven|eight?|nine|ten|eleven|twelve|twen|thir|for|fif)(?:teen|ty)?"
)
_CHAPTER = re.compile(rf"(?:chapter|appendix|part)(?:[a-z]?\d*|[ivx]+|(?:{_IN_WORDS}){{1,2}})")
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*\.? [A-Z]")
_MAX_LINES = 3
_MAX_LABEL = 20  # characters before a title, as in `Appendix A.1`
_MAX_LENGTH = 200  # characters


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int


class Heading(NamedTuple):
    level: int
    lines: list[Line]


def find_headings(pages: list[list[Line]], outline: list[Bookmark], body_size: float) -> list[Heading]:
    bookmarked = list(_bookmarked(pages, outline))
    taken = {id(line) for heading in bookmarked for line in heading.lines}
    runs = [run for lines in pages for run in _prominent(lines, taken, body_size, outlined=bool(bookmarked))]
    # On a first page, only the title is a heading in a size that no other page has. The rest are its authors.
    later = {run[0].size for run in runs if run[0].page}
    largest = max((run[0].size for run in runs), default=0)
    runs = [
        run for run in runs if not later or run[0].size in later or run[0].size == largest or run[0].uniform
    ]
    levels = _levels(bookmarked, {run[0].size for run in runs})
    return bookmarked + [Heading(levels[run[0].size], run) for run in runs]


def _bookmarked(pages: list[list[Line]], outline: list[Bookmark]) -> Iterator[Heading]:
    for page, group in groupby(sorted(outline, key=lambda mark: mark.page), lambda mark: mark.page):
        lines, marks = pages[page], list(group)
        longest = _MAX_LABEL + max(len(mark.title) for mark in marks)
        keys = ["" if line.cells or len(line.text) > longest else _key(line.text) for line in lines]
        for mark in marks:
            title = _key(mark.title)
            spans = [
                span for end, key in enumerate(keys, 1) if key and (span := _title_span(title, keys, end))
            ]
            if spans:
                start, end = max(spans, key=lambda span: (lines[span[1] - 1].size, lines[span[0]].uniform))
                start -= _label_lines(keys[max(start - 2, 0) : start])
                keys[start:end] = [""] * (end - start)
                yield Heading(min(mark.level, 6), lines[start:end])


def _label_lines(keys: list[str]) -> int:
    """How many of the last lines number the title under them: `Chapter 1`, or `CHAPTER` over `ONE`."""
    return next(
        (len(last) for last in (keys[-1:], keys) if all(last) and _CHAPTER.fullmatch("".join(last))), 0
    )


def _title_span(title: str, keys: list[str], end: int) -> tuple[int, int] | None:
    """The lines up to `end` that have the title's words, with or without a number before them."""
    if title and title[-1] == keys[end - 1][-1]:
        for start in range(end - 1, max(end - _MAX_LINES, 0) - 1, -1):
            if not keys[start]:
                break
            text = "".join(keys[start:end])
            if text.endswith(title) and _LABEL.fullmatch(text.removesuffix(title)):
                return start, end
    return None


def _prominent(lines: list[Line], taken: set[int], body_size: float, outlined: bool) -> Iterator[list[Line]]:
    """Short runs of lines in large type, or bold and on their own."""

    def look(line: Line) -> tuple[float, bool, bool]:
        bold = line.size < 1.15 * body_size and is_bold(line)
        return line.size, bold, id(line) in taken or bool(line.cells)

    at = 0
    for (size, bold, is_taken), group in groupby(lines, look):
        run = list(group)
        at += len(run)
        if is_taken or run[0].turn or size < 0.95 * body_size or not (bold or size >= 1.15 * body_size):
            continue
        for part in _split_run(run):
            text = " ".join(line.text for line in part)
            if len(part) > _MAX_LINES or not _reads_as_heading(text):
                continue
            # Bold in the size of the text is also a table's header, a term, or stress within a paragraph.
            following = lines[at] if at < len(lines) and part[-1] is run[-1] else None
            before, is_single = lines[at - 2] if at > 1 else None, not outlined and len(run) == 1
            is_evident = size >= 1.05 * body_size or _NUMBERED.match(text)
            if is_evident or (is_single and _stands_above_text(before, run[0], following)):
                yield part


def _split_run(run: list[Line]) -> Iterator[list[Line]]:
    start = 0
    for at in range(1, len(run)):
        is_straight_below = 0 < run[at - 1].baseline - run[at].baseline < 1.6 * run[at].size
        if not is_straight_below or _NUMBERED.match(run[at].text):
            yield run[start:at]
            start = at
    yield run[start:]


def _stands_above_text(before: Line | None, line: Line, following: Line | None) -> bool:
    return (
        following is not None
        and abs(following.left - line.left) < line.size
        and line.text[0].isupper()
        and line.text[-1] not in ".:"
        and not line.tabs
        and not following.text[0].islower()
        and (before is None or before.baseline - line.baseline > 1.6 * line.size)
    )


def _reads_as_heading(text: str) -> bool:
    return (
        len(text) <= _MAX_LENGTH
        and sum(map(str.isalpha, text)) > 1
        and not {text[0], text[-1]} & set(",;")
        and (text[-1] != "." or len(text) < 40)
        and not (is_admonition(text) or CAPTION.match(text))
    )


def _levels(bookmarked: list[Heading], sizes: set[float]) -> dict[float, int]:
    """A size has the level that the outline mostly gives it, or else one below that of the next larger."""
    counted = Counter((heading.lines[-1].size, heading.level) for heading in bookmarked)
    known = {size: level for (size, level), _ in reversed(counted.most_common())}
    levels, level = {}, 0
    for size in sorted(sizes | set(known), reverse=True):
        levels[size] = level = known.get(size) or min(level + 1, 6)
    return levels


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()
