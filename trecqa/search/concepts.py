"""Searching for a concept under all its names. It reads the raw field, so it needs no tagging."""

from collections.abc import Sequence

import numpy as np

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.ranking import Scorer, Weights
from trecqa.index.units import TermPostings
from trecqa.models.names import PIPELINE
from trecqa.snapshot import Snapshot
from trecqa.text.tags import ENTITY_TYPES
from trecqa.text.terms import STOP_STEMS, WORD, stem, words
from trecqa.text.tokens import decode, encode, tokenize
from trecqa.vocab.matching import is_acronym
from trecqa.vocab.vocabulary import StoredConcept, Vocabulary

Name = tuple[str, ...]  # as stems


def synonym_scores(
    snapshot: Snapshot, scorer: Scorer, text: str, weights: Weights, descendants: bool
) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """For each concept in a query, what raises a unit that has another name for it to the score of the query's own.

    Also gives the stems of those names, each with the weight 0, for highlighting.
    """
    text, level = text.replace("\0", " "), scorer.level
    stems, shown = stem(words(text)), set[str]()
    extras: dict[str, np.ndarray] = {}
    with snapshot.vocabulary() as vocabulary:
        assert vocabulary
        for found in vocabulary.find([text], ("mesh", "names")):
            for concept, start, end in zip(
                vocabulary.concepts(found.concepts.tolist()), found.starts, found.ends, strict=True
            ):
                own = {term: weights[term] for term in stems[start:end] if term in weights}
                units, tf, names = _mentions(snapshot, vocabulary, level, concept, descendants)
                postings = TermPostings(units, tf, np.array([len(units)]))
                [idf] = scorer.weighting.query_weights(level, np.ones(1), postings.df)
                # A word that the collection lacks has a weight that no match could earn, so it does not count.
                held = np.array(list(own.values())) @ (level.df(encode(own)) > 0)
                scored = scorer.weighting.unit_weights(level, postings) * max(held, idf)
                extra = extras.setdefault(f"{concept.name}:", np.zeros(level.size))
                extra[units] = np.maximum(scored - scorer.shares(own, units).sum(axis=1), 0)
                shown.update(*names)
    return dict.fromkeys(sorted(shown - STOP_STEMS), 0.0), extras


def units_naming(
    snapshot: Snapshot, level: Level, pipeline: str, descendants: bool, kind: str, name: str
) -> tuple[np.ndarray, list[Name]] | None:
    """The units that mention the concept of this type and name, and by which names; None if there is none."""
    with snapshot.vocabulary() as vocabulary:
        known = [*ENTITY_TYPES, *(vocabulary.types if vocabulary else ())]
        if kind not in known and pipeline == PIPELINE:  # another pipeline has types of its own
            raise InputError(
                f"there is no entity type {kind}; there are {', '.join(known)}, and `vocab add` adds more"
            )
        if not (vocabulary and name):
            return None
        for concept in vocabulary.named(name.replace("\0", " ")):
            if concept.type == kind:
                units, _, names = _mentions(snapshot, vocabulary, level, concept, descendants)
                return units, names
    return None


def _mentions(
    snapshot: Snapshot, vocabulary: Vocabulary, level: Level, concept: StoredConcept, descendants: bool
) -> tuple[np.ndarray, np.ndarray, list[Name]]:
    """The units that have any of a concept's names, in how many sentences each, and the names that occur."""
    index = snapshot.index
    family = [concept, *(vocabulary.descendants(concept) if descendants else [])]
    terms = [term for member in family for term in member.terms]
    acronyms = {term for term in terms if is_acronym(term) and len(words(term)) == 1}
    found = {
        name: index.sequence(name)
        for name in _possible(index.documents, [t for t in terms if t not in acronyms])
    }
    for acronym in sorted(acronyms):
        found.setdefault(tuple(stem(words(acronym))), _written_as(snapshot, acronym))
    spans = np.unique(np.concatenate([np.empty(0, int), *found.values()]))
    units, tf = np.unique(level.units_of(spans), return_counts=True)
    names = sorted(name for name, spans in found.items() if len(spans))
    return units[level.live[units]], tf[level.live[units]], names


def _possible(level: Level, terms: Sequence[str]) -> set[Name]:
    """The terms, as stems, of which the collection has every word."""
    tokens = tokenize(terms)
    stems = stem(decode(tokens.words))
    absent = np.bincount(tokens.text_of(), (level.df(encode(stems)) == 0)[tokens.ids], len(terms))
    names = (
        tokens.ids[tokens.starts[i] : tokens.starts[i + 1]].tolist() for i in np.flatnonzero(absent == 0)
    )
    return {tuple(stems[word] for word in name) for name in names if name}


def _written_as(snapshot: Snapshot, acronym: str) -> np.ndarray:
    """The index has no capitals, so the text is read to tell AIDS from aids."""
    index = snapshot.index
    spans = np.unique(index.spans_with([*words(acronym), f"{words(acronym)[0]}s"])[0])
    texts = (s.raw if s.number >= 0 else s.document.title for s in snapshot.sentences(spans))
    return spans[np.array([bool({acronym, f"{acronym}s"} & set(WORD.findall(text))) for text in texts], bool)]
