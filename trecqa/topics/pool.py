"""The pool: the documents that a backlog ranks. Their vectors stay in memory until the next commit."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from trecqa.errors import CollectionError, ModelError
from trecqa.filtering import openings
from trecqa.index.associative import associate
from trecqa.index.embedded import Embeddable
from trecqa.index.levels import Index
from trecqa.snapshot import Snapshot
from trecqa.store import embeddings
from trecqa.store.topics import KeptText
from trecqa.text.runs import offsets, ranges
from trecqa.text.terms import keywords, stem
from trecqa.topics.ranking import DocumentVectors
from trecqa.topics.term_vectors import MAX_TOKENS, TermVectors

TOKENS = 8_000_000  # about 30,000 abstracts, which take a few seconds and 500 MB to make vectors of
_LEAST_TOKENS = 80  # that a document counts for, which bounds their number
_EMBEDDED = 0.9  # the share of a pool that must have vectors for any to be used
_MAX_PASSAGES = MAX_TOKENS // 90  # of a document, at about 90 words each
_KEPT = 3  # pools


class Pool:
    def __init__(self, index: Index, numbers: np.ndarray) -> None:
        self.numbers, self.terms = numbers, TermVectors(index, numbers)
        self._embeddings = np.zeros((len(numbers), 0), np.float32)
        self._embedded = 0  # documents
        self._placed: tuple[object, DocumentVectors] | None = None

    @classmethod
    def of(cls, index: Index, numbers: np.ndarray) -> "Pool":
        def make(key: bytes) -> Pool:
            return cls(index, np.frombuffer(key, numbers.dtype))

        return index.documents.derived(cls, lambda: lru_cache(_KEPT)(make))(numbers.tobytes())

    def vectors(self, snapshot: Snapshot) -> DocumentVectors:
        if self._embedded < len(self.numbers) and embeddings.exist(snapshot.folder):
            with suppress(CollectionError):  # words alone will do
                self._read_embeddings(snapshot)
        return DocumentVectors(self.terms.vectors, self._embeddings)

    def place(self, folder: Path, outsiders: Sequence[KeptText], width: int, device: str) -> DocumentVectors:
        """The vectors of texts from outside the pool, with embeddings of this width. The last answer is kept."""
        digests = [kept.digest for kept in outsiders]
        if (last := self._placed) and last[0] == (digests, width):
            return last[1]
        texts = [f"{kept.title}\n{kept.text}".replace("\0", " ") for kept in outsiders]
        embedded = np.zeros((len(texts), width), np.float32)
        if embedded.size:
            with suppress(ModelError):
                found = openings.cached(folder, dict(zip(digests, texts, strict=True)), device)
                embedded[:] = [found[digest] for digest in digests]
        placed = DocumentVectors(self.terms.place(texts), embedded)
        self._placed = (digests, width), placed
        return placed

    def _read_embeddings(self, snapshot: Snapshot) -> None:
        """A document's is the mean of its passages'. One that has none yet gets the mean of all."""
        embeddable = Embeddable.of(snapshot.index, snapshot.db)
        with embeddings.reading(snapshot.folder) as stored:
            coverage = embeddable.coverage(stored)
            done = coverage.done[self.numbers]
            if done.sum() == self._embedded or done.mean() < _EMBEDDED:
                return
            starts = embeddable.starts[self.numbers]
            counts = (embeddable.starts[self.numbers + 1] - starts).clip(0, _MAX_PASSAGES) * done
            passages = stored.take(coverage.rows[ranges(starts, starts + counts)])
        vectors = np.zeros((len(done), passages.shape[1]), np.float32)
        vectors[counts > 0] = np.add.reduceat(passages, offsets(counts[counts > 0])[:-1], dtype=np.int32)
        vectors[~done] = vectors[done].mean(axis=0)
        self._embeddings = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
        self._embedded = int(done.sum())


def fits(index: Index, numbers: np.ndarray) -> bool:
    return bool(_costs(index, numbers).sum() <= TOKENS)


def likeliest(index: Index, numbers: np.ndarray, texts: Sequence[str], least: int) -> np.ndarray:
    """As many of the documents as fit a pool: those that the index finds most like the texts."""
    scores, _ = associate(index, Counter(stem(keywords(" ".join(texts)))))
    ranked = numbers[np.lexsort((index.docnos[numbers], -scores[numbers]))]
    return ranked[: max(least, np.cumsum(_costs(index, ranked)).searchsorted(TOKENS))]


def _costs(index: Index, numbers: np.ndarray) -> np.ndarray:
    return index.texts.lengths[numbers].clip(_LEAST_TOKENS, MAX_TOKENS)
