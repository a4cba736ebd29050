"""Associative access: a whole text is the query, and likeness runs from 0 to 1."""

from typing import cast

import numpy as np

from trecqa.index.levels import Index
from trecqa.index.ranking import Scorer, Weights
from trecqa.index.weighting import Smart, Texts, Triple, bm25_idf, cosine, logarithmic

TRIPLE = Triple(logarithmic, bm25_idf, cosine)  # this IDF is never zero, so a copy always scores 1


def term_weights(tf: np.ndarray, df: np.ndarray, total: int) -> np.ndarray:
    """Weights before normalisation, for texts that are not in an index."""
    return TRIPLE.unnormalised(tf, df, total, cast(Texts, None))  # this triple asks nothing about the texts


def likeness(cosines: np.ndarray) -> np.ndarray:
    """Cosines on the scale of the associative filter's thresholds."""
    return np.sqrt(np.clip(cosines, 0, 1)).round(6)


def associate(index: Index, counts: Weights) -> tuple[np.ndarray, Weights]:
    """Each document's likeness to a text, given by its count of each stem; and the weights of those stems."""
    scorer = Scorer(index.texts, Smart(TRIPLE, TRIPLE))
    query = scorer.weigh(counts)
    return likeness(scorer.scores(query)), query
