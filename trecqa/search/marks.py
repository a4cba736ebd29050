"""Where in a snippet or a sentence a query matched."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from trecqa.search.stem_finder import StemFinder
from trecqa.text.sentences import Span
from trecqa.text.tags import Tags
from trecqa.text.terms import WORD, fold, spellings, stem, words


class TaggedText(NamedTuple):
    raw: str
    tags: Tags | None = None


class Mark(Protocol):
    """Finds one clause of a query in a text."""

    @property
    def open(self) -> bool:
        """Whether it leaves words open, as a bare tag or type does. What fills them is then what is counted."""

    def find(self, text: TaggedText) -> Iterable[list[Span]]:
        """Each match, as the stretches that it is made of."""


Occurrence = tuple[Mark | None, list[Span]]  # a match, with its clause unless it is a single word


class Phrase:
    open = False

    def __init__(self, stems: Sequence[str], slop: int = 1) -> None:
        self.stems, self.slop = [term.lower() for term in stems], slop
        self._finder = StemFinder(term for spelt in spellings(stems) for term in spelt)

    def find(self, text: TaggedText) -> Iterator[list[Span]]:
        found_words: dict[int, tuple[str, Span]] = {}  # by each one's number among the text's words
        number, end = 0, len(text.raw)
        for term, span in self._finder.find(text.raw):
            number, end = number + len(WORD.findall(text.raw, end, span[0])) + 1, span[1]
            found_words[number] = term.lower(), span
        fitting = [[at for at, (term, _) in found_words.items() if term == own] for own in self.stems]
        return ([found_words[at][1] for at in places] for places in chains(fitting, self.slop))


@dataclass(frozen=True)
class Words:
    """Those that a wildcard or a fuzzy word stands for."""

    words: set[str]
    open = False

    def find(self, text: TaggedText) -> Iterator[list[Span]]:
        found = list(WORD.finditer(text.raw))
        folded = fold([match[0] for match in found])
        return ([match.span()] for match, word in zip(found, folded, strict=True) if word in self.words)


@dataclass(frozen=True)
class ExactText:
    pattern: re.Pattern[str]
    open = False

    def find(self, text: TaggedText) -> Iterator[list[Span]]:
        return ([match.span()] for match in self.pattern.finditer(text.raw))


@dataclass(frozen=True)
class Entities:
    type: str
    stems: Sequence[str]
    slop: int

    @property
    def open(self) -> bool:
        return not self.stems

    def find(self, text: TaggedText) -> Iterator[list[Span]]:
        assert text.tags
        for entity in text.tags.entities:
            if entity.type == self.type and (
                self.open or any(Phrase(self.stems, self.slop).find(TaggedText(entity.text)))
            ):
                yield [(entity.start, entity.end)]


@dataclass(frozen=True)
class MarkedText:
    found: list[Occurrence]

    @property
    def highlights(self) -> list[Span]:
        """In order, and none overlapping."""
        merged: list[Span] = []
        for start, end in sorted(span for _, match in self.found for span in match):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    @property
    def matches(self) -> list[Span]:
        """What is counted and aligned: the matches of the open clauses if any matched, none within another."""
        chosen = [match for mark, match in self.found if mark and mark.open] or [m for _, m in self.found]
        matches: list[Span] = []
        for start, end in sorted(((m[0][0], m[-1][1]) for m in chosen), key=lambda span: (span[0], -span[1])):
            if not matches or end > matches[-1][1]:
                matches.append((start, end))
        return matches

    @property
    def clauses(self) -> list[Span]:
        """The matches of all but single words, those of exact text first."""
        return [(match[0][0], match[-1][1]) for mark, match in self.found if mark]


class Marker:
    def __init__(
        self, stems: Iterable[str], marks: Sequence[Mark] = (), exact: Sequence[ExactText] = ()
    ) -> None:
        """The words with these `stems` are marked wherever they stand."""
        self._singles, self.marks, self.exact = StemFinder(stems), marks, exact

    def mark(self, raw: str, tags: Tags | None = None) -> MarkedText:
        text = TaggedText(raw, tags)
        exact: list[Occurrence] = [(mark, match) for mark in self.exact for match in mark.find(text)]
        others: list[Occurrence] = [(mark, match) for mark in self.marks for match in mark.find(text)]
        others += [(None, [span]) for _, span in self._singles.find(raw)]
        if parts := {term for _, match in exact for term in _stems(raw, match)}:
            # Beside `max_size`, no mere `size` is marked.
            others = [(m, match) for m, match in others if (m and m.open) or not _stems(raw, match) <= parts]
        return MarkedText(exact + others)


def _stems(raw: str, match: list[Span]) -> set[str]:
    return {term for start, end in match for term in stem(words(raw[start:end]))}


def chains(fitting: Sequence[Sequence[int]], slop: int) -> list[list[int]]:
    """From each first place, the shortest way on through one place of each list, by steps of at most `slop`."""
    found = [[place] for place in fitting[-1]]
    for places in reversed(fitting[:-1]):
        firsts = [chain[0] for chain in found]
        found = [
            [place, *found[at]]
            for place in places
            if (at := bisect_right(firsts, place)) < len(found) and firsts[at] - place <= slop
        ]
    return found
