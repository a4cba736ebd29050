"""Finding a vocabulary's terms in many texts at once.

A run of words is known by a 64-bit hash, so a vocabulary is three arrays that load at once, and matching is one
NumPy search for each further word of the longest term.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from trecqa.index.field import find
from trecqa.text.pieces import mix
from trecqa.text.terms import STOP_WORDS, WORD, fold
from trecqa.text.tokens import BREAK, Tokens, decode, encode, tokenize, written_words

_CAPITALS = "^"  # marks a word that is written as an acronym
_PLURAL = re.compile(
    r"(?<=[a-z]{2}[^aeiou\n])(?:ies|y|ie)$|(?<=[a-z]{2}[sxzho])es?$|(?<=[a-z]{2}[^sui\n])s$", re.MULTILINE
)


@dataclass(frozen=True)
class Matches:
    """Each array is by match, in the order of the texts."""

    texts: np.ndarray
    starts: np.ndarray  # in words of the text
    ends: np.ndarray
    concepts: np.ndarray


@dataclass(frozen=True)
class Lexicon:
    hashes: np.ndarray  # sorted: of each term, and of each beginning of one
    concepts: np.ndarray  # beside each hash: the concept that it names, or -1
    goes_on: np.ndarray  # beside each hash: whether a longer term begins so

    @classmethod
    def of(cls, terms: Sequence[str], concepts: np.ndarray) -> "Lexicon":
        """Of two concepts that share a term, the one that is given first keeps it."""
        words = HashedWords(terms)
        starts, lengths = words.tokens.starts[:-1], np.diff(words.tokens.starts)
        unfinished = np.flatnonzero(lengths > 0)
        first = words.tokens.ids[starts[unfinished]]
        # An acronym that stands alone matches only in capitals, and a stop word that stands alone never does.
        hashes = np.where(
            (lengths[unfinished] == 1) & words.is_acronym[first], words.exact[first], words.loose[first]
        )
        usable = (lengths[unfinished] > 1) | words.is_acronym[first] | ~words.is_trivial[first]
        unfinished, hashes = unfinished[usable], hashes[usable]
        whole, owners, beginnings = [hashes[:0]], [unfinished[:0]], [hashes[:0]]
        for length in range(1, lengths.max(initial=0) + 1):
            ended = lengths[unfinished] == length
            whole.append(hashes[ended])
            owners.append(unfinished[ended])
            beginnings.append(hashes[~ended])
            unfinished = unfinished[~ended]
            hashes = mix(hashes[~ended], words.loose[words.tokens.ids[starts[unfinished] + length]])
        named, longer = np.concatenate(whole), np.concatenate(beginnings)
        known, first_seen = np.unique(np.concatenate([named, longer]), return_index=True)
        concept_of = np.append(concepts[np.concatenate(owners)], np.full(len(longer), -1))[first_seen]
        return cls(known, concept_of.astype(np.int32), np.isin(known, longer))

    def find(self, words: "HashedWords") -> Matches:
        """From left to right, the longest term that begins at each word outside an earlier match."""
        tokens = words.tokens
        owner = tokens.text_of()
        length, concept = np.zeros(len(owner), np.int32), np.zeros(len(owner), np.int32)
        entries = find(self.hashes, words.loose)[tokens.ids]
        at = np.flatnonzero(entries >= 0)
        entries, size = entries[at], 1
        while len(at):
            named = self.concepts[entries] >= 0
            length[at[named]], concept[at[named]] = size, self.concepts[entries[named]]
            on = self.goes_on[entries] & (at + size < tokens.starts[owner[at] + 1])
            at = at[on]
            entries = find(self.hashes, mix(self.hashes[entries[on]], words.loose[tokens.ids[at + size]]))
            at, entries, size = at[entries >= 0], entries[entries >= 0], size + 1
        at = words.acronyms()
        at = at[length[at] < 2]
        entries = find(self.hashes, words.exact[tokens.ids[at]])
        length[at[entries >= 0]], concept[at[entries >= 0]] = 1, self.concepts[entries[entries >= 0]]
        at = _without_overlaps(length)
        starts = at - tokens.starts[owner[at]]
        return Matches(owner[at], starts, starts + length[at], concept[at])


class HashedWords:
    """Texts as hashed words. Each array is by word of `tokens.words`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.tokens: Tokens = tokenize(texts, _words_with_capitals)
        marked = decode(self.tokens.words)
        plain = [word.removeprefix(_CAPITALS).lower() for word in marked]
        self.is_acronym = np.array([word.startswith(_CAPITALS) for word in marked], bool)
        self.is_trivial = np.array(
            [word in STOP_WORDS or len(word) < 2 or word.isdigit() for word in plain], bool
        )
        self.exact = _hashes(marked)
        self.loose = _hashes(_PLURAL.sub("", "\n".join(plain)).split("\n")[: len(plain)])

    def acronyms(self) -> np.ndarray:
        """The tokens in capitals, but for stop words in a text that is all capitals."""
        tokens = self.tokens
        at = np.flatnonzero(self.is_acronym[tokens.ids])
        owner = tokens.starts.searchsorted(at, "right") - 1
        all_capitals = np.bincount(owner)[owner] > np.maximum(np.diff(tokens.starts)[owner] / 2, 2)
        return at[~(all_capitals & self.is_trivial[tokens.ids[at]])]


def is_acronym(written: str) -> bool:
    """Long words in capitals are not: some lists are typed that way."""
    word = written.removesuffix("s")
    return 1 < len(word) <= 5 and word.isupper()


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in WORD.finditer(text)]


def _words_with_capitals(pieces: Iterable[str]) -> list[str]:
    return fold(
        [
            _CAPITALS + word.removesuffix("s") if word != BREAK and is_acronym(word) else word
            for word in written_words(pieces)
        ]
    )


def _hashes(words: list[str]) -> np.ndarray:
    hashes = np.zeros(len(words), np.uint64)
    terms = encode(words)
    for column in terms.view("<u8").reshape(len(words), terms.itemsize // 8).T:
        hashes = mix(hashes, column)
    return hashes


def _without_overlaps(length: np.ndarray) -> np.ndarray:
    at = np.flatnonzero(length)
    kept, free = [], 0
    for start, end in zip(at.tolist(), (at + length[at]).tolist(), strict=True):
        if start >= free:
            kept.append(start)
            free = end
    return np.array(kept, int)
