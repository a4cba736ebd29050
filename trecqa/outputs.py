"""Writing a user's file: whole or not at all, and never over what a command reads."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TextIO

from trecqa.errors import CollectionError, InputError
from trecqa.store.paths import DATABASE, is_collection_file, is_url

Identity = tuple[int, int] | str  # a file's device and inode or, while it does not exist, its real path


def settings_path(run_path: Path) -> Path:
    return run_path.parent / f"{run_path.name}.settings.json"


def record_path(run_path: Path) -> Path:
    return run_path.parent / f"{run_path.name}.snapshots.jsonl"


def run_files(run_path: Path) -> list[Path]:
    """A run and its side files."""
    return [run_path, settings_path(run_path), record_path(run_path)]


class Guard:
    """What a command reads, and so must not replace: files, folders of files, and collections."""

    def __init__(self, *inputs: str | os.PathLike[str] | None) -> None:
        self._inputs = [Path(path) for path in inputs if path]

    def check(self, *outputs: Path, new_folder: Path | None = None) -> None:
        """Refuse any output that cannot or must not be written. `new_folder` may be made to hold some."""
        taken = {_identity(folder) for path in outputs for folder in _real(path).parents}
        for path in outputs:
            identity = _identity(_real(path))
            if cause := _unwritable(path, new_folder) or self._loss(path, identity):
                raise InputError(f"cannot write {path}: {cause}")
            if identity in taken:
                raise InputError(f"cannot write {path}: another output of this command goes there")
            taken.add(identity)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Every file that is written meanwhile passes this guard, whether or not it was checked before."""
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)

    def _loss(self, path: Path, identity: Identity) -> str | None:
        what = "a part of a collection" if is_collection_file(str(path)) else self._read.get(identity)
        if not what and isinstance(identity, tuple):  # a file that does not exist has not been indexed
            what = self._indexed.get(identity)
        return what and f"it would replace {what}; write to another file"

    @cached_property
    def _read(self) -> dict[Identity, str]:
        found = {}
        for path in self._inputs:
            if os.path.isfile(database := path / DATABASE):
                found[_identity(database)] = "a part of a collection"
            elif os.path.isdir(path):
                found |= {_identity(file): f"the input {file}" for file in path.glob("*")}
            else:
                sides = [*run_files(path)[1:], *run_files(_real(path))[1:]]
                found |= {_identity(side): f"a side file of the input {path}" for side in sides}
                found[_identity(path)] = f"the input {path}"
        return found

    @cached_property
    def _indexed(self) -> dict[Identity, str]:
        """Each source is looked at, since it may be a link to the output."""
        found: dict[Identity, str] = {}
        for folder in dict.fromkeys(_real(path) for path in self._inputs if os.path.isfile(path / DATABASE)):
            from trecqa.store import sources
            from trecqa.store.database import Store

            # A collection that cannot be opened is the command's to report.
            with suppress(CollectionError), closing(Store(folder)) as store, store.reading() as db:
                what = f"a file that the collection {folder} has indexed"
                found |= {_identity(path): what for path in sources.paths(db).values() if not is_url(path)}
        return found


_in_force: ContextVar[Guard] = ContextVar("guard")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def _identity(path: str | Path) -> Identity:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def _unwritable(path: Path, new_folder: Path | None) -> str | None:
    if any(os.path.exists(each) and not os.path.isfile(each) for each in (path, _real(path))):
        return "it is a folder, a pipe or a device; name a file"
    folder = _real(path).parent
    if new_folder and folder == _real(new_folder):
        folder = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not os.path.isdir(folder):
        return f"there is no folder {folder}"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"the folder {folder} is not writable"


@contextmanager
def whole_file(path: Path) -> Iterator[TextIO]:
    """Write to a draft that replaces `path` only once it is complete."""
    _in_force.get(Guard()).check(path)
    target = _real(path)  # through a link, not over it
    draft = target.with_name(f".trecqa-{os.urandom(8).hex()}.part")
    try:
        mode = target.stat().st_mode & 0o600 if target.exists() else 0o666
        with open(
            draft, "x", encoding="utf-8", newline="", opener=lambda name, flags: os.open(name, flags, mode)
        ) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            _copy_permissions(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(old: Path, draft: Path) -> None:
    status = old.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):  # a member of the group may keep the group, and only root the owner
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    if draft.stat().st_gid == status.st_gid:
        shutil.copystat(old, draft)  # unlike chmod, with the access control list
        os.utime(draft)
    else:  # another group may do only what everyone could
        draft.chmod(status.st_mode & (0o707 | (status.st_mode & 0o7) << 3))
