"""Reconciling what a source holds now with what the store has of it."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.ingest.parsing import escape
from trecqa.store import documents, records, rereading, sources
from trecqa.store.paths import is_url
from trecqa.store.records import Record
from trecqa.store.sources import Stamp

# Two exports of one reference or message spell these in their own ways. Any other field tells two records apart.
_DESCRIPTIVE = {"author", "journal", "doi", "keywords", "mesh", "sender", "recipient", "source", "link"}


class _Replaced(NamedTuple):
    id: int
    docno: str
    digest: str


@dataclass
class Reconciler:
    """One run of `index`. Its methods work inside the caller's transactions."""

    run: int
    inserted: int = 0
    updated: int = 0
    clashed: set[int] = field(default_factory=set)  # the new records whose ids were taken
    superseded: set[int] = field(default_factory=set)  # new documents that a fuller record has replaced
    _first: int = 0  # of the new documents
    _sources: dict[str, int] = field(default_factory=dict)
    _reread: dict[str, int] = field(default_factory=dict)  # by unchanged file: its latest earlier document

    def hold(self, db: Database, path: str, stamp: Stamp, record: Record) -> tuple[int, str] | None:
        """Note that the source has this record. If that makes a new document, give its id and docno."""
        source, replaced = self._source(db, path, stamp), None
        for document, docno, digest, run, holders in records.namesakes(db, source, self.run, record):
            only_ours = run is not None and run != self.run and holders == 1
            if digest == record.digest:
                relation = "same"
            else:
                relation = "newer" if only_ours else self._relation(db, document, record, run == self.run)
            if relation == "same":
                if run != self.run:
                    records.hold(db, source, self.run, document, record)
                return None
            if relation == "newer" and not replaced:
                replaced = _Replaced(document, docno, digest)
        if replaced:
            docno = replaced.docno
            new = records.replace(db, replaced.id, docno, record)
        else:
            docno = next(name for name in _docnos(path, record) if not documents.id_of(db, name))
            new = records.insert(db, docno, record)
        if replaced and self._first and replaced.id >= self._first:
            self.superseded.add(replaced.id)
        else:
            self.inserted, self.updated = self.inserted + 1, self.updated + bool(replaced)
        self._first = self._first or new
        records.hold(db, source, self.run, new, record)
        if path in self._reread:
            earlier, _, earlier_digest = replaced or (self._reread[path], "", None)
            rereading.note(db, new, record.digest, earlier, earlier_digest)
        if docno != record.name and not (replaced or record.whole_file):
            self.clashed.add(new)
        return new, docno

    def finish(self, db: Database, path: str, stamp: Stamp, bad_members: Collection[str]) -> None:
        """The source was read to its end: it no longer holds what this run did not see there.

        But a feed shows only its latest items, and a member of an archive that failed keeps its documents and is
        tried again.
        """
        source = self._source(db, path, stamp)
        if not is_url(path):
            unseen = sources.unseen(db, source, self.run)
            gone = [document for document, member in unseen if not is_in(member, bad_members)]
            sources.release(db, source, gone)
        sources.stamp(db, source, *stamp[:2], None if bad_members else stamp[2])

    def _relation(self, db: Database, document: int, record: Record, same_source: bool) -> str:
        """What a record is to a namesake that other records stand for too: `same`, `newer` or `other`."""
        if not (twin := records.twin(db, document, record)):
            return "other"
        stored, last_run = twin
        names = record.fields.keys() | (stored.keys() if same_source else set())
        differing = {name for name in names if stored.get(name) != record.fields.get(name)}
        if not differing:
            return "same"
        if not record.digest.startswith(record.name):  # without an id, only its fields tell it from another
            differing -= _DESCRIPTIVE
        more = len(record.fields) - len(stored)
        is_fuller = more > 0 and not differing
        if last_run != self.run:  # a later run may also add fields to a stored record
            is_fuller = more >= 0 and differing.isdisjoint(stored)
        return "newer" if is_fuller else "other" if differing else "same"

    def _source(self, db: Database, path: str, stamp: Stamp) -> int:
        if path not in self._sources:
            if not is_url(path) and (last := rereading.last_before(db, path, stamp)):
                self._reread[path] = last
            self._sources[path] = sources.enter(db, path)
        return self._sources[path]


def is_in(member: str, members: Collection[str]) -> bool:
    """Whether it is one of these members of an archive, or attached to one."""
    return any(f"{member}/".startswith(f"{other}/") for other in members)


def _docnos(path: str, record: Record) -> Iterator[str]:
    """A record's name, then that name with more and more of its source."""
    yield record.name
    folders = escape(path).split(os.sep)
    for depth in range(1, len(folders) + 1):
        if record.whole_file:
            yield "/".join([*folders[-2 - depth : -2], record.name])
        else:
            yield f"{record.name}@{'/'.join(folders[-depth:])}"
    yield from (f"{record.name}@{folders[-1]}#{number}" for number in count(record.place + 1))
