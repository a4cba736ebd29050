"""What naming a path does to the paths that a collection follows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlite_utils import Database

from trecqa.readers.document import USUAL_COLUMNS, Columns
from trecqa.store import roots, sources
from trecqa.store.paths import Globs, anchored
from trecqa.store.roots import RootOptions


def follow(db: Database, paths: Sequence[str], changes: Mapping[str, Any]) -> dict[str, RootOptions]:
    """Record these paths and their options. Gives the roots to refresh: these and any inside them, or else all."""
    given: dict[str, Any] = {
        name: anchored(value) if name != "columns" else value for name, value in changes.items()
    }
    # Exclusions add up, until an empty one, or none, clears them.
    adds = "exclude" in changes and bool(given["exclude"]) and all(changes["exclude"])
    chosen: dict[str, RootOptions] = {}
    for path in paths or (list(roots.load(db)) if changes else []):
        known, excluded = roots.load(db, path), Globs(given.get("exclude", ()), path)
        if not (paths or path in known):
            continue
        for root in list(filter(excluded.match, known)):  # a new exclusion ends what was named inside it
            roots.drop(db, root)
            del known[root]
        inherited = next(iter(roots.above(db, path).values()), RootOptions())
        old = known.get(path) or replace(inherited, exclude=())
        new = replace(old, **given)
        if "columns" in given:
            new = replace(new, columns=_merged(old.columns, given["columns"]))
        if adds:
            new = replace(new, exclude=list(dict.fromkeys([*old.exclude, *new.exclude])))
        if new.columns != old.columns or list(new.exclude) != list(old.exclude):
            sources.read_again(db, path, only_archives=new.columns == old.columns)
        roots.save(db, path, new)
        chosen |= known | {path: new}
    return dict(sorted((chosen if paths else roots.load(db)).items()))


def _merged(old: Columns, given: Columns) -> Columns:
    """Each column is remembered by itself. An empty name goes back to guessing that one, and no names, all."""
    named = {role: name or None for role, name in asdict(given).items() if name is not None}
    return replace(old, **named) if named else USUAL_COLUMNS
