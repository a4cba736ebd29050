"""The probability above which a delivery pays, given the reward and the penalty. Ruján calls this a card game."""

import math

import numpy as np

from trecqa.filtering.default_settings import DefaultSettings

HALVING_LOSS = 3  # a net loss of so many penalties halves the bonus for exploring
_PRIOR_F, _PRIOR_DOCUMENTS = 0.6, 10  # a topic's F is taken for this, until more documents say otherwise


class DecisionRule:
    """Each topic's threshold and net gain. A topic that has lost `give_up` delivers no more."""

    def __init__(self, topics: int, settings: DefaultSettings) -> None:
        self._settings = s = settings
        break_even = _PRIOR_F / (1 + s.beta**2) if s.beta else s.penalty / (s.reward + s.miss + s.penalty)
        self.thresholds = np.full(topics, break_even)
        self._balances = np.zeros(topics)
        self._exploration = np.full(topics, self._exploration_at(0), dtype=float)
        self._given_up = np.zeros(topics, dtype=bool)
        # The numerator and the denominator of F / (1 + beta²), in expected documents.
        self._right = np.full(topics, break_even * _PRIOR_DOCUMENTS)
        self._out_of = np.full(topics, float(_PRIOR_DOCUMENTS))

    def decide(self, probabilities: np.ndarray, label_values: np.ndarray | float = 0) -> list[int]:
        """The topics for which one document is worth delivering. A label's value is given as a probability."""
        s = self._settings
        delivered = (probabilities + label_values * self._exploration > self.thresholds) & ~self._given_up
        if s.beta:  # a delivery raises F just when its probability is above F / (1 + beta²)
            self._right += probabilities * delivered
            self._out_of += delivered + s.beta**2 * probabilities
            self.thresholds = np.where(self._given_up, 1, self._right / self._out_of)
        return np.flatnonzero(delivered).tolist()

    def record(self, topic: int, relevant: bool) -> None:
        s = self._settings
        self._balances[topic] += s.reward if relevant else -s.penalty
        self._exploration[topic] = self._exploration_at(self._balances[topic])
        if -self._balances[topic] >= (s.give_up or math.inf):
            self._given_up[topic], self.thresholds[topic] = True, 1

    def _exploration_at(self, balance: float) -> float:
        """A topic with a net loss values labels less, and not at all when one more mistake would stop it."""
        s = self._settings
        if s.give_up and s.penalty - balance >= s.give_up:
            return 0
        return 1 if balance >= 0 else 1 / (1 - balance / (HALVING_LOSS * s.penalty))
