"""What the default filter has learned of one topic: kernel ridge regression on its judged documents."""

import numpy as np
from scipy.linalg.blas import dger

from trecqa.filtering.space import Points, Space

_NOT_RELEVANT = -0.1  # the target of a wrong delivery lies a little under an ordinary document's score
_USUAL_SCORE = 0.2  # counts as one more example, so that a topic without any has a mean too
_ONE = np.ones(1)


class Profile:
    """Holds at most `capacity` documents, and takes or drops one in time that does not grow with the stream."""

    def __init__(self, space: Space, capacity: int, like: Points) -> None:
        self._space, self._capacity = space, capacity
        self._points = like[np.arange(0)]
        self._inverse = np.zeros((0, 0))  # of the kernel matrix with the noise on its diagonal
        self._targets = np.zeros(0)
        self._examples = np.zeros(0, dtype=bool)
        self._coefficients = np.zeros(0)
        self._docnos: list[str | None] = []  # None for what only stands in for an example

    def score(self, points: Points) -> np.ndarray:
        """Near 1 for a document just like the relevant ones, near 0 for an ordinary one."""
        return self._space.kernel(self._points, self._coefficients, points)

    def add(self, point: Points, relevant: bool, docno: str | None, noise: float = 1) -> None:
        """The more noise, the less the document counts."""
        slot = self._free_slot()
        held = self._points
        held.columns[slot], held.weights[slot], held.dense[slot] = point.columns, point.weights, point.dense
        self._targets[slot], self._docnos[slot] = 1 if relevant else _NOT_RELEVANT, docno
        self._examples[slot] = relevant and docno is not None
        similarity = self._space.kernel(point, _ONE, held).astype(float)
        change = self._inverse @ similarity
        unexplained = similarity[slot] + noise - similarity @ change
        change[slot] = -1
        dger(1 / unexplained, change, change, a=self._inverse.T, overwrite_a=True)
        self._coefficients = self._inverse @ self._targets

    def nearest(self, point: Points) -> str | None:
        """The relevant example most like the document."""
        similarity = self._space.kernel(point, _ONE, self._points)
        slots = np.flatnonzero(self._examples)
        return self._docnos[slots[similarity[slots].argmax()]] if len(slots) else None

    def by_term(self, points: Points) -> np.ndarray:
        """What each of the documents' terms adds to their scores."""
        return self._space.by_term(self._points, self._coefficients, points)

    def held_out_score(self) -> float:
        """The mean score of the relevant examples, had each been left out in turn."""
        slots = np.flatnonzero(self._examples)
        scores = np.maximum(1 - self._coefficients[slots] / self._inverse[slots, slots], 0)
        return (scores.sum() + _USUAL_SCORE) / (len(slots) + 1)

    def _free_slot(self) -> int:
        if len(self._docnos) == len(self._targets) < self._capacity:
            self._grow(min(16, self._capacity - len(self._targets)))
        if len(self._docnos) < len(self._targets):
            self._docnos.append(None)
            return len(self._docnos) - 1
        # The document that the others already put furthest on its own side is missed least.
        slot = int(np.argmin(np.where(self._targets > 0, self._coefficients, -self._coefficients)))
        column = self._inverse[slot].copy()
        dger(-1 / column[slot], column, column, a=self._inverse.T, overwrite_a=True)
        self._inverse[slot] = self._inverse[:, slot] = 0
        return slot

    def _grow(self, slots: int) -> None:
        held = self._points
        self._points = Points(
            *(np.pad(a, ((0, slots), (0, 0))) for a in (held.columns, held.weights, held.dense))
        )
        self._inverse = np.pad(self._inverse, (0, slots))
        self._targets, self._examples = np.pad(self._targets, (0, slots)), np.pad(self._examples, (0, slots))
