"""CSV, TSV and spreadsheets, in which a row is a document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BufferedReader, BytesIO
from itertools import chain, dropwhile, islice
from pathlib import Path

from trecqa.errors import InputError
from trecqa.readers.document import USUAL_COLUMNS, Document
from trecqa.readers.headers import Header, Row, WantedNames, find_header, has_text
from trecqa.readers.layout import ROLES, column_names, dated, find_layout, holds_prose, missing, plain_name
from trecqa.readers.separated import separated_rows
from trecqa.readers.source import OLE, Source, opened

_TOP = 300  # rows by which a table is judged


@dataclass(frozen=True, slots=True)
class Sheet:
    """Each row has as many cells as the header. Empty rows, and any above the header, are left out."""

    header: tuple[str, ...]
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class _OpenSheet:
    header: Header
    top: list[tuple[str, ...]]  # the first rows below the header
    rows: Iterator[Row]


def read_rows(source: Source) -> Iterator[Document]:
    """An embedded sheet is one table. So is an attached one with no column of text, such as an invoice."""
    if source.inside[-1:] in ((), ("archive",)):
        return _records(source)
    data = source.data()
    if source.inside[-1] != "document":
        with suppress(InputError):  # what is wrong with the file itself is met again below
            return iter(list(_records(replace(source, file=BufferedReader(BytesIO(data))))))
    return _as_table(replace(source, file=BufferedReader(BytesIO(data))))


def _as_table(source: Source) -> Iterator[Document]:
    from trecqa.readers.office.styled import Cell, run, table, text_document

    grids = (list(filter(has_text, grid)) for grid in _grids(source, WantedNames((), ())))
    html = (table([[Cell(run(cell)) for cell in row.cells] for row in grid], 1) for grid in grids if grid)
    yield text_document("".join(html), (), (), ())


def _records(source: Source) -> Iterator[Document]:
    columns = source.columns
    sheets = list(_sheets(source, WantedNames(*column_names(columns))))
    faults = [missing(sheet.header.row.cells, columns, "column", sheet.top) for sheet in sheets]
    if sheets and all(faults):
        raise InputError(f"{_place(sheets[0].header.row)}: {faults[0]}")
    for sheet, fault in zip(sheets, faults, strict=True):
        if not fault:
            yield from dated(_documents(sheet, source), columns)
        elif holds_prose(sheet.top):  # and is not only figures, or a list to choose from
            source.unread(f"{_place(sheet.header.row)}: {fault}")


def read_cells(path: Path, names: Iterable[str]) -> Sheet:
    """A table of anything. Of a workbook, every sheet whose header has one of these names, or else the first."""
    names = list(names)
    with opened(path, USUAL_COLUMNS) as source:
        unusual = [name for name in names if plain_name(name) not in ROLES]
        sheets = list(_sheets(source, WantedNames(names, unusual)))
        best = max((sheet.header.rank for sheet in sheets), default=0)
        return _joined([sheet for sheet in sheets if sheet.header.rank == best] if best else sheets[:1])


def _documents(sheet: _OpenSheet, source: Source) -> Iterator[Document]:
    header = sheet.header.row
    name = (header.sheet,) if header.sheet else ()
    layout = find_layout(header.cells + ("sheet",) * len(name), source.columns)
    return (layout.document(row.cells + name, row.line) for row in sheet.rows)


def _joined(sheets: Sequence[_OpenSheet]) -> Sheet:
    """One sheet below another. Their columns are matched by name, and those of the text whatever their names."""
    header: dict[tuple[str, int], str] = {}
    keys = [list(_keys(sheet.header.row.cells)) for sheet in sheets]
    for sheet, own in zip(sheets, keys, strict=True):
        for key, name in zip(own, sheet.header.row.cells, strict=True):
            header.setdefault(key, name)
    rows = []
    for sheet, own in zip(sheets, keys, strict=True):
        places = [own.index(key) if key in own else None for key in header]
        rows += [
            row._replace(cells=tuple("" if at is None else row.cells[at] for at in places))
            for row in sheet.rows
        ]
    return Sheet(tuple(header.values()), rows)


def _keys(header: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    layout, seen = find_layout(header, USUAL_COLUMNS), Counter[str]()
    for at, name in enumerate(header):
        key = "text" if (at,) == layout.texts and not layout.more_texts else plain_name(name)
        seen[key] += 1
        yield key, seen[key]


def _grids(source: Source, wanted: WantedNames) -> Iterable[Iterator[Row]]:
    if not source.head().startswith((b"PK\x03\x04", OLE)):
        return [separated_rows(source.lines(), wanted)]
    from trecqa.readers.workbooks import sheets

    return sheets(source)


def _sheets(source: Source, wanted: WantedNames) -> Iterator[_OpenSheet]:
    for grid in _grids(source, wanted):
        top = list(islice(dropwhile(lambda row: not has_text(row), grid), _TOP))
        if not (header := find_header(top, wanted)):
            continue
        if header.rival:
            raise InputError(
                f"{_place(header.row)}: it is ambiguous whether the header is this or line {header.rival}; "
                "name the text's column with --text-column, or delete what is above the header"
            )
        first = list(_below(header.row, top))
        yield _OpenSheet(header, [row.cells for row in first], chain(first, _below(header.row, grid)))


def _below(header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    width = len(header.cells)
    for row in rows:
        if row.line <= header.line or row.cells == header.cells or not has_text(row):
            continue
        if any(map(str.strip, row.cells[width:])):
            raise InputError(
                f"line {row.line}: the row has {len(row.cells)} cells but the header has {width}; "
                "put quotes around any text that holds the separator"
            )
        yield row if len(row.cells) == width else row._replace(cells=(row.cells + ("",) * width)[:width])


def _place(row: Row) -> str:
    return f"sheet {row.sheet}, line {row.line}" if row.sheet else f"line {row.line}"
