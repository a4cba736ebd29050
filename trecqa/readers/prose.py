"""Putting a document's text together from its blocks."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from trecqa.readers.document import Document, one_line
from trecqa.text.blocks import Block, Kind

ADMONITIONS = frozenset(("note", "tip", "hint", "important", "caution", "warning", "danger", "attention"))
BULLETS = "•◦▪▫■□●○‣⁃∙·"

_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ème|tm|sm", re.IGNORECASE)  # trade marks go the same way
_EXPONENT = re.compile(r"[-−–+]?\w")
_SUM = re.compile(r"\w ?[-−+/] ?\w")


class Draft(NamedTuple):
    """A block that has no place in a text yet."""

    kind: Kind
    text: str
    level: int = 0
    anchor: str = ""
    line: int = 0  # of the file, from 0


def assemble(drafts: Iterable[Draft], last_line: int | None = None) -> Document:
    """The first heading is the title. Given the file's last line, each block is put on its own line."""
    pieces: list[str] = []
    blocks = []
    at = line = 0
    for draft in drafts:
        if last_line is None:
            gap = "\n\n" if at else ""
        else:
            gap = "\n" * (draft.line - line) or (" " if at else "")
            line = max(line, draft.line) + draft.text.count("\n")
        start = at + len(gap)
        at = start + len(draft.text)
        pieces += gap, draft.text
        blocks.append(Block(draft.kind, start, at, draft.level, draft.anchor))
    text = "".join(pieces) + "\n" * ((last_line or 0) - line)
    title = next((one_line(text[each.start : each.end]) for each in blocks if each.kind == "heading"), "")
    return Document(text, title, blocks=tuple(blocks))


def is_admonition(title: str) -> bool:
    return title.rstrip(":!").lower() in ADMONITIONS


def raised(before: str, text: str) -> str:
    """A superscript as it is typed, so that it joins no number or word: `10^6`, but `1st` and `CD4+`."""
    core = text.strip()
    if not before[-1:].strip() or not _EXPONENT.match(core) or _ORDINAL.fullmatch(core):
        return text
    exponent = f"({core})" if before[-1].isalnum() and _SUM.search(core) else core
    return f"^{exponent}{text[len(text.rstrip()) :]}"


def lowered(before: str, text: str) -> str:
    """A subscript joins its word, as in `H2O`, but not its number."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text
