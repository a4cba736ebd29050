"""A run of documents, indexed together. Each document is a title span, then a span for each sentence."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from trecqa.index import quantities, structure
from trecqa.index.arrayfile import Arrays
from trecqa.index.field import Field
from trecqa.index.inverting import invert
from trecqa.index.values import Values
from trecqa.text.runs import offsets
from trecqa.text.tags import Tags, entity_tokens, tagged_tokens
from trecqa.text.tokens import Tokens, join, tokenize

_SLICE = 20_000  # sentences whose tags are held as Python objects at once
FILE_NAME = ""  # among a whole file's values; no reader gives a field this name
# Plain words find a document by these. Any other field may be a table's label, or the same for thousands.
METADATA = (FILE_NAME, "author", "keywords", "tags", "aliases", "sender", "recipient", "journal", "doi")


class NewDocument(NamedTuple):
    id: int
    docno: str
    date: str | None
    sentence_count: int
    path: str  # of a document that is a whole file, whose words are context for it
    structure: bytes
    fields: Mapping[str, str]


class Segment:
    def __init__(self, arrays: Arrays, tag_arrays: Arrays | None, deleted: np.ndarray) -> None:
        self.ids, self.docnos = arrays["ids"], arrays["docnos"]
        self.days = arrays["days"]  # by document: YYYYMMDD, or 0
        self.first_spans = arrays["first_spans"]  # by document, and one more: its title span
        self.structure = {name: arrays[name] for name in structure.COLUMNS}
        self.first_spans_of = {name: arrays[name] for name in ("sections", "passages")}
        self.raw, self.paths = Field(arrays, "raw"), Field(arrays, "paths")
        self.values, self.metadata = Values.load(arrays), Field(arrays, "metadata")
        # By span of `metadata`, which is one value: its document.
        self.metadata_owners = arrays["metadata_owners"]
        self.tags = tag_fields(tag_arrays) if tag_arrays else None
        self.live = np.isin(self.ids, deleted, invert=True) if len(deleted) else np.ones(len(self.ids), bool)

    @cached_property
    def document_of(self) -> np.ndarray:
        return _document_of(self.first_spans)

    @cached_property
    def stretch_of(self) -> np.ndarray:
        """By span: one number for each title and one for each text. A phrase lies within one of them."""
        stretches = 2 * self.document_of + 1
        stretches[self.first_spans[:-1]] -= 1
        return stretches

    @cached_property
    def lengths(self) -> np.ndarray:
        """By document, in tokens."""
        return np.diff(self.raw.tokens.starts[self.first_spans])

    @cached_property
    def sizes(self) -> np.ndarray:
        """By document: the tokens of its text and of its fields, and one so that an empty document counts."""
        return self.lengths + np.diff(self.values.words.starts[self.values.names.starts]) + 1

    @cached_property
    def live_size(self) -> int:
        return int(self.sizes[self.live].sum())


def build(entries: Sequence[NewDocument], tokens: Tokens) -> Arrays:
    first_spans = offsets([entry.sentence_count + 1 for entry in entries])
    arrays = {
        "ids": np.array([entry.id for entry in entries], np.int64),
        "docnos": np.array([entry.docno.encode() for entry in entries], bytes),
        "days": np.array([quantities.packed(entry.date) for entry in entries], np.int32),
        "first_spans": first_spans,
        **structure.unpack([entry.structure for entry in entries], first_spans),
    }
    values = Values.of(
        [{**e.fields, FILE_NAME: os.path.basename(e.path)} if e.path else e.fields for e in entries]
    )
    return _completed(arrays, tokens, tokenize([entry.path for entry in entries]), values)


def merge(segments: Sequence[Segment]) -> Arrays:
    """One segment of the live documents of several. Nothing is tokenised again."""
    parts = [(segment, segment.live[segment.document_of]) for segment in segments]
    arrays = {
        "ids": np.concatenate([segment.ids[segment.live] for segment in segments]),
        "docnos": np.concatenate([segment.docnos[segment.live] for segment in segments]),
        "days": np.concatenate([segment.days[segment.live] for segment in segments]),
        "first_spans": offsets(np.concatenate([np.diff(s.first_spans)[s.live] for s in segments])),
        **{
            name: np.concatenate([s.structure[name][live] for s, live in parts]) for name in structure.COLUMNS
        },
    }
    return _completed(
        arrays,
        join([segment.raw.tokens.keep(live) for segment, live in parts]),
        join([segment.paths.tokens.keep(segment.live) for segment in segments]),
        Values.joined([segment.values.keep(segment.live) for segment in segments]),
    )


def build_tags(spans: Iterable[Tags]) -> Arrays:
    tagged, entities, spans = [], [], iter(spans)
    while some := list(islice(spans, _SLICE)):
        tagged.append(tagged_tokens(some))
        entities.append(entity_tokens(some))
    return invert("tagged", join(tagged)) | invert("entities", join(entities))


def tag_fields(arrays: Arrays) -> dict[str, Field]:
    return {name: Field(arrays, name) for name in ("tagged", "entities")}


def _completed(arrays: Arrays, tokens: Tokens, paths: Tokens, values: Values) -> Arrays:
    """The arrays by document and by span, with all that is derived from the tokens."""
    searched = values.under(METADATA)
    owners = values.names.text_of()[searched]
    return (
        arrays
        | structure.first_spans(arrays["openings"], tokens.starts)
        | invert("raw", tokens, _document_of(arrays["first_spans"]))
        | invert("paths", paths, np.arange(len(arrays["ids"]), dtype=np.int32))
        | values.dump()
        | invert("metadata", values.words.keep(searched), owners)
        | {"metadata_owners": owners}
    )


def _document_of(first_spans: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(first_spans) - 1, dtype=np.int32), np.diff(first_spans))
