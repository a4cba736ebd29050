"""A ranking that is learned afresh from every judgement: ridge regression on words, and on any embeddings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.linalg import LinearOperator, cg

# Set on seven systematic reviews.
EMBEDDING_SHARE = 0.2
NOISE = 0.3  # of a yes
BALANCE = 10  # all the yeses together weigh so many times as much as all the noes


@dataclass(frozen=True)
class Points:
    """Documents, one a row."""

    words: csr_array
    embeddings: np.ndarray  # of no dimensions, if the collection is not embedded

    def __getitem__(self, rows: np.ndarray) -> "Points":
        return Points(self.words[rows], self.embeddings[rows])

    def joined(self, other: "Points") -> "Points":
        return Points(vstack([self.words, other.words]), np.vstack([self.embeddings, other.embeddings]))

    def scores(self, model: "Model") -> np.ndarray:
        return self.words @ model.words + self.embeddings @ model.embedding

    def like(self, row: int) -> "Model":
        return self[np.array([row])].mixed(np.ones(1, np.float32))

    def mixed(self, amounts: np.ndarray) -> "Model":
        """The model that scores a document by its likeness to so much of each of these."""
        share = EMBEDDING_SHARE if self.embeddings.size else 0.0
        return Model(self.words.T @ (amounts * (1 - share)), (amounts * share) @ self.embeddings)


@dataclass(frozen=True)
class Model:
    words: np.ndarray
    embedding: np.ndarray


def learn(examples: Points, relevant: np.ndarray) -> Model:
    """Conjugate gradients need no matrix of examples by examples, so the time grows only as their number does."""
    yes = max(np.count_nonzero(relevant), 1)
    noise = np.where(relevant, NOISE, NOISE * BALANCE * max(len(relevant) - yes, 1) / yes).astype(np.float32)
    kernel = LinearOperator(
        (len(noise), len(noise)),
        lambda mix: examples.scores(examples.mixed(mix)) + noise * mix,
        dtype=np.float32,
    )
    amounts, _ = cg(kernel, relevant.astype(np.float32), rtol=0.003, M=diags_array(1 / (1 + noise)))
    return examples.mixed(amounts)
