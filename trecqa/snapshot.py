"""One commit of a collection: its index, and the stored text that the index points into."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import proxy

import numpy as np
from sqlite_utils import Database

from trecqa.errors import CollectionError, InputError
from trecqa.index import commits
from trecqa.index.levels import Index
from trecqa.index.weighting import Weighting, weighting
from trecqa.store import documents, sources, tagged
from trecqa.store.database import Store
from trecqa.store.documents import Sentence, StoredDocument
from trecqa.store.meta import setting
from trecqa.store.paths import Globs, absolute, anchored
from trecqa.text.tags import Tags
from trecqa.text.terms import stem, words

if TYPE_CHECKING:
    from trecqa.vocab.vocabulary import Vocabulary


class Files(NamedTuple):
    """What holds the documents. A record may move between files, so the index does not say."""

    places: list[tuple[str, str]]  # the path, and the member or attachment if any
    documents: np.ndarray  # those of the first place, then of the next
    counts: np.ndarray  # by place: how many of `documents` are its own


class Snapshot:
    """Documents go by their numbers in the index. Threads may share a snapshot's methods."""

    def __init__(self, folder: Path, db: Database, index: Index) -> None:
        self.folder, self.db, self.index = folder, db, index
        self._lock = threading.RLock()
        self._vocabulary: Vocabulary | None = None

    def documents(self, numbers: np.ndarray | Sequence[int]) -> list[StoredDocument]:
        if not len(numbers):
            return []
        ids = self.index.ids[np.asarray(numbers, np.intp)].tolist()
        with self._lock:
            found = documents.by_ids(self.db, ids)
        try:
            return [found[id] for id in ids]
        except KeyError:
            raise CollectionError(
                f"the index of {self.folder} does not match its database; run `trecqa check --rebuild`"
            ) from None

    def sentences(self, spans: np.ndarray) -> list[Sentence]:
        owners, numbers = self.index.locate(spans)
        return list(map(Sentence, self.documents(owners), numbers.tolist()))

    def tags(self, sentences: Sequence[Sentence], pipeline: str) -> list[Tags]:
        """A sentence that is not tagged yet is tagged here, in memory: reading never writes."""
        with self._lock:
            stored = [tagged.of_sentence(self.db, s.document.id, s.number) for s in sentences]
        fresh: Iterator[Tags] = iter(())
        if missing := [sentence.raw for sentence, tags in zip(sentences, stored, strict=True) if not tags]:
            fresh = iter(self.tag(missing, pipeline))
        return [tags or next(fresh) for tags in stored]

    def tag(self, texts: Sequence[str], pipeline: str) -> list[Tags]:
        """The tags that these sentences would have in this collection."""
        from trecqa.models.tagger import tag
        from trecqa.vocab.entities import complete

        found = tag(pipeline, texts)
        with self._lock:
            entities = complete(self.db, texts, [tags.entities for tags in found])
        return [Tags(tags.tagged, completed) for tags, completed in zip(found, entities, strict=True)]

    @contextmanager
    def vocabulary(self) -> Iterator["Vocabulary | None"]:
        """The collection's vocabularies, if it has any. Other threads wait for the database while it is open."""
        with self._lock:
            if self._vocabulary is None and (version := setting(self.db, "vocabulary")):
                from trecqa.vocab.vocabulary import Vocabulary

                self._vocabulary = Vocabulary(self.db, version)
            yield self._vocabulary

    def weighting(self, chosen: object) -> Weighting:
        """By its name, or from a Whoosh `WeightingModel`, which may read the stored documents."""
        if isinstance(chosen, str) and not chosen.lower().startswith(("pl2", "dfree")):
            return weighting(chosen)
        from trecqa.index.whoosh.models import named
        from trecqa.index.whoosh.scoring import WhooshWeighting

        model = named(chosen.lower().replace(" ", "")) if isinstance(chosen, str) else chosen
        return WhooshWeighting(model, self.documents)

    def number(self, docno: str) -> int | None:
        with self._lock:
            id = documents.id_of(self.db, docno.encode(errors="replace").decode())
        return None if id is None else int(self.index.ids.searchsorted(id))

    def listed(self, docnos: Iterable[str]) -> np.ndarray:
        """The documents in a list of docnos, each once and in its order. Docnos that we lack are passed over."""
        numbers = map(self.number, dict.fromkeys(docnos))
        return np.array([number for number in numbers if number is not None], np.intp)

    def lacking(self, lists: Mapping[str, Iterable[str]]) -> list[str]:
        """The docnos in some lists that are no document's."""
        self.check_listed(lists.values())
        listed = dict.fromkeys(docno for docnos in lists.values() for docno in docnos)
        return [docno for docno in listed if self.number(docno) is None]

    def check_listed(self, lists: Iterable[Iterable[str]]) -> None:
        """Lists with none of our docnos are another collection's, and would make an empty run."""
        listed = [docno for docnos in lists for docno in docnos]
        if listed and all(self.number(docno) is None for docno in listed):
            raise InputError(
                f"{self.folder} has none of the listed documents, such as {listed[0]}; "
                "`trecqa search --json` shows how it spells its docnos"
            )

    def resolve(self, name: str) -> int:
        """The document with this docno, or else the only one in the file of this path."""
        if (number := self.number(name)) is not None:
            return number
        with self._lock, suppress(InputError):  # no path could be spelt so
            if id := sources.only_document(self.db, absolute(name)):
                return int(self.index.ids.searchsorted(id))
        raise InputError(f"there is no document {name!r} in {self.folder}; `trecqa search` shows docnos")

    def stream_order(self) -> np.ndarray:
        """Every document: by date, then source, then place in the source."""
        with self._lock:
            return self._numbers(documents.stream_order(self.db))

    def from_sources(self, globs: Sequence[str]) -> np.ndarray:
        """By document: whether a source that matches one of the globs holds it."""
        matcher = Globs(anchored(globs))
        with self._lock:
            chosen = [id for id, path in sources.paths(self.db).items() if matcher.match(path)]
            if not chosen:
                raise InputError(f"no source in {self.folder} matches {' or '.join(globs)}")
            return self.mask(self._numbers(sources.held_by(self.db, chosen)))

    def files(self) -> Files:
        def read() -> Files:
            with self._lock:
                rows = sources.files(self.db)
            lists = [listed for _, _, listed in rows]  # of ids, with commas between
            ids = np.fromstring(",".join(lists), np.int64, sep=",")
            counts = np.array([listed.count(",") + 1 for listed in lists], np.intp)
            return Files(
                [(path, member) for path, member, _ in rows], self.index.ids.searchsorted(ids), counts
            )

        return self.index.documents.derived(Files, read)

    @cached_property
    def above(self) -> str:
        """The folder above the one that holds all files. What comes after it in a path is context for a document."""
        with self._lock:
            return os.path.dirname(sources.common_folder(self.db))

    @property
    def shared_stems(self) -> list[str]:
        """Those that every path begins with."""
        return stem(words(self.above))

    def mask(self, numbers: Iterable[int]) -> np.ndarray:
        mask = np.zeros(self.index.documents.size, bool)
        mask[np.fromiter(numbers, np.intp)] = True
        return mask

    def _numbers(self, ids: Sequence[int]) -> np.ndarray:
        return self.index.ids.searchsorted(np.array(ids, np.int64))


class Snapshots:
    def __init__(self, store: Store) -> None:
        self.store = store
        # Whoosh's tables of contents name our modules, which a release may move.
        store.before_migration = partial(commits.write_contents, proxy(store))

    @contextmanager
    def latest(self) -> Iterator[Snapshot]:
        with commits.latest(self.store) as (db, index):
            yield Snapshot(self.store.folder, db, index)
