"""What a collection holds, and whether its parts agree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from trecqa.index import arrayfile, commits, segment
from trecqa.ingest import roots
from trecqa.store.database import Store, setting
from trecqa.store.embeddings import forget_embeddings

# Each query counts what should not exist.
_RULES = {
    "documents that no source holds": "documents WHERE id NOT IN (SELECT document FROM holdings)",
    "documents that no segment covers": """documents
        WHERE NOT EXISTS (SELECT 1 FROM segments WHERE id BETWEEN first AND last)""",
    "documents whose tags are incomplete": """documents WHERE id NOT IN (SELECT document FROM untagged)
        AND sentence_count != (SELECT count(*) FROM tags WHERE document = id)""",
}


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


def status(store: Store) -> Status:
    with store.reading() as db:
        documents, sentences, tagged, files, version = db.execute(
            """SELECT count(*), ifnull(sum(sentence_count), 0), (SELECT count(*) FROM tags),
            (SELECT count(*) FROM sources), (SELECT * FROM pragma_user_version) FROM documents"""
        ).fetchone()
        followed = [path for path, options in roots.load(db).items() if options]
        pipeline = setting(db, "pipeline")
    return Status(str(store.folder), documents, sentences, tagged, files, followed, pipeline, version)


def check(store: Store) -> list[str]:
    """Every problem found, as a line of text."""
    with store.lock() if store.writable else store.reading(), store.reading() as db:
        return list(_problems(store, db))


def rebuild(store: Store) -> None:
    """Make the whole index again from the database."""
    with store.lock():
        with store.writing() as db:
            # The ranges are stretched to meet, so that no document can lie outside them.
            ends = [row.last for row in commits.rows(db)[:-1]]
            ends.append(
                db.execute(
                    "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'"
                ).fetchone()[0]
            )
        for before, last in zip([0, *ends], ends, strict=False):
            with store.writing() as db:
                commits.rebuild(store, db, commits.Row(before + 1, last, "", None))
        commits.tidy(store)


def compact(store: Store) -> None:
    with store.lock():
        commits.repair(store)
        commits.tidy(store, thorough=True)
        with store.reading() as db:
            kept = db.execute("SELECT digest FROM documents UNION SELECT digest FROM copies")
            forget_embeddings(store.folder, [digest for (digest,) in kept])
        store.vacuum()


def _problems(store: Store, db: Database) -> Iterator[str]:
    if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        yield f"the database is damaged: {' '.join(verdict.split())}"
        return
    for what, rows in _RULES.items():
        if count := db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]:
            yield f"{what}: {count}"
    deleted = commits.deletions(db)
    for row in commits.rows(db):
        try:
            raw, *_ = (
                arrayfile.read(commits.folder_of(store), file, verify=True) for file in row[2:] if file
            )
        except arrayfile.DamagedIndex as error:
            yield str(error)
            continue
        indexed, stored = segment.merge([segment.Segment(raw, None, deleted)]), commits.from_store(db, row)
        if not all(np.array_equal(indexed[name], stored[name]) for name in stored):
            yield f"the index file {arrayfile.name_of(row.raw)} does not match the database"
