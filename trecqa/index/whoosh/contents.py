"""Whoosh's tables of contents, so that `whoosh.index.open_dir` opens a collection's `whoosh` folder.

They are pickles, so trecqa itself only writes them.
"""

from functools import cached_property
from pathlib import Path
from typing import Any

from whoosh.codec import base
from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC

from trecqa.index.whoosh.schema import schema_of


class LatestCommit(base.Segment):
    """All of a collection's segments as one, which its codec finds in the database beside the folder."""

    def __init__(self, level: str) -> None:
        super().__init__(level)
        self.level = level

    @cached_property
    def _codec(self) -> Any:
        from trecqa.index.whoosh.codec import FolderCodec

        return FolderCodec(self.level)

    def codec(self) -> Any:
        return self._codec

    def doc_count_all(self) -> int:
        return self._codec.fields.level.count

    def deleted_count(self) -> int:
        return 0


def write_contents(folder: Path, mode: int) -> None:
    storage = FileStorage(str(folder))
    for name, level in ("MAIN", "documents"), ("sentences", "sentences"):
        outdated = list(folder.glob(f"_{name}_*"))
        generation = TOC._latest_generation(storage, name) + 1
        TOC(schema_of(level), [LatestCommit(level)], generation).write(storage, name)
        for file in outdated:
            file.unlink(missing_ok=True)
        for file in folder.glob(f"_{name}_*"):
            file.chmod(mode)
