"""Embedding the passages that lack a vector. Each batch is committed on its own, so the job can stop and resume."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from trecqa import progress
from trecqa.errors import CollectionError
from trecqa.index import commits
from trecqa.index.embedded import Embeddable
from trecqa.index.levels import Index
from trecqa.models import embedder
from trecqa.parallel import CLUSTER_AHEAD, in_order, processes
from trecqa.store import documents, embeddings
from trecqa.store.database import Store
from trecqa.store.embeddings import Entry

_BATCH_CHARACTERS = 30_000  # under a second's work
_BATCH_DOCUMENTS = 1000  # bounds a batch whose vectors are all there already
_READ_AT_ONCE = 50  # documents


@dataclass(frozen=True)
class Queue:
    index: Index
    numbers: np.ndarray  # of the documents that wait

    @property
    def words(self) -> int:
        return int(self.index.documents.lengths[self.numbers].sum())


class _Waiting(NamedTuple):
    id: int  # of a document
    entry: Entry
    words: int
    missing: list[str]  # its texts that have no vector


@dataclass
class _Batch:
    texts: dict[str, int] = field(default_factory=dict)  # each with the id of its document
    finished: dict[int, Entry] = field(default_factory=dict)  # by id, the documents that end in this batch
    characters: int = 0
    words: float = 0


def queue(store: Store) -> Queue:
    with commits.latest(store) as (db, index):
        return _queue(store, db, index)


def _queue(store: Store, db: Database, index: Index) -> Queue:
    waiting = index.documents.live
    if embeddings.exist(store.folder):
        embeddable = Embeddable.of(index, db)
        # A damaged file holds nothing.
        with suppress(CollectionError), embeddings.reading(store.folder) as stored:
            waiting = waiting & ~embeddable.coverage(stored).done
    return Queue(index, np.flatnonzero(waiting))


def embedded_documents(store: Store) -> int:
    waiting = queue(store)
    return waiting.index.documents.count - len(waiting.numbers)


def embed(store: Store, device: str, executor: Executor | None = None) -> int:
    """Gives the number of passages that the model read. Without an executor, it runs on this machine's cores."""
    if store.writable:
        embeddings.drop_if_damaged(store.folder)
    with commits.latest(store) as (db, index):
        waiting, embeddable, done = _queue(store, db, index), Embeddable.of(index, db), 0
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
        batches = _batches(_entries(store, embeddable, waiting.numbers))
        work, ahead = partial(embedder.vectors, device=device), CLUSTER_AHEAD if executor else 1
        for batch, vectors in in_order(workers, work, batches, ahead, lambda b: [*b.texts]):
            _save(store, batch, vectors)
            done += len(vectors)
            advance(round(batch.words))
    return done


def _batches(entries: Iterable[_Waiting]) -> Iterator[_Batch]:
    batch = _Batch()
    for id, entry, words, missing in entries:
        for text in missing:
            if batch.characters > _BATCH_CHARACTERS:
                yield batch
                batch = _Batch()
            batch.texts[text] = id
            batch.characters += len(text)
            batch.words += words / len(missing)
        batch.finished[id] = entry
        batch.words += 0 if missing else words
        if len(batch.finished) >= _BATCH_DOCUMENTS:
            yield batch
            batch = _Batch()
    yield batch


def _entries(store: Store, embeddable: Embeddable, waiting: np.ndarray) -> Iterator[_Waiting]:
    """A document that has been removed meanwhile is left out."""
    index = embeddable.index
    for start in range(0, len(waiting), _READ_AT_ONCE):
        numbers = waiting[start : start + _READ_AT_ONCE]
        number_of = dict(zip(index.ids[numbers].tolist(), numbers.tolist(), strict=True))
        with store.reading() as db:
            found = documents.by_ids(db, number_of)
        entries = {id: embeddable.entry(number_of[id], document) for id, document in found.items()}
        with embeddings.reading(store.folder) as stored:
            known = stored.rows(text for entry in entries.values() for text in entry.texts)
        for id, entry in entries.items():
            missing = [text for text in dict.fromkeys(entry.texts) if text not in known]
            yield _Waiting(id, entry, int(index.documents.lengths[number_of[id]]), missing)


def _save(store: Store, batch: _Batch, vectors: np.ndarray) -> None:
    """Nothing is kept of a document that was removed meanwhile, since `compact` may have run already."""
    with embeddings.writing(store.folder) as stored:
        with store.reading() as db:
            there = documents.by_ids(db, {*batch.texts.values(), *batch.finished})
        made = zip(batch.texts.items(), vectors, strict=True)
        kept = {text: vector for (text, id), vector in made if id in there}
        stored.add(kept, [entry for id, entry in batch.finished.items() if id in there])
