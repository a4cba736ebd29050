"""A tag field of the sentences as a level, so that any weighting scores it by its own statistics."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from trecqa.index.field import Field, find
from trecqa.index.levels import Index, Level
from trecqa.index.segment import Segment
from trecqa.text.runs import offsets


class TagLevel(Level):
    """Its terms are tagged words, such as `NOUN/dam`. The bare tags, which serve patterns, count for nothing."""

    def __init__(self, index: Index, field: str) -> None:
        """Every segment must have its tags."""
        super().__init__(index, "sentences", np.diff(index.sentences.bases).tolist())
        self._name = field

    @classmethod
    def of(cls, index: Index, field: str) -> "TagLevel":
        return index.sentences.derived((cls, field), lambda: cls(index, field))

    @cached_property
    def lengths(self) -> np.ndarray:
        lengths = np.zeros(self.size)
        for units, tf, _ in self.all_postings():
            lengths += np.bincount(units, tf, self.size)
        return lengths

    def df(self, terms: np.ndarray) -> np.ndarray:
        found = (counts[find(field.terms, terms)] for field, counts in self._live_counts)
        return sum(found, np.zeros(len(terms), np.intp))

    def all_postings(self, with_df: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for segment, base in self.parts:
            field = self._field(segment)
            postings = field.postings[self.name]
            sizes, slash = np.diff(postings.starts), np.char.find(field.terms, b"/")
            is_word = (slash >= 0) & (slash < np.char.str_len(field.terms) - 1)
            kept = np.repeat(is_word, sizes)
            df = np.repeat(self.df(field.terms[is_word]), sizes[is_word]) if with_df else np.ones(1)
            yield np.add(postings.units[kept], base, dtype=np.intp), postings.tf[kept], df

    @cached_property
    def _live_counts(self) -> list[tuple[Field, np.ndarray]]:
        """Each segment's field, and how many live sentences hold each of its terms; then a zero for any other."""
        found = []
        for segment, base in self.parts:
            field = self._field(segment)
            postings = field.postings[self.name]
            before = offsets(self.live[base:][postings.units])
            found.append((field, np.append(np.diff(before[postings.starts]), 0)))
        return found

    def _field(self, segment: Segment, name: str = "raw") -> Field:
        assert segment.tags
        return segment.tags[self._name]
