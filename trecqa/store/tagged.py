"""The tags of sentences, and the queue of documents that wait for theirs."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.text.tags import Entity, Tags


class TagRow(NamedTuple):
    document: int
    number: int
    tagged: str
    entities: str
    by_model: str | None = None  # the entities as spaCy gave them, if they have been changed


def load_entities(entities: str) -> tuple[Entity, ...]:
    return tuple(Entity(*entity) for entity in json.loads(entities))


def dump_entities(entities: Sequence[Entity]) -> str:
    return json.dumps([(e.type, e.text, e.start, e.end) for e in entities], ensure_ascii=False)


def of_sentence(db: Database, document: int, number: int) -> Tags | None:
    query = "SELECT tagged, entities FROM tags WHERE document = ? AND number = ?"
    row = db.conn.execute(query, [document, number]).fetchone()
    return row and Tags(row[0], load_entities(row[1]))


def of_document(db: Database, document: int) -> Iterator[Tags]:
    rows = db.conn.execute("SELECT tagged, entities FROM tags WHERE document = ? ORDER BY number", [document])
    return (Tags(tagged, load_entities(entities)) for tagged, entities in rows)


def document_ids(db: Database) -> list[int]:
    return [row[0] for row in db.conn.execute("SELECT DISTINCT document FROM tags ORDER BY document")]


def as_modelled(db: Database, first: int, last: int) -> list[TagRow]:
    """The rows of these documents, with the entities of the model alone."""
    query = (
        "SELECT document, number, tagged, ifnull(by_model, entities) FROM tags WHERE document BETWEEN ? AND ?"
    )
    return [TagRow(*row) for row in db.conn.execute(query, [first, last])]


def add(db: Database, rows: Iterable[TagRow], finished: Iterable[int]) -> None:
    # Selecting from the queue skips a document that was removed, or tagged by another process, meanwhile.
    query = "INSERT OR IGNORE INTO tags SELECT document, ?2, ?3, ?4, ?5 FROM untagged WHERE document = ?1"
    db.conn.executemany(query, rows)
    db.conn.executemany("DELETE FROM untagged WHERE document = ?", zip(finished))


def replace(db: Database, rows: Iterable[TagRow]) -> None:
    db.conn.executemany("REPLACE INTO tags VALUES (?, ?, ?, ?, ?)", rows)


def drop_all(db: Database) -> None:
    db.conn.execute("DELETE FROM tags")


def enqueue(db: Database, words: Mapping[int, int]) -> None:
    """Queue documents, given with their lengths. One that has moved takes the tags of its old self."""
    db.conn.executemany("REPLACE INTO untagged VALUES (?, ?)", words.items())
    if not db.conn.execute("SELECT 1 FROM tags LIMIT 1").fetchone():
        return
    twins = db.conn.execute(
        """SELECT new.id, (SELECT old.id FROM documents AS old WHERE old.digest = new.digest
                           AND old.id NOT IN (SELECT document FROM untagged) LIMIT 1) AS twin
        FROM documents AS new WHERE new.id >= ? AND twin IS NOT NULL""",
        [min(words)],
    ).fetchall()
    db.conn.executemany(
        "INSERT INTO tags SELECT ?, number, tagged, entities, by_model FROM tags WHERE document = ?", twins
    )
    db.conn.executemany("DELETE FROM untagged WHERE document = ?", [twin[:1] for twin in twins])


def queue(db: Database, after: int, limit: int) -> list[tuple[int, int, int]]:
    """The next documents that wait, each with its words and the number of its sentences that are done."""
    query = """SELECT document, words, (SELECT count(*) FROM tags WHERE document = untagged.document)
        FROM untagged WHERE document > ? ORDER BY document LIMIT ?"""
    return db.conn.execute(query, [after, limit]).fetchall()


def any_waiting(db: Database, first: int, last: int) -> bool:
    query = "SELECT 1 FROM untagged WHERE document BETWEEN ? AND ? LIMIT 1"
    return bool(db.conn.execute(query, [first, last]).fetchone())


def words_waiting(db: Database) -> int:
    return int(db.conn.execute("SELECT total(words) FROM untagged").fetchone()[0])
