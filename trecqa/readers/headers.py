"""Which row of a table is its header.

It is the first row, unless that is a title or a note. A later row must show that by its shape, since any cell
of data may happen to say `comment`. Where shape and names disagree, the table is refused.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from trecqa.readers.layout import ROLES, plain_name, spelt_out

_HEADER_WITHIN = 50  # rows that are not empty
_BELOW = 20  # rows by which the one above them is judged
_MAX_NAME = 300  # characters; a survey's columns are named by their questions
_VALUE = re.compile(r"\W*+\d[\d\W]*+(?:T[\d\W]++Z?)?|https?://.*|(?:\S++\s++){3,}\S+\.", re.DOTALL)


class Row(NamedTuple):
    line: int  # where it begins in the file, or its number in the sheet
    cells: tuple[str, ...]
    sheet: str = ""  # named only in a workbook of several


class WantedNames:
    """The names that the header should have one of, and those that the user typed."""

    def __init__(self, names: Iterable[str], given: Iterable[str]) -> None:
        self.names, self.given = set(map(plain_name, names)), set(map(plain_name, given))


@dataclass(frozen=True)
class Header:
    """A row, judged as a header."""

    row: Row
    filled: set[int]
    given: int  # how many of the user's names it has
    rank: int  # 2 with a name that is wanted, 1 with that of a title
    roles: int  # how many kinds of column it names
    all_known: bool
    has_values: bool  # a number, a date, an address or a sentence
    place: int  # among the rows that are not empty
    stands_apart: bool  # there is an empty row above it, and none below
    rival: int | None = None  # the line of another row that could as well be the header


def find_header(rows: Sequence[Row], wanted: WantedNames) -> Header | None:
    """Given the first rows of a table, the empty ones among them."""
    places = [at for at, row in enumerate(rows) if has_text(row)]
    judged = [_judged(rows, at, place, wanted) for place, at in enumerate(places[: _HEADER_WITHIN + _BELOW])]
    if not judged:
        return None
    header = judged[0]
    for later in judged[1:_HEADER_WITHIN]:
        if (verdict := _displaces(later, header, judged[later.place + 1 :][:_BELOW])) is None:
            header = replace(header, rival=header.rival or later.row.line)
        elif verdict:
            header = later
    return header


def has_text(row: Row) -> bool:
    return any(map(str.strip, row.cells))


def _judged(rows: Sequence[Row], at: int, place: int, wanted: WantedNames) -> Header:
    cells = {column: cell.strip() for column, cell in enumerate(rows[at].cells) if cell.strip()}
    short = [cell for cell in cells.values() if len(cell) <= _MAX_NAME]
    names = [*map(plain_name, spelt_out(short))]
    known = [name for name in names if name in ROLES or name in wanted.names or name in wanted.given]
    roles = {ROLES.get(name, name) for name in known}
    return Header(
        rows[at],
        set(cells),
        given=len(wanted.given.intersection(map(plain_name, short))),
        rank=2 if wanted.names.intersection(names) else int("title" in roles),
        roles=len(roles),
        all_known=len(known) == len(cells),
        has_values=len(short) < len(cells) or any(map(_VALUE.fullmatch, short)),
        place=place,
        stands_apart=at > 0 and not has_text(rows[at - 1]) and all(map(has_text, rows[at + 1 : at + 2])),
    )


def _displaces(later: Header, header: Header, below: Sequence[Header]) -> bool | None:
    """Whether what was taken for the header is a title or a note above this row. None if it cannot be told."""
    if later.row.cells == header.row.cells or header.given > later.given:
        return False
    if later.given > header.given and (header.rank < 2 or len(later.filled) > len(header.filled)):
        return True
    if len(later.filled) > len(header.filled) and (wider := _is_wider(later, header, below)) is not False:
        return wider
    if later.has_values or not later.rank or later.rank < header.rank:
        return False
    first = header.row.cells[min(header.filled)].strip()
    is_note = first.endswith(":") or first.startswith("# ") or (header.has_values and len(header.filled) <= 2)
    if is_note and later.roles > header.roles:
        return True
    if later.stands_apart and later.place == header.place + 1 and len(header.filled) == 1:  # under a title
        return later.rank > header.rank or len(later.filled) > 1 or None
    if (
        len(header.filled) == len(later.filled) == 1
        and later.place > header.place + 1
        and not later.stands_apart
    ):
        return False  # in one column, a cell that says `comment`
    if later.rank == header.rank:
        return later.stands_apart and later.all_known and later.roles > 1 and not header.all_known
    if later.all_known and _stands_out(later, below) and (later.roles > 1 or later.place == header.place + 1):
        return True
    return None if later.all_known or later.stands_apart else False


def _is_wider(later: Header, header: Header, below: Sequence[Header]) -> bool | None:
    """Whether it names columns of the table that the row above leaves without names."""
    named = header.filled | {min(later.filled)}  # pandas and R give the first column none
    in_use = 2 * sum(bool(row.filled & later.filled - named) for row in below) >= max(1, len(below))
    if len(later.filled) >= 2 * len(named) and (in_use or later.roles > header.roles):
        return not later.has_values or later.roles >= header.roles
    if later.has_values or len(later.filled) == len(named) or later.roles < header.roles:
        return False
    if later.roles > max(1, header.roles):
        return True
    evident = _stands_out(later, below) or header.has_values or len(later.row.cells) > len(header.row.cells)
    return in_use and (evident or None)


def _stands_out(row: Header, below: Sequence[Header]) -> bool:
    return row.stands_apart or (bool(below) and all(each.has_values for each in below))
