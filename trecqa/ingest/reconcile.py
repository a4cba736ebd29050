"""Reconciling what a source holds now with what the store has of it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from sqlite_utils import Database

from trecqa.ingest.parsing import Record, escape
from trecqa.ingest.walk import Stamp
from trecqa.store.paths import inside, is_url

# The sources at or under a path. Every path in a folder sorts between `folder/` and `folder0`.
UNDER = "(path = :path OR (path > :first AND path < :last))"

# The documents that a record may be, or replace: one that its source held under its name and has not shown
# again, one with its name and content, or the one that has its name as docno. A whole file can be only the first.
_NAMESAKES = """
    SELECT id, docno, digest, run, (SELECT count(*) FROM holdings WHERE document = id) FROM (
        SELECT * FROM (SELECT document AS found FROM holdings
                       WHERE source = :source AND name = :name AND run < :run LIMIT 1)
        UNION ALL SELECT id FROM documents WHERE digest = :digest AND name = :name AND NOT :whole_file
        UNION ALL SELECT id FROM documents WHERE docno = :name AND NOT :whole_file
    ) CROSS JOIN documents ON id = found LEFT JOIN holdings ON document = id AND source = :source
    ORDER BY digest != :digest
"""


def under(path: str) -> dict[str, str]:
    first = inside(path)
    return {"path": path, "first": first, "last": first[:-1] + chr(ord(first[-1]) + 1)}


@dataclass(frozen=True)
class Clash:
    """One id for two texts: the later one is stored under `docno`."""

    id: str
    docno: str
    source: str


@dataclass
class Reconciler:
    """One run of `index`. Its methods work inside the caller's transactions."""

    run: int
    inserted: int = 0
    updated: int = 0
    clashed: set[int] = field(default_factory=set)  # the new records whose ids were taken
    _sources: dict[str, int] = field(default_factory=dict)

    def hold(self, db: Database, path: str, record: Record) -> tuple[int, str] | None:
        """Note that the source has this record. If that makes a new document, give its id and docno."""
        sql = db.conn.execute
        source = self._source(db, path)
        asked = {"source": source, "run": self.run, "name": record.name, "digest": record.digest}
        asked["whole_file"] = record.whole_file
        namesakes = sql(_NAMESAKES, asked).fetchall()
        replaced = None
        for document, docno, digest, run, holders in namesakes:
            only_ours = run is not None and run != self.run and holders == 1
            if digest == record.digest or (not only_ours and _same_words(db, document, record)):
                if run != self.run:
                    self._note(db, source, document, record)
                return None
            if only_ours and not replaced:
                replaced = document, docno
        if replaced:
            sql("DELETE FROM holdings WHERE document = ?", [replaced[0]])
            self.updated += 1
        docno = replaced[1] if replaced else next(n for n in _docnos(path, record) if not _is_taken(db, n))
        new = sql(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (docno, *record[:8])
        ).lastrowid
        assert new is not None
        self.inserted += 1
        self._note(db, source, new, record)
        if docno != record.name:
            sql("INSERT INTO clashes VALUES (?)", [new])
            if not (replaced or record.whole_file):
                self.clashed.add(new)
        return new, docno

    def finish(self, db: Database, path: str, stamp: Stamp, skipped: Sequence[str]) -> None:
        """The source was read to its end: it no longer holds what this run did not see there.

        But a feed shows only its latest items, and a member of an archive that failed keeps its documents and is
        tried again. Each reason in `skipped` begins with such a member.
        """
        source, kept = self._source(db, path), tuple(reason.partition(": ")[0] for reason in skipped)
        query = "SELECT document, member FROM holdings WHERE source = ? AND run != ?"
        unseen = [] if is_url(path) else db.conn.execute(query, [source, self.run]).fetchall()
        gone = [(source, document) for document, member in unseen if not member.startswith(kept)]
        db.conn.executemany("DELETE FROM holdings WHERE source = ? AND document = ?", gone)
        db.conn.execute(
            "UPDATE sources SET size = ?, mtime = ?, ctime = ? WHERE id = ?",
            [*stamp[:2], None if skipped else stamp[2], source],
        )

    def clashes(self, db: Database) -> list[Clash]:
        """Those of this run that still stand."""
        query = """SELECT documents.name, docno, min(path) FROM documents JOIN holdings ON document = documents.id
            JOIN sources ON sources.id = source WHERE documents.id = ? AND docno != documents.name"""
        rows = (db.conn.execute(query, [document]).fetchone() for document in sorted(self.clashed))
        return [Clash(*row) for row in rows if row[0]]

    def _note(self, db: Database, source: int, document: int, record: Record) -> None:
        db.conn.execute(
            """INSERT INTO holdings VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET place = excluded.place, line = excluded.line, member = excluded.member, run = excluded.run""",
            (source, document, record.name, *record[8:], self.run),
        )

    def _source(self, db: Database, path: str) -> int:
        if path not in self._sources:
            # Without its stamp, a source that is left half read is read again by the next run.
            query = (
                "INSERT INTO sources (path) VALUES (?) ON CONFLICT DO UPDATE SET ctime = NULL RETURNING id"
            )
            self._sources[path] = db.conn.execute(query, [path]).fetchall()[0][0]
        return self._sources[path]


def queue_for_tagging(db: Database, words: dict[int, int]) -> None:
    """Queue new documents, given with their lengths. One that has moved takes the tags of its old self."""
    db.conn.executemany("INSERT INTO untagged VALUES (?, ?)", words.items())
    if not db.execute("SELECT 1 FROM tags LIMIT 1").fetchone():
        return
    twins = db.execute(
        """SELECT new.id, (SELECT old.id FROM documents AS old WHERE old.digest = new.digest
                           AND old.id NOT IN (SELECT document FROM untagged) LIMIT 1) AS twin
        FROM documents AS new WHERE new.id >= ? AND twin IS NOT NULL""",
        [min(words)],
    ).fetchall()
    db.conn.executemany(
        "INSERT INTO tags SELECT ?, number, tagged, entities, by_model FROM tags WHERE document = ?", twins
    )
    db.conn.executemany("DELETE FROM untagged WHERE document = ?", [twin[:1] for twin in twins])


def stamps_under(db: Database, path: str) -> dict[str, Stamp]:
    rows = db.conn.execute(f"SELECT path, size, mtime, ctime FROM sources WHERE {UNDER}", under(path))
    return {row[0]: row[1:] for row in rows}


def settle(db: Database) -> set[int]:
    """Give each name that has come free to the first document that wanted it. Gives those documents."""
    rows = db.conn.execute(
        """SELECT min(id), name FROM clashes JOIN documents AS waiting ON id = document
        WHERE NOT EXISTS (SELECT 1 FROM documents WHERE docno = waiting.name) GROUP BY name"""
    ).fetchall()
    db.conn.executemany("UPDATE documents SET docno = name WHERE id = ?", [row[:1] for row in rows])
    db.conn.executemany("DELETE FROM clashes WHERE document = ?", [row[:1] for row in rows])
    return {row[0] for row in rows}


def forget(db: Database, path: str) -> None:
    """Drop a source, and the documents that it alone holds."""
    db.conn.execute("DELETE FROM holdings WHERE source = (SELECT id FROM sources WHERE path = ?)", [path])
    db.conn.execute("DELETE FROM sources WHERE path = ?", [path])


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


def _is_taken(db: Database, docno: str) -> bool:
    return db.conn.execute("SELECT 1 FROM documents WHERE docno = ?", [docno]).fetchone() is not None


def _same_words(db: Database, document: int, record: Record) -> bool:
    query = "SELECT date, title, text FROM documents WHERE id = ?"
    date, title, text = db.conn.execute(query, [document]).fetchone()
    return (date, title.split(), text.split()) == (record.date, record.title.split(), record.text.split())
