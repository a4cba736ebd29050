"""Scoring the units of a level against bags of stems."""

from collections import Counter
from collections.abc import Mapping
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


def query_terms(text: str) -> Counter[str]:
    """The stems to rank by. A query of nothing but stop words keeps them."""
    return Counter(stem(keywords(text) or words(text)))


@dataclass(frozen=True)
class Scorer:
    level: Level
    weighting: Weighting

    def weigh(self, counts: Weights) -> Weights:
        """A query's counts as weights."""
        weights = self._query_weights(counts, self.level.df(encode(counts)))
        return dict(zip(counts, weights.tolist(), strict=True))

    def scores(self, query: Weights) -> np.ndarray:
        """By unit; above zero for just those that hold a term."""
        return self._summed(self.level.postings(list(query)), np.array(list(query.values())))

    def shares(self, query: Weights, units: np.ndarray) -> np.ndarray:
        """Units by terms: what each term adds to each score."""
        postings = self.level.postings(list(query))
        shares = self._shares(postings, np.array(list(query.values())))
        table = np.zeros((len(units), len(query)))
        for column, (start, end) in enumerate(pairwise(offsets(postings.df).tolist())):
            places = find(postings.units[start:end], units)
            table[places >= 0, column] = shares[start:end][places[places >= 0]]
        return table

    def best(self, counts: Weights, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The best units for a query's counts, and their scores. It looks each term up only once."""
        postings = self.level.postings(list(counts))
        scores = self._summed(postings, self._query_weights(counts, postings.df))
        units = self.level.top(scores, k)
        return units, scores[units]

    def _query_weights(self, counts: Weights, df: np.ndarray) -> np.ndarray:
        return self.weighting.query_weights(self.level, np.array(list(counts.values()), float), df)

    def _shares(self, postings: TermPostings, query_weights: np.ndarray) -> np.ndarray:
        shares = self.weighting.unit_weights(self.level, postings)
        shares *= query_weights.repeat(postings.df)
        return shares

    def _summed(self, postings: TermPostings, query_weights: np.ndarray) -> np.ndarray:
        scores = np.zeros(self.level.size)
        np.add.at(scores, postings.units, self._shares(postings, query_weights))
        return scores
