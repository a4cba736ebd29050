"""Writing a table that a spreadsheet shows as it is, and never runs."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import TextIO

from trecqa.outputs import whole_file

# What OWASP lists as the start of a formula, also after the spaces that some spreadsheets skip.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)?([eE][+-]?[0-9]+)?")


def write_csv(target: Path | TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that would be read as a formula gets an apostrophe before it. A path is written whole or not at all."""
    if isinstance(target, Path):
        with whole_file(target) as file:
            return write_csv(file, header, rows)
    csv.writer(table := StringIO()).writerows(map(_inert, row) for row in chain([header], rows))
    # Excel takes a file for UTF-8 only if it has the mark, which a script may not expect and ASCII does not need.
    target.write(text if (text := table.getvalue()).isascii() else f"\ufeff{text}")


def _inert(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
