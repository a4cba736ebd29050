"""The two-level cluster filter of Catona, Eichmann and Srinivasan (TREC-9)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, vstack

from trecqa.filtering.method import Method, Reason, Representation, Settings, Shortfall, Training
from trecqa.filtering.vectors import Chunk, TfIdf, heaviest, unit

THRESHOLDS = ("primary", "secondary", "declaration")
PRESETS: dict[str, dict[str, object]] = {
    "OHSU1": {},
    "OHSU2": {"primary_threshold": 0.25, "secondary_threshold": 0.27, "declaration_threshold": 0.25},
    "MESH": {"vectors": "entities,mesh", "mesh_field": False},
}


@dataclass(frozen=True)
class ClusterSettings(Settings):
    """The defaults are those of the run OHSU1."""

    preset: Literal["OHSU1", "OHSU2", "MESH"] = "OHSU1"
    mesh_field: bool = True
    primary_threshold: float = 0.30
    secondary_threshold: float = 0.32
    declaration_threshold: float = 0.30
    document_terms: int = 100
    cluster_terms: int = 200
    feedback: Literal["rocchio", "differential", "none"] = "rocchio"
    topic_weight: float = 1.0
    positive_weight: float = 0.75
    negative_weight: float = 0.15
    adapt_primary: bool = False
    adapt_secondary: bool = False
    adapt_declaration: bool = True
    step: float = 0.02

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0, 1, "step", *(f"{name}_threshold" for name in THRESHOLDS))
        self.require(1, math.inf, "document_terms", "cluster_terms")
        self.require(0, math.inf, "topic_weight", "positive_weight", "negative_weight")

    def representation(self) -> Representation:
        return replace(super().representation(), stemmer="porter")


def _total(vectors: csr_array) -> csr_array:
    total = csr_array(np.ones((1, vectors.shape[0]), dtype=vectors.dtype)) @ vectors
    total.sort_indices()
    return total


def _best(vector: csr_array, terms: int) -> csr_array:
    """The unit vector of the heaviest terms, leaving out any that weigh nothing or less."""
    vector = vector.copy()
    vector.data[vector.data < 1e-6] = 0
    return unit(heaviest(vector, terms))


def _without(vector: csr_array, *others: csr_array) -> csr_array:
    vector = vector.copy()
    vector.data[np.isin(vector.indices, np.concatenate([other.indices for other in others]))] = 0
    return vector


class Primary:
    """A topic's general profile, which adapts to the judgements."""

    def __init__(self, topic: csr_array, rejected: csr_array, settings: ClusterSettings) -> None:
        self._settings = settings
        self._topic = self.vector = _best(_total(topic), settings.cluster_terms)
        self._sums = {True: _total(topic[:0]), False: _total(topic[:0])}
        self._counts = {True: 0, False: 0}
        self.learn(_total(rejected), False, rejected.shape[0])

    def learn(self, documents: csr_array, relevant: bool, count: int = 1) -> None:
        s = self._settings
        if s.feedback == "none":
            return
        self._sums[relevant] += documents
        self._counts[relevant] += count
        positive, negative = (self._sums[side] / max(self._counts[side], 1) for side in (True, False))
        if s.feedback == "differential":
            positive, negative = (
                _without(positive, negative, self._topic),
                _without(negative, positive, self._topic),
            )
        moved = s.topic_weight * self._topic + s.positive_weight * positive - s.negative_weight * negative
        self.vector = _best(moved, s.cluster_terms)


class Secondaries:
    """A topic's secondary clusters. Each is green (True), red (False) or not yet judged (None)."""

    def __init__(self, terms: int) -> None:
        self.colours: list[bool | None] = []
        self._sums: list[csr_array] = []
        self._columns = np.zeros((1, terms), dtype=np.int32)  # clusters by terms, with room to spare
        self._weights = np.zeros((1, terms), dtype=np.float32)

    def similarities(self, vector: csr_array, clusters: slice = slice(None)) -> np.ndarray:
        columns, weights = (array[: len(self.colours)][clusters] for array in (self._columns, self._weights))
        return np.vecdot(vector.toarray()[0].take(columns), weights)

    def start(self, document: csr_array, colour: bool | None = None) -> int:
        cluster = len(self.colours)
        if cluster == len(self._columns):
            self._columns, self._weights = np.tile(self._columns, (2, 1)), np.tile(self._weights, (2, 1))
        self.colours.append(colour)
        self._sums.append(csr_array(document.shape, dtype=document.dtype))
        self.add(cluster, document)
        return cluster

    def add(self, cluster: int, document: csr_array) -> None:
        self._sums[cluster] = self._sums[cluster] + document
        vector = _best(self._sums[cluster], self._columns.shape[1])
        self._weights[cluster] = 0
        self._columns[cluster, : vector.nnz] = vector.indices
        self._weights[cluster, : vector.nnz] = vector.data


class ClusterFilter(Method):
    defaults = ClusterSettings()

    def __init__(self, training: Training, settings: ClusterSettings) -> None:
        self._settings = settings
        self._tfidf = TfIdf(training.documents.counts)
        documents, words = (self._vectors(chunk) for chunk in (training.documents, training.words))
        self.primaries = [
            Primary(vstack([words[[topic]], documents[labels > 0]]), documents[labels < 0], settings)
            for topic, labels in enumerate(training.labels)
        ]
        self.secondaries = [Secondaries(settings.cluster_terms) for _ in training.topics]
        self._thresholds = {
            name: np.full(len(training.topics), float(getattr(settings, f"{name}_threshold")))
            for name in THRESHOLDS
        }
        self._gains = np.zeros(len(training.topics))  # the change in utility since the last checkpoint
        self._awaiting: dict[tuple[int, str], int] = {}  # the cluster of each delivery not yet judged
        self._passed: dict[str, list[int]] = {}
        self._highest = {name: np.zeros(len(training.topics)) for name in ("primary", "declaration")}

    def read(self, chunk: Chunk) -> None:
        self.chunk, self._documents = chunk, self._vectors(chunk)
        self.scores = np.array([self._similarities(topic) for topic in range(len(self.primaries))])

    def decide(self, row: int) -> Sequence[int]:
        self._highest["primary"] = np.maximum(self._highest["primary"], self.scores[:, row])
        attracted = np.flatnonzero(self.scores[:, row] > self._thresholds["primary"]).tolist()
        declared = []
        for topic in attracted:
            cluster = self._join(topic, row)
            if self._declares(topic, cluster):
                declared.append(topic)
                self._awaiting[topic, self.chunk.docnos[row]] = cluster
        self._passed = {"primary": attracted, "secondary": declared}
        return declared

    def learn(self, row: int, topic: int, relevant: bool) -> None:
        document, secondaries = self._documents[row : row + 1], self.secondaries[topic]
        cluster = self._awaiting.pop((topic, self.chunk.docnos[row]), None)
        cluster = self._join(topic, row) if cluster is None else cluster
        if secondaries.colours[cluster] is None:
            secondaries.colours[cluster] = relevant
        elif secondaries.colours[cluster] != relevant:
            secondaries.add(cluster, -document)
            secondaries.start(document, relevant)
        self._gains[topic] += 2 if relevant else -1
        self.primaries[topic].learn(document, relevant)
        self.scores[topic] = self._similarities(topic)

    def checkpoint(self) -> None:
        """A topic whose utility fell becomes stricter, and one whose utility rose more generous."""
        for name, values in self._thresholds.items():
            if getattr(self._settings, f"adapt_{name}"):
                values[:] = np.clip(values - self._settings.step * np.sign(self._gains), 0, 1).round(9)
        self._gains[:] = 0

    def reason(self, row: int, topic: int) -> Reason:
        shared = self._documents[row : row + 1] * self.primaries[topic].vector
        return Reason(self.chunk.strongest(row, shared.indices, shared.data))

    def passed(self, row: int) -> Mapping[str, Sequence[int]]:
        return self._passed

    def thresholds(self) -> Mapping[str, np.ndarray]:
        return self._thresholds

    def shortfall(self, topic: int) -> Shortfall:
        name = "declaration" if self.secondaries[topic].colours else "primary"
        return Shortfall(f"{name}_threshold", float(self._highest[name][topic]))

    def _join(self, topic: int, row: int) -> int:
        document, secondaries = self._documents[row : row + 1], self.secondaries[topic]
        similarities = secondaries.similarities(document)
        if not (similarities > self._thresholds["secondary"][topic]).any():
            return secondaries.start(document)
        secondaries.add(nearest := int(similarities.argmax()), document)
        return nearest

    def _declares(self, topic: int, cluster: int) -> bool:
        secondaries = self.secondaries[topic]
        if (colour := secondaries.colours[cluster]) is not None:
            return colour
        (similarity,) = secondaries.similarities(self.primaries[topic].vector, slice(cluster, cluster + 1))
        self._highest["declaration"][topic] = max(self._highest["declaration"][topic], similarity)
        return similarity > self._thresholds["declaration"][topic]

    def _similarities(self, topic: int) -> np.ndarray:
        return self._documents @ self.primaries[topic].vector.toarray()[0]

    def _vectors(self, chunk: Chunk) -> csr_array:
        return self._tfidf(chunk.counts, self._settings.document_terms)
