"""Finding a report's inputs: those that the user names, and those that a run's settings do."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from trecqa.errors import TrecqaError
from trecqa.outputs import Guard
from trecqa.report.page import encodable
from trecqa.snapshot import Snapshot, Snapshots
from trecqa.store.database import Store, locate
from trecqa.trec.runs import read_settings

Found = TypeVar("Found")

_PATH_SETTINGS = ("index", "train", "questions", "topics", "within", "examples", "feedback")


@dataclass(frozen=True)
class Notes:
    """What is said at the top of a page, gathered as the inputs are read."""

    mismatches: list[str] = field(default_factory=list)  # inputs that may not fit each other
    omissions: list[str] = field(default_factory=list)  # what the page leaves out

    def in_order(self) -> list[str]:
        return list(dict.fromkeys(self.mismatches + self.omissions))


def guard_of(runs: Sequence[Path], *given: Path | None) -> Guard:
    saved = [own[name] for own in map(read_settings, runs) for name in _PATH_SETTINGS if own.get(name)]
    return Guard(*runs, *given, *map(str, saved))


@contextmanager
def snapshot_of(folder: Path) -> Iterator[Snapshot]:
    with closing(Store(locate(folder))) as store, Snapshots(store).latest() as snapshot:
        yield snapshot


def run_names(paths: Sequence[Path]) -> dict[str, Path]:
    """Each run under its file's name, or under its path where two share a name."""
    counts = Counter(path.name for path in set(paths))
    return {encodable(path.name if counts[path.name] == 1 else str(path)): path for path in paths}


def given_or_saved(
    read: Callable[[Path], Found], given: Path | None, saved: Iterable[object], notes: Notes
) -> Found | None:
    """An input that the user gave must be readable. One that a run's settings name may have moved since."""
    if given:
        return read(given)
    for path in dict.fromkeys(Path(str(name)) for name in saved if name):
        try:
            return read(path)
        except TrecqaError as error:
            notes.omissions.append(f"An input named in a run's settings is not used: {error}")
    return None
