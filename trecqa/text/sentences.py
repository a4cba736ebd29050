"""Where a text's sentences begin and end."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import sentencex

Span = tuple[int, int]

MAX_SENTENCE = 1000  # characters; bounds what the tagger and the models are given at once
_BLOCK = 20_000  # characters given to the splitter at once, which keeps its time linear


def sentence_bounds(text: str, headings: Iterable[Span] = ()) -> list[Span]:
    """The start and end of each sentence, without the white space around it. A heading stands alone."""
    bounds: list[Span] = []
    edges = sorted({0, len(text), *(edge for heading in headings for edge in heading)})
    for section in pairwise(edges):
        for at, block_end in _pieces(text, *section, _BLOCK):
            for sentence in sentencex.segment("en", text[at:block_end]):
                if sentence := sentence.strip():
                    start = text.index(sentence, at)
                    at = start + len(sentence)
                    if len(sentence) <= MAX_SENTENCE:
                        bounds.append((start, at))
                    else:
                        bounds += _pieces(text, start, at, MAX_SENTENCE)
    return bounds


def spans_of(title: str, text: str, bounds: Iterable[Span]) -> list[str]:
    """What the index holds of a document."""
    return [title, *[text[start:end] for start, end in bounds]]


def _pieces(text: str, start: int, end: int, limit: int) -> Iterator[Span]:
    """Cut a stretch into trimmed pieces within the limit, each at the strongest break in its second half."""
    while start < end:
        cut = min(end, start + limit)
        if cut < end:
            found = (
                text.rfind(mark, start + limit // 2, cut) for mark in ("\n\n", ".\n", ". ", "; ", "\n", " ")
            )
            cut = next((at + 1 for at in found if at >= 0), cut)
        piece = text[start:cut]
        if trimmed := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(trimmed)
        start = cut
