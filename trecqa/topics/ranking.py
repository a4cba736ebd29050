"""A ranking that is learned afresh from every judgement: ridge regression on words, and on any embeddings."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack
from scipy.sparse.linalg import LinearOperator, cg

# Set on seven systematic reviews.
EMBEDDING_SHARE = 0.2
NOISE = 0.1  # the variance that is allowed for in a yes
BALANCE = 30  # all the yeses together weigh so many times as much as all the noes


@dataclass(frozen=True)
class DocumentVectors:
    """Documents, one a row."""

    words: csr_array
    embeddings: np.ndarray  # of no dimensions, if the collection is not embedded

    def __getitem__(self, rows: np.ndarray) -> "DocumentVectors":
        return DocumentVectors(self.words[rows], self.embeddings[rows])

    def joined(self, other: "DocumentVectors") -> "DocumentVectors":
        if not len(other.embeddings):
            return self
        return DocumentVectors(
            vstack([self.words, other.words]), np.vstack([self.embeddings, other.embeddings])
        )

    def scores(self, model: "Model") -> np.ndarray:
        return self.words @ model.words + self.embeddings @ model.embedding

    def like(self, row: int) -> "Model":
        """The model that scores a document by its likeness to one of these."""
        words, part = np.zeros(self.words.shape[1], np.float32), slice(*self.words.indptr[row : row + 2])
        words[self.words.indices[part]] = self.words.data[part] * (1 - self._share)
        return Model(words, self.embeddings[row] * self._share)

    def combined(self, coefficients: np.ndarray) -> "Model":
        """The model that scores a document by a weighted sum of its likenesses to all of these."""
        return Model(
            self._by_column @ (coefficients * (1 - self._share)),
            (coefficients * self._share) @ self.embeddings,
        )

    @property
    def _share(self) -> float:
        return EMBEDDING_SHARE if self.embeddings.size else 0.0

    @cached_property
    def _by_column(self) -> csc_array:
        return self.words.T


@dataclass(frozen=True)
class Model:
    """Weights, beside the columns of `DocumentVectors`."""

    words: np.ndarray
    embedding: np.ndarray


def learn(examples: DocumentVectors, relevant: np.ndarray) -> Model:
    """Conjugate gradients need no matrix of examples by examples, so the time grows only as their number does."""
    yes = int(relevant.sum()) or 1
    noise = np.where(relevant, NOISE, NOISE * BALANCE * max(len(relevant) - yes, 1) / yes).astype(np.float32)
    operator = partial(LinearOperator, (len(noise), len(noise)), dtype=np.float32)
    coefficients, _ = cg(
        operator(
            lambda coefficients: examples.scores(examples.combined(coefficients)) + noise * coefficients
        ),
        relevant.astype(np.float32),
        rtol=0.01,
        M=operator(lambda residual: residual / (1 + noise)),
    )
    return examples.combined(coefficients)
