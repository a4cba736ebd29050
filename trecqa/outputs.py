"""Writing a user's file, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from trecqa.errors import InputError


@contextmanager
def whole_file(path: Path) -> Iterator[TextIO]:
    """Write to a file that replaces `path` only once it is complete."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"cannot write {path}: it is a folder, a pipe or a device; name a file")
    path = Path(os.path.realpath(path)) if os.path.islink(path) else path  # through a link, not over it
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
