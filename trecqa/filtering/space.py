"""The space in which the default filter compares documents.

A document is its heaviest terms and its embedding. What the unlabelled training documents have in common says
little about any one topic, so the kernel discounts it. That is the same, up to the rank kept, as giving every
topic those documents as weak negatives, but it is worked out once for all topics.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trecqa.filtering.svd import truncated_svd
from trecqa.filtering.vectors import Chunk, TfIdf, rows_of

TERMS = 100
RANK = 128
BACKGROUND_DOCUMENTS = 2000
# Set by searching on Reuters-21578, OHSUMED, Vaswani and CACM.
EMBEDDING_SHARE = 0.35
BACKGROUND_NOISE = 40.0  # so many unlabelled documents weigh as much as one that was judged


@dataclass(frozen=True)
class Points:
    """Documents in arrays of fixed width. Every sum runs along one row, so no document affects another."""

    columns: np.ndarray  # documents by TERMS
    weights: np.ndarray  # documents by TERMS, padded with zeros
    dense: np.ndarray  # documents by dimensions: the embedding, then the part shared with the background

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, rows: slice | np.ndarray) -> "Points":
        return Points(self.columns[rows], self.weights[rows], self.dense[rows])


class Space:
    def __init__(self, training: Chunk) -> None:
        self._tfidf = TfIdf(training.counts)
        self._share = EMBEDDING_SHARE if training.embeddings.size else 0.0
        self._scratch = np.zeros(training.counts.shape[1], dtype=np.float32)
        self.sample = np.sort(np.random.default_rng(0).permutation(len(training))[:BACKGROUND_DOCUMENTS])
        terms, embeddings = self._vectors(training.counts[self.sample], training.embeddings[self.sample])
        self._known = np.unique(terms.indices)
        terms = terms[:, self._known]
        left, squares = truncated_svd(terms, embeddings, rank=RANK)
        mixes = (left / np.sqrt(squares + BACKGROUND_NOISE)).astype(np.float32)
        self._term_axes, self._embedding_axes = terms.T @ mixes, mixes.T @ embeddings
        self._signs = np.repeat(np.array([1, -1], dtype=np.float32), [embeddings.shape[1], len(squares)])

    def place(self, chunk: Chunk) -> Points:
        terms, embeddings = self._vectors(chunk.counts, chunk.embeddings)
        shared = terms[:, self._known] @ self._term_axes
        shared += np.vecdot(embeddings[:, None], self._embedding_axes)
        owners = rows_of(terms)
        cells = owners, np.arange(terms.nnz) - terms.indptr[owners]
        columns = np.zeros((terms.shape[0], TERMS), dtype=np.intp)
        weights = np.zeros(columns.shape, dtype=np.float32)
        columns[cells], weights[cells] = terms.indices, terms.data
        return Points(columns, weights, np.hstack([embeddings, shared]))

    def kernel(self, points: Points, coefficients: np.ndarray, others: Points) -> np.ndarray:
        """How like a weighted sum of `points` each of the `others` is."""
        dense = (coefficients.astype(np.float32) @ points.dense) * self._signs
        return self.by_term(points, coefficients, others).sum(axis=1) + np.vecdot(others.dense, dense)

    def by_term(self, points: Points, coefficients: np.ndarray, others: Points) -> np.ndarray:
        """The part of the kernel that each term of the `others` gives."""
        columns = points.columns.ravel()
        np.add.at(self._scratch, columns, (points.weights * coefficients.astype(np.float32)[:, None]).ravel())
        parts = self._scratch.take(others.columns) * others.weights
        self._scratch[columns] = 0
        return parts

    def _vectors(self, counts: csr_array, embeddings: np.ndarray) -> tuple[csr_array, np.ndarray]:
        return self._tfidf(counts, TERMS) * (1 - self._share) ** 0.5, embeddings * self._share**0.5
