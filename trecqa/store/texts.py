"""What searching reads of many documents at once, without loading them whole."""

import json
import os
from collections.abc import Iterator, Sequence

from sqlite_utils import Database

_CHOSEN = "IN (SELECT value FROM json_each(?1))"


def containing(db: Database, ids: Sequence[int], needle: str) -> Iterator[tuple[int, str, str, str]]:
    """The id, title, text and sentence bounds (as JSON) of those of these documents that hold the needle."""
    query = f"""SELECT id, title, text, bounds FROM documents
        WHERE id {_CHOSEN} AND (instr(title, ?2) OR instr(text, ?2))"""
    return db.conn.execute(query, [json.dumps(ids), needle])


def places(db: Database, ids: Sequence[int]) -> list[tuple[str, str]]:
    """The file that each document is cited from, and its member or attachment."""
    query = f"""SELECT document, min(path), member FROM holdings JOIN sources ON sources.id = source
        WHERE document {_CHOSEN} GROUP BY document"""
    found = {id: (path, member) for id, path, member in db.conn.execute(query, [json.dumps(ids)])}
    return [found.get(id, ("", "")) for id in ids]


def has_one_suffix(db: Database) -> bool:
    """Whether the names of all its files end alike."""
    [first] = db.conn.execute("SELECT ifnull(min(path), '') FROM sources").fetchone()
    stem, suffix = os.path.splitext(first)
    if len(suffix) <= 4 and (inner := os.path.splitext(stem)[1]):  # as in a.csv.gz
        suffix = inner + suffix
    query = "SELECT 1 FROM sources WHERE substr(path, -length(?1)) != ?1 LIMIT 1"
    return not db.conn.execute(query, [suffix]).fetchone()
