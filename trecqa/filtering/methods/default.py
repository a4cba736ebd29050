"""The default adaptive filter: deliver when the expected gain, with the value of the label, is positive."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from trecqa.filtering.calibration import Calibrator
from trecqa.filtering.decision import DecisionRule
from trecqa.filtering.default_settings import DefaultSettings
from trecqa.filtering.method import Method, Reason, Training
from trecqa.filtering.profile import Profile
from trecqa.filtering.space import Points, Space
from trecqa.filtering.vectors import Chunk

# Each kind of evidence, with its weight in the log odds, and the variance of that weight between topics.
# benchmarks/filter_weights.py fits the weights, on Reuters-21578, OHSUMED, Vaswani and CACM together.
EVIDENCE = {
    "constant": (-1.88, 1.0),
    "score": (4.44, 1.0),
    "log score": (3.4, 0.0),
    "similarity to the topic's words": (1.54, 1.0),
    "log relevant documents known": (0.58, 0.0),
    "log wrong deliveries": (-0.53, 0.0),
    "burst": (0.31, 0.0),
    "log score of the examples, each left out": (-1.28, 0.0),
    "log score of the best unlabelled documents": (-0.72, 0.0),
}
WEIGHTS, VARIANCES = np.array(list(EVIDENCE.values())).T

# These were set by searching on the same four collections.
DRIFT = 0.002  # the variance that the constant gains with each judgement
BURST_DOCUMENTS = 30  # after so many, a relevant document hardly makes another likelier
PSEUDO_RELEVANT_SHARE = 0.006  # of the unlabelled training documents, the best are taken as weak examples
WORDS_NOISE, PSEUDO_RELEVANT_NOISE = 0.3, 8.0  # a judged document has 1
EASY_SCORE = 0.6  # a relevant document that scored above this has nothing to teach
UPPER_BOUND = 0.2  # a label is valued at this upper bound of the log odds, in standard deviations
LABEL_VALUE = 0.2  # scales what a label adds to the profile
EXPLORATION_DOCUMENTS = 30  # after so many undelivered, a topic without examples counts a probability twice
HORIZON = 5000  # the documents taken to lie ahead, when the stream's length is not given

SAMPLE_DOCUMENTS = 500
MAX_EXAMPLES_COUNTED = 10  # the weights were fitted where many known documents meant many judged deliveries


@dataclass(frozen=True)
class Background:
    """A sample of the training documents, which shows how high an ordinary document can score."""

    points: Points
    ordinary: np.ndarray  # which of them are not the topic's examples, given or pseudo-relevant

    def high_score(self, profile: Profile) -> float:
        scores = profile.score(self.points)[self.ordinary]
        # In a small sample the very best are likely to be relevant, so a few always lie above.
        return float(np.quantile(scores, np.clip(1 - 4 / len(scores), 0, 0.99))) if len(scores) else 0.0


class TopicState:
    """One topic: its profile, its record so far, and how both turn into a probability."""

    def __init__(
        self, profile: Profile, words: Points, sample: Background, examples: int, calibrator: Calibrator
    ) -> None:
        self.profile, self.words, self.calibrator = profile, words, calibrator
        self.began = 0  # the position at which it joined the stream
        self._sample = sample
        self._examples = min(examples, MAX_EXAMPLES_COUNTED)
        self._right = self._wrong = 0
        self._last_right = -math.inf
        self._next_sampling = self._ordinary = 0.0

    def evidence(self, points: Points, similarity: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Documents by the kinds of EVIDENCE."""
        if (judged := self._right + self._wrong) >= self._next_sampling:
            self._next_sampling = 1.15 * judged + 1  # each further judgement changes less
            self._ordinary = self._sample.high_score(self.profile)
        scores = self.profile.score(points)
        kinds: tuple[np.ndarray | float, ...] = (
            1,
            scores,
            _log(scores),
            similarity,
            math.log1p(self._examples + self._right),
            math.log1p(self._wrong),
            np.exp(-np.abs(positions - self._last_right) / BURST_DOCUMENTS),
            math.log(self.profile.held_out_score()),
            _log(self._ordinary),
        )
        evidence = np.empty((len(points), len(kinds)))
        for column, kind in enumerate(kinds):
            evidence[:, column] = kind
        return evidence

    def estimate(self, evidence: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each document's probability, and the value of its label on the same scale.

        A label makes the calibration surer. It also improves the profile, which pays in step with
        the relevant documents still to come, and less the more labels there are.
        """
        odds, deviation = self.calibrator.odds(evidence)
        probabilities = expit(odds)
        to_come = HORIZON * (self._right + 2) / (positions - self.began + 500)
        improvement = np.minimum(to_come / (1 + self._examples + self._right + self._wrong) ** 1.5, 10)
        upper = expit(odds + UPPER_BOUND * deviation)
        return probabilities, upper - probabilities + LABEL_VALUE * improvement * probabilities

    def learn(self, point: Points, docno: str, position: int, evidence: np.ndarray, relevant: bool) -> None:
        self.calibrator.update(evidence, relevant)
        self._right += relevant
        self._wrong += not relevant
        if relevant:
            self._last_right = max(self._last_right, position)
        if not (relevant and evidence[1] > EASY_SCORE):
            self.profile.add(point, relevant, docno)


class ExplorationBonus:
    """A topic that delivers nothing learns nothing, so the longer it waits the more a label is worth.

    Each delivery halves the bonus, so that all it costs grows only as the logarithm of the stream's length.
    """

    def __init__(self, examples: np.ndarray) -> None:
        self._rates = 1 / (EXPLORATION_DOCUMENTS * (1 + examples) ** 3.0)
        self._since = np.zeros(len(examples))

    def at(self, position: int) -> np.ndarray:
        return self._rates * np.maximum(position - self._since, 0)

    def begin(self, topic: int, position: int) -> None:
        self._since[topic] = position

    def end(self, topic: int, position: int) -> None:
        self._rates[topic] /= 2
        self.begin(topic, position)


def _log(scores: np.ndarray | float) -> np.ndarray:
    return np.log(np.maximum(scores, 0) + 0.05)


class DefaultFilter(Method):
    defaults = DefaultSettings()

    def __init__(self, training: Training, settings: DefaultSettings, weights: np.ndarray = WEIGHTS) -> None:
        self._settings = settings
        self._rule = DecisionRule(len(training.topics), settings)
        self._space = space = Space(training.documents)
        documents, words = space.place(training.documents), space.place(training.words)
        background = documents[space.sample]
        sampled = slice(None, None, 1 + (len(background) - 1) // SAMPLE_DOCUMENTS)
        self.exploration = ExplorationBonus(np.count_nonzero(training.labels > 0, axis=1))
        self._states = []
        for topic, labels in enumerate(training.labels):
            profile = Profile(space, settings.capacity, documents)
            own = words[topic : topic + 1] if words.weights[topic].any() else words[:0]
            if len(own):
                profile.add(own, True, None, WORDS_NOISE)
            for row in np.flatnonzero(labels).tolist():
                profile.add(documents[row : row + 1], labels[row] > 0, training.documents.docnos[row])
            scores = np.where(labels[space.sample], 0, profile.score(background))
            ordinary = labels[space.sample] <= 0
            taken = math.ceil(PSEUDO_RELEVANT_SHARE * np.count_nonzero(scores))
            for row in np.argsort(-scores, kind="stable")[:taken]:
                ordinary[row] = False
                profile.add(background[row : row + 1], True, None, PSEUDO_RELEVANT_NOISE)
            sample = Background(background[sampled], ordinary[sampled])
            calibrator = Calibrator(weights, VARIANCES, DRIFT * (np.arange(len(weights)) == 0))
            self._states.append(TopicState(profile, own, sample, len(training.examples(topic)), calibrator))

    def read(self, chunk: Chunk) -> None:
        self.chunk, self._points = chunk, self._space.place(chunk)
        shape = len(self._states), len(chunk)
        self.scores, self._label_values = np.zeros(shape), np.zeros(shape)
        self.evidence = np.zeros((*shape, len(EVIDENCE)))
        s = self._settings
        ahead = np.maximum(s.length - 1 - chunk.positions, 0) if s.length else np.full(len(chunk), HORIZON)
        self._label_scale = s.curiosity * np.minimum(np.sqrt(ahead / HORIZON), 1.5)
        self._similarity = [
            self._space.kernel(state.words, np.ones(len(state.words)), self._points) for state in self._states
        ]
        for topic in range(len(self._states)):
            self._score(topic, slice(None))

    def decide(self, row: int) -> Sequence[int]:
        position, probabilities = self.chunk.positions[row], self.scores[:, row]
        values = self._label_values[:, row] + probabilities * self.exploration.at(position)
        topics = self._rule.decide(probabilities, values * self._label_scale[row])
        for topic in topics:
            self.exploration.end(topic, position)
        return topics

    def learn(self, row: int, topic: int, relevant: bool) -> None:
        docno, position = self.chunk.docnos[row], self.chunk.positions[row]
        self._rule.record(topic, relevant)
        self._states[topic].learn(
            self._points[row : row + 1], docno, position, self.evidence[topic, row], relevant
        )
        self._score(topic, slice(row + 1, None))

    def resume(self, topic: int, began: int, delivered: Iterable[int]) -> None:
        self._states[topic].began = began
        self.exploration.begin(topic, began)
        for position in delivered:
            self.exploration.end(topic, position)

    def reason(self, row: int, topic: int) -> Reason:
        profile, point = self._states[topic].profile, self._points[row : row + 1]
        return Reason(
            self.chunk.strongest(row, point.columns[0], profile.by_term(point)[0]), profile.nearest(point)
        )

    def thresholds(self) -> Mapping[str, np.ndarray]:
        return {"probability": self._rule.thresholds}

    def _score(self, topic: int, rows: slice) -> None:
        state, positions = self._states[topic], self.chunk.positions[rows]
        evidence = self.evidence[topic, rows] = state.evidence(
            self._points[rows], self._similarity[topic][rows], positions
        )
        self.scores[topic, rows], self._label_values[topic, rows] = state.estimate(evidence, positions)
