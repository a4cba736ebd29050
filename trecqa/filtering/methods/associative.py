"""The associative filter of Ruján (TREC 2001): nearest neighbours, with the anti-classes of serASSAT10ad."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from trecqa.filtering.method import Method, Reason, Representation, Settings, Shortfall, Training
from trecqa.filtering.vectors import Chunk, TfIdf
from trecqa.index.associative import likeness


@dataclass(frozen=True)
class AssociativeSettings(Settings):
    titles: bool = False
    threshold: float = 0.4
    upper_threshold: float = 0.55
    tie: float = 0.01  # scores this close are practically the same
    hits: int = 100
    best: int = 3
    query_bytes: int = 1024  # 0 for the whole document
    day_documents: int = 200  # so many documents without a date make a day

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0, 1, "threshold", "upper_threshold", "tie")
        self.require(1, math.inf, "hits", "best", "day_documents")

    def representation(self) -> Representation:
        return replace(super().representation(), query_bytes=self.query_bytes)


@dataclass(frozen=True, slots=True)
class StoredExample:
    """A stored document. One with several classes has an entry in each."""

    docno: str | None
    topic: int
    anti_class: bool = False


class AssociativeFilter(Method):
    defaults = AssociativeSettings()

    def __init__(self, training: Training, settings: AssociativeSettings) -> None:
        self._settings, self._topics = settings, len(training.topics)
        self._adaptive = training.mode == "adaptive"
        self._tfidf = TfIdf(training.documents.counts)
        counts, topics, docnos = training.exemplars()
        self._vectors = csr_array((0, counts.shape[1]), dtype=np.float32)
        self.entries: list[StoredExample] = []
        self._additions: dict[StoredExample, csr_array] = {}
        self._day: object = None
        self._highest = np.zeros(self._topics)
        self._load(self._tfidf(counts), list(map(StoredExample, docnos, topics.tolist())))

    def read(self, chunk: Chunk) -> None:
        self.chunk, self._queries = chunk, self._tfidf(chunk.counts)
        self._hits: list[list[tuple[int, float]]] = [[] for _ in range(len(chunk))]
        self.scores = np.zeros((self._topics, len(chunk)))
        self._search(0)

    def decide(self, row: int) -> Sequence[int]:
        s = self._settings
        self._reload_daily(row)
        self._highest = np.maximum(self._highest, self.scores[:, row])
        if not self._adaptive:
            ranked = np.argsort(-self.scores[:, row], kind="stable")[: s.best]
            scores = self.scores[ranked, row]
            return ranked[(scores > s.threshold) & (scores >= scores[0] - s.tie)].tolist()
        hits = [self.entries[entry] for entry, score in self._hits[row] if score >= s.threshold]
        if hits and hits[0].anti_class:
            return []
        return list(dict.fromkeys(hit.topic for hit in hits if not hit.anti_class))

    def learn(self, row: int, topic: int, relevant: bool) -> None:
        """Each of the best hits counts: a right one teaches if it was unsure, and a wrong one if it was sure."""
        s = self._settings
        own = [
            score for hit, score in self._hits[row] if self._classes[hit] == topic and score >= s.threshold
        ]
        if any(relevant != (score > s.upper_threshold) for score in [self.scores[topic, row], *own]):
            example = StoredExample(self.chunk.docnos[row], topic, anti_class=not relevant)
            self._additions[example] = self._queries[row : row + 1]

    def reason(self, row: int, topic: int) -> Reason:
        query = self._queries[row : row + 1]
        members = np.flatnonzero(self._classes == topic)
        nearest = int(members[(query @ self._postings).toarray()[0, members].argmax()])
        shared = query * self._vectors[nearest : nearest + 1]
        return Reason(self.chunk.strongest(row, shared.indices, shared.data), self.entries[nearest].docno)

    def shortfall(self, topic: int) -> Shortfall | None:
        highest = float(self._highest[topic])
        return Shortfall("threshold", highest) if highest <= self._settings.threshold else None

    def _reload_daily(self, row: int) -> None:
        day = self.chunk.days[row] or self.chunk.positions[row] // self._settings.day_documents
        if str(day) != self._day and self._additions:
            self._load(vstack(list(self._additions.values())), list(self._additions))
            self._additions = {}
            self._search(row)
        self._day = str(day)

    def _load(self, vectors: csr_array, entries: list[StoredExample]) -> None:
        self._vectors = vstack([self._vectors, vectors], format="csr")
        self._postings = self._vectors.T.tocsr()
        self.entries += entries
        self._classes = np.array([-1 if entry.anti_class else entry.topic for entry in self.entries])

    def _search(self, start: int) -> None:
        """From this row on, keep each document's best few hits, and score each class by its best hit."""
        s = self._settings
        self.scores[:, start:] = 0
        for row, cosines in enumerate((self._queries[start:] @ self._postings).toarray(), start):
            least = np.partition(cosines, -s.hits)[-s.hits] if len(cosines) > s.hits else 0
            hits = np.flatnonzero((cosines >= least) & (cosines > 0))
            hits = hits[np.argsort(-cosines[hits], kind="stable")[: s.hits]]
            scores, classes = likeness(cosines[hits].astype(float)), self._classes[hits]
            self._hits[row] = list(zip(hits[: s.best].tolist(), scores.tolist(), strict=False))
            np.maximum.at(self.scores[:, row], classes[classes >= 0], scores[classes >= 0])
