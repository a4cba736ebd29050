"""How many entities the words of a topic name, and how deep its MeSH concepts lie."""

from collections.abc import Mapping
from dataclasses import dataclass

from trecqa.vocab.rules import recognise
from trecqa.vocab.vocabulary import Vocabulary


@dataclass(frozen=True)
class Recognised:
    """What the words of one topic name."""

    depths: list[int]  # of each place that its MeSH concepts have in the tree
    entities: int


def recognised(texts: Mapping[str, str], vocabulary: Vocabulary | None = None) -> dict[str, Recognised]:
    """Entities are the vocabulary's MeSH concepts and names, and what the rules find between those."""
    found = {}
    for topic, text in texts.items():
        concepts = [e for e in vocabulary.entities([text])[0] if e.type != "PHRASE"] if vocabulary else []
        ruled = recognise(text, outside=concepts)
        depths = _depths(text, vocabulary) if vocabulary else []
        found[topic] = Recognised(depths, len({entity.text for entity in concepts + ruled}))
    return found


def _depths(text: str, vocabulary: Vocabulary) -> list[int]:
    ids = [id for matches in vocabulary.find([text], ["mesh"]) for id in matches.concepts.tolist()]
    return [tree.count(".") + 1 for concept in vocabulary.concepts(ids) for tree in concept.trees]
