"""Rows of values with a separator between them, and which separator that is."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from trecqa.errors import InputError
from trecqa.files import MAX_WHOLE
from trecqa.readers.headers import Header, Row, WantedNames, find_header, has_text

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a separator that no text has
_SAMPLE = 300  # lines
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)  # Excel's way to say which it is
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # and to keep a cell's leading zeros


@dataclass(frozen=True)
class _Parse:
    """The first lines of a file, as they are with one separator."""

    separator: str
    header: Header
    below: list[Row]

    @property
    def regular(self) -> float:
        """The share of rows that are as wide as the header."""
        width = len(self.header.row.cells)
        return sum(len(row.cells) == width for row in self.below) / len(self.below) if self.below else 1

    @property
    def fit(self) -> tuple[bool, int, int, int, float]:
        header, parted = self.header, sum(len(row.cells) > 1 for row in self.below)
        sound = (
            header.place == 0
            or self.separator == _ONE_COLUMN
            or (2 * parted >= len(self.below) if self.below else header.roles > 1)
        )
        return sound, header.given, header.rank, header.roles, self.regular

    def explains(self, other: "_Parse") -> bool:
        """Whether what the other takes for its header is a part of this table, as a list of keywords is."""
        line = other.header.row.line
        if self.separator == _ONE_COLUMN or other.header.given > self.header.given:
            return False
        if other.header.stands_apart and other.header.place == 1 and other.header.rank > self.header.rank:
            return False
        if line == self.header.row.line:
            return other.separator == _ONE_COLUMN
        return line > self.header.row.line and all(
            len(row.cells) > 1 for row in self.below if row.line <= line
        )


def separated_rows(lines: Iterator[str], wanted: WantedNames) -> Iterator[Row]:
    sample = list(islice(lines, _SAMPLE))
    if sample and (declared := _DECLARED.fullmatch(sample[0])):
        return _rows(chain([""], sample[1:], lines), declared[1])
    return _rows(chain(sample, lines), _find_separator(sample, wanted))


def _find_separator(sample: Sequence[str], wanted: WantedNames) -> str:
    parses = [each for separator in _SEPARATORS + _ONE_COLUMN if (each := _parse(sample, separator, wanted))]
    left = [each for each in parses if not any(other.explains(each) for other in parses)]
    if not left:
        return ","
    best, *others = sorted(left, key=lambda each: each.fit, reverse=True)
    for other in others:
        upper, lower = sorted((best.header, other.header), key=lambda header: header.row.line)
        is_tie = best.fit == other.fit if upper.row.line == lower.row.line else best.fit[:2] == other.fit[:2]
        named = other.header.rank or 0 < (other.header.rival or 0) < best.header.row.line
        if is_tie and named and not (lower.stands_apart and lower is best.header):
            one, two = ("none" if r.separator == _ONE_COLUMN else repr(r.separator) for r in (best, other))
            raise InputError(
                f"line {upper.row.line}: it is ambiguous whether the separator is {one} or {two}; name the "
                "text's column with --text-column, or say which in a first line such as sep=;"
            )
    return best.separator


def _parse(sample: Sequence[str], separator: str, wanted: WantedNames) -> _Parse | None:
    rows: list[Row] = []
    try:
        rows.extend(_rows(iter(sample), separator))
    except _BadQuote as error:  # the separator is wrong, or the sample ends within a cell
        rows.append(Row(error.line, ('"',)))
    if not (header := find_header(rows, wanted)):
        return None
    if separator == _ONE_COLUMN:
        if header.row.cells[0].rstrip(" ")[-1] in _SEPARATORS:  # a title, padded to the width of the table
            return None
    elif len(header.row.cells) == 1:
        return None
    return _Parse(separator, header, [row for row in rows if row.line > header.row.line and has_text(row)])


class _BadQuote(InputError):
    line: int


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_WHOLE)
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []  # a line to read once more

    def feed() -> Iterator[str]:
        while (text := again.pop() if again else next(lines, None)) is not None:
            taken.append(text)
            yield text + "\n"

    line = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if f'{separator}="' in taken[0] or taken[0].startswith('="'):
                    cells = [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in cells]
                yield Row(line, tuple(cells))
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if separator not in ("\t", _ONE_COLUMN):
                fault = _BadQuote(f"line {line}: a quote is not closed, or not doubled ({error})")
                fault.line = line
                raise fault from error
            # Many programs write TSV with no quoting, so that a quote is only a character of the text. Of the
            # lines that this one ran over, only the last can open a cell of several lines.
            if len(taken) > 1:
                again.append(taken.pop())
            for text in taken:
                yield Row(line, _cells(text, separator))
                line += 1
            taken.clear()


def _cells(line: str, separator: str) -> tuple[str, ...]:
    try:
        return tuple(next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return tuple(line.split(separator))
