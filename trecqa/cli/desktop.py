"""Handing an original to the user's viewer, browser or editor, in a form that none of them would run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path

from trecqa.collection import Collection
from trecqa.errors import InputError
from trecqa.viewing import originals
from trecqa.viewing.citations import NOT_FOR_EDITORS, fragment, is_viewable
from trecqa.viewing.parts import Shown

_STANDARD_ERROR = 2
_MAX_NAME = 50  # characters of a copy's name, each of up to four bytes
# How an editor is told the line. Those that are not listed take `+LINE FILE`.
_AT_LINE = dict.fromkeys(["code", "codium", "cursor"], "--goto {path}:{line}")
_AT_LINE |= dict.fromkeys(["subl", "zed", "hx", "kate"], "{path}:{line}")


@dataclass(frozen=True)
class Target:
    docno: str
    address: str  # a URL, with the page or the anchor
    path: str | None = None  # none for a page on the web
    page: int | None = None
    line: int | None = None  # in a file of text
    copy: bool = False  # the path is that of a temporary copy


def target(collection: Collection, shown: Shown, by_link: bool) -> Target:
    link = originals.link(shown)
    if link and (by_link or originals.is_feed_item(shown)):
        return Target(shown.docno, link)
    if by_link:
        raise InputError(f"{shown.docno} has no web address and no DOI")
    original = collection.original(shown.docno)
    is_text = bool(shown.line) and not original.name.lower().endswith(NOT_FOR_EDITORS)
    with original.file:
        if original.path and (is_viewable(original.path) or (is_text and _editor())):
            path = Path(original.path)
        else:
            path = _copy(original, is_pdf=bool(shown.pages))
    address = path.as_uri() + ("" if shown.is_whole else fragment(original.name, shown))
    line = shown.line if is_text else None
    return Target(shown.docno, address, str(path), shown.page, line, copy=str(path) != original.path)


def launch(target: Target) -> None:
    if target.line and (editor := _editor()):
        place = _AT_LINE.get(Path(editor[0]).stem, "+{line} {path}").split()
        return _run([*editor, *(each.format(line=target.line, path=target.path) for each in place)])
    # A browser goes to a page or an anchor; the desktop's viewer is not told of either.
    by_address = not target.path or "#" in target.address
    if by_address and webbrowser.open(target.address):
        return
    if sys.platform == "win32":
        return os.startfile(target.path or target.address)
    opener = "open" if sys.platform == "darwin" else "xdg-open"
    _run([opener, target.address if by_address else str(target.path)])


def _editor() -> list[str]:
    """Most editors need the terminal."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return []
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        return shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"the editor's command, {command}, cannot be read: {error}") from error


def _copy(original: originals.Original, is_pdf: bool) -> Path:
    """Read-only, so that no edit is lost in it, and in a folder that only its owner can enter."""
    name = re.sub(r"[^\w .-]", "_", original.name)[-_MAX_NAME:].lstrip(". ") or "document"
    path = Path(tempfile.mkdtemp(prefix="trecqa-"), name)
    with path.open("xb") as file:
        shutil.copyfileobj(original.file, file)
    path.chmod(0o400)
    return path if is_viewable(str(path)) else path.rename(f"{path}.{'pdf' if is_pdf else 'txt'}")


def _run(command: list[str]) -> None:
    output = None if sys.stdout.isatty() else _STANDARD_ERROR  # a pipe gets only what we print
    try:
        status = subprocess.run(command, stdout=output, check=False).returncode
    except FileNotFoundError:
        raise InputError(
            f"nothing was opened: there is no {command[0]}; `trecqa show` prints the text"
        ) from None
    if status:
        raise InputError(f"{command[0]} failed with status {status}; `trecqa show` prints the text")
