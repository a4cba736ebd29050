"""Whether stated confidences hold: of the answers given at 80%, four in five should be right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

BINS = 5  # of equal width; a few hundred questions do not fill more


@dataclass(frozen=True)
class Bin:
    answers: float
    confidence: float  # their mean
    right: float  # their share


def reliability(
    confidences: Sequence[float], right: Sequence[bool], weights: Sequence[float] | None = None
) -> list[Bin]:
    """The bins that hold any answer, from the least confident."""
    places = np.minimum(np.multiply(confidences, BINS).astype(int), BINS - 1)
    counts = np.ones(len(places)) if weights is None else np.asarray(weights)
    sums = (np.bincount(places, counts * values).tolist() for values in (1, confidences, right))
    return [Bin(size, stated / size, hits / size) for size, stated, hits in zip(*sums, strict=True) if size]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the gap between confidence and the share right, in the mean over answers."""
    return sum(b.answers * abs(b.confidence - b.right) for b in bins) / sum(b.answers for b in bins)
