"""Everything that reaches the terminal passes through here, so that a document cannot send it commands."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from trecqa.progress import Advance
from trecqa.records import to_json
from trecqa.text.spacing import printable, squeeze
from trecqa.viewing.citations import CHANGED, address, fragment, place
from trecqa.wording import counted, first_few

if TYPE_CHECKING:
    from trecqa.store.documents import Citation
    from trecqa.text.excerpts import Excerpt
    from trecqa.viewing.originals import Sourced

_NO_LINKS = ("dumb", "linux")  # terminals that would print the codes


class Styled(str):
    """Text that is already safe to print, and whose escape codes are ours."""


def safe(text: str) -> str:
    return text if isinstance(text, Styled) else printable(text)


def styled(text: str, **style: Any) -> Styled:
    return Styled(safe(text) if os.environ.get("NO_COLOR") else typer.style(safe(text), **style))


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Styled:
    """The text on one line, with the given stretches highlighted."""
    return Styled(squeeze(_highlighted(text, spans)))


def quoted(excerpt: "Excerpt", indent: str) -> Styled:
    """An excerpt with its lines, each set in so that none can pass for one of ours."""
    lines = _highlighted(excerpt.text, excerpt.highlights).splitlines()
    return Styled("\n".join(indent + line for line in lines))


def emboldened(text: str, spans: Iterable[tuple[int, int]]) -> Styled:
    return Styled(_highlighted(text, spans, None))


def _highlighted(text: str, spans: Iterable[tuple[int, int]], colour: str | None = "yellow") -> str:
    parts, at = [], 0
    for start, end in spans:
        parts += [safe(text[at:start]), styled(text[start:end], bold=True, fg=colour)]
        at = end
    return "".join(parts) + safe(text[at:])


def cited(citation: "Citation") -> Styled:
    """Where a passage is from. On a terminal the path is a hyperlink."""
    path, *facts = place(citation)
    if not citation.source.endswith(citation.docno):
        facts.append(citation.docno)
    if citation.changed:
        facts.append(CHANGED)
    path = linked(path, citation, fragment(os.path.basename(citation.source), citation))
    return styled(Styled("  ".join([path, *map(_one_line, facts)])), dim=True)


def linked(path: str, found: "Sourced", at: str = "") -> Styled:
    if _shows_links() and (url := address(found, at)):
        return Styled(f"\x1b]8;;{_on_this_host(url)}\x1b\\{_one_line(path)}\x1b]8;;\x1b\\")
    return Styled(_one_line(path))


def _one_line(name: str) -> str:
    return safe(name).replace("\n", "\ufffd")


def _shows_links() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") not in _NO_LINKS and not os.environ.get("NO_COLOR")


def _on_this_host(url: str) -> str:
    """Over SSH the terminal is on another machine, and must not take the path for one of its own."""
    if not os.environ.get("SSH_CONNECTION"):
        return url
    from socket import gethostname

    return url.replace("file:///", f"file://{gethostname()}/", 1) if url.startswith("file:") else url


def say(*parts: str) -> None:
    typer.echo("".join(map(safe, parts)))


def say_paths(paths: Iterable[str]) -> None:
    """Each once, and on one line."""
    for path in dict.fromkeys(paths):
        say(_one_line(path))


def note(text: str) -> None:
    typer.echo(safe(text), err=True)


def note_lacking(docnos: Sequence[str]) -> None:
    """Of the documents in the lists of `--within`."""
    if docnos:
        note(f"The collection lacks {counted(len(docnos), 'listed document')}: {first_few(docnos, 5)}")


def say_json(value: object) -> None:
    typer.echo(to_json(value, indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([f"{c:.4f}" if isinstance(c, float) else str(c) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    if total is None:
        note(f"{label}...")
    if total is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=safe(label), total=total or None, unit=f" {unit}", unit_scale=True, delay=0.5, leave=False
    ) as bar:
        yield bar.update
