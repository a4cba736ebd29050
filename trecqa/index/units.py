"""What is scored and ranked: documents, sentences, passages or sections, numbered across the segments."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from trecqa.text.runs import offsets

if TYPE_CHECKING:
    from trecqa.index.levels import Index

Value = TypeVar("Value")
_ABOVE_ZERO = np.finfo(float).tiny


class TermPostings(NamedTuple):
    """The live units that hold each of some terms: those of the first term in order, then of the next."""

    units: np.ndarray
    tf: np.ndarray  # beside `units`
    df: np.ndarray  # by term: how many of `units` are its own
    terms: Sequence[str] = ()  # where they are stems of the index

    def only(self, kept: np.ndarray) -> "TermPostings":
        """The postings of a mask."""
        dropped = np.cumsum(self.df).searchsorted(np.flatnonzero(~kept), "right")
        df = self.df - np.bincount(dropped, minlength=len(self.df))
        return TermPostings(self.units[kept], self.tf[kept], df, self.terms)

    def union(self, other: "TermPostings", size: int) -> "TermPostings":
        """Two lists of the same terms as one. Where both have a posting, this one's stands. `size` counts the units."""
        terms = np.arange(len(self.df))
        keys, added = (each.units + np.repeat(terms * size, each.df) for each in (self, other))
        places = keys.searchsorted(added)
        new = np.append(keys, -1)[places] != added
        return TermPostings(
            np.insert(self.units, places[new], other.units[new]),
            np.insert(self.tf, places[new], other.tf[new]),
            self.df + other.only(new).df,
            self.terms,
        )


class Units(ABC):
    def __init__(self, index: "Index", name: str, sizes: Sequence[int]) -> None:
        """`sizes` are by segment."""
        self.index, self.name = index, name
        self.bases = offsets(sizes)
        self.size = int(self.bases[-1])
        self._derived: dict[object, Any] = {}

    @cached_property
    @abstractmethod
    def live(self) -> np.ndarray:
        """By unit: whether it counts, and can be found."""

    @cached_property
    @abstractmethod
    def lengths(self) -> np.ndarray:
        """By unit, in tokens."""

    @abstractmethod
    def documents_of(self, units: np.ndarray) -> np.ndarray: ...

    def derived(self, key: object, make: Callable[[], Value]) -> Value:
        """A value that is worked out once for this commit."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.live))

    def mask(self, units: np.ndarray) -> np.ndarray:
        """By unit: whether it is live, and one of these."""
        mask = np.zeros(self.size, bool)
        mask[units] = True
        return mask & self.live

    def mean(self, by_unit: np.ndarray) -> float:
        return float(by_unit.sum(where=self.live)) / self.count if self.count else 0.0

    def top(self, scores: np.ndarray, k: int, units: np.ndarray | None = None) -> np.ndarray:
        """The places of the best scores above zero. They are by unit, or beside some ascending `units`.

        Ties break by docno, then by offset.
        """
        # The kth best of some groups' maxima lets little more than k through, and is quicker than a partition.
        size, groups, least = len(scores), max(8 * k, 128), _ABOVE_ZERO
        if 0 < k < size:
            sample = (
                scores[: size - size % groups].reshape(-1, groups).max(axis=0) if size > groups else scores
            )
            least = max(least, np.sort(sample)[-k])
        [places] = (scores >= least).nonzero()
        docnos = self.index.docnos.take(self.documents_of(places if units is None else units[places]))
        return places[np.lexsort((docnos, -scores[places]))[:k]]
