"""The index on disk. Files are written and synced first; then one transaction of the store names them.

Whoever changes the index holds the store's writer lock.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from sqlite_utils import Database

from trecqa.errors import BusyError, CollectionError
from trecqa.index import arrayfile, segment
from trecqa.index.arrayfile import Arrays, DamagedIndex
from trecqa.index.levels import Index
from trecqa.index.segment import NewDocument, Segment
from trecqa.index.structure import structure_of
from trecqa.store import documents, privacy, segments, tagged
from trecqa.store.database import Store
from trecqa.store.paths import INDEX_FOLDER, INDEX_SUFFIX
from trecqa.store.segments import SegmentRow
from trecqa.text.sentences import spans_of
from trecqa.text.tags import UNTAGGED, Tags
from trecqa.text.tokens import Tokens, join, tokenize

MAX_SEGMENT = 8_000_000  # tokens; inverting this many takes about 400 MB
_SMALL_SEGMENT = 20_000  # tokens that take less time to merge than a commit takes
_GROWTH = 8  # each segment is this many times the next, so few are searched and few are rewritten
_MAX_DEAD = 0.2  # the share of a segment that may be deleted before it is rewritten

_kept_open: WeakKeyDictionary[Store, Index] = WeakKeyDictionary()


def folder_of(store: Store) -> Path:
    return store.folder / INDEX_FOLDER


@contextmanager
def latest(store: Store) -> Iterator[tuple[Database, Index]]:
    """A transaction that reads the latest commit, and its index, which stays open while it is the latest."""
    for last_try in (False, True):
        with store.reading() as db:
            index = _kept_open.get(store)
            if index is None or index.commit != segments.commit(db):
                try:
                    index = _kept_open[store] = open_index(store, db, in_memory=last_try)
                except DamagedIndex:
                    index = None
            if index:
                yield db, index
                return
        # A merge has just deleted a file, or the index is damaged. Repair it unless a writer holds the lock.
        with suppress(CollectionError), store.lock(wait=0):
            repair(store)
            maintain(store)


def open_index(store: Store, db: Database, in_memory: bool = False) -> Index:
    """The index of the commit that `db` sees. With `in_memory`, a damaged file is made again, and not saved."""
    parts, deleted = [], np.array(segments.deletions(db), np.int64)
    for row in segments.rows(db):
        try:
            raw = arrayfile.read(folder_of(store), row.raw)
            tags = arrayfile.read(folder_of(store), row.tags) if row.tags else None
        except DamagedIndex:
            if not in_memory:
                raise
            raw = from_store(db, row)
            tags = _tags_from_store(db, row, Segment(raw, None, deleted))
        parts.append(Segment(raw, tags, deleted))
    return Index(parts, segments.commit(db))


def from_store(db: Database, row: SegmentRow) -> Arrays:
    entries, parts = [], []
    stored = documents.between(db, row.first, row.last)
    while some := list(islice(stored, 2000)):
        entries += [
            NewDocument(
                d.id, d.docno, d.date, len(d.bounds), d.path, structure_of(d.blocks, d.bounds), d.fields
            )
            for d in some
        ]
        parts.append(tokenize([span for d in some for span in spans_of(d.title, d.text, d.bounds)]))
    return segment.build(entries, join(parts))


def append(store: Store, db: Database, entries: Sequence[NewDocument], tokens: Tokens) -> None:
    """Index the documents that this transaction has added."""
    _replace(store, db, entries[0].id, entries[-1].id, segment.build(entries, tokens))


def rebuild(store: Store, db: Database, row: SegmentRow) -> None:
    _replace(store, db, row.first, row.last, from_store(db, row))


def rebuild_and_commit(store: Store, row: SegmentRow) -> None:
    """Rebuild a segment, outside the transaction that commits it."""
    with store.reading() as db:
        arrays = from_store(db, row)
    with store.writing() as db:
        _replace(store, db, row.first, row.last, arrays)


def repair(store: Store) -> None:
    """Make again each file that is missing or damaged, and record the new times of those that were only copied."""
    folder = folder_of(store)
    with store.reading() as db:
        found = segments.rows(db)
    for row in found:
        try:
            for description in row.files:
                arrayfile.read(folder, description)
            stamped = SegmentRow(
                row.first, row.last, *(arrayfile.restamp(folder, file) for file in row.files)
            )
        except DamagedIndex:
            rebuild_and_commit(store, row)
            continue
        if stamped != row:
            with store.writing() as db:
                segments.save(db, stamped)


def maintain(store: Store, thorough: bool = False) -> None:
    """Merge segments, index finished tags, and delete old files. If thorough, leave no deleted document in it."""
    while True:
        with store.reading() as db:
            found, index = segments.rows(db), open_index(store, db)
        if not (chosen := _worth_merging(index.segments, thorough)):
            break
        arrays = segment.merge(index.segments[chosen])
        with store.writing() as db:
            _replace(store, db, found[chosen][0].first, found[chosen][-1].last, arrays)
    for row, part in zip(found, index.segments, strict=True):
        _index_tags(store, row, part)
    _update_contents(store)
    _delete_unnamed(store, thorough)


def _worth_merging(parts: Sequence[Segment], thorough: bool) -> slice | None:
    """Neighbours only, so that document ids stay in order."""
    for end in range(len(parts), 0, -1):
        start, size = end - 1, parts[end - 1].live_size
        while start and (before := parts[start - 1].live_size) + size <= MAX_SEGMENT:
            if not thorough and before > max(_SMALL_SEGMENT, _GROWTH * size):
                break
            start, size = start - 1, size + before
        dead = 1 - size / parts[end - 1].sizes.sum()
        if start < end - 1 or dead > (0 if thorough else _MAX_DEAD):
            return slice(start, end)
    return None


def _replace(store: Store, db: Database, first: int, last: int, arrays: Arrays) -> None:
    segments.drop(db, first, last)
    if len(arrays["ids"]):
        description = arrayfile.write(folder_of(store), arrays, store.file_mode)
        segments.save(db, SegmentRow(first, last, description))
    segments.new_commit(db)


def _index_tags(store: Store, row: SegmentRow, part: Segment) -> None:
    with store.reading() as db:
        if row.tags or not (arrays := _tags_from_store(db, row, part)):
            return
    description = arrayfile.write(folder_of(store), arrays, store.file_mode)
    with store.writing() as db:
        segments.save(db, row._replace(tags=description))
        segments.new_commit(db)


def _tags_from_store(db: Database, row: SegmentRow, part: Segment) -> Arrays | None:
    if tagged.any_waiting(db, row.first, row.last):
        return None
    return segment.build_tags(_tags_by_span(db, part))


def _tags_by_span(db: Database, part: Segment) -> Iterator[Tags]:
    for document, spans in zip(part.ids.tolist(), np.diff(part.first_spans).tolist(), strict=True):
        found = tagged.of_document(db, document)
        yield UNTAGGED  # the title
        yield from (next(found, UNTAGGED) for _ in range(spans - 1))  # a deleted document has none


def write_contents(store: Store) -> None:
    from trecqa.index.whoosh import contents

    privacy.make_folder(folder_of(store), store.file_mode)
    contents.write_contents(folder_of(store), store.file_mode)


def _update_contents(store: Store) -> None:
    """Write Whoosh's tables of contents, unless they are of the latest commit."""
    with store.reading() as db:
        commit = segments.commit(db)
    described = folder_of(store) / "commit"
    if not described.exists() or described.read_text(errors="replace") != commit:
        _kept_open.pop(store, None)
        write_contents(store)
        privacy.make_file(described, store.file_mode)
        described.write_text(commit)


def _delete_unnamed(store: Store, thorough: bool) -> None:
    with store.reading() as db:
        named = {arrayfile.name_of(description) for row in segments.rows(db) for description in row.files}
    if thorough:
        gc.collect()  # an index refers to itself, and its files stay mapped until it is collected
    for file in folder_of(store).glob(f"*{INDEX_SUFFIX}"):
        try:
            if file.name not in named:
                file.unlink()
        except PermissionError:  # Windows keeps a file that is mapped; a later writer deletes it
            if thorough:
                raise BusyError(f"a reader keeps {file} alive; compact again when it is done") from None
