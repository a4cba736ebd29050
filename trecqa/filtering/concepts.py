"""Vectors of other things than words: dictionary phrases, entities, and MeSH concepts."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from trecqa.errors import InputError
from trecqa.filtering.vectors import TermLists
from trecqa.snapshot import Snapshot
from trecqa.text.runs import offsets
from trecqa.text.terms import words
from trecqa.vocab.rules import recognise
from trecqa.vocab.vocabulary import StoredConcept

Found = list[list[tuple[str, str]]]  # by text: the key and the name of each term
_NEEDS = {"phrases": "WordNet's phrases", "mesh": "MeSH"}


def concept_terms(source: Snapshot, kind: str, titles: Sequence[str], texts: Sequence[str]) -> TermLists:
    """One kind of term in some documents, by the vocabularies of `source`. Nothing needs to be tagged."""
    parts = [part for pair in zip(titles, texts, strict=True) for part in pair]
    found: Found = [[] for _ in parts]
    with source.vocabulary() as vocabulary:
        if kind in _NEEDS and not (vocabulary and kind in vocabulary.lexicons):
            raise InputError(f"{kind} vectors need {_NEEDS[kind]} in {source.folder}; see `trecqa vocab add`")
        for matches in vocabulary.find(parts, [kind if kind in _NEEDS else "names"]) if vocabulary else []:
            assert vocabulary
            concepts = vocabulary.concepts(matches.concepts.tolist())
            terms = {concept.id: _with_ancestors(concept) for concept in {c.id: c for c in concepts}.values()}
            for part, concept in zip(matches.texts.tolist(), concepts, strict=True):
                found[part] += terms[concept.id]
    if kind == "entities":
        for terms_of_part, part in zip(found, parts, strict=True):
            terms_of_part += [(f"/{' '.join(words(entity.text))}", entity.text) for entity in recognise(part)]
    numbers: dict[tuple[str, str], int] = {}
    ids = np.array(
        [numbers.setdefault(term, len(numbers)) for terms_of_part in found for term in terms_of_part], int
    )
    lengths = [len(terms_of_part) for terms_of_part in found]
    in_title = np.repeat(np.arange(len(parts)) % 2 == 0, lengths)
    return TermLists(
        [key for key, _ in numbers], [name for _, name in numbers], ids, offsets(lengths)[::2], in_title
    )


def _with_ancestors(concept: StoredConcept) -> list[tuple[str, str]]:
    """A MeSH concept stands for every place above it too, so it matches its ancestors and its descendants."""
    places = {place for tree in concept.trees for place in accumulate(tree.split("."), "{}.{}".format)}
    return [(f"/{key}", concept.name) for key in sorted(places) or [f"{concept.type}/{concept.name}"]]
