"""The question sets: six public ones, and eight of our own on manuals from Debian's documentation packages."""

import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.common import ROOT, indexed, scratch
from trecqa import Collection

SHORT_ANSWERS = ("trec9-qa", "bioasq-qa", "squad-qa", "nq-qa")  # their patterns are the answers themselves
PUBLIC = (*SHORT_ANSWERS, "aws-qa", "tv-qa")
# Each manual's package, its folder under /usr/share there, and its files.
FITTED_MANUALS = {
    "postgresql": ("postgresql-doc-15", "doc/postgresql-doc-15/html", "*.html"),
    "python": ("python3.11-doc", "doc/python3.11/html", "*.html"),
    "git": ("git-doc", "doc/git-doc", "*.html"),
    "debian-reference": ("debian-reference-en", "debian-reference", "*.pdf"),
}
UNSEEN_MANUALS = {
    "postfix": ("postfix-doc", "doc/postfix/html", "*.html"),
    "r-intro": ("r-doc-pdf", "R/doc/manual", "R-intro.pdf"),
    "bind": ("bind9-doc", "doc/bind9-doc/arm", "*.html"),
    "gnuplot": ("gnuplot-doc", "doc/gnuplot", "gnuplot.pdf"),
}


@dataclass(frozen=True)
class QuestionSet:
    name: str
    folder: Path  # of questions.txt and patterns.txt
    collection: Collection  # not tagged


@cache
def question_set(data: Path, name: str) -> QuestionSet:
    folder, collection = data / name, Collection(scratch(name))
    if (folder / "docs").exists():
        collection = indexed(folder)
    elif name in PUBLIC:
        shutil.unpack_archive(folder / "docs.tar.xz", files := scratch(f"{name}-files"), filter="data")
        collection.index(files, defer_tags=True)
    else:
        package, inner, glob = (FITTED_MANUALS | UNSEEN_MANUALS)[name]
        folder = ROOT / "benchmarks" / "manuals" / name
        collection.index(_unpacked(package) / inner, include=[glob], defer_tags=True)
    return QuestionSet(name, folder, collection)


def _unpacked(package: str) -> Path:
    (folder := scratch(package)).mkdir()
    subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True, capture_output=True)
    subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder / "usr" / "share"
