"""A level as a Whoosh index, reader or searcher. Unlike `open_dir`, these unpickle nothing."""

from pathlib import Path
from typing import Any, NoReturn

from whoosh import index, scoring, searching
from whoosh.filedb.filestore import FileStorage
from whoosh.reading import SegmentReader

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.whoosh.codec import ArrayCodec, Documents
from trecqa.index.whoosh.contents import LatestCommit
from trecqa.index.whoosh.models import DFRee
from trecqa.index.whoosh.schema import schema_of


class Searcher(searching.Searcher):
    def __init__(self, reader: SegmentReader, weighting: Any = scoring.BM25F, **options: Any) -> None:
        is_dfree = scoring.DFree in (weighting, type(weighting))
        super().__init__(reader, DFRee() if is_dfree else weighting, **options)


class WhooshIndex(index.Index):
    """Each reader and searcher holds the commit that was the latest when it opened, until it is closed."""

    def __init__(self, folder: Path, level: str) -> None:
        self.storage, self.indexname = FileStorage(str(folder), readonly=True), level
        self.schema = schema_of(level)

    def reader(self, reuse: Any = None) -> SegmentReader:
        return SegmentReader(self.storage, self.schema, LatestCommit(self.indexname))

    def searcher(self, **options: Any) -> Searcher:
        return Searcher(self.reader(), fromindex=self, **options)

    def is_empty(self) -> bool:
        return not self.doc_count()

    def writer(self, **options: Any) -> NoReturn:
        raise InputError("this Whoosh index is read-only; add documents with Collection.index")


def reader_of(level: Level, stored: Documents) -> SegmentReader:
    """Over a commit that is open already."""
    return SegmentReader(
        None, schema_of(level.name), LatestCommit(level.name), codec=ArrayCodec(level, stored)
    )
