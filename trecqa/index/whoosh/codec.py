"""A read-only Whoosh codec over the NumPy arrays. Whoosh sees one segment, however many there are."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from whoosh.codec import base
from whoosh.matching import ListMatcher
from whoosh.query.spans import Span
from whoosh.reading import SegmentReader, TermInfo, TermNotFound

from trecqa.index import commits
from trecqa.index.field import Field, find
from trecqa.index.levels import Index, Level
from trecqa.index.segment import Segment
from trecqa.index.whoosh.contents import LatestCommit
from trecqa.index.whoosh.schema import document_schema
from trecqa.store import documents
from trecqa.store.database import Store
from trecqa.text.tokens import TERM, vocabulary

_FIELDS = {
    "documents": ("metadata", "text", "title", "words"),
    "sentences": ("entities", "raw", "tagged", "words"),
}
_GAP = (
    1000  # positions between a title, its text and each value of its metadata, so that no phrase spans them
)


def word_reader(index: Index) -> SegmentReader:
    """A Whoosh reader for looking words up in the `words` field."""
    return SegmentReader(
        None, document_schema(), LatestCommit("documents"), codec=ArrayCodec(index.documents)
    )


class ArrayCodec(base.Codec):
    def __init__(self, level: Level, stored: Callable[[int], dict[str, Any]] = lambda unit: {}) -> None:
        self.level, self.stored = level, stored

    def terms_reader(self, storage: Any, segment: Any) -> base.TermsReader:
        return _TermsReader(self.level)

    def per_document_reader(self, storage: Any, segment: Any) -> base.PerDocumentReader:
        return _Units(self.level, self.stored)


class FolderCodec(ArrayCodec):
    """Opens the collection when Whoosh first says where its folder is."""

    def __init__(self, level_name: str) -> None:
        self.level_name = level_name

    def terms_reader(self, storage: Any, segment: Any) -> base.TermsReader:
        self._transaction = commits.latest(Store(Path(storage.folder).resolve().parent))
        self._db, index = self._transaction.__enter__()
        super().__init__(getattr(index, self.level_name), self._stored)
        return _TermsReader(self.level, lambda: self._transaction.__exit__(None, None, None))

    def _stored(self, unit: int) -> dict[str, Any]:
        index, [owner] = self.level.index, self.level.documents_of(np.array([unit]))
        [document] = documents.by_ids(self._db, [int(index.ids[owner])]).values()
        if self.level_name == "sentences":
            sentence = documents.Sentence(document, unit - int(index.first_spans[owner]) - 1)
            return {"docno": document.docno, "raw": sentence.raw}
        return {name: getattr(document, name) for name in ("docno", "date", "title", "text", "fields")}


class _TermsReader(base.TermsReader):
    def __init__(self, level: Level, on_close: Callable[[], object] = lambda: None) -> None:
        self.level, self._on_close = level, on_close
        self.lexicon, self.occurrences = cache(self._lexicon), cache(self._occurrences)

    def _lexicon(self, name: str) -> np.ndarray:
        if name == "words" and self.level.name == "documents":
            return self.level.index.words
        fields = (field for segment in self.level.index.segments for field in self._fields(segment, name))
        terms = (field.tokens.words if name == "words" else field.terms for field in fields)
        return vocabulary(np.concatenate([np.empty(0, TERM), *terms]))[0]

    def _occurrences(self, name: str, term: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The unit of each occurrence in a live one, and its position there."""
        found, key = [np.empty((2, 0), int)], np.array([term], TERM)
        for segment, first_unit in self.level.parts:
            for field in self._fields(segment, name):
                [id] = find(field.tokens.words if name == "words" else field.terms, key)
                words = np.array([id]) if name == "words" else np.flatnonzero(field.term_of_word == id)
                units, places = self._located(segment, field, name, field.occurrences(words[words >= 0]))
                found.append(np.stack([units + first_unit, places])[:, self.level.live[units + first_unit]])
        units, places = np.concatenate(found, axis=1)
        order = units.argsort(kind="stable")
        return units[order], places[order]

    def _located(
        self, segment: Segment, field: Field, name: str, positions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        spans, starts = field.spans_at(positions), field.tokens.starts
        if self.level.name == "sentences":
            return spans, (positions - starts[spans]) // (2 if name == "tagged" else 1)
        if field is segment.metadata:  # its values follow the text
            owners = segment.metadata_owners[spans]
            origins = segment.metadata_owners.searchsorted(owners)
            return owners, segment.lengths[owners] + positions - starts[origins] + _GAP * (
                2 + spans - origins
            )
        owners = segment.document_of[spans]
        origins = segment.first_spans[owners]
        places, keep = positions - starts[origins] + _GAP * (spans != origins), spans == origins
        return (owners[keep], places[keep]) if name == "title" else (owners, places)

    def _fields(self, segment: Segment, name: str) -> list[Field]:
        if name in ("tagged", "entities"):
            return [segment.tags[name]] if segment.tags else []
        if name == "words" and self.level.name == "documents":
            return [segment.raw, segment.metadata]
        return [segment.metadata if name == "metadata" else segment.raw]

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return term[0] in self.indexed_field_names() and len(self.occurrences(*term)[0]) > 0

    def indexed_field_names(self) -> tuple[str, ...]:
        return _FIELDS[self.level.name]

    def cursor(self, fieldname: str, fieldobj: Any) -> base.FieldCursor:
        return _Cursor(self.lexicon(fieldname))

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return (term for name in self.indexed_field_names() for term in self.terms_from(name, b""))

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        lexicon = self.lexicon(fieldname)
        for start in range(lexicon.searchsorted(np.array(prefix, TERM)), len(lexicon), 256):
            yield from ((fieldname, term) for term in lexicon[start : start + 256].tolist())

    def items(self) -> Iterator[tuple[tuple[str, bytes], TermInfo]]:
        return (item for name in self.indexed_field_names() for item in self.items_from(name, b""))

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], TermInfo]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix) if term in self)

    def term_info(self, fieldname: str, text: bytes) -> TermInfo:
        units, tf = np.unique(self.occurrences(fieldname, text)[0], return_counts=True)
        if not len(units):
            raise KeyError(text)
        lengths = self.level.lengths[units]
        facts = tf.sum(), len(units), lengths.min(), lengths.max(), tf.max(), units[0], units[-1]
        return TermInfo(*map(int, facts))

    def frequency(self, fieldname: str, text: bytes) -> int:
        return self.term_info(fieldname, text).weight()

    def doc_frequency(self, fieldname: str, text: bytes) -> int:
        return self.term_info(fieldname, text).doc_frequency()

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> ListMatcher:
        if (fieldname, text) not in self:
            raise TermNotFound(f"{fieldname}:{text!r}")
        owners, places = self.occurrences(fieldname, text)
        units, first, tf = np.unique(owners, return_index=True, return_counts=True)
        return _Matcher(
            units.tolist(), tf.tolist(), np.split(places, first[1:]), format_, scorer, term=(fieldname, text)
        )

    def close(self) -> None:
        self._on_close()


class _Matcher(ListMatcher):
    def spans(self) -> list[Span]:
        return [Span(position) for position in self._values[self._i].tolist()]

    def supports_block_quality(self) -> bool:
        return False  # Whoosh's skipping by quality can change the top hit with the limit

    def replace(self, minquality: float = 0) -> Any:
        return super().replace()

    def max_quality(self) -> float:
        return float("inf")


class _Cursor(base.FieldCursor):
    def __init__(self, terms: np.ndarray) -> None:
        self._terms, self._at = terms, 0

    def find(self, string: str) -> str | None:
        key = string.encode(errors="surrogatepass")
        # NumPy drops trailing NULs, which is how Whoosh asks for the term after a given one.
        after = key.endswith(b"\0") or len(key) > TERM.itemsize
        self._at = int(self._terms.searchsorted(np.array(key, TERM), "right" if after else "left"))
        return self.text()

    def first(self) -> str | None:
        return self.find("")

    def next(self) -> str | None:
        self._at += 1
        return self.text()

    def is_valid(self) -> bool:
        return self._at < len(self._terms)

    def text(self) -> str | None:
        return self._terms[self._at].decode(errors="ignore") if self.is_valid() else None


class _Units(base.PerDocumentReader):
    def __init__(self, level: Level, stored: Callable[[int], dict[str, Any]]) -> None:
        self.level, self.stored_fields = level, stored

    def doc_count(self) -> int:
        return self.level.count

    def doc_count_all(self) -> int:
        return self.level.size

    def has_deletions(self) -> bool:
        return self.level.count < self.level.size

    def is_deleted(self, docnum: int) -> bool:
        return docnum < self.level.size and not self.level.live[docnum]  # Whoosh asks one past the end

    def deleted_docs(self) -> tuple[()]:
        return ()  # Whoosh asks only to filter postings, and ours are filtered already

    @cached_property
    def _lengths(self) -> np.ndarray:
        return self.level.lengths[self.level.live]

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return int(self.level.lengths[docnum])

    def field_length(self, fieldname: str) -> int:
        return int(self._lengths.sum())

    def min_field_length(self, fieldname: str) -> int:
        return int(self._lengths.min(initial=1))

    def max_field_length(self, fieldname: str) -> int:
        return int(self._lengths.max(initial=1))
