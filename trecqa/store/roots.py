"""The paths that a collection follows, and the options that each was given."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache

from sqlite_utils import Database

from trecqa.readers.document import Columns
from trecqa.store.paths import inside, is_url
from trecqa.store.sources import UNDER, under


@dataclass(frozen=True)
class RootOptions:
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    columns: Columns = field(default_factory=Columns)


def load(db: Database, path: str | None = None) -> dict[str, RootOptions]:
    """All of them, or those at or under a path."""
    query = f"SELECT path, options FROM roots WHERE options NOT NULL AND {UNDER if path else 'true'} ORDER BY path"
    return {root: _options(text) for root, text in db.conn.execute(query, under(path) if path else ())}


def save(db: Database, path: str, options: RootOptions) -> None:
    db.conn.execute("REPLACE INTO roots VALUES (?, ?)", [path, json.dumps(asdict(options))])
    db.conn.executemany(
        "DELETE FROM roots WHERE path = ?", [[inside(root) + hashed(path)] for root in _parents(path)]
    )


def hashed(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()


def keep_out(db: Database, path: str) -> None:
    """Leave a path out of the followed folders that hold it, until it is saved again. Only its hash is stored."""
    for root in above(db, path):
        db.conn.execute("REPLACE INTO roots VALUES (?, NULL)", [inside(root) + hashed(path)])


def kept_out(db: Database) -> set[str]:
    """The hashes of those paths."""
    return {
        os.path.basename(path) for (path,) in db.conn.execute("SELECT path FROM roots WHERE options IS NULL")
    }


def drop_under(db: Database, path: str) -> None:
    """Forget the roots at or under a path, and what was kept out of them."""
    for root in load(db, path):
        drop(db, root)
    db.conn.execute(f"DELETE FROM roots WHERE {UNDER}", under(path))


def drop(db: Database, path: str) -> None:
    db.conn.execute("DELETE FROM roots WHERE path = ?", [path])
    db.conn.execute("DELETE FROM meta WHERE key = ?", [path])  # where a feed keeps its state and login


def above(db: Database, path: str) -> dict[str, RootOptions]:
    """The followed folders that hold the path, nearest first."""
    query = "SELECT path, options FROM roots WHERE path = ? AND options NOT NULL"
    return {
        root: _options(text) for parent in _parents(path) for root, text in db.conn.execute(query, [parent])
    }


def _parents(path: str) -> Iterator[str]:
    while not is_url(path) and (parent := os.path.dirname(path)) != path:
        yield (path := parent)


@lru_cache
def _options(text: str) -> RootOptions:
    given = json.loads(text)
    return RootOptions(tuple(given["include"]), tuple(given["exclude"]), Columns(**given["columns"]))
