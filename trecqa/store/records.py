"""Documents as they go into the store, and the docnos that they take."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # each parser process imports this module, and has no use for the library
    from sqlite_utils import Database


class Record(NamedTuple):
    """A row of the `documents` table, what `holdings` says of it, and what only the index needs.

    A tuple crosses a pipe fastest.
    """

    name: str
    digest: str
    date: str | None
    title: str
    sentence_count: int
    extras: str
    bounds: str
    text: bytes  # UTF-8: as a string, one wide character would make it two or four times the size
    place: int
    line: int | None
    member: str
    whole_file: bool
    path: str
    structure: bytes
    fields: Mapping[str, str] = {}


@dataclass(frozen=True)
class Clash:
    """One id for two texts: the later one is stored under `docno`."""

    id: str
    docno: str
    source: str


_OWN = Record._fields.index("place")  # how many of a record's fields are the document's own
_INSERT = f"INSERT INTO documents (docno, {', '.join(Record._fields[:_OWN])}) VALUES ({'?, ' * _OWN}CAST(? AS TEXT))"
_NAMESAKES = """
    SELECT id, docno, digest, run, (SELECT count(*) FROM holdings WHERE document = id) FROM (
        SELECT * FROM (SELECT document AS found FROM holdings WHERE source = ?1 AND name = ?3 AND run < ?2 LIMIT 1)
        UNION ALL SELECT id FROM documents WHERE digest = ?4 AND name = ?3 AND NOT ?5
        UNION ALL SELECT id FROM documents WHERE docno = ?3 AND NOT ?5
    ) CROSS JOIN documents ON id = found LEFT JOIN holdings ON document = id AND source = ?1
    ORDER BY digest != ?4
"""


def namesakes(
    db: Database, source: int, run: int, record: Record
) -> list[tuple[int, str, str, int | None, int]]:
    """The documents that a record may be, or replace, each with its docno, its digest, the run that last saw it
    in this source, and the number of its holders.

    They are one that the source held under the record's name and has not shown again, one with its name and
    content, and the one that has its name as docno. A whole file can be only the first.
    """
    asked = source, run, record.name, record.digest, record.whole_file
    return db.conn.execute(_NAMESAKES, asked).fetchall()


def insert(db: Database, docno: str, record: Record) -> int:
    document = db.conn.execute(_INSERT, (docno, *record[:_OWN])).lastrowid
    assert document is not None
    if docno != record.name:
        db.conn.execute("INSERT INTO clashes VALUES (?)", [document])
    return document


def hold(db: Database, source: int, run: int, document: int, record: Record) -> None:
    db.conn.execute(
        """INSERT INTO holdings VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (source, document) DO UPDATE
        SET place = excluded.place, line = excluded.line, member = excluded.member, run = excluded.run""",
        (source, document, record.name, record.place, record.line, record.member, record.whole_file, run),
    )


def replace(db: Database, document: int, docno: str, record: Record) -> int:
    """Put a new document in the place of another, in every source that held it."""
    rows = db.conn.execute("SELECT * FROM holdings WHERE document = ?", [document]).fetchall()
    db.conn.execute("DELETE FROM holdings WHERE document = ?", [document])
    new = insert(db, docno, record)
    db.conn.executemany(
        "INSERT INTO holdings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [(row[0], new, *row[2:]) for row in rows]
    )
    return new


def twin(db: Database, document: int, record: Record) -> tuple[dict[str, str], int] | None:
    """If the document has the record's words and date: its fields, and the last run that saw it in any source."""
    query = """SELECT date, title, text, json_extract(extras, '$.fields'),
        (SELECT max(run) FROM holdings WHERE document = id) FROM documents WHERE id = ?"""
    date, title, text, fields, run = db.conn.execute(query, [document]).fetchone()
    words = record.text.decode().split()
    same = (date, title.split(), text.split()) == (record.date, record.title.split(), words)
    return (json.loads(fields or "{}"), run) if same else None


def clashes(db: Database, documents: Iterable[int]) -> list[Clash]:
    """Those of these documents whose names are still taken. A record that is named by its words has no id to clash."""
    query = """SELECT documents.name, docno, min(path) FROM documents JOIN holdings ON document = documents.id
        JOIN sources ON sources.id = source WHERE documents.id = ? AND docno != documents.name
        AND documents.name != substr(digest, 1, 16)"""
    rows = (db.conn.execute(query, [document]).fetchone() for document in sorted(documents))
    return [Clash(*row) for row in rows if row[0]]


def settle_clashes(db: Database) -> set[int]:
    """Give each name that has come free to the first document that wanted it. Gives those documents."""
    rows = db.conn.execute(
        """SELECT min(id), name FROM clashes JOIN documents AS waiting ON id = document
        WHERE NOT EXISTS (SELECT 1 FROM documents WHERE docno = waiting.name) GROUP BY name"""
    ).fetchall()
    db.conn.executemany("UPDATE documents SET docno = name WHERE id = ?", [row[:1] for row in rows])
    db.conn.executemany("DELETE FROM clashes WHERE document = ?", [row[:1] for row in rows])
    return {row[0] for row in rows}
