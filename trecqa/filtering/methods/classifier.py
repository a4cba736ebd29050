"""The default for batch and routing runs: a support vector machine for each topic, calibrated on held-out folds."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from scipy.special import expit

from trecqa import progress
from trecqa.filtering.calibration import fit_weights
from trecqa.filtering.decision import DecisionRule
from trecqa.filtering.default_settings import DefaultSettings
from trecqa.filtering.method import Method, Reason, Training
from trecqa.filtering.svd import principal_axes
from trecqa.filtering.svm import fit_svm
from trecqa.filtering.vectors import Chunk, TfIdf

# These four were chosen on Reuters-21578 and OHSUMED.
EMBEDDING_SHARE = 0.25
EMBEDDING_DIMENSIONS = 64
COST = 0.3
BALANCE = 0.5  # a relevant example weighs the inverse of its class's share, to this power

FOLDS = 3
MAX_HELD_OUT = 1_000_000  # pairs of a topic and a document
# The weights of `TopicSVMs.evidence` when there is too little to fit them: the margin alone decides.
PRIOR, PRIOR_VARIANCE = np.array([0.0, 4, 0, 0, 0, 0, 0, 0]), 1.0


class TopicSVMs:
    """One linear machine for each topic, in which the topic's words are one more relevant example."""

    def __init__(
        self, vectors: csr_array, has_words: np.ndarray, relevant: np.ndarray, words: csr_array
    ) -> None:
        self.weights = np.zeros((vectors.shape[1], len(relevant)), dtype=np.float32)  # features by topics
        self._bias = np.zeros(len(relevant))
        empty = csr_array((1, vectors.shape[1]))  # so that there is always a document that is not relevant
        for topic, labels in enumerate(relevant):
            rows = vstack([vectors, words[topic : topic + 1], empty], format="csr")
            classes = np.append(labels, [words[topic : topic + 1].nnz > 0 or not labels.any(), False])
            balance = {True: (len(classes) / classes.sum()) ** BALANCE, False: 1}
            weights, bias = fit_svm(rows, classes, C=COST, tol=0.1, class_weight=balance)
            self.weights[:, topic], self._bias[topic] = weights[:, 0], bias[0]
        examples, both = relevant.sum(axis=1), (has_words.T & relevant).sum(axis=1)
        self._size = np.log1p(examples)
        # How well "has all the topic's words" would do as a rule.
        self._precision = (both + 0.5) / (has_words.sum(axis=0) + 2)
        self._recall = (both + 0.5) / (examples + 1)

    def evidence(self, vectors: csr_array, has_words: np.ndarray) -> np.ndarray:
        """Documents by topics by kinds of evidence."""
        margins = vectors @ self.weights + self._bias
        top = np.sort(np.pad(margins, ((0, 0), (1, 0)), constant_values=-1), axis=1)
        rival = np.where(margins < top[:, -1:], top[:, -1:], top[:, -2:-1])
        kinds = np.broadcast_arrays(
            1.0,
            margins,
            self._size,
            margins * self._size,
            np.clip(rival, -1, 0),
            np.clip(margins - rival, -1, 1),
            has_words * self._precision,
            ~has_words * self._recall,
        )
        return np.stack(kinds, axis=2)


class DefaultClassifier(Method):
    defaults = DefaultSettings()

    def __init__(self, training: Training, settings: DefaultSettings) -> None:
        self._training, documents = training, training.documents
        self._rule = DecisionRule(len(training.topics), settings)
        self._tfidf = TfIdf(documents.counts)
        self._columns = np.union1d(documents.counts.indices, training.words.counts.indices)
        self._words = self._tfidf(training.words.counts).power(2).T.tocsr()
        self._centre = documents.embeddings.mean(axis=0)
        self._axes = principal_axes(documents.embeddings - self._centre, EMBEDDING_DIMENSIONS)
        self._examples, has_words = self._vectors(documents), self._has_words(documents)
        words = csr_array(
            self._vectors(training.words) * (np.diff(training.words.counts.indptr) > 0)[:, None]
        )
        words.eliminate_zeros()
        relevant = training.labels > 0

        def train(rows: np.ndarray) -> TopicSVMs:
            svms = TopicSVMs(self._examples[rows], has_words[rows], relevant[:, rows], words)
            advance(1)
            return svms

        folds = np.arange(len(documents)) % FOLDS
        held_out = [
            np.flatnonzero(folds == fold)[: MAX_HELD_OUT // FOLDS // len(relevant) + 1]
            for fold in range(FOLDS)
        ]
        with progress.task("Learning", FOLDS + 1, "rounds") as advance:
            evidence = np.concatenate(
                [
                    train(folds != fold).evidence(self._examples[rows], has_words[rows])
                    for fold, rows in enumerate(held_out)
                ]
            )
            self._svms = train(folds >= 0)
        truth = relevant.T[np.concatenate(held_out)]
        importance = (1 + relevant.sum(axis=1)) ** -0.5  # or the few large topics would settle the fit alone
        importance = np.tile(importance / importance.mean(), len(truth))
        self._calibration = fit_weights(
            evidence.reshape(truth.size, -1), truth.ravel(), importance, PRIOR, PRIOR_VARIANCE
        )

    def read(self, chunk: Chunk) -> None:
        self.chunk, self._documents = chunk, self._vectors(chunk)
        evidence = self._svms.evidence(self._documents, self._has_words(chunk))
        odds = np.vecdot(evidence, self._calibration).T
        # Near 1, probabilities are too close together for a run file to keep them apart.
        self.scores = odds if self._training.mode == "routing" else expit(odds)

    def decide(self, row: int) -> Sequence[int]:
        return self._rule.decide(self.scores[:, row])

    def reason(self, row: int, topic: int) -> Reason:
        document = self._documents[row : row + 1]
        terms = document[:, : len(self._columns)]
        weights = terms.data * self._svms.weights[terms.indices, topic]
        examples = self._training.examples(topic)
        similarity = self._examples[examples] @ document.toarray()[0]
        nearest = self._training.documents.docnos[examples[similarity.argmax()]] if len(examples) else None
        return Reason(self.chunk.strongest(row, self._columns[terms.indices], weights), nearest)

    def thresholds(self) -> Mapping[str, np.ndarray]:
        return {"probability": self._rule.thresholds}

    def _vectors(self, chunk: Chunk) -> csr_array:
        share = EMBEDDING_SHARE if len(self._axes) else 0
        terms = self._tfidf(chunk.counts)[:, self._columns] * (1 - share) ** 0.5
        meaning = np.vecdot((chunk.embeddings - self._centre)[:, None], self._axes) * share**0.5
        return hstack([terms, csr_array(meaning)], format="csr", dtype=float)

    def _has_words(self, chunk: Chunk) -> np.ndarray:
        """Documents by topics: whether the document has all the topic's words."""
        return (chunk.counts.sign() @ self._words).toarray() > 0.99
