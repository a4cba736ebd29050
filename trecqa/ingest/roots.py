"""The paths that a collection follows, and the options that each was given."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from trecqa.ingest.reconcile import UNDER, under
from trecqa.readers.document import Columns
from trecqa.store.paths import Globs, anchored, is_url


@dataclass(frozen=True)
class Options:
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    columns: Columns = field(default_factory=Columns)


Roots = dict[str, Options | None]  # None marks a path that was removed from a folder that is still followed


def load(db: Database, path: str | None = None) -> Roots:
    """All of them, or those at or under a path."""
    query = f"SELECT * FROM roots WHERE {UNDER if path else 'true'} ORDER BY path"
    return {
        root: text and _options(text) for root, text in db.conn.execute(query, under(path) if path else ())
    }


def save(db: Database, path: str, options: Options | None) -> None:
    db.conn.execute("REPLACE INTO roots VALUES (?, ?)", [path, options and json.dumps(asdict(options))])


def drop(db: Database, path: str) -> None:
    db.conn.execute("DELETE FROM roots WHERE path = ?", [path])
    db.conn.execute("DELETE FROM meta WHERE key = ?", [path])  # where a feed keeps its conditions


def above(db: Database, path: str) -> dict[str, Options]:
    """The followed folders that hold the path, nearest first."""
    found = {}
    while not is_url(path) and (parent := os.path.dirname(path)) != path:
        path = parent
        for (text,) in db.conn.execute(
            "SELECT options FROM roots WHERE path = ? AND options NOT NULL", [path]
        ):
            found[path] = _options(text)
    return found


def follow(db: Database, paths: Sequence[str], changes: Mapping[str, Any]) -> dict[str, Options]:
    """Record these paths and their options. Gives the roots to refresh: these and any inside them, or else all."""
    changes = {name: anchored(value) if name != "columns" else value for name, value in changes.items()}
    chosen: Roots = {}
    for path in paths or [root for root, options in load(db).items() if options and changes]:
        known, excluded = load(db, path), Globs(changes.get("exclude", ()), path)
        # Naming a folder takes back what was removed from it, and a new exclusion ends what was named inside it.
        for root in [root for root in known if (excluded.match(root) if known[root] else paths)]:
            drop(db, root)
            del known[root]
        old = known.get(path) or replace(next(iter(above(db, path).values()), Options()), exclude=())
        new = replace(old, **changes)
        if new.columns != old.columns or list(new.exclude) != list(old.exclude):
            archives = "id IN (SELECT source FROM holdings WHERE member != '')"
            affected = archives if new.columns == old.columns else "true"
            db.execute(f"UPDATE sources SET ctime = NULL WHERE {UNDER} AND {affected}", under(path))
        save(db, path, new)
        chosen |= known | {path: new}
    return {root: options for root, options in sorted((chosen if paths else load(db)).items()) if options}


@lru_cache
def _options(text: str) -> Options:
    given = json.loads(text)
    return Options(tuple(given["include"]), tuple(given["exclude"]), Columns(**given["columns"]))
