"""A table's rows as blocks that keep their column names and their caption."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from trecqa.readers.pdf.lines import Line, is_bold
from trecqa.readers.pdf.tables import CAPTION
from trecqa.readers.prose import Draft, labelled_cell

_TABLE = ("header", "row")


def row_drafts(rows: list[Line], level: int) -> Iterator[Draft]:
    """A table that goes on on the next page keeps its names, whether or not it repeats them."""
    names: list[str] = []
    for is_header, group in groupby(rows, is_bold):
        if is_header:
            lines = list(group)
            columns = zip(*(line.cells for line in lines), strict=True)
            before, names = names, ["\n".join(filter(None, column)) for column in columns]
            if names != before:
                yield Draft("header", "; ".join(filter(None, names)), level, line=lines[0].page)
            continue
        for row in group:
            named = len(row.cells) == len(names) and any(row.cells[1:])
            if list(row.cells) != names:
                yield Draft("row", _row_text(row.cells, names if named else []), level, line=row.page)


def _row_text(cells: tuple[str, ...], names: list[str]) -> str:
    """A row as a sentence that stands alone: `Name: Ana Ruiz; Role: Chair`."""
    if not names and cells[0].endswith(":"):
        return f"{cells[0]} {'; '.join(filter(None, cells[1:]))}".rstrip()
    pairs = zip_longest(names, cells, fillvalue="")
    return "; ".join(labelled_cell(name.rstrip(":"), cell) for name, cell in pairs if cell)


def with_captions(drafts: list[Draft]) -> list[Draft]:
    """Each caption goes before its table. One between two tables is on the side where the file has most."""
    captions = {
        at for at, draft in enumerate(drafts) if draft.kind == "paragraph" and CAPTION.match(draft.text)
    }
    tables: list[list[int]] = []  # the start and the end of each
    for at, draft in enumerate(drafts):
        if draft.kind == "row" and tables and tables[-1][1] == at:
            tables[-1][1] += 1
        elif draft.kind in _TABLE:
            tables.append([at, at + 1])
    below = sum((end in captions) - (start - 1 in captions) for start, end in tables) > 0
    for start, end in tables:
        sides = (end, start - 1) if below else (start - 1, end)
        at = next((at for at in sides if at in captions and "\f" not in drafts[at].text), -1)
        if at >= 0:
            captions.remove(at)
            page, level = min(drafts[at].line, drafts[start].line), drafts[start].level
            drafts.insert(min(at, start), drafts.pop(at)._replace(kind="caption", level=level, line=page))
    return drafts
