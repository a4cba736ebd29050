"""A sentence's tagged and entities fields, and the terms by which they are searched."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trecqa.text.terms import stem, words
from trecqa.text.tokens import BREAK, Tokens, tokenize

# fmt: off
PARTS_OF_SPEECH = ("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
                   "PUNCT", "SCONJ", "SYM", "VERB", "X")
ENTITY_TYPES = ("PERSON", "NORP", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE",
                "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL")
# fmt: on


@dataclass(frozen=True, slots=True)
class Entity:
    type: str
    text: str
    start: int  # offsets in the sentence
    end: int


@dataclass(frozen=True, slots=True)
class Tags:
    tagged: str  # The/DET dam/NOUN held/VERB
    entities: tuple[Entity, ...]


UNTAGGED = Tags("", ())


def tagged_words(tagged: str) -> list[tuple[str, str]]:
    """Each word of `The/DET dam/NOUN`, with its tag."""
    return [piece.rpartition("/")[::2] for piece in tagged.split()]


def tagged_term(word: str, tag: str) -> str:
    return f"{tag}/{''.join(stem(words(word)))}"


def entity_terms(kind: str, text: str) -> list[str]:
    return [f"{kind}/{term}" for term in stem(words(text))]


def asked_tags(text: str) -> list[str]:
    """The terms of a query such as `ADJ lead/NOUN`."""
    return [tagged_term(word, tag.upper()) if word else tag.upper() for word, tag in tagged_words(text)]


def asked_entity(text: str) -> tuple[str, str]:
    """The type and the text of a query such as `PERSON/Mara Voss`, or `PERSON`."""
    kind, *name = re.split("[/:=]", text, maxsplit=1)
    return kind.strip().upper(), "".join(name)


def asked_entities(text: str) -> list[str]:
    kind, name = asked_entity(text)
    return entity_terms(kind, name) or [kind]


def tagged_tokens(sentences: Sequence[Tags]) -> Tokens:
    """Two terms for each word: its tag, then its tag and stem."""

    def analyse(pieces: Iterable[str]) -> list[str]:
        pairs = (piece.rpartition("/") for piece in pieces)
        return [term for word, _, tag in pairs for term in (tag, tagged_term(word, tag), BREAK)]

    return tokenize([tags.tagged for tags in sentences], analyse)


def entity_tokens(sentences: Sequence[Tags]) -> Tokens:
    """For each entity its type, then its type with each of its stems."""

    def analyse(pieces: Iterable[str]) -> list[str]:
        pairs = (piece.partition("/") for piece in pieces)
        return [term for kind, _, text in pairs for term in (kind, *entity_terms(kind, text), BREAK)]

    # The underscore keeps an entity in one piece, and is no part of any word.
    texts = [" ".join(f"{e.type}/{'_'.join(words(e.text))}" for e in tags.entities) for tags in sentences]
    return tokenize(texts, analyse)
