"""Which files lie under a path."""

import errno
import os
import re
import stat
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from trecqa.readers.formats import is_document
from trecqa.store.paths import DATABASE, OWN_NAMES, Globs, is_collection_file, within
from trecqa.store.roots import hashed
from trecqa.store.sources import Stamp

_JUNK_FOLDERS = {"__pycache__", "node_modules", "CVS", "__MACOSX"}
_MAILDIR = {"cur", "new", "tmp"}
_MARKERS = {"pyvenv.cfg", "conda-meta", DATABASE}  # of environments and collections


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _not_mail(folder: str, names: Set[str]) -> set[str]:
    """In a Maildir or an MH folder, the deleted messages and the mail program's own files."""
    if names >= _MAILDIR:
        pattern = r"tmp$|\.Trash|dovecot|courier|subscriptions$|maildir(?:folder|size)$"
    elif os.path.basename(folder) == "cur":
        pattern = r".*[:;!]2,[A-Z]*T"
    elif ".mh_sequences" in names:
        pattern = r"[,#]\d+$"
    else:
        return set()
    return set(filter(re.compile(pattern).match, names))


def _is_mail_folder(entries: Mapping[str, os.DirEntry[str]], name: str) -> bool:
    """A Maildir's subfolders are hidden, as `.Sent` is."""
    return entries.keys() >= _MAILDIR and os.path.isdir(os.path.join(entries[name].path, "cur"))


@dataclass
class Walk:
    """The files under some paths, without hidden ones, environments and collections."""

    include: Globs
    exclude: Sequence[Globs]
    skip: Collection[str]  # paths that are someone else's to walk
    removed: Collection[str]  # the hashes of paths that the user took out
    kept_out: list[str] = field(default_factory=list)  # those of them that were met
    files: dict[str, Stamp] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    met_files: bool = False  # counting those that were left out
    left_out: set[Literal["hidden", "excluded", "not included"]] = field(default_factory=set)
    _walked: set[str] = field(default_factory=set)  # the real paths of the root and of linked folders

    def visit(self, root: str) -> None:
        """A file that is named outright is taken whatever the globs say."""
        self._walked.add(os.path.realpath(root))
        try:
            status = os.stat(root)
        except OSError as error:
            self.failures[root] = error.strerror or "cannot be opened"
            return
        if is_collection_file(root):
            self.failures[root] = "it is part of a collection"
        elif stat.S_ISDIR(status.st_mode):
            self._folder(root)
        elif stat.S_ISREG(status.st_mode):
            self.files[root] = _stamp(status)
            self.met_files = status.st_size > 0
        else:
            self.failures[root] = "it is neither a file nor a folder"

    def _folder(self, top: str) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(folder)}
            except OSError as error:
                self.failures[folder] = error.strerror or "cannot be listed"
                continue
            ours = OWN_NAMES if DATABASE in entries else ()
            is_open = folder == top or _MARKERS.isdisjoint(entries)
            for name in sorted(entries.keys() - ours - _not_mail(folder, entries.keys())):
                if is_open and (not name.startswith((".", "~$")) or _is_mail_folder(entries, name)):
                    self._entry(entries[name], waiting)
                else:
                    self.left_out.add("hidden")

    def _entry(self, entry: os.DirEntry[str], waiting: list[str]) -> None:
        path = entry.path
        removed = bool(self.removed) and hashed(path) in self.removed
        if removed:
            self.kept_out.append(path)
        if removed or path in self.skip or any(globs.match(path) for globs in self.exclude):
            self.met_files = True
            self.left_out.add("excluded")
            return
        if entry.is_symlink() and is_collection_file(path):
            return
        try:
            status = entry.stat()
        except OSError as error:
            if not is_document(Path(path)) or (self.include and not self.include.match(path)):
                return  # it would not have been read
            reasons = {errno.ENOENT: "it is a link to nothing", errno.ELOOP: "it is a loop of links"}
            self.failures[path] = reasons.get(error.errno or 0, error.strerror or "cannot be opened")
            return
        if stat.S_ISREG(status.st_mode):
            self.met_files = True
            if not self.include or self.include.match(path):
                self.files[path] = _stamp(status)
            else:
                self.left_out.add("not included")
        elif stat.S_ISDIR(status.st_mode) and entry.name not in _JUNK_FOLDERS and self._enters(path):
            waiting.append(path)

    def _enters(self, link: str) -> bool:
        """A link to a folder is followed, unless that folder is walked anyway."""
        if not os.path.islink(link):
            return True
        target = os.path.realpath(link)
        if within(os.path.realpath(os.path.dirname(link)), target):
            self.failures[link] = "it is a link that loops back to a folder above it"
            return False
        if any(within(target, walked) for walked in self._walked):
            return False
        self._walked.add(target)
        return True
