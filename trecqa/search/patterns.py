"""Patterns of tagged words, such as `ADJ * say/VERB of *ing/NOUN`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

import numpy as np

from trecqa.errors import InputError
from trecqa.index.field import Field, find
from trecqa.search.inflections import forms, plain_forms
from trecqa.search.marks import TaggedText, chains
from trecqa.text.sentences import Span
from trecqa.text.tags import PARTS_OF_SPEECH, tagged_term, tagged_words
from trecqa.text.terms import STOP_WORDS, words
from trecqa.text.tokens import encode


@lru_cache(100_000)
def _folded(word: str) -> str:
    return ("".join(words(word)) or word).lower()


@dataclass(frozen=True)
class Element:
    """One place of a pattern. With neither a word nor a tag it is a gap, which any word fills."""

    word: str
    tag: str

    @cached_property
    def wild(self) -> bool:
        return bool(re.search(r"[*?]", self.word) and re.search(r"\w", self.word))

    @property
    def is_content_word(self) -> bool:
        """Whether sentences can be chosen by its word. The tagger makes words of `n't` and `'s`; the index does not."""
        return self.word.isalnum() and self.word.lower() not in STOP_WORDS

    @cached_property
    def forms(self) -> dict[str, set[str]]:
        """By each tag that it may have: its forms, if it names a word."""
        word = _folded(self.word)
        if not self.word or self.wild:
            return {}
        if self.tag:
            return {self.tag: forms(word, self.tag)}
        return {tag: plain_forms(word, tag) for tag in PARTS_OF_SPEECH}

    @cached_property
    def spellings(self) -> list[str]:
        # The index keeps `US` apart from `us`.
        return sorted({self.word, self.word.upper()}.union(*self.forms.values()))

    @cached_property
    def _glob(self) -> str:
        return re.sub(r"\w+", lambda part: _folded(part[0]), self.word).replace("[", "[[]")

    def fits(self, word: str, tag: str) -> bool:
        if self.forms:
            return _folded(word) in self.forms.get(tag, ())
        if (self.tag and tag != self.tag) or (not self.tag and tag == "PUNCT"):
            return False
        return not self.wild or fnmatchcase(word.lower() if not word.isalnum() else _folded(word), self._glob)

    def could_fit(self, field: Field, positions: np.ndarray) -> np.ndarray:
        """For the words that begin at these positions of a tagged field, which has their tags and stems."""
        if self.forms:
            terms = [tagged_term(word, tag) for tag in self.forms for word in self.spellings]
        else:
            terms = [self.tag or "PUNCT"]
        wanted = np.zeros(len(field.terms) + 1, bool)  # the last is for terms that the field lacks
        wanted[find(field.terms, encode(terms))] = True
        found = wanted[field.terms_at(positions + 1 if self.forms else positions)]
        return found if self.forms or self.tag else ~found


@dataclass(frozen=True)
class TagPattern:
    elements: list[Element]
    slop: int  # each is within so many places of the last

    @classmethod
    def read(cls, text: str, slop: int) -> "TagPattern":
        if not (pieces := text.split()):
            raise InputError("`tagged:` needs something to look for")
        # Beside tags in capitals, `part` is a word.
        capitals = any(piece.rpartition("/")[2] in PARTS_OF_SPEECH for piece in pieces)
        elements = [_element(piece, capitals) for piece in pieces]
        if len(elements) == 1 and not (elements[0].tag or elements[0].wild):
            raise _no_tag(text)
        return cls(elements, slop)

    @property
    def open(self) -> bool:
        return not all(element.forms for element in self.elements)

    def candidates(self, field: Field, spans: np.ndarray) -> np.ndarray:
        """Those of some spans that match by tags and stems, which settles a pattern that names no word."""
        positions = field.positions(spans)[::2]
        owners = np.repeat(spans, np.diff(field.tokens.starts)[spans] // 2)
        reached = np.flatnonzero(self.elements[0].could_fit(field, positions))
        for element in self.elements[1:]:
            if not len(reached):
                break
            places = np.flatnonzero(element.could_fit(field, positions))
            last = reached[np.maximum(reached.searchsorted(places) - 1, 0)]
            reached = places[
                (last < places) & (places - last <= self.slop) & (owners[last] == owners[places])
            ]
        return np.unique(owners[reached])

    def places(self, tagged: str) -> list[list[int]]:
        """For each match in a tagged sentence, the numbers of its words."""
        tokens = tagged_words(tagged)
        fitting = [[at for at, token in enumerate(tokens) if e.fits(*token)] for e in self.elements]
        return chains(fitting, self.slop)

    def find(self, text: TaggedText) -> Iterator[list[Span]]:
        assert text.tags
        spans, end = [], 0
        for word, _ in tagged_words(text.tags.tagged):
            start = max(text.raw.find(word, end), end)
            spans.append((start, end := start + len(word)))
        for places in self.places(text.tags.tagged):
            joined = places[-1] - places[0] < len(places)
            yield [(spans[places[0]][0], spans[places[-1]][1])] if joined else [spans[at] for at in places]


def _element(piece: str, capitals: bool) -> Element:
    word, slash, tag = piece.rpartition("/")
    if not (slash and tag):
        is_tag = piece.upper() in PARTS_OF_SPEECH and not (capitals and piece.islower())
        word, tag = ("", piece) if is_tag or re.fullmatch("[A-Z]{2,}", piece) else (piece, "*")
    if tag != "*" and tag.upper() not in PARTS_OF_SPEECH:
        raise _no_tag(tag)
    return Element(word if word.strip("*") else "", tag.upper().strip("*"))


def _no_tag(text: str) -> InputError:
    return InputError(
        f'{text} is no part of speech; write as in lead/VERB or "NOUN of NOUN", with {", ".join(PARTS_OF_SPEECH)}'
    )
