"""Passages and sections: runs of sentences, which hold the words of their context as well as their own.

They have no postings on disk. Those of the sentences are added up for each query, and the words of a title, a
heading, a defined term or a lead-in are lent to all that lies in its scope.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trecqa.index.field import distinct, run_starts
from trecqa.index.levels import Index
from trecqa.index.structure import Role
from trecqa.index.units import TermPostings, Units
from trecqa.text.runs import offsets, ranges

CONTEXT_WEIGHT = 2  # a word of the context counts as this many of the text
_SPAN_BITS = 40  # below a term's number, in one key


@dataclass(frozen=True)
class Occurrences:
    """Where some terms stand. Each array is by occurrence."""

    term: np.ndarray  # its number
    first: np.ndarray  # the first and last of the spans that it counts for
    last: np.ndarray
    tf: np.ndarray
    lent: np.ndarray  # whether it counts there as context

    def holding(self, count: int, first: np.ndarray, last: np.ndarray, lent: bool = False) -> np.ndarray:
        """`count` terms by some stretches of spans: whether each stretch has each term, as its own or as context."""
        starts, ends = self._lent_edges if lent else self._own_edges
        bases = np.arange(count)[:, None] << _SPAN_BITS
        return starts.searchsorted(bases + last, "right") > ends.searchsorted(bases + first)

    @cached_property
    def _own_edges(self) -> list[np.ndarray]:
        return [self._keys(self.first, ~self.lent)] * 2  # each counts for one span

    @cached_property
    def _lent_edges(self) -> list[np.ndarray]:
        return [self._keys(edge, self.lent) for edge in (self.first, self.last)]

    def _keys(self, spans: np.ndarray, kept: np.ndarray) -> np.ndarray:
        return np.sort(((self.term << _SPAN_BITS) + spans)[kept], kind="stable")


def occurrences(
    index: Index, terms: Sequence[str], shared: Sequence[str], joined: Mapping[str, Sequence[str]]
) -> Occurrences:
    """A term may be several stems with spaces between, and each stem in `joined` stands for the terms that it lists.

    `shared` are the stems of the folders above the collection's own, which say nothing of a document.
    """
    forms = list(enumerate(terms))
    forms += [(terms.index(part), whole) for whole, parts in joined.items() for part in parts]
    forms.sort(key=lambda form: " " in form[1])
    numbers = np.array([number for number, _ in forms], np.int64)
    stems = [form for _, form in forms if " " not in form]
    phrases = [distinct(np.sort(index.sequence(form.split()))) for _, form in forms[len(stems) :]]
    found = index.sentences.stored_postings(stems)
    spans = np.concatenate([found.units, *phrases])
    tf = np.append(found.tf, np.ones(len(spans) - len(found.tf)))
    term = np.repeat(numbers, [*found.df, *map(len, phrases)])
    paths = index.documents.stored_postings(stems, "paths")
    paths = paths.only(paths.tf > np.repeat([shared.count(stem) for stem in stems], paths.df))
    first, end = index.first_spans[paths.units], index.first_spans[paths.units + 1]
    return _with_context(index, term, spans, tf, (np.repeat(numbers[: len(stems)], paths.df), first, end - 1))


def occurrences_in(index: Index, documents: np.ndarray, stems: Sequence[str]) -> Occurrences:
    """Those in the titles and texts of a few documents."""
    term, spans, tf = index.postings_in(documents, stems)
    return _with_context(index, term, spans, tf)


def _with_context(
    index: Index, term: np.ndarray, spans: np.ndarray, tf: np.ndarray, *context: tuple[np.ndarray, ...]
) -> Occurrences:
    """Each posting counts for its own span and for that span's scope. Other `context` is a term, first and last."""
    own, scopes = index.roles[spans] < Role.HEADING, index.scopes[spans]
    lends = scopes > 0
    parts = [
        (term[own], spans[own], spans[own]),
        (term[lends], spans[lends] + 1, spans[lends] + scopes[lends]),
        *context,
    ]
    term, first, last = map(np.concatenate, zip(*parts, strict=True))
    lent = np.arange(len(term)) >= np.count_nonzero(own)
    counts = lent * float(CONTEXT_WEIGHT)
    counts[~lent] = tf[own]
    return Occurrences(term, first, last, counts, lent)


class SentenceGroups(Units):
    """The level of `passages` or `sections`."""

    def __init__(self, index: Index, name: str) -> None:
        super().__init__(index, name, [len(segment.first_spans_of[name]) for segment in index.segments])
        firsts = (segment.first_spans_of[name] + np.int64(base) for segment, base in index.sentences.parts)
        self.first_spans = np.concatenate([*firsts, [index.sentences.size]])  # by unit, and one more

    @classmethod
    def of(cls, index: Index, name: str) -> "SentenceGroups":
        return index.sentences.derived(name, lambda: cls(index, name))

    @cached_property
    def lengths(self) -> np.ndarray:
        own = self.index.sentences.lengths * (self.index.roles < Role.HEADING)
        return np.diff(offsets(own)[self.first_spans])

    @cached_property
    def live(self) -> np.ndarray:
        return self.index.sentences.live[self.first_spans[1:] - 1] & (self.lengths > 0)

    def unit_of(self, spans: np.ndarray) -> np.ndarray:
        return self.first_spans.searchsorted(spans, "right") - 1

    def spans_of(self, units: np.ndarray) -> np.ndarray:
        return ranges(self.first_spans[units], self.first_spans[units + 1])

    def edges(self, units: np.ndarray) -> np.ndarray:
        """Units by 2: the first and last span."""
        return np.column_stack([self.first_spans[units], self.first_spans[units + 1] - 1])

    def documents_of(self, units: np.ndarray) -> np.ndarray:
        return self.index.document_of(self.first_spans[units])

    def holders(self, found: Occurrences, count: int) -> TermPostings:
        """The postings of `count` terms."""
        first, ends = self.unit_of(found.first), self.unit_of(found.last) + 1
        units, sizes = ranges(first, ends), ends - first
        live = self.live[units]
        keys, tf = (units + (found.term * self.size).repeat(sizes))[live], found.tf.repeat(sizes)[live]
        order = keys.argsort(kind="stable")  # they are a few runs that are in order already
        firsts = run_starts(keys := keys[order])
        terms, units = np.divmod(keys[firsts], max(self.size, 1))
        return TermPostings(units, np.add.reduceat(tf[order], firsts), np.bincount(terms, minlength=count))
