"""Keeps every command from writing over its inputs, which are found among its arguments."""

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

from trecqa.outputs import Guard, run_files

# Any other path is taken for an input, so a command that writes to it is refused at its first try.
_OUTPUTS = ("output", "clean", "csv")
_COLLECTIONS = ("index", "train")
_NAMES_OR_PATHS = ("pipeline", "ranker", "reader", "like")


def guarded(command: Callable[..., None], writes_run: bool) -> Callable[..., None]:
    """`--output` is checked before the command starts. A report also checks its other files itself."""

    @wraps(command)
    def run(**given: Any) -> None:
        _import_without_pandas()
        guard = Guard(*_inputs(given))
        if output := given.get("output"):
            guard.check(*(run_files(output) if writes_run else [output]))
        with guard.in_force():
            return command(**given)

    return run


def _import_without_pandas() -> None:
    """sqlite-utils imports pandas if it is installed, for a type that we never store: a third of a search's time."""
    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]
        try:
            import sqlite_utils  # noqa: F401
        finally:
            del sys.modules["pandas"]


def _inputs(given: Mapping[str, Any]) -> Iterator[Path | str]:
    for name, value in given.items():
        if value and name in _COLLECTIONS:
            from trecqa.store.database import locate

            yield locate(value)
        elif value and name not in _OUTPUTS:
            values = value if isinstance(value, list | tuple) else [value]
            yield from (each for each in values if isinstance(each, Path) or name in _NAMES_OR_PATHS)
