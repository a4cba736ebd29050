"""Documents as the filters see them: a chunk at a time, each a run of terms in a fixed set of columns."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trecqa.index.associative import term_weights

# Terms that the training set lacks share this many columns, so memory does not grow with the stream's words.
SPARE_COLUMNS = 1 << 18


@dataclass(frozen=True)
class TermLists:
    """One kind of term in some documents. Those of document `i` are `ids[offsets[i] : offsets[i + 1]]`."""

    keys: Sequence[str]  # by id: what must be equal for a match, such as a stem
    names: Sequence[str]  # by id: what to show a reader, such as the word
    ids: np.ndarray
    offsets: np.ndarray
    in_title: np.ndarray  # beside `ids`

    @property
    def rows(self) -> np.ndarray:
        """The document of each id."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def within(self, max_bytes: int) -> np.ndarray:
        """Which ids lie in the first bytes of their document, were its terms written with spaces."""
        sizes = np.array([len(name.encode()) + 1 for name in self.names], dtype=np.int64)
        ends = np.concatenate([[0], np.cumsum(sizes[self.ids])])
        return ends[1:] - 1 - ends[self.offsets[self.rows]] <= max_bytes


@dataclass(frozen=True)
class Chunk:
    docnos: Sequence[str]
    days: Sequence[str | None]
    positions: np.ndarray  # how many documents of the stream came before each
    counts: csr_array  # documents by columns
    names: Callable[[int], Mapping[int, str]]  # of a row: a word for each column that it uses
    embeddings: np.ndarray  # documents by dimensions, of which there are none when embeddings are off

    def __len__(self) -> int:
        return len(self.docnos)

    def strongest(
        self, row: int, columns: np.ndarray, weights: np.ndarray, count: int = 5
    ) -> tuple[str, ...]:
        """The document's words in the columns whose weights are highest, and above zero."""
        best = np.argsort(-weights, kind="stable")[:count]
        names = self.names(row)
        return tuple(names[column] for column in columns[best[weights[best] > 0]].tolist())


class TermColumns:
    """Gives each term of the training set its own column, and any other term a spare one."""

    def __init__(self, training: Sequence[TermLists]) -> None:
        keys = sorted({key for terms in training for key in terms.keys})
        self._known = {key: column for column, key in enumerate(keys)}
        self.width = len(keys) + SPARE_COLUMNS

    def count(self, kinds: Sequence[TermLists], title_weight: float = 1, max_bytes: int = 0) -> csr_array:
        """The counts of every kind of term together."""
        counts = csr_array((len(kinds[0].offsets) - 1, self.width), dtype=np.float32)
        for terms in kinds:
            columns = np.array([self._column(key) for key in terms.keys], dtype=np.int32)
            kept = terms.within(max_bytes) if max_bytes else slice(None)
            weights = np.where(terms.in_title[kept], title_weight, 1).astype(np.float32)
            cells = terms.rows[kept].astype(np.int32), columns[terms.ids[kept]]
            counts = counts + csr_array((weights, cells), shape=counts.shape)
        return counts

    def names(self, kinds: Sequence[TermLists], row: int) -> dict[int, str]:
        """For each column of one document, the first word that it has there."""
        names: dict[int, str] = {}
        for terms in kinds:
            for term in terms.ids[terms.offsets[row] : terms.offsets[row + 1]].tolist():
                names.setdefault(self._column(terms.keys[term]), terms.names[term])
        return names

    def _column(self, key: str) -> int:
        known = self._known.get(key)
        return len(self._known) + zlib.crc32(key.encode()) % SPARE_COLUMNS if known is None else known


class TfIdf:
    """Unit vectors, weighted as `similar` weighs them, with the training set's document frequencies."""

    def __init__(self, training: csr_array) -> None:
        self._frequencies = np.bincount(training.indices, minlength=training.shape[1])
        self._total = training.shape[0]

    def __call__(self, counts: csr_array, best: int = 0) -> csr_array:
        """With `best`, each document keeps only so many terms."""
        vectors = counts.copy()
        weights = term_weights(counts.data, self._frequencies[counts.indices], self._total)
        vectors.data = weights.astype(np.float32)
        return unit(heaviest(vectors, best) if best else vectors)


def rows_of(vectors: csr_array) -> np.ndarray:
    """The row of each stored value."""
    return np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))


def unit(vectors: csr_array) -> csr_array:
    rows = rows_of(vectors)
    lengths = np.sqrt(np.bincount(rows, vectors.data**2)).astype(vectors.dtype)
    return csr_array((vectors.data / lengths[rows], vectors.indices, vectors.indptr), shape=vectors.shape)


def heaviest(vectors: csr_array, terms: int) -> csr_array:
    """Each row with only its heaviest terms."""
    vectors = vectors.copy()
    for row in np.flatnonzero(np.diff(vectors.indptr) > terms):
        weights = vectors.data[vectors.indptr[row] : vectors.indptr[row + 1]]
        weights[np.argsort(-weights, kind="stable")[terms:]] = 0
    vectors.eliminate_zeros()
    return vectors
