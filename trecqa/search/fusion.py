"""Ranking documents by their words and their meaning together."""

from dataclasses import dataclass

import numpy as np

from trecqa.search.meaning import Nearness


@dataclass(frozen=True)
class Fusion:
    """Set on CACM, Vaswani and SciFact, of which any two choose about the same."""

    meaning_weight: float = 2.0  # of the best score by words, for a cosine of 1
    meaning_expanded: float = 1.0  # the same after feedback, whose terms carry some of the meaning


def meaning_scores(words: np.ndarray, nearness: Nearness, related: np.ndarray, weight: float) -> np.ndarray:
    """By document: what meaning adds to its score by words. Those of the mask `related` need no word."""
    best, cosines = words.max(initial=0) or 1, nearness.documents
    # One that has no vector yet is taken to be as near, against the nearest, as its words are good.
    cosines = np.where(np.isnan(cosines), np.nanmax(cosines, initial=0) * words / best, cosines)
    return weight * best * np.maximum(cosines, 0) * ((words > 0) | related)
