"""The truncated singular value decomposition, and principal axes."""

import numpy as np
from scipy.sparse import csr_array

_ITERATIONS = 4


def truncated_svd(*blocks: csr_array | np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The top left singular vectors, rows by rank, and the squares of their singular values, least first.

    The matrix is the blocks side by side, so that a dense one need not be made sparse. This is subspace
    iteration, like scikit-learn's `randomized_svd`, which takes one block and a second to import.
    """

    def gram(vectors: np.ndarray) -> np.ndarray:
        return np.sum([block @ (block.T @ vectors) for block in blocks], axis=0)

    rows = blocks[0].shape[0]
    basis = np.random.default_rng(0).standard_normal((rows, min(rank, rows)))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(gram(basis)).Q
    squares, rotation = np.linalg.eigh(basis.T @ gram(basis))
    return basis @ rotation, squares.clip(0)


def principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """Axes by columns: those along which the rows vary most, least first. It is exact, for a matrix of few columns."""
    return np.linalg.eigh(centred.T @ centred).eigenvectors.T[-count:].copy()
