"""The stakes of Ruján's card game, and the probability above which a delivery pays."""

import math
from dataclasses import dataclass, replace

import numpy as np

from trecqa.errors import InputError
from trecqa.filtering.method import Representation, Settings
from trecqa.filtering.space import BACKGROUND_DOCUMENTS

TITLE_WEIGHT = 3  # a word of the title counts as so many of the text; chosen on Reuters-21578 and OHSUMED
HALVING_LOSS = 3  # a net loss of so many penalties halves the value of a label
_PRIOR_F, _PRIOR_DOCUMENTS = 0.6, 10  # a topic's F is taken for this, until more documents say otherwise


@dataclass(frozen=True)
class DefaultSettings(Settings):
    reward: float = 2.0
    penalty: float = 1.0
    miss: float = 0.0
    give_up: float = 0.0  # the net loss at which a topic is lost; 0 for never
    length: int = 0  # how many documents the stream is expected to have; 0 for unknown
    beta: float = 0.0  # above 0, aim at F-beta in place of the utility
    curiosity: float = 1.0  # scales the value of a label
    embeddings: bool = True
    capacity: int = 256  # judged documents kept for each topic

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0, 1e9, "reward", "penalty", "miss", "give_up", "length", "curiosity")
        self.require(0, 100, "beta")
        self.require(20, 5000, "capacity")
        if not self.reward + self.miss:
            raise InputError("with reward and miss both 0, no delivery can pay; raise one of them")

    def representation(self) -> Representation:
        return replace(
            super().representation(),
            title_weight=TITLE_WEIGHT,
            embeddings=self.embeddings and "words" in self.kinds,
            unlabelled=BACKGROUND_DOCUMENTS,
        )


class Game:
    def __init__(self, topics: int, settings: DefaultSettings) -> None:
        self._settings = s = settings
        even = _PRIOR_F / (1 + s.beta**2) if s.beta else s.penalty / (s.reward + s.miss + s.penalty)
        self.thresholds = np.full(topics, even)
        self._balances = np.zeros(topics)
        self._exploration = np.full(topics, self._exploration_at(0), dtype=float)
        self._lost = np.zeros(topics, dtype=bool)
        # The numerator and the denominator of F / (1 + beta²), in expected documents.
        self._right = np.full(topics, even * _PRIOR_DOCUMENTS)
        self._out_of = np.full(topics, float(_PRIOR_DOCUMENTS))

    def decide(self, probabilities: np.ndarray, label_values: np.ndarray | float = 0) -> list[int]:
        """The topics for which one document is worth delivering. A label's value is given as a probability."""
        s = self._settings
        delivered = (probabilities + label_values * self._exploration > self.thresholds) & ~self._lost
        if s.beta:  # a delivery raises F just when its probability is above F / (1 + beta²)
            self._right += probabilities * delivered
            self._out_of += delivered + s.beta**2 * probabilities
            self.thresholds = np.where(self._lost, 1, self._right / self._out_of)
        return np.flatnonzero(delivered).tolist()

    def record(self, topic: int, relevant: bool) -> None:
        s = self._settings
        self._balances[topic] += s.reward if relevant else -s.penalty
        self._exploration[topic] = self._exploration_at(self._balances[topic])
        if -self._balances[topic] >= (s.give_up or math.inf):
            self._lost[topic], self.thresholds[topic] = True, 1

    def _exploration_at(self, balance: float) -> float:
        """A topic with a net loss values labels less, and not at all when one more mistake would stop it."""
        s = self._settings
        if s.give_up and s.penalty - balance >= s.give_up:
            return 0
        return 1 if balance >= 0 else 1 / (1 - balance / (HALVING_LOSS * s.penalty))
