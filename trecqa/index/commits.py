"""The index on disk. Files are written and synced first; then one transaction of the store names them.

Whoever changes the index holds the store's writer lock.
"""

import secrets
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from trecqa.index import arrayfile, segment
from trecqa.index.arrayfile import Arrays, DamagedIndex
from trecqa.index.levels import Index
from trecqa.index.segment import Entry, Segment
from trecqa.store import documents
from trecqa.store.database import Store, set_setting, setting
from trecqa.text.sentences import spans_of
from trecqa.text.tags import UNTAGGED, Tags
from trecqa.text.tokens import Tokens, join, tokenize

MAX_SEGMENT = 8_000_000  # tokens; inverting this many takes about 400 MB
_SMALL_SEGMENT = 20_000  # tokens that take less time to merge than a commit takes
_GROWTH = 8  # each segment is this many times the next, so few are searched and few are rewritten
_MAX_DEAD = 0.2  # the share of a segment that may be deleted before it is rewritten


class Row(NamedTuple):
    first: int
    last: int
    raw: str
    tags: str | None


def folder_of(store: Store) -> Path:
    return store.folder / "whoosh"


def rows(db: Database) -> list[Row]:
    return [Row(*row) for row in db.conn.execute("SELECT * FROM segments ORDER BY first")]


def deletions(db: Database) -> np.ndarray:
    return np.array([row[0] for row in db.conn.execute("SELECT document FROM deletions")], np.int64)


def open_index(store: Store, db: Database, improvise: bool = False) -> Index:
    """The index of the commit that `db` sees. To improvise is to make in memory what is damaged on disk."""
    segments, deleted = [], deletions(db)
    for row in rows(db):
        try:
            raw = arrayfile.read(folder_of(store), row.raw)
            tags = arrayfile.read(folder_of(store), row.tags) if row.tags else None
        except DamagedIndex:
            if not improvise:
                raise
            raw, tags = from_store(db, row), None
        segments.append(Segment(raw, tags, deleted))
    return Index(segments, setting(db, "commit"))


def from_store(db: Database, row: Row) -> Arrays:
    entries, parts = [], []
    stored = documents.between(db, row.first, row.last)
    while some := list(islice(stored, 2000)):
        entries += [Entry(d.id, d.docno, d.date, len(d.bounds)) for d in some]
        parts.append(tokenize([span for d in some for span in spans_of(d.title, d.text, d.bounds)]))
    return segment.build(entries, join(parts))


def append(store: Store, db: Database, entries: Sequence[Entry], tokens: Tokens) -> None:
    """Index the documents that this transaction has added."""
    _replace(store, db, entries[0].id, entries[-1].id, segment.build(entries, tokens))


def rebuild(store: Store, db: Database, row: Row) -> None:
    _replace(store, db, row.first, row.last, from_store(db, row))


def mark(db: Database) -> None:
    """Tell readers that what they have open is out of date."""
    set_setting(db, "commit", secrets.token_hex(8))


def repair(store: Store) -> None:
    """Make again each file that is missing or damaged, and vouch for those that were only copied."""
    folder = folder_of(store)
    with store.reading() as db:
        found = rows(db)
    for row in found:
        try:
            for description in filter(None, row[2:]):
                arrayfile.read(folder, description)
            stamped = [description and arrayfile.restamp(folder, description) for description in row[2:]]
        except DamagedIndex:
            with store.writing() as db:
                rebuild(store, db, row)
            continue
        if stamped != list(row[2:]):
            with store.writing() as db:
                db.execute("UPDATE segments SET raw = ?, tags = ? WHERE first = ?", [*stamped, row.first])


def tidy(store: Store, thorough: bool = False) -> None:
    """Merge segments, index finished tagging, and sweep. If thorough, leave nothing deleted in the index."""
    while True:
        with store.reading() as db:
            found, index = rows(db), open_index(store, db)
        if not (chosen := _worth_merging(index.segments, thorough)):
            break
        arrays = segment.merge(index.segments[chosen])
        with store.writing() as db:
            _replace(store, db, found[chosen][0].first, found[chosen][-1].last, arrays)
    for row, part in zip(found, index.segments, strict=True):
        _index_tags(store, row, part)
    _sweep(store)


def _worth_merging(segments: Sequence[Segment], thorough: bool) -> slice | None:
    """Neighbours only, so that document ids stay in order."""
    for end in range(len(segments), 0, -1):
        start, size = end - 1, segments[end - 1].size
        while start and (before := segments[start - 1].size) + size <= MAX_SEGMENT:
            if not thorough and before > max(_SMALL_SEGMENT, _GROWTH * size):
                break
            start, size = start - 1, size + before
        dead = 1 - size / (segments[end - 1].lengths + 1).sum()
        if start < end - 1 or dead > (0 if thorough else _MAX_DEAD):
            return slice(start, end)
    return None


def _replace(store: Store, db: Database, first: int, last: int, arrays: Arrays) -> None:
    db.execute("DELETE FROM segments WHERE first BETWEEN ? AND ?", [first, last])
    db.execute("DELETE FROM deletions WHERE document BETWEEN ? AND ?", [first, last])
    if len(arrays["ids"]):
        description = arrayfile.write(folder_of(store), arrays)
        db.execute("INSERT INTO segments VALUES (?, ?, ?, NULL)", [first, last, description])
    mark(db)


def _index_tags(store: Store, row: Row, part: Segment) -> None:
    with store.reading() as db:
        waiting = db.execute(
            "SELECT 1 FROM untagged WHERE document BETWEEN ? AND ? LIMIT 1", row[:2]
        ).fetchone()
        if row.tags or waiting:
            return
        description = arrayfile.write(folder_of(store), segment.build_tags(_tags_by_span(db, part)))
    with store.writing() as db:
        db.execute("UPDATE segments SET tags = ? WHERE first = ?", [description, row.first])
        mark(db)


def _tags_by_span(db: Database, part: Segment) -> Iterator[Tags]:
    for document, spans in zip(part.ids.tolist(), np.diff(part.first_spans).tolist(), strict=True):
        found = db.conn.execute(
            "SELECT tagged, entities FROM tags WHERE document = ? ORDER BY number", [document]
        )
        yield UNTAGGED  # the title
        for _ in range(spans - 1):
            row = found.fetchone()  # a deleted document has none
            yield documents.load_tags(*row) if row else UNTAGGED


def _sweep(store: Store) -> None:
    with store.reading() as db:
        named = {arrayfile.name_of(description) for row in rows(db) for description in row[2:] if description}
        commit = setting(db, "commit")
    folder = folder_of(store)
    folder.mkdir(exist_ok=True)
    for file in folder.glob(f"*{arrayfile.SUFFIX}"):
        if file.name not in named:
            file.unlink()
    described = folder / "commit"
    if not described.exists() or described.read_text(errors="replace") != str(commit):
        from trecqa.index.whoosh.contents import write_contents

        write_contents(folder)
        described.write_text(str(commit))
