"""CSV, TSV and spreadsheets, in which a row is a document."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice, tee
from pathlib import Path

from trecqa.errors import InputError
from trecqa.files import MAX_WHOLE
from trecqa.readers.dates import iso
from trecqa.readers.document import USUAL_COLUMNS, Columns, Document, storable
from trecqa.readers.layout import as_text, column_names, dated, find_layout, missing, plain_name
from trecqa.readers.source import Source, opened

_HEADER_WITHIN = 50  # rows


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int  # where it begins in the file, or its number in the sheet
    cells: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sheet:
    """Each row has as many cells as the header. Empty rows, and any above the header, are left out."""

    header: tuple[str, ...]
    rows: list[SheetRow]
    documents: list[Document]  # one for each row, even if its text is empty; none from `read_cells`


@dataclass(frozen=True, slots=True)
class _OpenSheet:
    header: SheetRow
    rows: Iterator[SheetRow]
    recognised: bool  # the header has a name that was looked for


def read_rows(source: Source) -> Iterator[Document]:
    for sheet in _with_text(source):
        yield from (document for document, _ in _documents(sheet, source.columns))


def read_table(path: Path, columns: Columns = USUAL_COLUMNS) -> Sheet:
    """A table's own cells, and the document of each row. Of a workbook, the first sheet that has text."""
    with opened(path, columns) as source:
        for sheet in _with_text(source):
            pairs = list(_documents(sheet, columns))
            return Sheet(sheet.header.cells, [row for _, row in pairs], [storable(each) for each, _ in pairs])
    return Sheet((), [], [])


def read_cells(path: Path, names: Iterable[str]) -> Sheet:
    """A table of anything. Its header is the row that has one of these names, or else its first row."""
    with opened(path, USUAL_COLUMNS) as source:
        sheet = max(_sheets(source, [names]), key=lambda sheet: sheet.recognised, default=None)
        return Sheet(sheet.header.cells, list(sheet.rows), []) if sheet else Sheet((), [], [])


def _documents(sheet: _OpenSheet, columns: Columns) -> Iterator[tuple[Document, SheetRow]]:
    layout = find_layout(sheet.header.cells, columns)
    rows, same = tee(sheet.rows)
    return zip(dated((layout.document(row.cells, row.line) for row in rows), columns), same, strict=True)


def _with_text(source: Source) -> list[_OpenSheet]:
    sheets = list(_sheets(source, column_names(source.columns)))
    wrong = [missing(sheet.header.cells, source.columns, "column") for sheet in sheets]
    if sheets and all(wrong):
        raise InputError(f"line {sheets[0].header.line}: {wrong[0]}")
    return [sheet for sheet, fault in zip(sheets, wrong, strict=True) if not fault]


def _sheets(source: Source, names: Sequence[Iterable[str]]) -> Iterator[_OpenSheet]:
    """The header is the first of the widest rows that have a name from the first list, or else the next."""
    wanted = [set(map(plain_name, group)) for group in names]

    def fit(row: SheetRow) -> tuple[int, int]:
        cells = {plain_name(cell) for cell in row.cells if len(cell) < 200}
        width = max((at for at, cell in enumerate(row.cells, 1) if cell.strip()), default=0)
        rank = next((len(wanted) - at for at, group in enumerate(wanted) if cells & group), 0)
        return rank, width if rank else min(width, 2)

    def header_among(rows: Iterable[SheetRow]) -> SheetRow | None:
        return max(rows, key=fit, default=None)

    if source.head().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grids: Iterable[Iterator[SheetRow]] = _workbook(source)
    else:
        lines = source.lines()
        sample = list(islice(lines, _HEADER_WITHIN))
        separators = "\t,;|" if source.suffix in (".tsv", ".tab") else ",;\t|"
        headers = {each: header_among(_sampled(sample, each)) or SheetRow(0, ()) for each in separators}
        separator = max(separators, key=lambda each: fit(headers[each]))
        grids = [_separated(chain(sample, lines), separator)]
    for grid in grids:
        rows = (row for row in grid if any(map(str.strip, row.cells)))
        top = list(islice(rows, _HEADER_WITHIN))
        if header := header_among(top):
            yield _OpenSheet(header, _below(header, chain(top, rows)), fit(header)[0] > 0)


def _below(header: SheetRow, rows: Iterator[SheetRow]) -> Iterator[SheetRow]:
    width = len(header.cells)
    for row in rows:
        if row.line <= header.line or row.cells == header.cells:
            continue
        if any(map(str.strip, row.cells[width:])):
            raise InputError(
                f"line {row.line}: the row has {len(row.cells)} cells but the header has {width}; "
                "put quotes around any text that holds the separator"
            )
        yield row if len(row.cells) == width else SheetRow(row.line, (row.cells + ("",) * width)[:width])


def _sampled(lines: Sequence[str], separator: str) -> Iterator[SheetRow]:
    with suppress(InputError):  # the separator is wrong, or the sample ends within a cell
        yield from _separated(iter(lines), separator)


def _separated(lines: Iterator[str], separator: str) -> Iterator[SheetRow]:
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
                yield SheetRow(line, tuple(cells))
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if separator != "\t":
                raise InputError(f"line {line}: a quote is not closed, or not doubled ({error})") from error
            # Many programs write TSV with no quoting, so that a quote is only a character of the text. Of the
            # lines that this one ran over, only the last can open a cell of several lines.
            again += [taken.pop()] if len(taken) > 1 else []
            for text in taken:
                yield SheetRow(line, _tab_cells(text))
                line += 1
            taken.clear()


def _tab_cells(line: str) -> tuple[str, ...]:
    try:
        return tuple(next(csv.reader([line], delimiter="\t", skipinitialspace=True, strict=True)))
    except csv.Error:
        return tuple(line.split("\t"))


def _workbook(source: Source) -> Iterator[Iterator[SheetRow]]:
    from python_calamine import CalamineWorkbook

    from trecqa.readers.archives import office_file

    book = CalamineWorkbook.from_filelike(office_file(source))
    for name in book.sheet_names:
        cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        yield (SheetRow(line, tuple(map(_cell, row))) for line, row in enumerate(cells, 1))


def _cell(value: object) -> str:
    return iso(value) if isinstance(value, datetime) else as_text(value)
