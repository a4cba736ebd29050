"""Everything that reaches the terminal passes through here, so that a document cannot send it commands."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import typer

from trecqa.progress import Advance
from trecqa.records import to_json

if TYPE_CHECKING:
    from trecqa.store.documents import Citation
    from trecqa.text.excerpts import Excerpt

CHANGED = "(changed on disk since it was indexed)"
_SLIDES = (".pptx", ".pptm", ".ppsx", ".ppt", ".pps", ".odp", ".fodp")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Styled(str):
    """Text that is already safe to print, and whose escape codes are ours."""


def safe(text: str) -> str:
    return text if isinstance(text, Styled) else _CONTROL.sub("\ufffd", text)


def styled(text: str, **style: Any) -> Styled:
    return Styled(typer.style(safe(text), **style))


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Styled:
    """The text on one line, with the given stretches highlighted."""
    return Styled(" ".join(_highlighted(text, spans).split()))


def quoted(excerpt: "Excerpt", indent: str) -> Styled:
    """An excerpt with its lines, each set in so that none can pass for one of ours."""
    lines = _highlighted(excerpt.text, excerpt.highlights).splitlines()
    return Styled("\n".join(indent + line for line in lines))


def _highlighted(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, at = [], 0
    for start, end in spans:
        parts += [safe(text[at:start]), styled(text[start:end], bold=True, fg="yellow")]
        at = end
    return "".join(parts) + safe(text[at:])


def trail(citation: "Citation") -> str:
    """The title and the headings. A title that is also the top heading stands once."""
    repeated = bool(citation.section) and citation.title.startswith(citation.section[0])
    names = [citation.title or citation.docno, *citation.section[repeated:]]
    return " › ".join(names)


def cited(citation: "Citation") -> Styled:
    """Where a passage is from, as `path:line` or `path#anchor`, since editors, terminals and browsers open those."""
    place = citation.source
    if not citation.member:
        place += (
            f":{citation.line}" if citation.line else f"#{quote(citation.anchor)}" if citation.anchor else ""
        )
    slides = (citation.member or citation.source).lower().endswith(_SLIDES)
    facts = [
        place,
        citation.member,
        citation.page and f"{'slide' if slides else 'page'} {citation.page}",
        not citation.source.endswith(citation.docno) and citation.docno,
        citation.changed and CHANGED,
    ]
    return styled("  ".join(fact for fact in facts if isinstance(fact, str) and fact), dim=True)


def say(*parts: str) -> None:
    typer.echo("".join(map(safe, parts)))


def note(text: str) -> None:
    typer.echo(safe(text), err=True)


def say_json(value: object) -> None:
    typer.echo(to_json(value, indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([f"{c:.4f}" if isinstance(c, float) else str(c) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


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


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)
