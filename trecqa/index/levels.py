"""The segments of a commit as one index, with documents and sentences as its two levels.

A unit is a document or a span, numbered across the segments. Titles and deleted units are not live: no
statistic counts them, so nothing depends on the steps by which a collection was built.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import cycle, product
from typing import Any

import numpy as np

from trecqa.index.field import Field, Postings, find
from trecqa.index.segment import FILE_NAME, Segment
from trecqa.index.units import TermPostings, Units
from trecqa.text.runs import offsets, ranges
from trecqa.text.terms import spellings
from trecqa.text.tokens import Tokens, decode, encode, join, vocabulary


class Index:
    def __init__(self, segments: Sequence[Segment], commit: str = "") -> None:
        self.segments, self.commit = segments, commit
        sizes = [len(segment.ids) for segment in segments]
        self.documents = LevelWithMetadata(self, "documents", sizes)
        self.texts = Level(self, "documents", sizes)  # the same units, with only their titles and texts
        self.sentences = Level(self, "sentences", [segment.first_spans[-1] for segment in segments])

    def column(self, of: Callable[[Segment], np.ndarray], kind: Any = np.int64) -> np.ndarray:
        parts = [of(segment) for segment in self.segments] or [np.empty(0, kind)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    @cached_property
    def ids(self) -> np.ndarray:
        """By document, ascending: its id in the store."""
        return self.column(lambda segment: segment.ids)

    @cached_property
    def docnos(self) -> np.ndarray:
        return self.column(lambda segment: segment.docnos, bytes)

    @cached_property
    def first_spans(self) -> np.ndarray:
        return offsets(self.column(lambda segment: np.diff(segment.first_spans)))

    @cached_property
    def roles(self) -> np.ndarray:
        """By span: its `structure.Role`."""
        return self.column(lambda segment: segment.structure["roles"], np.uint8)

    @cached_property
    def scopes(self) -> np.ndarray:
        """By span: how many of those after it take it as context."""
        return self.column(lambda segment: segment.structure["scopes"])

    def document_of(self, spans: np.ndarray) -> np.ndarray:
        return self.first_spans.searchsorted(spans, "right") - 1

    def locate(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each span's document, and its number among the sentences of that. A title's is -1."""
        documents = self.document_of(spans)
        return documents, spans - self.first_spans[documents] - 1

    def spans_of(self, documents: np.ndarray) -> np.ndarray:
        return ranges(self.first_spans[documents], self.first_spans[documents + 1])

    def word_ids(self, documents: np.ndarray) -> Tokens:
        """The words of these documents, title first, each document as one text."""
        tokens = self._gather(self.spans_of(documents), lambda raw, spans: raw.tokens.take(spans))
        return self.by_document(documents, tokens)

    def stems(self, spans: np.ndarray) -> Tokens:
        """The stems of these spans, in the order given."""
        return self._gather(spans, Field.stems)

    def sequence(self, terms: Sequence[str], slop: int = 1, across_sentences: bool = False) -> np.ndarray:
        """The spans, live or not, in which a phrase of these stems ends."""
        found, phrases = [np.empty(0, int)], spellings(terms) if len(terms) > 1 else [terms]
        for (segment, base), spelt in product(self.sentences.parts, phrases):
            spans = segment.raw.sequence(spelt, slop, segment.stretch_of if across_sentences else None)
            found.append(np.add(spans, base, dtype=int))
        return np.concatenate(found)

    def postings_in(self, documents: np.ndarray, terms: Sequence[str]) -> tuple[np.ndarray, ...]:
        """For each span of some documents that has one of the stems: the stem's place in `terms`, the span and the tf.

        The postings of other documents are not read.
        """
        edges, wanted = np.sort(self.first_spans[np.concatenate([documents, documents + 1])]), encode(terms)
        found = [(np.empty(0, int),) * 3]
        for segment, base in self.sentences.parts:
            term, spans, tf = segment.raw.postings["sentences"].between(
                find(segment.raw.terms, wanted), edges - base
            )
            found.append((term, np.add(spans, base, dtype=int), tf))
        return tuple(map(np.concatenate, zip(*found, strict=True)))

    def by_document(self, documents: np.ndarray, tokens: Tokens) -> Tokens:
        """The tokens of all the spans of these documents, with each document as one text."""
        bounds = offsets(self.first_spans[documents + 1] - self.first_spans[documents])
        return Tokens(tokens.words, tokens.ids, tokens.starts[bounds])

    @cached_property
    def words(self) -> np.ndarray:
        """Every word of the texts and the metadata as written, in order. Some may stand only in deleted documents."""
        fields = (field for segment in self.segments for field in (segment.raw, segment.metadata))
        parts = [field.tokens.words for field in fields if len(field.terms)] or [np.empty(0, "S1")]
        return parts[0] if len(parts) == 1 else vocabulary(np.concatenate(parts))[0]

    @cached_property
    def field_names(self) -> list[str]:
        """Of the live documents' own fields, in order."""
        names = set()
        for segment in self.segments:
            names.update(decode(segment.values.names.keep(segment.live).words))
        return sorted(names - {FILE_NAME})

    def spans_with(self, words: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """The span of each occurrence of these words in a live document, and the stems of those that occur."""
        spans, stems = [np.empty(0, int)], set()
        for segment, base in self.sentences.parts:
            found, terms = _live_spans(segment, segment.raw, segment.document_of, words)
            spans.append(found + base)
            stems.update(terms)
        return np.concatenate(spans), sorted(stems)

    def metadata_with(self, words: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """The live documents that have one of these words in their metadata, and the stems of those that occur."""
        documents, stems = [np.empty(0, int)], set()
        for segment, base in self.documents.parts:
            found, terms = _live_spans(segment, segment.metadata, segment.metadata_owners, words)
            documents.append(segment.metadata_owners[found] + base)
            stems.update(terms)
        return np.concatenate(documents), sorted(stems)

    def metadata_sequence(self, terms: Sequence[str], slop: int = 1) -> np.ndarray:
        """The documents, live or not, with a phrase of these stems in one value of their metadata."""
        found = (
            segment.metadata_owners[segment.metadata.sequence(spelt, slop)] + base
            for (segment, base), spelt in product(self.documents.parts, spellings(terms))
        )
        return np.concatenate([np.empty(0, int), *found])

    def _gather(self, spans: np.ndarray, take: Callable[[Field, np.ndarray], Tokens]) -> Tokens:
        """What `take` gives for each segment's share of the spans, in their order."""
        owners = self.sentences.bases.searchsorted(spans, "right") - 1
        tokens = join(
            [
                take(self.segments[owner].raw, spans[owners == owner] - self.sentences.bases[owner])
                for owner in sorted(set(owners.tolist()))
            ]
        )
        in_order = (owners[:-1] <= owners[1:]).all()
        return tokens if in_order else tokens.take(owners.argsort(kind="stable").argsort())


def _live_spans(
    segment: Segment, field: Field, document_of: np.ndarray, words: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    ids = find(field.tokens.words, encode(words))
    if not len(ids := ids[ids >= 0]):
        return np.empty(0, int), []
    positions = field.occurrences(ids)
    spans = field.spans_at(positions)
    live = segment.live[document_of[spans]]
    return spans[live], decode(field.terms[np.unique(field.terms_at(positions[live]))])


class Level(Units):
    """Documents or sentences, whose postings are on the disk."""

    def __init__(self, index: Index, name: str, sizes: Sequence[int]) -> None:
        super().__init__(index, name, sizes)
        self.parts: list[tuple[Segment, int]] = list(zip(index.segments, self.bases.tolist(), strict=False))

    @cached_property
    def live(self) -> np.ndarray:
        live = self.of_documents(self.index.column(lambda segment: segment.live, bool))
        if self.name == "sentences":
            live[self.index.first_spans[:-1]] = False
        return live

    @cached_property
    def lengths(self) -> np.ndarray:
        if self.name == "documents":
            return self.index.column(lambda segment: segment.lengths)
        return self.index.column(lambda segment: np.diff(segment.raw.tokens.starts))

    def documents_of(self, units: np.ndarray) -> np.ndarray:
        return units if self.name == "documents" else self.index.document_of(units)

    def units_of(self, spans: np.ndarray) -> np.ndarray:
        return self.index.document_of(spans) if self.name == "documents" else spans

    def of_documents(self, values: np.ndarray) -> np.ndarray:
        """For each unit, the value of its document."""
        return values if self.name == "documents" else np.repeat(values, np.diff(self.index.first_spans))

    def stems(self, units: np.ndarray) -> Tokens:
        """The stems of these units, each unit as one text."""
        if self.name == "sentences":
            return self.index.stems(units)
        return self.index.by_document(units, self.index.stems(self.index.spans_of(units)))

    def postings(self, terms: Sequence[str], field: str = "raw") -> TermPostings:
        postings = self.stored_postings(terms, field)
        return postings if self.count == self.size else postings.only(self.live.take(postings.units))

    def holding(self, terms: Sequence[str]) -> np.ndarray:
        """By unit: whether it is live, and has any of these stems."""
        return self.mask(self.postings(terms).units)

    def stored_postings(self, terms: Sequence[str], field: str = "raw") -> TermPostings:
        """Those of units that are not live too."""
        if not (terms and self.parts):
            return TermPostings(np.empty(0, np.intp), np.empty(0), np.zeros(len(terms), np.intp))
        lists, starts, ends = self._ranges(encode(terms), field)
        slices = list(zip(cycle(lists), map(slice, starts.ravel().tolist(), ends.ravel().tolist())))
        units = np.concatenate([postings.units[part] for postings, part in slices], dtype=np.intp)
        tf = np.concatenate([postings.tf[part] for postings, part in slices], dtype=float)
        sizes = ends - starts
        if len(lists) > 1:
            units += np.repeat(np.tile(self.bases[:-1], len(terms)), sizes.ravel())
        return TermPostings(units, tf, sizes.sum(axis=1), terms)

    def df(self, terms: np.ndarray) -> np.ndarray:
        """For each encoded stem, the number of live units that hold it. No postings are read."""
        if not self.parts:
            return np.zeros(len(terms), np.intp)
        _, starts, ends = self._ranges(terms)
        dead_terms, dead_df = self._dead
        return (ends - starts).sum(axis=1) - dead_df[find(dead_terms, terms)]

    @cached_property
    def _dead(self) -> tuple[np.ndarray, np.ndarray]:
        """The stems of the units that are not live, and in how many each stands; then a zero for any other."""
        tokens = self.stems(np.flatnonzero(~self.live))
        return tokens.words, np.bincount(tokens.counts()[1], minlength=len(tokens.words) + 1)

    def _ranges(self, terms: np.ndarray, name: str = "raw") -> tuple[list[Postings], np.ndarray, np.ndarray]:
        """Each segment's postings; then, as terms by segments, where each term's postings start and where they end."""
        fields = [self._field(segment, name) for segment, _ in self.parts]
        lists = [field.postings[self.name] for field in fields]
        starts, ends = np.empty((2, len(terms), len(lists)), np.intp)
        for column, (field, postings) in enumerate(zip(fields, lists, strict=True)):
            starts[:, column] = postings.starts[field.terms.searchsorted(terms, "left")]
            ends[:, column] = postings.starts[field.terms.searchsorted(terms, "right")]
        return lists, starts, ends

    def _field(self, segment: Segment, name: str) -> Field:
        return getattr(segment, name)

    def all_postings(self, with_df: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Every posting's unit, tf and, if asked, its term's df: a segment at a time."""
        for segment, base in self.parts:
            postings = segment.raw.postings[self.name]
            df = np.repeat(self.df(segment.raw.terms), np.diff(postings.starts)) if with_df else np.ones(1)
            yield np.add(postings.units, base, dtype=np.intp), postings.tf, df


class LevelWithMetadata(Level):
    """Documents that also hold the words of their metadata, such as authors.

    Metadata adds nothing to a length, nor to the count of a word that the text has: counting it lowers MAP.
    """

    def stored_postings(self, terms: Sequence[str], field: str = "raw") -> TermPostings:
        own = super().stored_postings(terms, field)
        if field != "raw" or not self._with_metadata:
            return own
        extra = super().stored_postings(terms, "metadata")
        return own.union(extra, self.size) if len(extra.units) else own

    def df(self, terms: np.ndarray) -> np.ndarray:
        df = super().df(terms)
        for segment in self._with_metadata:
            raw, metadata = segment.raw, segment.metadata
            in_text, in_metadata = find(raw.terms, terms), find(metadata.terms, terms)
            for place in np.flatnonzero(in_metadata >= 0).tolist():
                units, _ = metadata.postings[self.name].of(in_metadata[place])
                others, _ = raw.postings[self.name].of(in_text[place])
                df[place] += np.count_nonzero((find(others, units) < 0) & segment.live[units])
        return df

    @cached_property
    def _with_metadata(self) -> list[Segment]:
        return [segment for segment in self.index.segments if len(segment.metadata.terms)]
