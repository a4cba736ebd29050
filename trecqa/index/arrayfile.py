"""Named arrays in one file that never changes. The store keeps its layout and checksum."""

import json
import mmap
import os
import secrets
import zlib
from pathlib import Path

import numpy as np

from trecqa.errors import CollectionError
from trecqa.store import privacy
from trecqa.store.paths import INDEX_SUFFIX

Arrays = dict[str, np.ndarray]
_ALIGNMENT = 64


class DamagedIndex(CollectionError):
    """A file of the index is missing, or is not what was committed."""


def write(folder: Path, arrays: Arrays, mode: int) -> str:
    """Write and sync a new file. Gives its description, for a commit to name it by."""
    privacy.make_folder(folder, mode)
    path = folder / f"{secrets.token_hex(8)}{INDEX_SUFFIX}"
    privacy.make_file(path, mode)
    layout, checksum = {}, 0
    with path.open("wb") as file:
        for name, array in arrays.items():
            layout[name] = array.dtype.str, len(array), file.tell()
            for data in (np.ascontiguousarray(array).data, bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT)):
                file.write(data)
                checksum = zlib.crc32(data, checksum)
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":  # the file's name must be on the disk too
        handle = os.open(folder, os.O_RDONLY)
        os.fsync(handle)
        os.close(handle)
    return restamp(folder, json.dumps({"name": path.name, "checksum": checksum, "layout": layout}))


def restamp(folder: Path, description: str) -> str:
    """The description with the size and time that the file has now, so that `read` can trust it unread."""
    facts = json.loads(description)
    return json.dumps(facts | {"stamp": _stamp((folder / facts["name"]).stat())})


def read(folder: Path, description: str, verify: bool = False) -> Arrays:
    """Map a file into memory. One that has been touched or copied since its commit is checksummed first."""
    if not description:
        raise DamagedIndex("the index is in the layout of an earlier format")
    facts = json.loads(description)
    path = folder / facts["name"]
    try:
        with path.open("rb") as file:
            touched = _stamp(os.fstat(file.fileno())) != facts["stamp"]
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError) as error:
        raise DamagedIndex(f"the index file {path} is missing or empty") from error
    if (verify or touched) and zlib.crc32(data) != facts["checksum"]:
        raise DamagedIndex(f"the index file {path} is damaged")
    return {name: np.frombuffer(data, kind, size, at) for name, (kind, size, at) in facts["layout"].items()}


def name_of(description: str) -> str:
    return json.loads(description)["name"]


def _stamp(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns]
