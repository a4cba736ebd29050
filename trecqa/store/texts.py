"""What searching reads of many documents at once, without loading them whole."""

import json
from collections.abc import Iterator, Sequence

from sqlite_utils import Database

from trecqa.store.paths import COMPRESSED, file_fields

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


def has_one_type(db: Database) -> bool:
    """Whether all its files are of one type."""
    [first] = db.conn.execute("SELECT ifnull(min(path), '') FROM sources").fetchone()
    kind = file_fields(first, "").get("type", "")
    # SQLite passes over those that plainly are, but a.csv.gz is not of the type gz.
    query = "SELECT path FROM sources WHERE ?2 OR path NOT LIKE '%.' || ?1"
    doubtful = db.conn.execute(query, [kind, kind in COMPRESSED])
    return all(file_fields(path, "").get("type", "") == kind for [path] in doubtful)
