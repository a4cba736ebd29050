"""Runs of consecutive numbers, as arrays."""

from collections.abc import Sequence

import numpy as np


def offsets(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each of some consecutive runs starts, and where the last one ends."""
    result = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=result[1:], dtype=np.int64)
    return result


def ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Every number from each start up to its end."""
    lengths = ends - starts
    steps = (ends - lengths.cumsum(dtype=lengths.dtype)).repeat(lengths)
    steps += np.arange(len(steps), dtype=steps.dtype)
    return steps
