"""Documents, sentences and tags as they come out of the store."""

import json
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson
from sqlite_utils import Database

from trecqa.store.paths import context_path, file_fields, is_url
from trecqa.text.blocks import Block
from trecqa.text.outline import Outline
from trecqa.text.sentences import Span

# A record that several files hold is cited from the first by path, whichever was indexed first.
_SELECT = """
    SELECT documents.id, docno, title, text, date, digest, min(path), member, line, whole_file, size, mtime,
        bounds, extras
    FROM documents JOIN holdings ON document = documents.id JOIN sources ON sources.id = source
    WHERE {} GROUP BY documents.id ORDER BY documents.id
"""


@dataclass(frozen=True, kw_only=True)
class Citation:
    docno: str
    title: str
    source: str
    member: str  # the archive member or attachment, if any
    date: str | None
    line: int | None
    page: int | None
    heading: str | None  # the last of `section`
    section: list[str]  # the headings above it, and the term that it defines
    anchor: str | None  # of that section, in a web page
    changed: bool  # the file is no longer as it was when indexed
    fields: dict[str, str]  # what the document says about itself, and its file's name, folder and type


@dataclass(frozen=True)
class StoredDocument:
    id: int
    docno: str
    title: str
    text: str = field(repr=False)
    date: str | None
    digest: str
    source: str
    member: str
    line: int | None
    whole_file: bool
    _size: int | None = field(repr=False)
    _mtime: int | None = field(repr=False)
    _bounds: str = field(repr=False)
    _extras: str = field(repr=False)

    @cached_property
    def bounds(self) -> list[Span]:
        return orjson.loads(self._bounds)

    @cached_property
    def extras(self) -> dict[str, Any]:
        return orjson.loads(self._extras)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text, self.bounds, self.extras.get("blocks", ()))

    @property
    def blocks(self) -> list[Block]:
        return [Block(*block) for block in self.extras.get("blocks", ())]

    @property
    def path(self) -> str:
        return context_path(self.source, self.member) if self.whole_file else ""

    @property
    def fields(self) -> Mapping[str, str]:
        """Its own: those that its reader found."""
        return self.extras.get("fields", {})

    @property
    def all_fields(self) -> dict[str, str]:
        """Its own, then the name, folder and type of its file."""
        return {**self.fields, **file_fields(self.source, self.member), **self.fields}

    @cached_property
    def changed(self) -> bool:
        if is_url(self.source):
            return False
        try:
            return not self.is_as_indexed(os.stat(self.source))  # a Path would double the cost of a hit
        except OSError:
            return True

    def is_as_indexed(self, status: os.stat_result) -> bool:
        return (status.st_size, status.st_mtime_ns) == (self._size, self._mtime)

    def cite(self, offset: int) -> dict[str, Any]:
        """The attributes of a `Citation` of the text at this offset."""
        sections = self.outline.sections(offset)
        trail = list(map(self.outline.name, sections))
        counted = self.line is not None and self.whole_file
        return {
            "docno": self.docno,
            "title": self.title,
            "source": self.source,
            "member": self.member,
            "date": self.date,
            "line": self.text.count("\n", 0, offset) + 1 if counted else self.line,
            "page": bisect_right(self.extras.get("pages", ()), offset) or None,
            "heading": trail[-1] if trail else None,
            "section": trail,
            "anchor": next((block.anchor for block in reversed(sections) if block.anchor), None),
            "changed": self.changed,
            "fields": self.all_fields,
        }


@dataclass(frozen=True, slots=True)
class Sentence:
    document: StoredDocument
    number: int  # in its document, from 0

    @property
    def span(self) -> Span:
        start, end = self.document.bounds[self.number]
        return start, end

    @property
    def raw(self) -> str:
        return self.document.text[slice(*self.span)]


def by_ids(db: Database, ids: Iterable[int]) -> dict[int, StoredDocument]:
    query = _SELECT.format("documents.id IN (SELECT value FROM json_each(?))")
    return {row[0]: StoredDocument(*row) for row in db.conn.execute(query, [json.dumps(list(ids))])}


def by_id(db: Database, id: int) -> StoredDocument:
    return by_ids(db, [id])[id]


def by_docno(db: Database, docno: str) -> StoredDocument | None:
    id = id_of(db, docno)
    return None if id is None else by_id(db, id)


def between(db: Database, first: int, last: int) -> Iterator[StoredDocument]:
    rows = db.conn.execute(_SELECT.format("documents.id BETWEEN ? AND ?"), [first, last])
    return (StoredDocument(*row) for row in rows)


def count(db: Database) -> int:
    return db.conn.execute("SELECT count(*) FROM documents").fetchone()[0]


def last_id(db: Database) -> int:
    """Of any document that there has been."""
    query = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'"
    return db.conn.execute(query).fetchone()[0]


def id_of(db: Database, docno: str) -> int | None:
    row = db.conn.execute("SELECT id FROM documents WHERE docno = ?", [docno]).fetchone()
    return row and row[0]


def digests(db: Database) -> Iterator[tuple[str, str]]:
    """Each docno, in order, with its digest."""
    return db.conn.execute("SELECT docno, digest FROM documents ORDER BY docno")


def names(db: Database) -> dict[int, str]:
    """By id: the docno that each document would have if nothing clashed."""
    return dict(db.conn.execute("SELECT id, name FROM documents"))


def kept_digests(db: Database) -> list[str]:
    """Of every text that is stored, as a document or as a topic's example."""
    return [row[0] for row in db.conn.execute("SELECT digest FROM documents UNION SELECT digest FROM copies")]


def stream_order(db: Database) -> list[int]:
    """Every document: by date, then source, then place in the source."""
    query = """SELECT id FROM (
        SELECT documents.id, date, min(path) AS path, place FROM documents
        JOIN holdings ON document = documents.id JOIN sources ON sources.id = source GROUP BY documents.id
    ) ORDER BY date, path, place"""
    return [row[0] for row in db.conn.execute(query)]
