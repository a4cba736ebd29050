"""Embeddings cost more than all the rest of filtering, so each collection keeps those of its documents.

They are derived data, in a file of their own: when it cannot be used, they are only worked out again.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from trecqa.models.names import EMBEDDER, REVISIONS
from trecqa.store import privacy
from trecqa.store.paths import EMBEDDINGS

FILE_NAME = EMBEDDINGS
STORED = np.dtype("<f2")
_MODEL = REVISIONS[EMBEDDER]


def remembered(
    folder: Path, texts: Mapping[str, str], embed: Callable[[list[str]], np.ndarray]
) -> dict[str, np.ndarray]:
    """The embedding of each text, by its digest. Only those that the folder lacks are given to `embed`."""
    found = {}
    with suppress(sqlite3.DatabaseError, OSError), _opened(folder) as db:
        query = "SELECT digest, vector FROM embeddings WHERE model = ? AND digest IN (SELECT value FROM json_each(?))"
        for digest, vector in db.execute(query, [_MODEL, json.dumps(list(texts))]):
            found[digest] = np.frombuffer(vector, STORED)
    if missing := [digest for digest in texts if digest not in found]:
        found.update(zip(missing, embed([texts[digest] for digest in missing]).astype(STORED), strict=True))
        with suppress(sqlite3.DatabaseError, OSError), _opened(folder) as db:
            rows = [(digest, _MODEL, found[digest].tobytes()) for digest in missing]
            db.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", rows)
    return found


def forget_embeddings(folder: Path, kept: Iterable[str]) -> None:
    """Erase all but the embeddings of these digests. A file that cannot be cleaned is removed."""
    if not (folder / FILE_NAME).exists():
        return
    try:
        with _opened(folder) as db:
            query = (
                "DELETE FROM embeddings WHERE model != ? OR digest NOT IN (SELECT value FROM json_each(?))"
            )
            db.execute(query, [_MODEL, json.dumps(list(kept))])
            db.commit()
            db.execute("VACUUM")
    except sqlite3.DatabaseError:
        (folder / FILE_NAME).unlink()


@contextmanager
def _opened(folder: Path) -> Iterator[sqlite3.Connection]:
    privacy.make_file(folder / FILE_NAME, privacy.file_mode(folder))
    with closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS embeddings (digest TEXT PRIMARY KEY, model TEXT, vector BLOB)")
        yield db
