"""Who may read a collection. It starts as its owner's alone, and each later file gets the mode of the database."""

import os
import shlex
import stat
from contextlib import suppress
from pathlib import Path

from trecqa.store.paths import DATABASE, EMBEDDINGS, INDEX_FOLDER, INDEX_SUFFIX, OWN_NAMES


def file_mode(folder: Path) -> int:
    try:
        return (folder / DATABASE).stat().st_mode & 0o666 | 0o600
    except FileNotFoundError:
        return 0o600


def make_file(path: Path, mode: int) -> None:
    """One that exists is not opened, since closing a file drops all of the process's SQLite locks on it."""
    with suppress(FileExistsError):
        path.touch(mode, exist_ok=False)
        path.chmod(mode)  # whatever the umask


def make_folder(path: Path, mode: int) -> None:
    """For files of this mode."""
    mode |= (mode & 0o444) >> 2
    with suppress(FileExistsError):
        path.mkdir(mode, parents=True)
        path.chmod(mode)


def exposure(folder: Path) -> str | None:
    """If other accounts can read the collection: a line that says so, and what to type."""
    if os.name != "posix" or not folder.stat().st_mode & (stat.S_IXGRP | stat.S_IXOTH):
        return None
    entries = sorted(folder.iterdir())
    own = [path for path in entries if path.name in OWN_NAMES]
    texts = [folder / DATABASE, *folder.glob(f"{INDEX_FOLDER}/*{INDEX_SUFFIX}"), *folder.glob(EMBEDDINGS)]
    if not any(path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH) for path in texts):
        return None
    targets = [folder] if own == entries else own
    quoted = shlex.join(map(str, targets))
    return f"other accounts can read this collection; to make it private, run: chmod -R go-rwx {quoted}"
