"""What every reader produces."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from trecqa.errors import InputError
from trecqa.text.blocks import Block


@dataclass(frozen=True, slots=True)
class Document:
    """In `text`, a blank line ends a paragraph and so a sentence; a single line end does not."""

    text: str
    title: str = ""
    id: str = ""  # the record's own id, where its format has one
    whole_file: bool = False  # known by its path; a record without an id is known by its content
    member: str = ""  # the archive member or attachment that holds it
    date: str | None = None  # ISO 8601: a day, or a day and a time
    line: int | None = None  # where a record begins; 1 for a whole file whose text keeps the file's lines
    pages: tuple[int, ...] = ()  # the offset in `text` at which each page begins
    blocks: tuple[Block, ...] = ()  # in order; if there are any, they hold all of the text but white space
    fields: Mapping[str, str] = field(default_factory=dict)  # named values, such as `author`


@dataclass(frozen=True, slots=True)
class Columns:
    """The user's names for a table's columns or a JSON record's fields.

    `text` may list several, as in `problem,remedy`. `date` may end in `:dmy` or `:mdy`, which says how to
    read 01/02/2024.
    """

    id: str | None = None
    title: str | None = None
    text: str | None = None
    date: str | None = None


USUAL_COLUMNS = Columns()


class Unsupported(InputError):
    """The file is of no type that can be read."""


_SURROGATE = re.compile("[\ud800-\udfff]")


def storable(document: Document) -> Document:
    """The document without NUL characters and lone surrogates, which SQLite and the models cannot take."""
    text, fields = document.text, document.fields
    rest = "".join((document.title, document.id, document.member, *fields, *fields.values()))
    if _is_storable(text) and _is_storable(rest):
        return document
    return replace(
        document,
        text=_kept(text),
        title=_kept(document.title),
        id=_kept(document.id),
        member=_kept(document.member),
        fields={_kept(name): _kept(value) for name, value in fields.items()},
        pages=tuple(_moved(text, document.pages)),
        blocks=tuple(_moved_blocks(text, document.blocks)),
    )


def _is_storable(text: str) -> bool:
    try:
        # Encoding finds a surrogate several times faster than a pattern does.
        return "\0" not in text if text.isascii() else b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def _kept(text: str) -> str:
    return _SURROGATE.sub("", text.replace("\0", ""))


def _moved(text: str, offsets: Sequence[int]) -> Iterator[int]:
    return accumulate(len(_kept(text[start:end])) for start, end in pairwise((0, *offsets)))


def _moved_blocks(text: str, blocks: Sequence[Block]) -> Iterator[Block]:
    starts = _moved(text, [block.start for block in blocks])
    for block, start in zip(blocks, starts, strict=True):
        kept = _kept(text[block.start : block.end]).rstrip()
        indent = 0 if block.kind == "code" else len(kept) - len(kept.lstrip())
        if kept:
            yield block._replace(start=start + indent, end=start + len(kept), anchor=_kept(block.anchor))


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
