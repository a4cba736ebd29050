"""A read-only Whoosh codec over the NumPy arrays.

Whoosh sees one segment of the live units alone, numbered from 0. It counts deleted documents in its statistics, so
its scores would otherwise depend on how the collection was built.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from whoosh.codec import base
from whoosh.matching import ListMatcher
from whoosh.query.spans import Span
from whoosh.reading import TermInfo, TermNotFound

from trecqa.index import commits
from trecqa.index.levels import Level
from trecqa.index.whoosh.fields import WhooshFields
from trecqa.store import documents
from trecqa.store.database import Store
from trecqa.store.documents import Sentence, StoredDocument

Documents = Callable[[np.ndarray], Sequence[StoredDocument]]  # by their numbers in the index


class ArrayCodec(base.Codec):
    def __init__(self, level: Level, stored: Documents) -> None:
        self.fields, self.stored = WhooshFields.of(level), stored

    def terms_reader(self, storage: Any, segment: Any) -> base.TermsReader:
        return _TermsReader(self.fields)

    def per_document_reader(self, storage: Any, segment: Any) -> base.PerDocumentReader:
        return _Units(self.fields, self.stored)


class FolderCodec(ArrayCodec):
    """Opens the collection when Whoosh first says where its folder is."""

    def __init__(self, level_name: str) -> None:
        self.level_name = level_name

    def terms_reader(self, storage: Any, segment: Any) -> base.TermsReader:
        store = Store(Path(storage.folder).resolve().parent)
        transaction = commits.latest(store)
        db, index = transaction.__enter__()

        def stored(numbers: np.ndarray) -> list[StoredDocument]:
            ids = index.ids[numbers].tolist()
            return list(map(documents.by_ids(db, ids).__getitem__, ids))

        def close() -> None:
            transaction.__exit__(None, None, None)
            store.close()

        super().__init__(getattr(index, self.level_name), stored)
        return _TermsReader(self.fields, close)


class _TermsReader(base.TermsReader):
    def __init__(self, fields: WhooshFields, on_close: Callable[[], object] = lambda: None) -> None:
        self.fields, self._on_close = fields, on_close
        self.postings = lru_cache(256)(fields.postings)  # Whoosh asks several things of each term in turn

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return term[0] in self.fields.names and len(self.postings(*term)[0]) > 0

    def indexed_field_names(self) -> tuple[str, ...]:
        return self.fields.names

    def cursor(self, fieldname: str, fieldobj: Any) -> base.FieldCursor:
        return _Cursor(self.fields.lexicon(fieldname))

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return (term for name in self.fields.names for term in self.terms_from(name, b""))

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        lexicon = self.fields.lexicon(fieldname)
        for start in range(lexicon.searchsorted(np.array(prefix, lexicon.dtype)), len(lexicon), 256):
            yield from ((fieldname, term) for term in lexicon[start : start + 256].tolist())

    def items(self) -> Iterator[tuple[tuple[str, bytes], TermInfo]]:
        return (item for name in self.fields.names for item in self.items_from(name, b""))

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], TermInfo]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix) if term in self)

    def term_info(self, fieldname: str, text: bytes) -> TermInfo:
        numbers, tf = self.postings(fieldname, text)
        if not len(numbers):
            raise KeyError(text)
        lengths = self.fields.lengths(fieldname)[numbers].clip(1)
        facts = tf.sum(), len(numbers), lengths.min(), lengths.max(), tf.max(), numbers[0], numbers[-1]
        return TermInfo(*map(int, facts))

    def frequency(self, fieldname: str, text: bytes) -> int:
        return int(self.postings(fieldname, text)[1].sum())

    def doc_frequency(self, fieldname: str, text: bytes) -> int:
        return len(self.postings(fieldname, text)[0])

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> ListMatcher:
        if (term := (fieldname, text)) not in self:
            raise TermNotFound(f"{fieldname}:{text!r}")
        numbers, tf = self.postings(*term)
        positions = cache(partial(self.fields.positions, *term))  # read only for phrases and spans
        info = self.term_info(*term)
        return _Matcher(numbers.tolist(), tf.tolist(), positions, format_, scorer, term=term, terminfo=info)

    def close(self) -> None:
        self._on_close()


class _Matcher(ListMatcher):
    _i: int

    def value_as(self, astype: str) -> Any:
        return self._values()[self._i].tolist() if astype == "positions" else self.weight()

    def spans(self) -> list[Span]:
        return list(map(Span, self.value_as("positions")))

    def skip_to(self, id: int) -> None:
        self._i = bisect_left(self._ids, id, self._i)

    def copy(self) -> "_Matcher":
        return copy(self)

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
        after = key.endswith(b"\0") or len(key) > self._terms.itemsize
        self._at = int(
            self._terms.searchsorted(np.array(key, self._terms.dtype), "right" if after else "left")
        )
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
    def __init__(self, fields: WhooshFields, stored: Documents) -> None:
        self.fields, self.stored = fields, stored

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        level, unit = self.fields.level, self.fields.units[docnum : docnum + 1]
        [document] = self.stored(level.documents_of(unit))
        if level.name == "sentences":
            _, [number] = level.index.locate(unit)
            return {"docno": document.docno, "raw": Sentence(document, int(number)).raw}
        return {name: getattr(document, name) for name in ("docno", "date", "title", "text", "fields")}

    def doc_count(self) -> int:
        return self.fields.level.count

    doc_count_all = doc_count

    def has_deletions(self) -> bool:
        return False

    def is_deleted(self, docnum: int) -> bool:
        return False

    def deleted_docs(self) -> tuple[()]:
        return ()

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return self.fields.lengths(fieldname).item(docnum) or default

    def field_length(self, fieldname: str) -> int:
        return int(self.fields.lengths(fieldname).sum())

    def min_field_length(self, fieldname: str) -> int:
        return int(self.fields.lengths(fieldname).min()) if self.doc_count() else 0

    def max_field_length(self, fieldname: str) -> int:
        return int(self.fields.lengths(fieldname).max(initial=0))
