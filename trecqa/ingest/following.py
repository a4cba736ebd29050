"""What naming a path does to the paths that a collection follows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlite_utils import Database

from trecqa.store import roots, sources
from trecqa.store.paths import Globs, anchored
from trecqa.store.roots import RootOptions, Roots


def follow(db: Database, paths: Sequence[str], changes: Mapping[str, Any]) -> dict[str, RootOptions]:
    """Record these paths and their options. Gives the roots to refresh: these and any inside them, or else all."""
    changes = {name: anchored(value) if name != "columns" else value for name, value in changes.items()}
    chosen: Roots = {}
    for path in paths or [root for root, options in roots.load(db).items() if options and changes]:
        known, excluded = roots.load(db, path), Globs(changes.get("exclude", ()), path)
        # Naming a folder takes back what was removed from it, and a new exclusion ends what was named inside it.
        for root in [root for root in known if (excluded.match(root) if known[root] else paths)]:
            roots.drop(db, root)
            del known[root]
        old = known.get(path) or replace(
            next(iter(roots.above(db, path).values()), RootOptions()), exclude=()
        )
        new = replace(old, **changes)
        if new.columns != old.columns or list(new.exclude) != list(old.exclude):
            sources.read_again(db, path, only_archives=new.columns == old.columns)
        roots.save(db, path, new)
        chosen |= known | {path: new}
    return {
        root: options for root, options in sorted((chosen if paths else roots.load(db)).items()) if options
    }
