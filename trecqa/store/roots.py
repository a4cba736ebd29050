"""The paths that a collection follows, and the options that each was given."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache

from sqlite_utils import Database

from trecqa.readers.document import Columns
from trecqa.store.paths import is_url
from trecqa.store.sources import UNDER, under


@dataclass(frozen=True)
class RootOptions:
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    columns: Columns = field(default_factory=Columns)


Roots = dict[
    str, RootOptions | None
]  # None marks a path that was removed from a folder that is still followed


def load(db: Database, path: str | None = None) -> Roots:
    """All of them, or those at or under a path."""
    query = f"SELECT path, options FROM roots WHERE {UNDER if path else 'true'} ORDER BY path"
    return {
        root: text and _options(text) for root, text in db.conn.execute(query, under(path) if path else ())
    }


def save(db: Database, path: str, options: RootOptions | None) -> None:
    db.conn.execute("REPLACE INTO roots VALUES (?, ?)", [path, options and json.dumps(asdict(options))])


def drop(db: Database, path: str) -> None:
    db.conn.execute("DELETE FROM roots WHERE path = ?", [path])
    db.conn.execute("DELETE FROM meta WHERE key = ?", [path])  # where a feed keeps its conditions


def above(db: Database, path: str) -> dict[str, RootOptions]:
    """The followed folders that hold the path, nearest first."""
    found = {}
    while not is_url(path) and (parent := os.path.dirname(path)) != path:
        path = parent
        for (text,) in db.conn.execute(
            "SELECT options FROM roots WHERE path = ? AND options NOT NULL", [path]
        ):
            found[path] = _options(text)
    return found


@lru_cache
def _options(text: str) -> RootOptions:
    given = json.loads(text)
    return RootOptions(tuple(given["include"]), tuple(given["exclude"]), Columns(**given["columns"]))
