"""Weights that tell the relevant documents of a pile from the others."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg


def learn(examples: csr_array, relevant: np.ndarray) -> np.ndarray:
    """Ridge regression, solved for the examples, so that its time grows only as their number does."""
    noise = np.where(relevant, 1, 3).astype(np.float32)
    kernel = LinearOperator(
        (len(relevant),) * 2, lambda mix: examples @ (examples.T @ mix) + noise * mix, dtype=np.float32
    )
    mix, _ = cg(kernel, np.where(relevant, 1, -0.1).astype(np.float32), rtol=1e-3)
    return examples.T @ mix
