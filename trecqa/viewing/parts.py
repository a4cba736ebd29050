"""A document, or a section, page or range of it, with its outline and its blocks."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from trecqa.errors import InputError
from trecqa.store.documents import Citation, StoredDocument
from trecqa.text.blocks import OPENS_SECTION, Kind
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze
from trecqa.wording import first_few

_CHOICES = 5  # that a message lists
_NUMBER = re.compile(r"(?:[a-z]\.)?\d+(?:\.\d+)*\.?")
_UNIT = "(?:(?:chapter|section|appendix|part) )?"
_NUMBERING = re.compile(rf"^{_UNIT}(?:[a-z](?=\.)|\d+)(?:\.\d+)*[.:)]? ")


@dataclass(frozen=True)
class Section:
    """A heading or a defined term, with all that lies under it."""

    name: str
    section: list[str]  # its trail, which ends in its name
    kind: Kind
    start: int
    end: int
    page: int | None
    anchor: str | None


@dataclass(frozen=True)
class ShownBlock:
    kind: Kind
    start: int
    end: int
    level: int


@dataclass(frozen=True, kw_only=True)
class Shown(Citation):
    """It cites the start of the part. Every offset counts from the start of the whole document."""

    text: str = field(repr=False)
    start: int
    end: int
    length: int  # of the whole text
    pages: int  # in the whole document; 0 if it has none
    digest: str  # of the whole document, for a judgement of this very text
    outline: list[Section] = field(repr=False)  # the sections that begin in the part
    blocks: list[ShownBlock] = field(repr=False)  # cut to the part

    @property
    def is_whole(self) -> bool:
        return len(self.text) == self.length


def shown(
    document: StoredDocument, section: str | None, page: int | None, start: int | None, end: int | None
) -> Shown:
    is_range = start is not None or end is not None
    if [section is not None, page is not None, is_range].count(True) > 1:
        raise InputError("give one of a section, a page, and a start or an end")
    outline = _outline(document)
    if section is not None:
        start, end = _section(document, outline, section)
    else:
        start, end = _extent(document, page, start, end)
    return Shown(
        **document.cite(start),
        text=document.text[start:end],
        start=start,
        end=end,
        length=len(document.text),
        pages=len(document.extras.get("pages", ())),
        digest=document.digest,
        outline=[each for each in outline if start <= each.start < end],
        blocks=[
            ShownBlock(block.kind, max(block.start, start), min(block.end, end), block.level)
            for block in document.outline.blocks_in(start, end)
            if max(block.start, start) < min(block.end, end)
        ],
    )


def _extent(document: StoredDocument, page: int | None, start: int | None, end: int | None) -> Span:
    """The offsets of a page, or of a range, which is cut where the text ends."""
    length, pages = len(document.text), document.extras.get("pages", ())
    if page is not None:
        if not 1 <= page <= len(pages):
            has = f"pages 1 to {len(pages)}, not {page}" if pages else "no pages"
            raise InputError(f"{document.docno} has {has}")
        return pages[page - 1], pages[page] if page < len(pages) else length
    start = start or 0
    if start and start >= length:
        raise InputError(f"{document.docno} has {length} characters, so nothing starts at {start}")
    if end is not None and end < start:
        raise InputError(f"the end, {end}, comes before the start, {start}")
    return start, length if end is None else min(end, length)


def _outline(document: StoredDocument) -> list[Section]:
    blocks, pages = document.blocks, document.extras.get("pages", ())
    ends = [block.end for block in blocks]
    for number, block in reversed(list(enumerate(blocks))):
        if block.parent >= 0:
            ends[block.parent] = max(ends[block.parent], ends[number])
    found = []
    trails: dict[int, list[str]] = {-1: []}  # by block
    for number, block in enumerate(blocks):
        trail = trails[block.parent]
        if block.kind in OPENS_SECTION:
            trail = [*trail, document.outline.name(block)]
            page = bisect_right(pages, block.start) or None
            found.append(
                Section(trail[-1], trail, block.kind, block.start, ends[number], page, block.anchor or None)
            )
        trails[number] = trail
    return found


def _section(document: StoredDocument, outline: Sequence[Section], name: str) -> Span:
    if not (wanted := squeeze(name)):
        raise InputError("the section's name is empty")
    if not outline:
        raise InputError(f"{document.docno} has no sections")
    for fits in _matchers(wanted, document.title):
        if found := list(filter(fits, outline)):
            break
    else:
        raise InputError(f"{document.docno} has no section {name!r}; its outline lists them")
    if found[-1].end > found[0].end:  # else the first holds the others
        choices = [
            f"{' › '.join(each.section[-2:])!r} (start {each.start}, end {each.end})" for each in found
        ]
        listed = first_few(choices, _CHOICES)
        raise InputError(f"{name!r} fits {len(found)} sections of {document.docno}: {listed}")
    return found[0].start, found[0].end


def _matchers(name: str, title: str) -> Iterator[Callable[[Section], object]]:
    """How a name may fit a section, strictest first. A trail is as a citation gives it, or just its end."""
    folded = name.casefold()
    number = folded.rstrip(".")

    def ends_trail(each: Section) -> bool:
        trail = " › ".join(["", title, *each.section]).casefold().replace(" > ", " › ")
        return trail.endswith(" › " + folded.removeprefix(f"{title.casefold()} › ").replace(" > ", " › "))

    if _NUMBER.fullmatch(folded):  # it means the heading, though a term may be just that number
        numbered = re.compile(rf"{_UNIT}{re.escape(number)}[.:)]? ")
        yield lambda each: each.kind == "heading" and each.name == name
        yield lambda each: each.kind == "heading" and numbered.match(each.name.casefold())
    yield lambda each: each.name == name
    yield ends_trail
    yield lambda each: each.anchor == name.removeprefix("#")
    yield lambda each: _NUMBERING.sub("", each.name.casefold()) == folded
    yield lambda each: each.name.casefold().startswith(f"{number}. ")
    yield lambda each: re.search(rf"(?<![\w.]){re.escape(folded)}(?!\w|\.\d)", each.name.casefold())
    yield lambda each: folded in each.name.casefold()
