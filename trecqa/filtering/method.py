"""What a filtering method starts from, and what the stream loop asks of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array, vstack

from trecqa.errors import InputError
from trecqa.filtering.vectors import Chunk

Mode = Literal["batch", "routing", "adaptive"]
VECTORS = ("words", "phrases", "entities", "mesh")


@dataclass(frozen=True)
class Training:
    mode: Mode
    topics: Sequence[str]  # a method knows a topic by its place here
    words: Chunk  # each topic's own words, as a document
    documents: Chunk
    labels: np.ndarray  # topics by documents: 1 relevant, -1 not relevant, 0 unlabelled

    def examples(self, topic: int) -> np.ndarray:
        return np.flatnonzero(self.labels[topic] > 0)

    def exemplars(self) -> tuple[csr_array, np.ndarray, list[str | None]]:
        """The counts, topic and docno of each relevant example. A topic without one has its words stand in."""
        topics, rows = np.nonzero(self.labels > 0)
        bare = np.setdiff1d(np.arange(len(self.topics)), topics)
        counts = vstack([self.documents.counts[rows], self.words.counts[bare]], format="csr")
        docnos: list[str | None] = [self.documents.docnos[row] for row in rows.tolist()]
        return counts, np.concatenate([topics, bare]), docnos + [None] * len(bare)


@dataclass(frozen=True)
class Representation:
    """How a method wants its documents counted."""

    vectors: tuple[str, ...] = ("words",)
    stemmer: str = "english"
    titles: bool = True
    title_weight: float = 1
    query_bytes: int = 0  # where a document of the stream is cut, if it is
    embeddings: bool = False
    mesh_field: bool = False
    unlabelled: int | None = None  # the most unlabelled training documents that are of use


@dataclass(frozen=True)
class Settings:
    """What can be set for every method."""

    vectors: str = "words"  # any of VECTORS, with commas between
    titles: bool = True
    mesh_field: bool = False  # add the record's MeSH headings to its words
    snapshot_every: int = 1000

    def __post_init__(self) -> None:
        self.require(1, math.inf, "snapshot_every")
        if not self.kinds or not set(self.kinds) <= set(VECTORS):
            raise InputError(f"vectors must be some of {', '.join(VECTORS)}, not {self.vectors!r}")

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.vectors.lower().replace(",", " ").split())))

    def require(self, least: float, most: float, *names: str) -> None:
        for name in names:
            if not least <= (value := getattr(self, name)) <= most or math.isinf(value):
                wanted = f"{least:g} or more" if math.isinf(most) else f"from {least:g} to {most:g}"
                raise InputError(f"{name} must be a number, {wanted}, not {value:g}")

    def representation(self) -> Representation:
        return Representation(self.kinds, titles=self.titles, mesh_field=self.mesh_field)


@dataclass(frozen=True)
class Reason:
    terms: tuple[str, ...] = ()  # the document's words that counted most
    nearest: str | None = None  # the docno of the most similar relevant example


@dataclass(frozen=True)
class Shortfall:
    """Why a topic got no document."""

    setting: str  # the name of the threshold that none passed
    highest: float  # the nearest that one came to it


class Method(ABC):
    """Made from a `Training` and its settings. Reads a chunk, then is asked about its rows in order.

    A method may look at the whole chunk to save time, but what it says of a row must not depend on later rows.
    A judgement that comes late is given by reading its document again, at its old position, and calling `learn`.
    """

    defaults: ClassVar[Settings] = Settings()
    scores: np.ndarray  # topics by the chunk's rows, as far as the method has learned; routing ranks by these

    @abstractmethod
    def __init__(self, training: Training, settings: Settings) -> None: ...

    @abstractmethod
    def read(self, chunk: Chunk) -> None: ...

    @abstractmethod
    def decide(self, row: int) -> Sequence[int]:
        """The topics to which the document is delivered."""

    def learn(self, row: int, topic: int, relevant: bool) -> None:  # noqa: B027
        """Take a judgement."""

    def resume(self, topic: int, began: int, delivered: Iterable[int]) -> None:  # noqa: B027
        """Take up a standing topic, which began at one position of the stream and has delivered at others."""

    def preview(self, stream: Callable[[], Iterable[Chunk]]) -> None:  # noqa: B027
        """Look at the whole stream beforehand, which only batch and routing runs allow."""

    def checkpoint(self) -> None:  # noqa: B027
        """Called after every `snapshot_every` documents."""

    def reason(self, row: int, topic: int) -> Reason:
        return Reason()

    def passed(self, row: int) -> Mapping[str, Sequence[int]]:
        """For each stage before delivery, the topics for which the document just decided passed it."""
        return {}

    def thresholds(self) -> Mapping[str, np.ndarray]:
        """The thresholds that can move, each by topic."""
        return {}

    def shortfall(self, topic: int) -> Shortfall | None:
        """Asked at the end of the stream, of a topic that got no document."""
        return None
