"""Where a text's sentences begin and end."""

import re
from collections.abc import Iterable, Iterator, Sequence

import sentencex

from trecqa.text.blocks import Block

Span = tuple[int, int]

MAX_SENTENCE = 1000  # characters; bounds what the tagger and the models are given at once
_AT_ONCE = 20_000  # characters given to the splitter, which keeps its time linear
_WHOLE = 400  # characters of a row, a heading or code that count as one sentence
_BREAKS = ("\n\n", ".\n", ". ", "; ", "\n", " ")  # strongest first
_BREAKS_IN_CODE = ("\n\n", "\n", " ")
_MARKER = re.compile(r"\w{1,4}[.)] (?=\S)")  # a step's number, which the splitter would take for a sentence


def sentence_bounds(text: str, blocks: Iterable[Block] = ()) -> list[Span]:
    """The start and end of each sentence, without the white space around it. None crosses a block's edge."""
    bounds: list[Span] = []
    for kind, start, end, _, _, _ in blocks or [Block("paragraph", 0, len(text))]:
        if kind not in ("paragraph", "item") and 0 < end - start <= _WHOLE and not text[start].isspace():
            bounds.append((start, end))
        elif kind == "code":
            bounds += pieces(text, start, end, _WHOLE, _BREAKS_IN_CODE)
        elif kind == "item" and (marker := _MARKER.match(text, start, end)):
            (_, stop), *others = _split(text, marker.end(), end) or [(start, end)]
            bounds += (start, stop), *others
        else:
            bounds += _split(text, start, end)
    return bounds


def _split(text: str, start: int, end: int) -> list[Span]:
    bounds: list[Span] = []
    for at, last in pieces(text, start, end, _AT_ONCE) if end - start > _AT_ONCE else [(start, end)]:
        for sentence in sentencex.segment("en", text[at:last].strip()):
            if sentence := sentence.strip():
                first = text.index(sentence, at)
                at = first + len(sentence)
                if at - first <= MAX_SENTENCE:
                    bounds.append((first, at))
                else:
                    bounds += pieces(text, first, at, MAX_SENTENCE)
    return bounds


def spans_of(title: str, text: str, bounds: Iterable[Span]) -> Iterator[str]:
    """What the index holds of a document."""
    yield title
    for start, end in bounds:
        yield text[start:end]


def pieces(text: str, start: int, end: int, limit: int, marks: Sequence[str] = _BREAKS) -> Iterator[Span]:
    """Cut a stretch into trimmed pieces within the limit, each at the strongest break in its second half."""
    while start < end:
        cut = min(end, start + limit)
        if cut < end:
            found = (text.rfind(mark, start + limit // 2, cut) for mark in marks)
            cut = next((at + 1 for at in found if at >= 0), cut)
        piece = text[start:cut]
        if trimmed := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(trimmed)
        start = cut
