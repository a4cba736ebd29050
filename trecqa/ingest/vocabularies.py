"""Changing what goes into the entities field. Sentences that are tagged are brought up to date in the same commit."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
from sqlite_utils import Database

from trecqa import progress
from trecqa.errors import InputError
from trecqa.index import commits
from trecqa.store import concepts, documents, segments, tagged
from trecqa.store.concepts import ConceptRow, Listed, listed
from trecqa.store.database import Store
from trecqa.store.meta import set_setting, setting
from trecqa.store.tagged import TagRow
from trecqa.vocab.entities import Recognisers, complete
from trecqa.vocab.files import MESH, PHRASE, Concept, read_concepts
from trecqa.vocab.matching import Lexicon

_DOCUMENTS_AT_ONCE = 500


def add(store: Store, path: Path, name: str | None) -> Listed:
    """A vocabulary of the same name is replaced. Without a name, it is known by its path."""
    by_key: dict[str, Concept] = {}
    for concept in read_concepts(path):
        earlier = by_key.get(concept.key)
        by_key[concept.key] = (
            replace(earlier, synonyms=earlier.synonyms + concept.synonyms) if earlier else concept
        )
    if not by_key:
        raise InputError(f"{path} holds no terms")
    store.create()
    with _changing(store) as db:
        source, sources = str(path), {found.name: found.source for found in listed(db)}
        name = name or (path.name if sources.get(path.name, source) == source else source)
        concepts.add_vocabulary(db, name, source, map(_row, by_key.values()))
        _compile(db)
        return next(found for found in listed(db) if found.name == name)


def remove(store: Store, name: str) -> None:
    with _changing(store) as db:
        if name not in [found.name for found in listed(db)]:
            raise InputError(f"there is no vocabulary {name!r}; see `trecqa vocab list`")
        concepts.drop_vocabulary(db, name)
        _compile(db)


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
            segments.drop_tags(db)
        commits.maintain(store)


def _row(concept: Concept) -> ConceptRow:
    synonyms = "\n".join(synonym for synonym in dict.fromkeys(concept.synonyms) if synonym != concept.name)
    trees, parents = " ".join(concept.trees), " ".join(concept.parents)
    return ConceptRow(concept.key, concept.type, concept.name, synonyms, trees, parents)


def _compile(db: Database) -> None:
    """Derive the lexicons and the tree."""
    rows = concepts.fullest(db)
    concepts.set_derived(db, _lexicons(rows), _places(rows))
    set_setting(db, "vocabulary", secrets.token_hex(8) if rows else None)


def _lexicons(rows: dict[int, ConceptRow]) -> Iterator[list[str | bytes]]:
    groups: dict[str, dict[int, ConceptRow]] = {}
    for id, row in rows.items():
        groups.setdefault({MESH: "mesh", PHRASE: "phrases"}.get(row.type, "names"), {})[id] = row
    for group, members in groups.items():
        # Names come first, since a term goes to the first concept that has it.
        pairs = [(row.name, id) for id, row in members.items()]
        pairs += [(term, id) for id, row in members.items() for term in row.synonyms.splitlines()]
        lexicon = Lexicon.of([term for term, _ in pairs], np.array([id for _, id in pairs]))
        arrays = lexicon.hashes.astype("<u8"), lexicon.concepts.astype("<i4"), lexicon.goes_on
        yield [group, *(array.tobytes() for array in arrays)]


def _places(rows: dict[int, ConceptRow]) -> Iterator[tuple[str, int]]:
    trees = {row.key: row.trees.split() for row in rows.values()}
    for id, row in rows.items():
        inherited = (
            f"{above}.{row.key}" for parent in row.parents.split() for above in trees.get(parent, ())
        )
        yield from ((tree, id) for tree in (*trees[row.key], *inherited))


def _update_entities(db: Database) -> None:
    ids = tagged.document_ids(db)
    with progress.task("Updating entities", len(ids), "documents") as advance:
        for at in range(0, len(ids), _DOCUMENTS_AT_ONCE):
            some = ids[at : at + _DOCUMENTS_AT_ONCE]
            stored = documents.by_ids(db, some)
            rows = tagged.as_modelled(db, some[0], some[-1])
            texts = [documents.Sentence(stored[row.document], row.number).raw for row in rows]
            tagged.replace(db, completed_rows(db, texts, rows))
            advance(len(some))


def completed_rows(db: Database, texts: Sequence[str], rows: Sequence[TagRow]) -> list[TagRow]:
    """The rows under the collection's settings, given them with the entities of the model alone."""
    by_model = [tagged.load_entities(row.entities) for row in rows]
    return [
        row if entities == modelled else TagRow(*row[:3], tagged.dump_entities(entities), row.entities)
        for row, modelled, entities in zip(rows, by_model, complete(db, texts, by_model), strict=True)
    ]
