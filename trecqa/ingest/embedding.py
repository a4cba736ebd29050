"""Embedding the passages that lack a vector. Each batch is committed on its own, so the job can stop and resume."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from trecqa import progress
from trecqa.errors import CollectionError
from trecqa.index import commits
from trecqa.index.embedded import Embeddable
from trecqa.models import embedder
from trecqa.parallel import CLUSTER_AHEAD, in_order, processes
from trecqa.store import documents, embeddings
from trecqa.store.database import Store
from trecqa.store.embeddings import Entry

_BATCH_CHARACTERS = 30_000  # under a second's work
_READ_AT_ONCE = 50  # documents


@dataclass(frozen=True)
class Queue:
    embeddable: Embeddable
    numbers: np.ndarray  # of the documents that wait

    @property
    def words(self) -> int:
        return int(self.embeddable.index.documents.lengths[self.numbers].sum())


@dataclass
class _Batch:
    texts: dict[str, int] = field(default_factory=dict)  # each with the id of its document
    finished: dict[int, Entry] = field(default_factory=dict)  # by id, the documents that end in this batch
    characters: int = 0
    words: float = 0


def queue(store: Store) -> Queue:
    with commits.latest(store) as (db, index):
        embeddable = Embeddable.of(index, db)
    waiting = index.documents.live
    with (
        suppress(CollectionError),
        embeddings.reading(store.folder) as stored,
    ):  # a damaged file holds nothing
        waiting = waiting & ~embeddable.coverage(stored).done
    return Queue(embeddable, np.flatnonzero(waiting))


def embedded_documents(store: Store) -> int:
    waiting = queue(store)
    return waiting.embeddable.index.documents.count - len(waiting.numbers)


def embed(store: Store, device: str, executor: Executor | None = None) -> int:
    """Gives the number of passages that the model read. Without an executor, it runs on this machine's cores."""
    if store.writable:
        embeddings.drop_if_damaged(store.folder)
    waiting, done = queue(store), 0
    if not len(waiting.numbers):
        return 0
    if not store.writable:
        raise CollectionError(f"cannot write to the collection {store.folder}: it is read-only")
    if not executor:
        embedder.load(device)  # here, where the progress of a download can be shown
    with (
        nullcontext(executor) if executor else processes(1) as workers,  # the model has a thread on each core
        progress.task("Embedding", waiting.words, "words") as advance,
    ):
        work, ahead = partial(embedder.vectors, device=device), CLUSTER_AHEAD if executor else 1
        for batch, vectors in in_order(workers, work, _batches(store, waiting), ahead, lambda b: [*b.texts]):
            _save(store, batch, vectors)
            done += len(vectors)
            advance(round(batch.words))
    return done


def _batches(store: Store, waiting: Queue) -> Iterator[_Batch]:
    batch = _Batch()
    for id, entry, words, missing in _entries(store, waiting):
        for text in missing:
            if batch.characters > _BATCH_CHARACTERS:
                yield batch
                batch = _Batch()
            batch.texts[text] = id
            batch.characters += len(text)
            batch.words += words / len(missing)
        batch.finished[id] = entry
        batch.words += 0 if missing else words
        if len(batch.finished) >= 1000:  # whose vectors were all there
            yield batch
            batch = _Batch()
    yield batch


def _entries(store: Store, waiting: Queue) -> Iterator[tuple[int, Entry, int, list[str]]]:
    """For each document that waits and is still there: its id, its entry, its words, and its texts without a vector."""
    index = waiting.embeddable.index
    for start in range(0, len(waiting.numbers), _READ_AT_ONCE):
        numbers = waiting.numbers[start : start + _READ_AT_ONCE]
        number_of = dict(zip(index.ids[numbers].tolist(), numbers.tolist(), strict=True))
        with store.reading() as db:
            found = documents.by_ids(db, number_of)
        entries = {id: waiting.embeddable.entry(number_of[id], document) for id, document in found.items()}
        with embeddings.reading(store.folder) as stored:
            known = stored.rows(text for entry in entries.values() for text in entry.texts)
        for id, entry in entries.items():
            missing = [text for text in dict.fromkeys(entry.texts) if text not in known]
            yield id, entry, int(index.documents.lengths[number_of[id]]), missing


def _save(store: Store, batch: _Batch, vectors: np.ndarray) -> None:
    """Nothing is kept of a document that was removed meanwhile, since `compact` may have run already."""
    with embeddings.writing(store.folder) as stored:
        with store.reading() as db:
            there = documents.by_ids(db, {*batch.texts.values(), *batch.finished})
        stored.add(
            {
                text: vector
                for (text, id), vector in zip(batch.texts.items(), vectors, strict=True)
                if id in there
            },
            [entry for id, entry in batch.finished.items() if id in there],
        )
