"""The maximal-margin classifier of Ruján (TREC 2001), with the queues of the run serCLST10af."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from trecqa.errors import InputError
from trecqa.filtering.method import Method, Reason, Settings, Shortfall, Training
from trecqa.filtering.svm import fit_svm
from trecqa.filtering.vectors import Chunk, TfIdf

SLACK = 0.05  # the solver stops this far short of the exact margin, at most


@dataclass(frozen=True)
class MarginSettings(Settings):
    titles: bool = False
    multiclass: bool = True  # else each class against the rest
    cost: float = 10.0  # of a margin violation; so high that the margin is all but hard
    overlap: float = 0.9
    confidence_power: float = 0.25
    best_threshold: float = 0.8
    second_threshold: float = 0.9
    second_lead: float = 0.05
    queue_below: float = 0.85
    queue_length: int = 10
    transduction_rounds: int = 0
    transduction_threshold: float = 0.95
    transduction_documents: int = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0, 1, "overlap", "best_threshold", "second_threshold", "second_lead", "queue_below")
        self.require(0, 1, "transduction_threshold")
        self.require(0.001, 1000, "cost", "confidence_power")
        self.require(1, math.inf, "queue_length", "transduction_documents")


def disjoint(vectors: csr_array, classes: np.ndarray, overlap: float) -> np.ndarray:
    """Which examples to keep: of those that overlap across classes, the ones in the rarest class."""
    sizes = np.bincount(classes)
    rarity = (sizes * len(sizes) + np.arange(len(sizes)))[classes]  # equal sizes go by the topics' order
    kept = np.ones(len(classes), dtype=bool)
    others = vectors.T.tocsr()
    for start in range(0, len(classes), 500):
        rows = slice(start, start + 500)
        close = (vectors[rows] @ others).toarray() > overlap + 1e-6
        kept[rows] = ~(close & (rarity < rarity[rows, None])).any(axis=1)
    return kept


class Classifier:
    """The class after the topics' own, `topics`, is for documents that belong to none."""

    def __init__(
        self, vectors: csr_array, classes: np.ndarray, topics: int, settings: MarginSettings
    ) -> None:
        self._columns = np.unique(vectors.indices)
        vectors = vectors[:, self._columns]
        kept = disjoint(vectors, classes, settings.overlap)
        # An empty document keeps the class of none in being, so that a lone topic has a rival.
        vectors = vstack([vectors[kept], csr_array((1, vectors.shape[1]))], format="csr")
        classes = np.append(classes[kept], topics)
        self._weights = np.zeros((len(self._columns), topics + 1))  # terms by classes
        self._bias = np.full(topics + 1, -1.0)  # stays so for a class with no example left
        if len(present := np.unique(classes)) > 1 and len(self._columns):
            self._weights[:, present], self._bias[present] = _separate(vectors, classes, settings)

    def margins(self, vectors: csr_array) -> np.ndarray:
        """Topics by documents: 1 or more for a learned document, 0 or less for one unlike the class."""
        return (vectors[:, self._columns] @ self._weights + self._bias).T[:-1]

    def by_term(self, vector: csr_array, topic: int) -> tuple[np.ndarray, np.ndarray]:
        known = vector[:, self._columns]
        return self._columns[known.indices], known.data * self._weights[known.indices, topic]


def _separate(vectors: csr_array, classes: np.ndarray, s: MarginSettings) -> tuple[np.ndarray, np.ndarray]:
    count = len(np.unique(classes))
    if s.multiclass:
        weights, bias = fit_svm(
            vectors, classes, C=s.cost, tol=SLACK, multi_class="crammer_singer", fit_intercept=False
        )
    else:
        weights, bias = fit_svm(vectors, classes, C=s.cost, tol=SLACK, loss="hinge")
    if count == 2:  # scikit-learn gives only the second class's side of the one boundary
        weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
    if not s.multiclass:
        return weights / 2, (bias + 1) / 2  # the rest lie at -1 or below
    # The classes' scores sum to zero, so a lead of 1 over each of the others is a score of 1 - 1 / count.
    return weights * (1 if count == 2 else count / (count - 1)), bias


@dataclass(frozen=True)
class Queued:
    vector: csr_array
    good: bool = True


class MarginFilter(Method):
    defaults = MarginSettings()

    def __init__(self, training: Training, settings: MarginSettings) -> None:
        self._settings, self._topics = settings, len(training.topics)
        self._adaptive = training.mode == "adaptive"
        if self._adaptive and settings.transduction_rounds:
            raise InputError("transduction reads the whole stream first, so it needs --mode batch or routing")
        self._highest = np.zeros(self._topics)
        self._tfidf = TfIdf(training.documents.counts)
        counts, classes, _ = training.exemplars()
        examples = self._tfidf(counts)
        of_none = (training.labels < 0).any(axis=0) & ~(training.labels > 0).any(axis=0)
        self._none = self._tfidf(training.documents.counts[of_none])
        if self._adaptive:
            members = (np.flatnonzero(classes == topic) for topic in range(self._topics + 1))
            latest = (rows[-settings.queue_length :] for rows in members)
            self.queues = [[Queued(examples[[row]]) for row in rows] for rows in latest]
            self._learn_queues()
        else:
            self._examples = examples, classes
            self._relearn(examples, classes)

    def read(self, chunk: Chunk) -> None:
        self.chunk, self._documents = chunk, self._tfidf(chunk.counts)
        self._rescore()

    def decide(self, row: int) -> Sequence[int]:
        s = self._settings
        self._highest = np.maximum(self._highest, self.scores[:, row])
        ranked = np.argsort(-self.margins[:, row], kind="stable")[:3].tolist()
        best, second, third = [*self.scores[ranked, row], -1, 0][:3]
        if best < s.best_threshold:
            return []
        with_second = (
            not self._adaptive and second >= s.second_threshold and second - max(third, 0) > s.second_lead
        )
        return ranked[: 1 + with_second]

    def learn(self, row: int, topic: int, relevant: bool) -> None:
        if relevant and self.scores[topic, row] >= self._settings.queue_below:
            return
        margins = self.margins[:, row].copy()
        margins[topic] = np.inf
        worst = int(margins.argmin()) if self._topics > 1 else self._topics  # a lone topic has only none
        queue = self.queues[topic if relevant else worst]
        if len(queue) >= self._settings.queue_length:
            del queue[next((place for place, queued in enumerate(queue) if not queued.good), 0)]
        queue.append(Queued(self._documents[row : row + 1], good=relevant))
        self._learn_queues()
        self._rescore()

    def preview(self, stream: Callable[[], Iterable[Chunk]]) -> None:
        """Transduction: learn again with the documents that were classified most confidently."""
        s = self._settings
        examples, classes = self._examples
        for _ in range(s.transduction_rounds):
            vectors, guesses, margins = examples[:0], classes[:0], np.zeros(0)
            for chunk in stream():
                self.read(chunk)
                sure = self.scores.max(axis=0) >= s.transduction_threshold
                margins = np.append(margins, self.margins.max(axis=0)[sure])
                best = np.argsort(-margins, kind="stable")[: s.transduction_documents]
                vectors = vstack([vectors, self._documents[sure]], format="csr")[best]
                guesses, margins = np.append(guesses, self.margins.argmax(axis=0)[sure])[best], margins[best]
            self._relearn(vstack([examples, vectors], format="csr"), np.append(classes, guesses))

    def reason(self, row: int, topic: int) -> Reason:
        return Reason(
            self.chunk.strongest(row, *self._classifier.by_term(self._documents[row : row + 1], topic))
        )

    def shortfall(self, topic: int) -> Shortfall | None:
        highest = float(self._highest[topic])
        return Shortfall("best_threshold", highest) if highest < self._settings.best_threshold else None

    def _learn_queues(self) -> None:
        vectors = vstack([queued.vector for queue in self.queues for queued in queue], format="csr")
        self._relearn(vectors, np.repeat(np.arange(len(self.queues)), [len(queue) for queue in self.queues]))

    def _relearn(self, vectors: csr_array, classes: np.ndarray) -> None:
        classes = np.append(classes, np.full(self._none.shape[0], self._topics))
        vectors = vstack([vectors, self._none], format="csr")
        self._classifier = Classifier(vectors, classes, self._topics, self._settings)

    def _rescore(self) -> None:
        self.margins = self._classifier.margins(self._documents)
        self.scores = np.clip(self.margins / (1 - SLACK), 0, 1) ** self._settings.confidence_power
