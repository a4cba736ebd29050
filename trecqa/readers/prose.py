"""Putting a document's text together from its blocks."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trecqa.readers.document import Document, paragraphs
from trecqa.text.blocks import Block, Kind
from trecqa.text.spacing import squeeze

ADMONITIONS = frozenset(("note", "tip", "hint", "important", "caution", "warning", "danger", "attention"))
BULLETS = "•◦▪▫■□●○‣⁃∙·\uf0b7\uf0a7"  # the last two are Word's, in symbol fonts
ITEM = re.compile(rf"(?:([{BULLETS}]\s*+|[-*+–−]\s++)|(?:\d{{1,3}}[.)]|\(?[a-z]\)|\(\d\d?\))\s++)(?=\S)")

MAX_COLUMN_NAME = 100  # characters; a longer one is not worth repeating in each row

_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ème|tm|sm", re.IGNORECASE)  # trade marks go the same way
_EXPONENT = re.compile(r"[-−–+]?\.?\w")
_SUM = re.compile(r"\w ?[-−+/] ?\w")


class Draft(NamedTuple):
    """A block that has no place in a text yet."""

    kind: Kind
    text: str
    level: int = 0
    anchor: str = ""
    line: int = 0  # of the file, or the page of a PDF; from 0


Drafted = tuple[Kind, str, int, str, int]  # a draft's values, which take a tenth of the time to put together


class Nesting:
    """The levels of blocks, where only indentation shows which items and terms are around them."""

    def __init__(self) -> None:
        self._margins: list[float] = []
        self.depth = 0

    def level(self, margin: float) -> int:
        while self.depth and margin <= self._margins[-1]:
            self._margins.pop()
            self.depth -= 1
        return self.depth

    def open(self, margin: float) -> None:
        self._margins.append(margin)
        self.depth += 1


def with_marker(item: str) -> str:
    """Every bullet is written as a hyphen."""
    marker = ITEM.match(item)
    return f"- {item[marker.end() :]}" if marker and marker[1] else item


def assemble(drafts: Iterable[Drafted], last_line: int | None = None) -> Document:
    """Given the file's last line, each block is put on its own line."""
    pieces: list[str] = []
    blocks: list[Block] = []
    at = line = 0
    for kind, text, level, anchor, its_line in drafts:
        if last_line is None:
            gap = "\n\n" if at else ""
        elif its_line > line:
            gap, line = "\n" * (its_line - line), its_line + text.count("\n")
        else:
            gap, line = " " if at else "", line + text.count("\n")
        start = at + len(gap)
        at = start + len(text)
        pieces += gap, text
        # The constructor is written in Python, and would take a third of this loop's time.
        blocks.append(tuple.__new__(Block, (kind, start, at, level, anchor, -1)))
    text = "".join(pieces) + "\n" * ((last_line or 0) - line)
    return Document(text, _title(text, blocks), blocks=tuple(blocks))


def _title(text: str, blocks: Sequence[Block]) -> str:
    """The first heading, unless it is only the first of several sections, as `Linux` is before `Windows`."""
    places = [place for place, block in enumerate(blocks) if block.kind == "heading"]
    if not places:
        return ""
    first = blocks[places[0]]
    peer = next((place for place in places[1:] if blocks[place].level <= first.level), None)
    return squeeze(text[first.start : first.end]) if peer in (None, places[0] + 1) else ""


def concatenated(parts: Sequence[Document]) -> Document:
    """The texts one after another. One with no blocks is a paragraph, if another has some."""
    if not any(part.blocks for part in parts):
        return Document(paragraphs(part.text for part in parts))
    drafts = []
    for part in parts:
        drafts += [Draft(b.kind, part.text[b.start : b.end], b.level, b.anchor) for b in part.blocks]
        if not part.blocks and part.text.strip():
            drafts.append(Draft("paragraph", part.text.strip()))
    return assemble(drafts)


def labelled_cell(column: str, text: str) -> str:
    return f"{column}: {text}" if 0 < len(column) <= MAX_COLUMN_NAME else text


def with_surrogates_joined(text: str) -> str:
    """A character beyond the first 65,536 comes from some formats in two halves. A lone half is dropped."""
    return text.encode("utf_16_le", "surrogatepass").decode("utf_16_le", "ignore")


def is_admonition(title: str) -> bool:
    return title.rstrip(":!").lower() in ADMONITIONS


def as_superscript(before: str, text: str) -> str:
    """A superscript as it is typed, so that it joins no number or word: `10^6`, but `1st` and `CD4+`."""
    core = text.strip()
    if not before[-1:].strip() or not _EXPONENT.match(core) or _ORDINAL.fullmatch(core):
        return text
    exponent = f"({core})" if before[-1].isalnum() and _SUM.search(core) else core
    return f"^{exponent}{text[len(text.rstrip()) :]}"


def as_subscript(before: str, text: str) -> str:
    """A subscript joins its word, as in `H2O`, but not its number."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text
