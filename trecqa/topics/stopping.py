"""How many relevant documents are left in a pile, and whether that is few enough to stop."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    remaining: int
    low: int
    high: int
    stop: bool


def estimate(verdicts: np.ndarray, unread: int) -> Estimate:
    """From the verdicts, in the order in which the documents were read."""
    lately = verdicts[len(verdicts) // 2 :]
    most = min(unread, round(unread * (lately.sum() + 1) / (len(lately) + 1)))
    likely = min(most, round((lately.sum() + 1) * np.log1p(unread / (len(lately) + 1))))
    return Estimate(likely, 0, most, not unread or most <= 0.05 * verdicts.sum())
