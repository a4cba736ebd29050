"""Sources' paths and URLs, the globs that choose among them, and the names of a collection's own files."""

import fnmatch
import os
import re
from collections.abc import Sequence
from pathlib import PurePath

from trecqa.errors import InputError

_ABSOLUTE = re.compile("(?:[A-Za-z]:)?/")
COMPRESSED = ("gz", "bz2", "xz", "zst", "z")
_TYPE = re.compile(rf"(?<=.)\.([a-z][a-z0-9]{{0,9}})(?:\.(?:{'|'.join(COMPRESSED)}))?$", re.IGNORECASE)

FILE_FIELDS = ("name", "folder", "type")
DATABASE = "trecqa.db"
DRAFT = "trecqa.part"  # the database, until it has its tables
EMBEDDINGS = "embeddings.db"
INDEX_FOLDER, INDEX_SUFFIX = "whoosh", ".arrays"
TOKEN = "token"
WRITER_LOCK, WRITER_PID, WRITER_WAITING = "writer.lock", "writer.pid", "writer.waiting"
SQLITE_FILES = [
    name + side for name in (DATABASE, DRAFT, EMBEDDINGS) for side in ("", "-wal", "-shm", "-journal")
]
OWN_NAMES = frozenset([*SQLITE_FILES, INDEX_FOLDER, TOKEN, WRITER_LOCK, WRITER_PID, WRITER_WAITING])


def is_collection_file(path: str) -> bool:
    """Whether this path, which need not exist, belongs to some collection, itself or through a link."""
    return any(
        part.name.lower() in OWN_NAMES and os.path.lexists(part.with_name(DATABASE))
        for spelt in (PurePath(os.path.abspath(path)), PurePath(os.path.realpath(path)))
        for part in (spelt, *spelt.parents)
    )


def is_url(source: str) -> bool:
    return source[:8].lower().startswith(("http://", "https://"))


def is_utf8(path: str) -> bool:
    return path.encode(errors="replace").decode() == path


def absolute(given: str | os.PathLike[str]) -> str:
    """Links stay as they are, as they do in a walk. Only `..` needs them resolved."""
    path = os.path.expanduser(given)
    if not path.strip():
        raise InputError("a path is empty; the working directory is `.`")
    if not is_utf8(path) or "\0" in path:
        raise InputError(f"the path {path} is not valid UTF-8; rename it")
    if is_url(path):
        return path
    return os.path.realpath(path) if os.pardir in PurePath(path).parts else os.path.abspath(path)


def context_path(source: str, member: str) -> str:
    """The path of a document that is a whole file, less its suffix: its words are context for the text."""
    return os.path.splitext(os.path.join(source, member) if member else source)[0]


def file_fields(source: str, member: str) -> dict[str, str]:
    """The name, folder and type of a file, or of a member, whose folder runs through its archive. A feed has none."""
    if is_url(source):
        return {}
    folder, name = os.path.split(os.path.join(source, member) if member else source)
    kind = _TYPE.search(name)
    return {"name": name, "folder": folder} | ({"type": kind[1].lower()} if kind else {})


def inside(folder: str) -> str:
    """How every path in a folder begins. Nothing lies inside a URL."""
    return f"{folder} " if is_url(folder) else folder.rstrip(os.sep) + os.sep


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(inside(folder))


def anchored(globs: Sequence[str]) -> list[str]:
    """The globs, and also as absolute paths those that may be meant from the working directory."""
    globs = [_slashed(glob) for glob in globs]
    paths = [
        glob
        for glob in globs
        if ("/" in glob.rstrip("/") or glob in (".", "..")) and not glob.startswith("*")
    ]
    return list(dict.fromkeys([*filter(None, globs), *map(absolute, paths)]))


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


class Globs:
    """A glob matches the last parts of a path below the root, in any case. A folder's glob matches all in it.

    Either slash parts a path, as on Windows.
    """

    def __init__(self, globs: Sequence[str], root: str = "") -> None:
        root = _slashed(root).rstrip("/")
        self._start = len(root)
        whole, partial = [], []
        for glob in map(_slashed, globs):
            glob = glob.removeprefix("**/").replace("/**/", "/*").rstrip("/")
            patterns = [fnmatch.translate(glob + ending) for ending in ("", "/*")]
            if not (_ABSOLUTE.match(glob) or is_url(glob)):
                partial += [f"/{pattern}" for pattern in patterns]
            elif not (root and re.match(patterns[1], f"{root}/", re.I)):  # the root was named outright
                whole += patterns
        self._whole, self._partial = (
            re.compile("|".join(some) or r"\A(?!)", re.I) for some in (whole, partial)
        )
        self._any = bool(globs)

    def __bool__(self) -> bool:
        return self._any

    def match(self, path: str) -> bool:
        return self._any and bool(
            self._partial.search(path := _slashed(path), self._start) or self._whole.match(path)
        )
