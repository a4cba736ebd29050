"""Windows that read well: where they begin and end in a document's outline, and how they are laid out."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trecqa.text.outline import Outline
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze, unsqueezed
from trecqa.text.windows import REACH, size, window

ELLIPSIS = "…"
_AFTER_CORE = 30  # characters after a core that are worth more than the distant start of its sentence


@dataclass(frozen=True)
class Excerpt:
    """A window as it is shown: with the line breaks of its blocks and code, and an ellipsis at each cut."""

    text: str
    highlights: list[Span]


def window_at(outline: Outline, core: Span, limit: int, fill: bool = True) -> Span:
    """A window that holds the core, begins at a sentence if it can, and stays in the core's section or row.

    It goes on for as many sentences as fit. To fill it is to add those before too, and then a part of the next.
    """
    text, bounds = outline.text, outline.bounds

    def fits(start: int, end: int) -> bool:
        if end - start <= limit and text[start:end].isascii():  # which spares counting
            return True
        return end - start <= REACH * limit and size(text[start:end]) <= limit

    first, last = outline.sentence_at(core[0]), outline.sentence_at(core[1] - 1)
    start, end = bounds[first][0], bounds[last][1]
    if not fits(start, end):
        begins = fits(start, min(end, core[1] + _AFTER_CORE))
        return window(text, (start, core[1]) if begins else core, limit, (start, end))
    low, high = outline.frame(start, REACH * limit)
    first = next(n for n in _beginnings(outline, first) if bounds[n][0] >= low and fits(bounds[n][0], end))
    while (
        last + 1 < len(bounds) and bounds[last + 1][1] <= high and fits(bounds[first][0], bounds[last + 1][1])
    ):
        last += 1
    while fill and first and bounds[first - 1][0] >= low and fits(bounds[first - 1][0], bounds[last][1]):
        first -= 1
    start, end = bounds[first][0], bounds[last][1]
    return window(text, (start, end), limit, (start, high)) if fill and end < high else (start, end)


def _beginnings(outline: Outline, sentence: int) -> Iterator[int]:
    """Where a window on a sentence might begin, best first: its term or lead-in, its list, its row or item, itself."""
    start = outline.bounds[sentence][0]
    block = outline.block_at(start)
    parent = outline.parent(start) if block.parent >= 0 else None
    if parent and parent.kind != "heading":
        yield outline.sentence_at(parent.end - 1)
    if parent and block.kind == "item":
        yield outline.sentence_at(parent.end - 1) + 1
    if block.kind in ("item", "row"):
        yield outline.sentence_at(block.start)
    yield sentence


def laid_out(outline: Outline, start: int, end: int) -> str:
    """A window with a line for each block, and code with its own lines and indentation."""
    lines = []
    for block in outline.blocks_in(start, end):
        first, last = max(start, block.start), min(end, block.end)
        if block.kind == "code":
            line = outline.text[max(outline.text.rfind("\n", block.start, first) + 1, block.start) : first]
            indent = line if line.isspace() else ""
            lines.append(textwrap.dedent(indent + outline.text[first:last]))
        else:
            indent = "  " * block.level if block.kind == "item" and lines else ""
            lines.append(indent + squeeze(outline.text[first:last]))
    return "\n".join(lines)


def excerpt(outline: Outline, start: int, end: int, highlights: Sequence[Span]) -> Excerpt:
    """`highlights` are by offsets in the window with single spaces."""
    if start == end:
        return Excerpt("", [])
    first, last = outline.bounds[outline.sentence_at(start)], outline.bounds[outline.sentence_at(end - 1)]
    block = outline.block_at(end - 1)
    goes_on = end < last[1] or (block.kind in ("code", "row") and end < block.end)
    block = outline.block_at(start)
    began = start > first[0] or (
        block.kind in ("code", "row") and bool(outline.text[block.start : start].strip())
    )
    before, after = f"{ELLIPSIS} " if began else "", f" {ELLIPSIS}" if goes_on else ""
    lines = laid_out(outline, start, end)
    body = lines.lstrip()
    if len(body) != len(squeeze(body)):
        highlights = [unsqueezed(body, *span) for span in highlights]
    shift = len(before) + len(lines) - len(body)
    return Excerpt(before + lines + after, [(shift + left, shift + right) for left, right in highlights])
