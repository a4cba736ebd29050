"""The fields that Whoosh sees, worked out from the arrays: their terms, postings, positions and lengths."""

from collections.abc import Iterator

import numpy as np

from trecqa.index.field import Field, find
from trecqa.index.levels import Level
from trecqa.index.segment import Segment
from trecqa.index.structure import Role
from trecqa.text.tokens import TERM, vocabulary

TAG_FIELDS = ("tagged", "entities")
_NAMES = {
    "documents": ("docno", "metadata", "text", "title", "words"),
    "sentences": ("docno", "entities", "raw", "tagged", "words"),
}
_GAP = 1000  # positions between a title, its text and each value of its metadata, which no phrase spans


class WhooshFields:
    """Whoosh numbers a unit by its place in `units`."""

    def __init__(self, level: Level) -> None:
        self.level, self.names = level, _NAMES[level.name]
        self.plain = "text" if level.name == "documents" else "raw"  # the field that plain words search
        self.units = np.flatnonzero(level.live)
        self._lengths: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, level: Level) -> "WhooshFields":
        return level.derived(cls, lambda: cls(level))

    def lexicon(self, name: str) -> np.ndarray:
        """In order. The documents' `words`, which every wildcard reads, may have some of deleted ones."""
        if name == "words" and self.level.name == "documents":
            return self.level.index.words

        def make() -> np.ndarray:
            if name == "docno":
                return np.unique(self.level.index.docnos[self.level.documents_of(self.units)])
            parts = [
                terms for segment in self.level.index.segments for terms in self._terms_in(segment, name)
            ]
            return vocabulary(np.concatenate([np.empty(0, TERM), *parts]))[0]

        return self.level.derived(("lexicon", name), make)

    def _terms_in(self, segment: Segment, name: str) -> Iterator[np.ndarray]:
        for field in self._sources(segment, name):
            owners = segment.metadata_owners if field is segment.metadata else segment.document_of
            counted = segment.live[owners]
            if name == "title" or self.level.name == "sentences":
                counted &= (segment.structure["roles"] == Role.TITLE) == (name == "title")
            ids = field.tokens.ids[np.repeat(counted, np.diff(field.tokens.starts))]
            used = np.flatnonzero(np.bincount(ids))
            yield field.tokens.words[used] if name == "words" else field.terms[field.term_of_word[used]]

    def postings(self, name: str, term: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the units that hold a term, and how often each does."""
        if name == "docno":
            numbers = np.flatnonzero(self.level.of_documents(self.level.index.docnos == term)[self.units])
            return numbers, np.ones(len(numbers))
        if name != self.plain:
            return np.unique(self._occurrences(name, term)[0], return_counts=True)
        postings = self.level.postings([term.decode(errors="ignore")])
        return self.units.searchsorted(postings.units), postings.tf

    def positions(self, name: str, term: bytes) -> list[np.ndarray]:
        """By posting."""
        numbers, places = self._occurrences(name, term)
        return np.split(places, np.flatnonzero(np.diff(numbers)) + 1)

    def lengths(self, name: str) -> np.ndarray:
        """By Whoosh's number, in tokens."""
        if name == "docno":
            return np.ones(len(self.units), int)
        if name not in self._lengths:
            lengths = self.level.index.column(lambda segment: self._lengths_in(segment, name))
            self._lengths[name] = lengths[self.units].astype(int)
        return self._lengths[name]

    def _lengths_in(self, segment: Segment, name: str) -> np.ndarray:
        if name == "metadata":
            sizes = np.diff(segment.metadata.tokens.starts)
            return np.bincount(segment.metadata_owners, sizes, len(segment.ids))
        sizes = np.diff(segment.raw.tokens.starts)
        if name in TAG_FIELDS:
            return np.diff(segment.tags[name].tokens.starts) // _stride(name) if segment.tags else 0 * sizes
        if name == "title":
            return sizes[segment.first_spans[:-1]]
        return sizes if self.level.name == "sentences" else segment.lengths

    def _occurrences(self, name: str, term: bytes) -> tuple[np.ndarray, np.ndarray]:
        """For each occurrence, in order: the number of its unit, and its position there."""
        found, key = [np.empty((2, 0), int)], np.array([term], TERM)
        for segment, first_unit in self.level.parts:
            for field in self._sources(segment, name):
                [id] = find(field.tokens.words if name == "words" else field.terms, key)
                if id < 0:
                    continue
                words = np.array([id]) if name == "words" else np.flatnonzero(field.term_of_word == id)
                units, places = self._located(segment, field, name, field.occurrences(words))
                found.append(np.stack([units + first_unit, places])[:, self.level.live[units + first_unit]])
        units, places = np.concatenate(found, axis=1)
        order = units.argsort(kind="stable")
        return self.units.searchsorted(units[order]), places[order]

    def _located(
        self, segment: Segment, field: Field, name: str, positions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        spans, starts = field.spans_at(positions), field.tokens.starts
        if self.level.name == "sentences":
            return spans, (positions - starts[spans]) // _stride(name)
        if field is segment.metadata:  # its values follow the text
            owners = segment.metadata_owners[spans]
            origins = segment.metadata_owners.searchsorted(owners)
            gaps = _GAP * (2 + spans - origins)
            return owners, segment.lengths[owners] + positions - starts[origins] + gaps
        owners = segment.document_of[spans]
        origins = segment.first_spans[owners]
        places, keep = positions - starts[origins] + _GAP * (spans != origins), spans == origins
        return (owners[keep], places[keep]) if name == "title" else (owners, places)

    def _sources(self, segment: Segment, name: str) -> list[Field]:
        if name in TAG_FIELDS:
            return [segment.tags[name]] if segment.tags else []
        if name in ("text", "words") and self.level.name == "documents":
            return [segment.raw, segment.metadata]
        return [segment.metadata if name == "metadata" else segment.raw]


def _stride(name: str) -> int:
    """A tagged word is two tokens in one position: its tag, then its tag and stem."""
    return 2 if name == "tagged" else 1
