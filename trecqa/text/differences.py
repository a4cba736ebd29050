"""Where two sequences of words differ.

There are two ways to find that. `in_order` misses nothing, but its time can grow as the square of the length.
`in_any_order` is quick enough for every search and lets a footnote move, but is blind to two words that trade places
in a repeated phrase.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from trecqa.text.tokens import decode

_ALIGNED = 5000  # words; to align more takes too long

Difference = tuple[list[str], list[str]]  # what each has in one place


def in_order(a: list[str], b: list[str]) -> Iterator[tuple[range, range]]:
    """The places in each of every stretch that differs."""
    start = _common_start(a, b)
    end = _common_start(a[start:][::-1], b[start:][::-1])
    here, there = range(start, len(a) - end), range(start, len(b) - end)
    if len(here) > _ALIGNED:
        yield here, there
        return
    matcher = SequenceMatcher(None, a[start : here.stop], b[start : there.stop], autojunk=len(here) > 1000)
    for kind, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        if kind != "equal":
            yield here[a_start:a_end], there[b_start:b_end]


def _common_start(a: list[str], b: list[str]) -> int:
    unlike = (place for place, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(unlike, min(len(a), len(b)))


def in_any_order(a: np.ndarray, b: np.ndarray, words: np.ndarray, most: float) -> list[Difference] | None:
    """The words of each that lie in no run of three which the other has too. `a` and `b` are places in `words`.

    None if they are more than the share `most` of either.
    """
    in_a, in_b = ((ids[:-2] * len(words) + ids[1:-1]) * len(words) + ids[2:] for ids in (a, b))
    own = []
    for ids, triples, others in (a, in_a, np.sort(in_b)), (b, in_b, np.sort(in_a)):
        shared = others.take(others.searchsorted(triples), mode="clip") == triples  # faster than `np.isin`
        lacking = np.convolve(shared, np.ones(3)) == 0
        if lacking.sum() > most * len(ids):
            return None
        own.append(_stretches(ids, lacking, words))
    old, new = own
    return [(old.get(place, []), new.get(place, [])) for place in old | new]


def _stretches(ids: np.ndarray, chosen: np.ndarray, words: np.ndarray) -> dict[tuple[int, int], list[str]]:
    """Each run of chosen words, by the words before and after it."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
    around = np.pad(ids, 1, constant_values=-1)
    return {(around[start], around[end + 1]): decode(words[ids[start:end]]) for start, end in edges}
