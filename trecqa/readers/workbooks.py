"""The sheets of a workbook, with each cell as a spreadsheet shows it. Dates alone are made ISO."""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from io import BytesIO, StringIO
from itertools import product
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum

from trecqa.errors import InputError
from trecqa.readers.archives import HAS_PASSWORD, office_file
from trecqa.readers.dates import iso
from trecqa.readers.headers import Row
from trecqa.readers.number_formats import BUILT_IN, formatted
from trecqa.readers.source import Source, explained

# Calamine gives values and no formats, and the converters that give formats leave out rows that a filter hides.
Formats = dict[tuple[int, int], str]  # of a sheet's numbers, by row and column from 0

_MAX_CELLS = 50_000_000  # in the rectangle from A1 to a sheet's last cell, which is held at once
_STYLED_CELL = re.compile(rb"<(?:\w+:)?c(?=[^<>]*? r=.([A-Z]+)(\d+))(?=[^<>]*? s=.(\d+)) [^<>]*+(?<!/)>")
_XLS_PASSWORD = re.compile(rb"(?s)\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0")  # BOF, then FilePass
_MANIFEST = "META-INF/manifest.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def sheets(source: Source) -> Iterator[Iterator[Row]]:
    data = office_file(source).getvalue()
    if _has_password(data):  # calamine would say only that it knows no such format
        raise InputError(HAS_PASSWORD)
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    try:
        with explained():
            formats = _formats(data)
    except InputError as error:  # calamine forgives more than the readers of formats do
        source.unread(f"the formats of its numbers: {error}")
        formats = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > _MAX_CELLS:
            raise InputError(f"the sheet {name} is over the limit of {_MAX_CELLS:,} cells")
        values = sheet.to_python(skip_empty_area=False)
        yield _rows(values, formats.get(name, {}), name if len(names) > 1 else "")


def _has_password(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return bool(_XLS_PASSWORD.search(data))
    with ZipFile(BytesIO(data)) as package:
        return _MANIFEST in package.namelist() and b":encryption-data" in package.read(_MANIFEST)


def _rows(values: list[list], formats: Formats, name: str) -> Iterator[Row]:
    for row, cells in enumerate(values):
        shown = (
            cell if isinstance(cell, str) else _shown(cell, formats.get((row, at), ""))
            for at, cell in enumerate(cells)
        )
        yield Row(row + 1, tuple(shown), name)


def _shown(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return formatted(value, code)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    return iso(value) if isinstance(value, datetime) else str(value)


def _formats(data: bytes) -> dict[str, Formats]:
    if not data.startswith(b"PK"):
        return _xls_formats(data)
    with ZipFile(BytesIO(data)) as package:
        parts = package.namelist()
        if "content.xml" in parts:
            return _ods_formats(package)
        return _xlsx_formats(package) if "xl/styles.xml" in parts else {}


def _xlsx_formats(package: ZipFile) -> dict[str, Formats]:
    styles, book, links = (
        fromstring(package.read(f"xl/{part}"))
        for part in ("styles.xml", "workbook.xml", "_rels/workbook.xml.rels")
    )
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    by_id = BUILT_IN | {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in own}
    codes = (by_id.get(int(style.get("numFmtId", 0))) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    by_style = {b"%d" % style: code for style, code in enumerate(codes) if code and code != "General"}
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    formats = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet") if by_style else ():
        link = next(value for name, value in sheet.items() if name.endswith("}id"))
        if (part := parts.get(link, "")[1:]) in package.namelist():
            formats[sheet.get("name", "")] = {
                (int(cell[2]) - 1, _column(cell[1])): by_style[cell[3]]
                for cell in _STYLED_CELL.finditer(package.read(part))
                if cell[3] in by_style
            }
    return formats


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _xls_formats(data: bytes) -> dict[str, Formats]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        logfile=StringIO(),
        ignore_workbook_corruption=True,
    )
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    return {
        sheet.name: {
            (row, at): codes.get(book.xf_list[cell.xf_index].format_key, "")
            for row in range(sheet.nrows)
            for at, cell in enumerate(sheet.row(row))
            if cell.ctype == xlrd.XL_CELL_NUMBER
        }
        for sheet in book.sheets()
    }


def _ods_formats(package: ZipFile) -> dict[str, Formats]:
    """These files hold what is shown, which becomes a format of nothing but that text."""
    sheets: dict[str, Formats] = {}
    formats: Formats = {}
    row = 0
    for _, element in iterparse(package.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            sheets[element.get(f"{_TABLE}name", "")], formats, row = formats, {}, 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            row, column = rows.stop, 0
            for cell in element:
                columns = range(column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                column = columns.stop
                text = "".join(word for line in cell.iterfind("{*}p") for word in line.itertext())
                if cell.get(_VALUE_TYPE) in ("float", "percentage", "currency") and text.strip("#"):
                    if len(formats) + len(rows) * len(columns) > _MAX_CELLS:
                        raise InputError(f"a sheet is over the limit of {_MAX_CELLS:,} cells")
                    formats |= dict.fromkeys(product(rows, columns), f'"{text}";"{text}"')
            element.clear()
    return sheets
