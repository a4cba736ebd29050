"""What a collection holds, and whether its parts agree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from trecqa.index import arrayfile, commits, segment
from trecqa.ingest import embedding
from trecqa.store import documents, integrity, roots, segments, sources
from trecqa.store.database import Store
from trecqa.store.embeddings import forget_embeddings
from trecqa.store.meta import setting
from trecqa.store.paths import FILE_FIELDS
from trecqa.store.schema import FORMAT_VERSION


@dataclass(frozen=True)
class Status:
    path: str
    documents: int
    sentences: int
    tagged: int  # sentences
    files: int
    sources: list[str]  # the paths that `index` refreshes
    pipeline: str | None
    format: int
    embedded: int  # documents
    fields: list[str]  # the names that hits give and filters take


def status(store: Store) -> Status:
    with commits.latest(store) as (db, index):
        totals = integrity.totals(db)
        followed = list(roots.load(db))
        pipeline = setting(db, "pipeline")
        fields = sorted({*index.field_names, *(FILE_FIELDS if sources.any_file(db) else ())})
    embedded = embedding.embedded_documents(store)
    return Status(str(store.folder), *totals, followed, pipeline, FORMAT_VERSION, embedded, fields)


def check(store: Store) -> list[str]:
    """Every problem found, as a line of text."""
    with store.lock() if store.writable else store.reading(), store.reading() as db:
        return list(_problems(store, db))


def rebuild(store: Store) -> None:
    """Make the whole index again from the database."""
    with store.lock():
        with store.reading() as db:
            # The ranges are stretched to meet, so that no document can lie outside them.
            ends = [*(row.last for row in segments.rows(db)[:-1]), documents.last_id(db)]
        for before, last in zip([0, *ends], ends, strict=False):
            commits.rebuild_and_commit(store, segments.SegmentRow(before + 1, last, ""))
        commits.maintain(store)


def compact(store: Store) -> None:
    with store.lock():
        commits.repair(store)
        commits.maintain(store, thorough=True)
        with store.reading() as db:
            forget_embeddings(store.folder, documents.kept_digests(db))
        store.vacuum()


def _problems(store: Store, db: Database) -> Iterator[str]:
    if damage := integrity.damage(db):
        yield f"the database is damaged: {damage}"
        return
    yield from integrity.broken_rules(db)
    deleted = np.array(segments.deletions(db), np.int64)
    for row in segments.rows(db):
        if not row.raw:  # outdated by a migration, and made again when it is first used
            continue
        try:
            raw, *_ = (arrayfile.read(commits.folder_of(store), file, verify=True) for file in row.files)
        except arrayfile.DamagedIndex as error:
            yield str(error)
            continue
        indexed, stored = segment.merge([segment.Segment(raw, None, deleted)]), commits.from_store(db, row)
        if not all(
            np.array_equal(indexed[name], array, array.dtype == float) for name, array in stored.items()
        ):
            yield f"the index file {arrayfile.name_of(row.raw)} does not match the database"
