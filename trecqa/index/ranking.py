"""Scoring the units of a level against bags of stems."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from trecqa.index.field import find
from trecqa.index.levels import Level
from trecqa.index.units import TermPostings
from trecqa.index.weighting import Weighting
from trecqa.text.runs import offsets
from trecqa.text.terms import keywords, stem, words
from trecqa.text.tokens import encode

Weights = Mapping[str, float]  # by stem
# Of several queries at once: enough to spread NumPy's overheads, and still in the cache.
_BLOCK_SCORES = 150_000


def query_terms(text: str) -> Counter[str]:
    """The stems to rank by. A query of nothing but stop words keeps them."""
    return Counter(stem(keywords(text) or words(text)))


@dataclass(frozen=True)
class Scorer:
    level: Level
    weighting: Weighting

    def weigh(self, counts: Weights) -> Weights:
        """A query's counts as weights."""
        tf, df = np.array(list(counts.values()), float), self.level.df(encode(counts))
        weights = self.weighting.query_weights(self.level, tf, df, np.zeros(len(tf), int))
        return dict(zip(counts, weights.tolist(), strict=True))

    def scores(self, query: Weights) -> np.ndarray:
        """By unit; above zero for just those that hold a term."""
        postings = self.level.postings(list(query))
        return _summed(postings.units, self._shares(postings, list(query.values())), self.level.size)

    def shares(self, query: Weights, units: np.ndarray) -> np.ndarray:
        """Units by terms: what each term adds to each score."""
        postings = self.level.postings(list(query))
        shares, table = self._shares(postings, list(query.values())), np.zeros((len(units), len(query)))
        for column, (start, end) in enumerate(pairwise(offsets(postings.df).tolist())):
            places = find(postings.units[start:end], units)
            table[places >= 0, column] = shares[start:end][places[places >= 0]]
        return table

    def best(self, queries: Sequence[Weights], k: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each query's counts, its best units and their scores: `weigh`, `scores` and `top` for many at once."""
        level = self.level
        step = _BLOCK_SCORES // (level.size + 1000) + 1
        for block in (queries[at : at + step] for at in range(0, len(queries), step)):
            postings = level.postings([term for query in block for term in query])
            tf = np.array([count for query in block for count in query.values()], float)
            rows = np.array([row for row, query in enumerate(block) for _ in query], int)
            shares = self._shares(postings, self.weighting.query_weights(level, tf, postings.df, rows))
            cells = (
                postings.units + (rows * level.size).repeat(postings.df) if len(block) > 1 else postings.units
            )
            scores = _summed(cells, shares, len(block) * level.size).reshape(len(block), level.size)
            yield from ((units, row[units]) for row, units in zip(scores, level.tops(scores, k), strict=True))

    def _shares(self, postings: TermPostings, query_weights: np.ndarray | list[float]) -> np.ndarray:
        shares = self.weighting.unit_weights(self.level, postings)
        shares *= np.repeat(query_weights, postings.df)
        return shares


def _summed(cells: np.ndarray, shares: np.ndarray, size: int) -> np.ndarray:
    scores = np.zeros(size)
    np.add.at(scores, cells, shares)
    return scores
