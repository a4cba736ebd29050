"""What searching reads of many documents at once, without loading them whole."""

import json
from collections.abc import Iterator, Sequence

from sqlite_utils import Database

from trecqa.store.paths import file_fields

_CHOSEN = "IN (SELECT value FROM json_each(?1))"


def containing(db: Database, ids: Sequence[int], needle: str) -> Iterator[tuple[int, str, str, str]]:
    """The id, title, text and sentence bounds (as JSON) of those of these documents that hold the needle."""
    query = f"""SELECT id, title, text, bounds FROM documents
        WHERE id {_CHOSEN} AND (instr(title, ?2) OR instr(text, ?2))"""
    return db.conn.execute(query, [json.dumps(ids), needle])


def file_types(db: Database, ids: Sequence[int]) -> list[str]:
    """Of the file that each document is cited from."""
    query = f"""SELECT document, min(path), member FROM holdings JOIN sources ON sources.id = source
        WHERE document {_CHOSEN} GROUP BY document"""
    places = {id: (path, member) for id, path, member in db.conn.execute(query, [json.dumps(ids)])}
    types = {place: file_fields(*place).get("type", "") for place in set(places.values())}
    return [types.get(places.get(id, ("", "")), "") for id in ids]
