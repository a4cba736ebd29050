"""An HTML table as its caption, its column names, and rows that repeat those names."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, groupby, repeat
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from trecqa.readers.looks import is_bold, number_attribute
from trecqa.readers.prose import MAX_COLUMN_NAME, Draft, labelled_cell

_MAX_REPEATED = 100  # characters of a cell that spans rows
_MAX_SPAN = 64  # columns; keeps the grid in proportion to the file
_MAX_BARE_CELL = 600  # characters; a table with no header and a longer cell lays out a page

ElementText = Callable[[LexborNode], tuple[str, int]]  # an element's text, and the line on which it begins


class _Cell(NamedTuple):
    place: int  # tells a cell that spans columns from neighbours with the same text
    text: str
    is_name: bool


_BLANK = _Cell(0, "", False)


def holds_data(table: LexborNode) -> bool:
    """Whether its rows are records. Other tables lay out a page, a mail or a numbered listing."""
    rows = _rows(table)
    if not rows or table.attrs.get("role") in ("presentation", "none"):
        return False
    if len(rows) > 1 and any(_names_columns(_cells(row)) for row in rows[:2]):
        return not table.css_first("h1, h2")
    cells = [cell for row in rows for cell in _cells(row)]
    return (
        len(cells) > len(rows)
        and len(table.css("table, h1, h2, h3, h4, pre")) == 1  # itself
        and (len(rows) > 3 or all(len(cell.text(strip=True)) <= _MAX_BARE_CELL for cell in cells))
    )


def table_drafts(table: LexborNode, words: ElementText, level: int) -> Iterator[Draft]:
    for caption in _children(table, "caption"):
        text, line = words(caption)
        if text:
            yield Draft("caption", text, level, line=line)
    grid = list(_grid(table, words))
    width = max((len(cells) for cells, _, _ in grid), default=0)
    names: list[str] = []
    for is_header, group in groupby(grid, lambda row: row[1] and (width == 1 or not _is_one_cell(row[0]))):
        rows = list(group)
        if is_header and len(rows) < len(grid):
            names = _column_names([cells for cells, _, _ in rows])
            yield Draft("header", "; ".join(dict.fromkeys(filter(None, names))), level, line=rows[0][2])
            names = [name.rstrip(": ") if len(name) <= MAX_COLUMN_NAME else "" for name in names]
            continue
        for cells, is_title, line in rows:
            is_caption = is_title and _is_one_cell(cells)
            yield Draft("caption" if is_caption else "row", _row_text(cells, names), level, line=line)


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]


def _rows(table: LexborNode) -> list[LexborNode]:
    return [row for group in _children(table, "thead", "tbody", "tfoot") for row in _children(group, "tr")]


def _cells(row: LexborNode) -> list[LexborNode]:
    return _children(row, "td", "th")


def _names_columns(cells: Sequence[LexborNode], by_style: bool = True) -> bool:
    if cells and (row := cells[0].parent) and (group := row.parent) and group.tag == "thead":
        return True
    if not cells or not (by_style or cells[-1].tag == "th"):
        return False
    # The corner above the rows' own names is often an empty `td`.
    cells = cells[1:] if len(cells) > 2 and not cells[0].text(strip=True) else cells
    return all(cell.tag == "th" or (by_style and is_bold(cell)) for cell in cells)


def _grid(table: LexborNode, words: ElementText) -> Iterator[tuple[list[_Cell], bool, int]]:
    """Each row that has text: a cell for each column, whether it names the columns, and its line."""
    above: dict[int, tuple[_Cell, int]] = {}  # by column, a cell that spans rows and the last of them
    places, at_top = count(1), True
    rows, has_spans = _rows(table), table.css_first("[colspan], [rowspan]") is not None
    for number, row in enumerate(rows):
        nodes, cells, first_line = _cells(row), [], None
        for node in nodes:
            text, line = words(node)
            cells.append(_Cell(next(places), text, node.tag == "th"))
            if text and first_line is None:
                first_line = line
        if has_spans:
            cells = _spread(cells, nodes, above, number)
        if first_line is not None:
            stands_out = at_top and not all(map(is_bold, rows[number + 1 : number + 3]))
            yield cells, _names_columns(nodes, by_style=stands_out), first_line
            at_top = at_top and _is_one_cell(cells)


def _spread(
    cells: list[_Cell], nodes: list[LexborNode], above: dict[int, tuple[_Cell, int]], row: int
) -> list[_Cell]:
    """Each cell in all the columns that it spans, beside those from above."""
    taken = {column: cell for column, (cell, last) in above.items() if last >= row}
    column = 0
    for cell, node in zip(cells, nodes, strict=True):
        down = _span(node, "rowspan")
        while column in taken:
            column += 1
        for _ in range(min(_span(node, "colspan"), max(1, _MAX_SPAN - column))):
            taken[column] = cell
            if down > 1 and column < _MAX_SPAN:
                repeated = cell if len(cell.text) <= _MAX_REPEATED else _Cell(cell.place, "", False)
                above[column] = repeated, row + down - 1
            column += 1
    return [taken.get(at, _BLANK) for at in range(max(taken, default=-1) + 1)]


def _span(cell: LexborNode, name: str) -> int:
    return max(1, number_attribute(cell, name, 1))


def _is_one_cell(cells: Sequence[_Cell]) -> bool:
    return cells[0].place == cells[-1].place


def _column_names(rows: Sequence[Sequence[_Cell]]) -> list[str]:
    names: list[dict[str, None]] = [{} for _ in range(max(map(len, rows)))]
    for row in rows:
        for name, cell in zip(names, row, strict=False):
            name[cell.text] = None
    return [" ".join(filter(None, name)) for name in names]


def _row_text(cells: Sequence[_Cell], names: Sequence[str]) -> str:
    """A row as a sentence that stands alone: `Name: Ana Ruiz; Role: Chair`."""
    if _is_one_cell(cells):
        return cells[0].text
    labels: dict[_Cell, dict[str, None]] = {}
    for cell, name in zip(cells, chain(names, repeat("")), strict=False):
        if cell.text:
            labels.setdefault(cell, {})[name] = None
    parts = [labelled_cell(", ".join(filter(None, columns)), cell.text) for cell, columns in labels.items()]
    if not names and len(parts) > 1 and (cells[0].is_name or parts[0].endswith(":")):
        return f"{parts[0].rstrip(': ')}: {'; '.join(parts[1:])}"
    return "; ".join(parts)
