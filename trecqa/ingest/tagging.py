"""Tagging what is not tagged yet. Each batch is committed on its own, so the job can stop and resume."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from sqlite_utils import Database

from trecqa import progress
from trecqa.errors import BusyError, CollectionError, ModelError
from trecqa.index import commits
from trecqa.ingest.vocabularies import completed_rows
from trecqa.models import tagger
from trecqa.parallel import CLUSTER_AHEAD, cores, in_order, processes
from trecqa.store import documents, segments, tagged
from trecqa.store.database import Store
from trecqa.store.meta import set_setting, setting
from trecqa.store.tagged import TagRow

_BATCH_CHARACTERS = 60_000  # under a second's work
_FEW_WORDS = 15_000  # take less time to tag than a second process takes to import spaCy


@dataclass
class _Batch:
    places: list[tuple[int, int]] = field(default_factory=list)  # each sentence's document and number
    texts: list[str] = field(default_factory=list)
    finished: list[int] = field(default_factory=list)  # the documents that end in this batch
    characters: int = 0
    words: float = 0


def tag(store: Store, pipeline: str, executor: Executor | None = None, again: bool = False) -> int:
    """Gives the number of sentences tagged. Without an executor, the work goes to this machine's cores."""
    if again:
        tagger.version(pipeline)  # a pipeline that cannot load must not cost the old tags
        _forget_tags(store)
    with store.reading() as db:
        words, waiting = tagged.words_waiting(db), tagged.queue(db, 0, 1)
    done = 0
    if waiting:
        with (
            _workers(executor, pipeline, words) as (workers, ahead),
            progress.task("Tagging", words, "words") as advance,
        ):
            jobs = in_order(workers, partial(_tag_texts, pipeline), _batches(store), ahead, lambda b: b.texts)
            for batch, (version, rows) in jobs:
                with store.writing(urgent=words < _FEW_WORDS) as db:
                    _save(db, batch, version, rows)
                done += len(rows)
                advance(round(batch.words))
    with suppress(BusyError), store.lock(wait=0):  # whoever holds the lock does this when it is done
        commits.repair(store)
        commits.maintain(store)
    return done


def _tag_texts(pipeline: str, texts: list[str]) -> tuple[str, list[tuple[str, str]]]:
    """All that a worker does. It needs no access to the store."""
    rows = [(tags.tagged, tagged.dump_entities(tags.entities)) for tags in tagger.tag(pipeline, texts)]
    return tagger.version(pipeline), rows


@contextmanager
def _workers(given: Executor | None, pipeline: str, words: int) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many batches to keep in its hands."""
    if given:
        yield given, CLUSTER_AHEAD
        return
    tagger.fetch(pipeline)  # once, and where its progress can be shown
    try:
        with processes(1 if words < _FEW_WORDS else cores()) as executor:
            yield executor, 2 * cores()
    except BrokenExecutor as error:
        raise ModelError("a tagging process was killed, perhaps for memory; `trecqa tag` resumes") from error


def _batches(store: Store) -> Iterator[_Batch]:
    batch, last = _Batch(), 0
    while True:
        with store.reading() as db:
            queued = tagged.queue(db, last, 20)
            stored = documents.by_ids(db, [row[0] for row in queued])
        if not queued:
            break
        for last, words, done in queued:
            text, bounds = stored[last].text, stored[last].bounds
            for number in range(done, len(bounds)):
                if batch.characters > _BATCH_CHARACTERS:
                    yield batch
                    batch = _Batch()
                batch.places.append((last, number))
                batch.texts.append(text[slice(*bounds[number])])
                batch.characters += len(batch.texts[-1])
                batch.words += words / len(bounds)
            batch.finished.append(last)
    yield batch


def _save(db: Database, batch: _Batch, version: str, rows: list[tuple[str, str]]) -> None:
    if (earlier := setting(db, "pipeline")) not in (None, version):
        raise CollectionError(
            f"the collection was tagged by {earlier}, not {version}; name that pipeline with --pipeline, "
            "or start afresh with `trecqa tag --again`"
        )
    set_setting(db, "pipeline", version)
    placed = [TagRow(*place, *row) for place, row in zip(batch.places, rows, strict=True)]
    tagged.add(db, completed_rows(db, batch.texts, placed), batch.finished)


def _forget_tags(store: Store) -> None:
    with store.lock():
        commits.repair(store)
        with store.writing() as db:
            index = commits.open_index(store, db)
            live = index.documents.live
            queue = zip(index.ids[live].tolist(), index.documents.lengths[live].tolist(), strict=True)
            tagged.drop_all(db)
            tagged.enqueue(db, dict(queue))
            segments.drop_tags(db)
            set_setting(db, "pipeline", None)
