"""The user's model cache. A model's folder appears there whole or not at all."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from trecqa.errors import ModelError


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The folder of a model, which `make` fills on first use."""
    folder = Path(os.environ.get("TRECQA_CACHE") or platformdirs.user_cache_dir("trecqa")) / name
    if folder.is_dir():
        return folder
    from filelock import FileLock

    draft = folder.with_name(f"{name}.part")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            if not folder.is_dir():  # another process may have made it while this one waited
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    make(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"cannot write {folder}: {error.strerror}; set TRECQA_CACHE to another folder"
        ) from error
    return folder
