"""What has changed under the followed paths, told from the files' sizes and times alone."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trecqa.ingest.walk import Walk
from trecqa.readers.formats import is_document, is_unsupported
from trecqa.readers.source import suffixes
from trecqa.store import roots
from trecqa.store.database import Store
from trecqa.store.paths import Globs, is_utf8, within
from trecqa.store.roots import RootOptions
from trecqa.store.sources import Stamp, stamps_under


@dataclass(frozen=True)
class Failure:
    source: str
    reason: str


@dataclass(frozen=True)
class Change:
    """A source to read."""

    stamp: Stamp
    options: RootOptions
    excluded: Sequence[Globs]  # for the members of an archive
    expected: bool  # it was named outright or has been read before, so it must not be passed over in silence
    named: bool = False  # outright or by `--include`, so it may be text of any type


@dataclass
class Survey:
    store: Store
    changes: dict[str, Change] = field(default_factory=dict)
    vanished: list[str] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    kept_out: list[str] = field(default_factory=list)
    unsupported: Counter[str] = field(default_factory=Counter)
    _unasked: Counter[str] = field(default_factory=Counter)  # by suffix, the files that may be text
    _left_out: set[str] = field(default_factory=set)

    def visit(self, root: str, options: RootOptions) -> None:
        with self.store.reading() as db:
            inner, outer = roots.load(db, root).keys() - {root}, roots.above(db, root)
            stored, removed = stamps_under(db, root), roots.kept_out(db)
            for path in (path for other in inner for path in stamps_under(db, other)):
                stored.pop(path, None)
        # An exclusion that takes in this root, which was named outright, holds only for what lies below it.
        excluded = [
            Globs([glob], root if Globs([glob], folder).match(root + os.sep) else folder)
            for folder, given in {root: options, **outer}.items()
            for glob in given.exclude
        ]
        walk = Walk(Globs(options.include, root), excluded, inner | {str(self.store.folder)}, removed)
        walk.visit(root)
        self.kept_out += walk.kept_out
        self._left_out |= walk.left_out
        # A glob names a file by its last part: one for a folder does not ask for the programs in it.
        names = Globs([re.split(r"[/\\]", glob)[-1] for glob in options.include])
        named = {
            path
            for path in walk.files
            if path == root or (names and names.match(f"/{os.path.basename(path)}"))
        }
        unread = {path for path in walk.files if is_unsupported(Path(path), path in named)}
        missing = not os.path.lexists(root)
        # A file that was named on its own may come and go like any other in a followed folder.
        ordinary = root in stored and any(map(_has_entries, outer))
        if stored and not ordinary and (missing or not (walk.met_files or walk.failures)):
            state = "is missing" if missing else "has become empty"
            advice = f"if it is gone for good, run `trecqa remove {root}`"
            return self.fail(root, f"it {state}, so its documents were kept; {advice}")
        if missing and not inner:
            with self.store.writing() as db:
                roots.drop(db, root)
        if missing and ordinary:
            walk.failures.clear()
        self.failed += [Failure(path, reason) for path, reason in walk.failures.items()]
        gone = stored.keys() - (walk.files.keys() - unread)
        self.vanished += [path for path in gone if not any(within(path, bad) for bad in walk.failures)]
        changed = {path for path, stamp in walk.files.items() if stored.get(path) != stamp}
        for path in sorted(changed | unread):
            if path in unread:
                self.fail(path, "trecqa does not read this type of file", quietly=path != root)
            elif not is_utf8(path):
                self.fail(path, "its name is not valid UTF-8; rename it")
            else:
                expected = path == root or path in stored
                self.changes[path] = Change(walk.files[path], options, excluded, expected, path in named)

    def advice(self) -> str:
        """Why nothing was read, and what to type."""
        if "not included" in self._left_out and not self.changes:
            return "no file that can be read matches --include; add --include '' to read the others"
        if self._unasked:
            texts = [kind for kind, _ in self._unasked.most_common(3)]
            globs = " ".join(f"--include {shlex.quote(f'*{kind}')}" for kind in texts)
            return f"source code and other text is read only when you ask for it; add {globs}"
        if "excluded" in self._left_out:
            return "files were excluded or removed; name them, or add --exclude '' to clear the exclusions"
        if self.unsupported:
            return "no file is of a type that holds text; save the documents as PDF, Word, HTML or text"
        if self.changes:
            return "no file holds any text; a page that JavaScript draws must be saved from a browser"
        if "hidden" in self._left_out:
            return "hidden files, environments and collections are passed over; name one to index it"
        return "there are no files; name a folder of documents, as in `trecqa index ~/Documents`"

    def fail(self, path: str, reason: str, quietly: bool = False) -> None:
        """`quietly` only counts it among the files of types that are not read."""
        if not quietly:
            self.failed.append(Failure(path, reason))
            return
        file, named = Path(path), path in self.changes and self.changes[path].named
        self.unsupported[file.suffix.lower() or "(none)"] += 1
        if not (named or is_document(file) or is_unsupported(file, True)):
            self._unasked["".join(suffixes(file.name))] += 1


def _has_entries(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False
