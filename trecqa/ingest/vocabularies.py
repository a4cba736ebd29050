"""Changing what goes into the entities field. Sentences that are tagged are brought up to date in the same commit."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np
from sqlite_utils import Database

from trecqa import progress
from trecqa.errors import InputError
from trecqa.index import commits
from trecqa.store import documents
from trecqa.store.database import Store, set_setting, setting
from trecqa.vocab.entities import Recognisers, complete
from trecqa.vocab.files import MESH, PHRASE, Concept, read_concepts
from trecqa.vocab.matching import Lexicon

TagRow = tuple[int, int, str, str]  # a document, a sentence's number, and its tagged and entities fields
_DOCUMENTS_AT_ONCE = 500


@dataclass(frozen=True)
class Listed:
    name: str
    source: str
    concepts: int
    terms: int
    types: list[str]


def add(store: Store, path: Path, name: str | None) -> Listed:
    """A vocabulary of the same name is replaced. Without a name, it is known by its path."""
    concepts: dict[str, Concept] = {}
    for concept in read_concepts(path):
        earlier = concepts.get(concept.key)
        concepts[concept.key] = (
            replace(earlier, synonyms=earlier.synonyms + concept.synonyms) if earlier else concept
        )
    if not concepts:
        raise InputError(f"{path} holds no terms")
    store.create()
    with _changing(store) as db:
        source, sources = str(path), {found.name: found.source for found in listed(db)}
        name = name or (path.name if sources.get(path.name, source) == source else source)
        _drop(db, name)
        db.execute("INSERT INTO vocabularies VALUES (?, ?)", [name, source])
        db.conn.executemany(
            "INSERT INTO concepts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            ((name, *_columns(concept)) for concept in concepts.values()),
        )
        _compile(db)
        return next(found for found in listed(db) if found.name == name)


def remove(store: Store, name: str) -> None:
    with _changing(store) as db:
        if name not in [found.name for found in listed(db)]:
            raise InputError(f"there is no vocabulary {name!r}; see `trecqa vocab list`")
        _drop(db, name)
        _compile(db)


def listed(db: Database) -> list[Listed]:
    rows = db.execute(
        """SELECT vocabularies.name, source, count(*),
            sum(1 + (synonyms != '') + length(synonyms) - length(replace(synonyms, char(10), ''))),
            group_concat(DISTINCT type)
        FROM vocabularies JOIN concepts ON vocabulary = vocabularies.name GROUP BY vocabularies.name"""
    )
    return [
        Listed(name, source, count, terms, sorted(types.split(",")))
        for name, source, count, terms, types in rows
    ]


def choose_recognisers(store: Store, recognisers: str) -> None:
    if recognisers not in get_args(Recognisers):
        raise InputError(f"entities come from model, rules or both, not {recognisers!r}")
    with store.reading() as db:
        if recognisers == (setting(db, "recognisers") or "model"):
            return
    with _changing(store) as db:
        set_setting(db, "recognisers", recognisers)


@contextmanager
def _changing(store: Store) -> Iterator[Database]:
    with store.lock():
        commits.repair(store)
        with store.writing() as db:
            yield db
            _update_entities(db)
            db.execute("UPDATE segments SET tags = NULL")
            commits.mark(db)
        commits.tidy(store)


def _columns(concept: Concept) -> tuple[str, ...]:
    synonyms = "\n".join(synonym for synonym in dict.fromkeys(concept.synonyms) if synonym != concept.name)
    return (
        concept.key,
        concept.type,
        concept.name,
        synonyms,
        " ".join(concept.trees),
        " ".join(concept.parents),
    )


def _drop(db: Database, name: str) -> None:
    db.execute("DELETE FROM concepts WHERE vocabulary = ?", [name])
    db.execute("DELETE FROM vocabularies WHERE name = ?", [name])


def _compile(db: Database) -> None:
    """Derive the lexicons and the tree. Of a concept that several files have, the fullest record stands."""
    rows = db.execute(
        """SELECT id, key, type, name, synonyms, trees, parents, max(length(synonyms)) FROM concepts
        GROUP BY key ORDER BY parents != '', key"""
    ).fetchall()
    db.execute("DELETE FROM lexicons")
    groups: dict[str, list[tuple[int, str, str]]] = {}
    for id, _, kind, name, synonyms, *_ in rows:
        groups.setdefault({MESH: "mesh", PHRASE: "phrases"}.get(kind, "names"), []).append(
            (id, name, synonyms)
        )
    for group, members in groups.items():
        # Names come first, since a term goes to the first concept that has it.
        pairs = [(name, id) for id, name, _ in members]
        pairs += [(term, id) for id, _, synonyms in members for term in synonyms.splitlines()]
        lexicon = Lexicon.of([term for term, _ in pairs], np.array([id for _, id in pairs]))
        arrays = lexicon.hashes.astype("<u8"), lexicon.concepts.astype("<i4"), lexicon.goes_on
        db.execute(
            "INSERT INTO lexicons VALUES (?, ?, ?, ?)", [group, *(array.tobytes() for array in arrays)]
        )
    trees = {key: own.split() for _, key, _, _, _, own, _, _ in rows}
    db.execute("DELETE FROM places")
    db.conn.executemany(
        "INSERT OR IGNORE INTO places VALUES (?, ?)",
        (
            (tree, id)
            for id, key, *_, parents, _ in rows
            for tree in [
                *trees[key],
                *(f"{above}.{key}" for p in parents.split() for above in trees.get(p, ())),
            ]
        ),
    )
    set_setting(db, "vocabulary", secrets.token_hex(8) if rows else None)


def _update_entities(db: Database) -> None:
    ids = [row[0] for row in db.execute("SELECT DISTINCT document FROM tags")]
    with progress.task("Updating entities", len(ids), "documents") as advance:
        for at in range(0, len(ids), _DOCUMENTS_AT_ONCE):
            stored = documents.by_ids(db, some := ids[at : at + _DOCUMENTS_AT_ONCE])
            query = """SELECT document, number, tagged, ifnull(by_model, entities) FROM tags
                WHERE document BETWEEN ? AND ?"""
            rows = db.execute(query, [some[0], some[-1]]).fetchall()
            texts = [documents.Sentence(stored[document], number).raw for document, number, *_ in rows]
            db.conn.executemany("REPLACE INTO tags VALUES (?, ?, ?, ?, ?)", completed_rows(db, texts, rows))
            advance(len(some))


def completed_rows(db: Database, texts: Sequence[str], rows: Sequence[TagRow]) -> list[tuple[object, ...]]:
    """Rows of the `tags` table, from rows whose entities are those of the model alone."""
    by_model = [documents.load_entities(row[3]) for row in rows]
    return [
        (*row, None) if entities == modelled else (*row[:3], documents.dump_entities(entities), row[3])
        for row, modelled, entities in zip(rows, by_model, complete(db, texts, by_model), strict=True)
    ]
