"""A sentence's entities field: what spaCy found, what the rules find, and the vocabularies' concepts."""

from collections.abc import Sequence
from typing import Literal

from sqlite_utils import Database

from trecqa.store.meta import setting
from trecqa.text.tags import Entity
from trecqa.vocab.rules import recognise
from trecqa.vocab.vocabulary import Vocabulary

Recognisers = Literal["model", "rules", "both"]
_RULED = {"PERSON", "ORG", "GPE", "LOC", "FAC", "EVENT"}  # the model's types that `rules` replaces


def complete(
    db: Database, sentences: Sequence[str], by_model: Sequence[tuple[Entity, ...]]
) -> list[tuple[Entity, ...]]:
    """The entities of each sentence under the collection's settings, given those that spaCy found."""
    recognisers, vocabulary = setting(db, "recognisers") or "model", Vocabulary.of(db)
    if recognisers == "model" and not vocabulary:
        return list(by_model)
    concepts = vocabulary.entities(sentences) if vocabulary else [[] for _ in sentences]
    completed = []
    for sentence, modelled, named in zip(sentences, by_model, concepts, strict=True):
        kept = [entity for entity in modelled if recognisers != "rules" or entity.type not in _RULED]
        if recognisers != "model":
            kept += recognise(sentence, outside=kept if recognisers == "both" else [])
        completed.append(tuple(sorted({*kept, *named}, key=lambda e: (e.start, e.end, e.type, e.text))))
    return completed
