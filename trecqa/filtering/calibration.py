"""From evidence to a probability: logistic regression whose weights start from a Gaussian prior."""

import numpy as np
from scipy.special import expit


class Calibrator:
    """Weights that are known only so well, and are corrected by one judgement at a time."""

    def __init__(self, weights: np.ndarray, variances: np.ndarray, drift: np.ndarray) -> None:
        self._weights, self._covariance, self._drift = weights.copy(), np.diag(variances), np.diag(drift)

    def odds(self, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of evidence, the log odds and their standard deviation."""
        spread = np.vecdot(np.vecdot(evidence[:, None], self._covariance), evidence)
        return np.vecdot(evidence, self._weights), np.sqrt(spread)

    def update(self, evidence: np.ndarray, relevant: bool) -> None:
        """One step of the extended Kalman filter."""
        probability = expit(evidence @ self._weights)
        curvature = probability * (1 - probability)
        along = self._covariance @ evidence
        self._covariance -= curvature / (1 + curvature * evidence @ along) * np.outer(along, along)
        self._weights += self._covariance @ evidence * (relevant - probability)
        self._covariance += self._drift


def fit_weights(
    evidence: np.ndarray, relevant: np.ndarray, importance: np.ndarray, prior: np.ndarray, variance: float
) -> np.ndarray:
    """The most probable weights, given all the judgements at once."""
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, shift = evidence @ weights, weights - prior
        value = importance @ (np.logaddexp(0, odds) - relevant * odds) + shift @ shift / (2 * variance)
        return value, (importance * (expit(odds) - relevant)) @ evidence + shift / variance

    return minimize(loss, prior, jac=True, method="BFGS", tol=1e-3).x
