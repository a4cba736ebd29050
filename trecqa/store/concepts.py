"""Vocabularies, their concepts, and what is derived from those: the lexicons and the tree."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlite_utils import Database


class ConceptRow(NamedTuple):
    key: str
    type: str
    name: str
    synonyms: str  # one a line
    trees: str  # with spaces between
    parents: str  # likewise


@dataclass(frozen=True)
class Listed:
    name: str
    source: str
    concepts: int
    terms: int
    types: list[str]


def add_vocabulary(db: Database, name: str, source: str, rows: Iterable[ConceptRow]) -> None:
    drop_vocabulary(db, name)
    db.conn.execute("INSERT INTO vocabularies VALUES (?, ?)", [name, source])
    query = "INSERT INTO concepts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
    db.conn.executemany(query, ((name, *row) for row in rows))


def drop_vocabulary(db: Database, name: str) -> None:
    db.conn.execute("DELETE FROM concepts WHERE vocabulary = ?", [name])
    db.conn.execute("DELETE FROM vocabularies WHERE name = ?", [name])


def listed(db: Database) -> list[Listed]:
    rows = db.conn.execute(
        """SELECT vocabularies.name, source, count(*),
            sum(1 + (synonyms != '') + length(synonyms) - length(replace(synonyms, char(10), ''))),
            group_concat(DISTINCT type)
        FROM vocabularies JOIN concepts ON vocabulary = vocabularies.name GROUP BY vocabularies.name"""
    )
    return [
        Listed(name, source, count, terms, sorted(types.split(",")))
        for name, source, count, terms, types in rows
    ]


def fullest(db: Database) -> dict[int, ConceptRow]:
    """Each concept once, by id. Of one that several files have, the fullest record stands."""
    query = """SELECT id, key, type, name, synonyms, trees, parents, max(length(synonyms)) FROM concepts
        GROUP BY key ORDER BY parents != '', key"""
    return {row[0]: ConceptRow(*row[1:-1]) for row in db.conn.execute(query)}


def set_derived(
    db: Database, lexicons: Iterable[Sequence[str | bytes]], places: Iterable[tuple[str, int]]
) -> None:
    db.conn.execute("DELETE FROM lexicons")
    db.conn.executemany("INSERT INTO lexicons VALUES (?, ?, ?, ?)", lexicons)
    db.conn.execute("DELETE FROM places")
    db.conn.executemany("INSERT OR IGNORE INTO places VALUES (?, ?)", places)


def lexicons(db: Database) -> Iterator[tuple[str, bytes, bytes, bytes]]:
    return db.conn.execute("SELECT name, hashes, concepts, goes_on FROM lexicons ORDER BY name")


def by_ids(db: Database, ids: Sequence[int]) -> Iterator[tuple[int, str, str, str, str | None]]:
    """The id, type, name, synonyms and places of each."""
    query = """SELECT id, type, name, synonyms, (SELECT group_concat(tree, ' ') FROM places WHERE concept = id)
        FROM concepts WHERE id IN (SELECT value FROM json_each(?))"""
    return db.conn.execute(query, [json.dumps(ids)])


def below(db: Database, tree: str) -> Iterator[int]:
    query = "SELECT concept FROM places WHERE tree > ?1 || '.' AND tree < ?1 || '/'"
    return (row[0] for row in db.conn.execute(query, [tree]))


def own_types(db: Database) -> list[str]:
    query = "SELECT DISTINCT type FROM concepts WHERE type NOT IN ('MESH', 'PHRASE')"
    return [row[0] for row in db.conn.execute(query)]
