"""The passage of a document that matches a query best: what a hit shows."""

import numpy as np

from trecqa.index.levels import Index
from trecqa.index.passages import SentenceGroups, occurrences_in
from trecqa.index.ranking import Weights
from trecqa.index.weighting import BM25, FLOOR
from trecqa.text.runs import offsets, ranges

_SHOWN = BM25(k1=1.2, b=0)  # of passages that match only through the title, a hit shows the first


def best_sentences(index: Index, documents: np.ndarray, weights: Weights) -> list[int]:
    """For each document, the number of the best sentence of its best passage. `weights` already count rarity."""
    passages, values = SentenceGroups.of(index, "passages"), np.maximum(list(weights.values()), FLOOR)
    found = occurrences_in(index, documents, list(weights))
    holders = passages.holders(found, len(weights))
    shares = _SHOWN.unit_weights(passages, holders) * values.repeat(holders.df)
    firsts, ends = (passages.unit_of(index.first_spans[edge]) for edge in (documents, documents + 1))
    units = ranges(firsts, ends)
    order = units.argsort()
    places = order[units.searchsorted(holders.units, sorter=order)]
    scores = (
        np.bincount(places, shares, len(units)) + passages.live[units]
    )  # text comes before a mere heading
    chosen = units[_first_best(scores, ends - firsts)]
    spans, sizes = passages.spans_of(chosen), passages.first_spans[chosen + 1] - passages.first_spans[chosen]
    held = values @ found.holding(len(values), spans, spans)
    best = spans[_first_best(held, sizes)]
    return np.maximum(best - index.first_spans[documents] - 1, 0).tolist()


def _first_best(scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The place of the first highest score in each of some consecutive runs."""
    return np.lexsort((-scores, np.arange(len(sizes)).repeat(sizes)))[offsets(sizes)[:-1]]
