"""A page's tables, found by the gaps that its lines share. Their cells are drawn one by one, a row at a time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from operator import sub
from typing import NamedTuple

from trecqa.readers.pdf.lines import Line, is_bold, is_code
from trecqa.readers.prose import BULLETS

CAPTION = re.compile(
    r"(?i:Tab(?:le|el|elle|ella|ela|leau|la|\.)) (?:[A-Z][.-]?)?[\dIVX]++(?>(?:[.-]\d++)*)(?:$|[.:]| [^a-z])"
)

_LABEL = re.compile(rf"[{BULLETS}o*+#–-]|[(\[]?(?:[A-Z]?[\d.]++|[a-zA-Z]|[ivx]++)[.)\]]*+|\[\S++")
_SECTION = re.compile(r"(?:Chapter )?\d\d?(?>(?:\.\d\d?)*)\.?(?: |$)")
_WORDY = re.compile(r"[^\W\d_]{3}|\d{4}")
_MATHS = re.compile("[=∼≈⊤∈∑∫\0-\x08\x0e-\x1f\uf8e0-\uf8ff]")  # the last two are parts of large brackets
_VALUE = re.compile(r"\d[.,]\d|[a-z]{5}\.$|:$")
_CURRENCIES = tuple("$€£¥")  # accounts set them at the far side of their cell
_ROW_STEP = 3.3  # ems from the last line of a row to the first of the next, at most
_LINE_STEP = 2.0  # the same for the lines of a cell
_MAX_CELL = 16  # lines; a longer one is a column of the page
_MAX_CAPTION = 4  # lines
_MAX_NAME = 40  # characters


class _Piece(NamedTuple):
    """The part of a line between two tabs."""

    line: Line
    text: str
    left: float
    right: float


_Cells = list[list[_Piece]]  # of one row, by column


def with_rows(pages: list[list[Line]]) -> Iterator[list[Line]]:
    """Each page with a line for each row in place of a table's own. A header is bold, and no other row is."""
    done: list[Line] = []
    for lines in pages:
        done = _with_rows(lines, continued=bool(done and done[-1].cells))
        yield done


def _with_rows(lines: list[Line], continued: bool) -> list[Line]:
    done: list[Line] = []
    at = free = 0  # the first line that no table has
    while at < len(lines):
        if not _has_cells(lines, at) or _is_numbered(lines[at]):
            at += 1
            continue
        start, end = at, _end(lines, at)
        while start > free and _wraps(lines[start - 1], lines[start]) and _is_narrow(lines, start - 1, at):
            start -= 1
        around = (*lines[max(start - _MAX_CAPTION, 0) : start], *lines[end : end + 1])
        captioned = any(CAPTION.match(line.text) for line in around)
        if rows := _table(lines[start:end], captioned, continued and not start):
            done += (*lines[free:start], *rows)
            free = end
        at = end
    return done + lines[free:]


def _has_cells(lines: list[Line], at: int) -> bool:
    return bool(lines[at].tabs) or (at + 1 < len(lines) and _is_beside(lines[at], lines[at + 1]))


def _is_numbered(line: Line) -> bool:
    """An item, a clause or a heading, with a tab after its label."""
    return line.tabs == [1] and bool(_LABEL.fullmatch(line.text.partition(" ")[0]))


def _is_beside(line: Line, following: Line) -> bool:
    rise = (following.baseline - line.baseline) / line.size
    return -0.7 < rise < _MAX_CELL and following.left > line.left + line.size and following.right > line.right


def _wraps(line: Line, following: Line) -> bool:
    return 0 < line.baseline - following.baseline < 1.4 * line.size and is_bold(line) == is_bold(following)


def _is_narrow(lines: list[Line], at: int, row: int) -> bool:
    """Whether a line ends before the second cell of this row begins."""
    line = lines[row]
    return lines[at].right < (line.words[line.tabs[0]][0] if line.tabs else lines[row + 1].left)


def _end(lines: list[Line], start: int) -> int:
    """Where the lines end that have cells, or go on with one."""
    first, end, row = lines[start], start + 1, start
    bottom, edge, stops = first.baseline, _pieces(first)[0].right, _tabs(first)
    for at in range(end, len(lines)):
        line, following = lines[at], lines[min(at + 1, len(lines) - 1)]
        top = max(line.baseline, following.baseline) if _is_beside(line, following) else line.baseline
        step = (bottom - top) / max(line.size, first.size)
        if not (-_MAX_CELL < step < _ROW_STEP and 0.65 < line.size / first.size < 1.15):
            break
        if line.turn != first.turn or CAPTION.match(line.text) or _is_new_header(line, lines[row]):
            break
        if line.left > edge and step < _LINE_STEP:
            end = at + 1
        elif _has_cells(lines, at):
            row, end, edge = at, at + 1, min(edge, _pieces(line)[0].right)
        elif len(_pieces(line, stops)) > 1:
            end = at + 1
        elif not (_is_narrow(lines, at, row) or (at == end and _tabs(following) & stops)):
            break
        bottom, stops = min(bottom, line.baseline), stops | _tabs(line)
    return end


def _is_new_header(line: Line, above: Line) -> bool:
    """A row of totals is bold too."""
    return bool(line.tabs) and is_bold(line) and not is_bold(above) and not any(map(str.isdigit, line.text))


def _tabs(line: Line) -> set[int]:
    return {round(line.words[at][0]) for at in line.tabs}


def _pieces(line: Line, columns: Collection[float] = ()) -> list[_Piece]:
    """Cut at its tabs. A full cell leaves little more than a space, which counts in a header or before a column."""
    if not (words := line.words):
        return [_Piece(line, line.text, line.left, line.right)]
    texts, starts = line.text.split(" "), {0, len(words), *line.tabs}
    if columns or is_bold(line):
        gaps = [(left - right) / line.size for (_, right), (left, _) in pairwise(words)]
        space = sorted(gaps)[len(gaps) // 3] if len(gaps) > 1 else 0
        slack = line.size / 2 if is_bold(line) else 1  # a header is often centred
        for at, gap in enumerate(gaps, 1):
            left = words[at][0]
            if (gap > 0.45 + space / 2 and is_bold(line)) or (
                (line.tabs or gap > 1.2 * space) and any(abs(left - column) < slack for column in columns)
            ):
                starts.add(at)
    starts -= {at for at in line.tabs if texts[at - 1] in _CURRENCIES and texts[at].lstrip("(")[:1].isdigit()}
    return [
        _Piece(line, " ".join(texts[a:b]), words[a][0], words[b - 1][1]) for a, b in pairwise(sorted(starts))
    ]


def _columns(lines: list[Line]) -> list[float]:
    """Where each column but the first begins: at the end of a gap that is open in most lines."""
    pieces = [piece for line in lines for piece in _pieces(line)]
    gaps = [
        (a.right, b.left)
        for a, b in pairwise(pieces)
        if a.right < b.left and (a.line is b.line or _is_beside(a.line, b.line))
    ]
    opens, closes = sorted(a for a, _ in gaps), sorted(b for _, b in gaps)
    lefts, rights = sorted(piece.left for piece in pieces), sorted(piece.right for piece in pieces)
    named = _tabs(lines[0]) if is_bold(lines[0]) else ()
    columns: list[float] = []
    for left, right in sorted(gaps, key=lambda gap: gap[1]):
        within = max(right - 1, (left + right) / 2)
        open_in = bisect_left(opens, within) - bisect_left(closes, within)
        crossed_by = bisect_left(lefts, within) - bisect_left(rights, within)
        if not (columns and columns[-1] > left) and (open_in > max(crossed_by, 1) or round(right) in named):
            columns.append(right)
    return columns


def _rows(lines: list[Line], columns: list[float]) -> Iterator[_Cells]:
    """A row ends where the drawing goes back to an earlier column."""
    row: _Cells = []
    last = len(columns) + 1
    for before, line in pairwise([lines[0], *lines]):
        pieces = _pieces(line, columns)
        for piece in pieces:
            column = bisect_right(columns, piece.left + line.size / 2)
            if column < last or (column == 0 and line is not before and not _wraps(before, line)):
                if row:
                    yield row
                row = [[] for _ in range(len(columns) + 1)]
            row[column].append(piece)
            spans = is_bold(line) and piece is pieces[-1]  # as a name above several columns does
            last, before = bisect_right(columns, piece.right) if spans else column, line
    yield row


def _table(lines: list[Line], captioned: bool, continued: bool) -> list[Line]:
    if len(lines) < 2 or not (columns := _columns(lines)):
        return []
    rows = list(_rows(lines, columns))
    texts = list(map(_texts, rows))
    filled = [row for row in rows if sum(map(bool, row)) > 1]
    if len(filled) < 2 or any(len(cell) > 2 * _MAX_CELL for row in rows for cell in row):
        return []
    if not (headers := _bold_rows(rows, texts)):
        if not (_is_regular(filled) and (captioned or continued or _is_bare_table(rows, texts))):
            return []
        headers = int(any(rows[0][1:]) and _names_columns(rows[0], texts, captioned and not continued))
        if headers and len(rows) > 2 and not all(texts[0] + texts[1][:1]) and all(texts[1][1:]):
            headers += _names_columns(rows[1], texts[1:], False)
    for number in range(headers - 1):
        texts[number] = _texts(_spread(rows[number], rows[headers - 1]))
    return [
        replace(
            next(filter(None, row))[0].line,
            text=" ".join(filter(None, cells)),
            left=min(lines[0].left, lines[-1].left),
            face="bold" if number < headers else "plain",
            uniform=number < headers,
            words=(),
            cells=cells,
        )
        for number, (row, cells) in enumerate(zip(rows, texts, strict=True))
    ]


def _texts(row: _Cells) -> tuple[str, ...]:
    return tuple("\n".join(piece.text for piece in cell) for cell in row)


def _spread(upper: _Cells, lower: _Cells) -> _Cells:
    """A name above several columns belongs to each."""
    pieces = [piece for cell in upper for piece in cell]
    return [
        own
        or [each for each in pieces if below and each.left < below[0].right and below[0].left < each.right]
        for own, below in zip(upper, lower, strict=True)
    ]


def _bold_rows(rows: list[_Cells], texts: list[tuple[str, ...]]) -> int:
    """How many at the top name the columns in bold. A formula has bold letters too."""
    bold = [all(is_bold(piece.line) for cell in row for piece in cell) and any(row[1:]) for row in rows]
    count = bold.index(False) if False in bold else 0
    names = [name for cells in texts[:count] for name in cells if name]
    are_words = _WORDY.search(" ".join(names)) and not any(map(_MATHS.search, names))
    return count if len(names) > 1 and are_words else 0


def _is_regular(rows: list[_Cells]) -> bool:
    """Cells line up with the one above or below, at an edge or the middle. The words of loose prose do not."""
    straight = total = 0
    for column in list(zip(*rows, strict=True))[1:]:
        places = [
            (cell[0].left, cell[0].right, (cell[0].left + cell[0].right) / 2) for cell in column if cell
        ]
        above = [min(map(abs, map(sub, *pair))) < 0.7 for pair in pairwise(places)]
        straight += sum(map(any, pairwise([False, *above, False])))
        total += len(places)
    return straight >= 0.75 * total


def _is_bare_table(rows: list[_Cells], texts: list[tuple[str, ...]]) -> bool:
    """With no bold header and no caption, it must not be a list, formulas, a listing, terms or contents."""
    filled = [(row, cells) for row, cells in zip(rows, texts, strict=True) if sum(map(bool, row)) > 1]
    signs = [
        (
            all(not text or _LABEL.fullmatch(text) for text in cells[:-1]),
            any(map(_MATHS.search, cells)),
            all(is_code(piece.line) for cell in row for piece in cell),
            len(row) == 2 and any(piece.line.face != "plain" for piece in row[0]),
            _SECTION.match(cells[0]) and cells[-1].isdecimal(),
        )
        for row, cells in filled
    ]
    mostly = (2 * sum(map(bool, sign)) >= len(filled) for sign in zip(*signs, strict=True))
    return len(filled) >= max(3, 0.7 * len(rows)) and not any(mostly)


def _names_columns(row: _Cells, texts: list[tuple[str, ...]], captioned: bool) -> bool:
    """Whether a first row in plain type is a header: it is short, and captioned or unlike a column below it."""
    names = texts[0]
    begins_with_code = row[0] and row[0][0].line.face == "mono"
    if begins_with_code or any(len(name) > _MAX_NAME or _VALUE.search(name) for name in names):
        return False
    unlike = (_is_unlike(name, below) for name, *below in zip(*texts, strict=True))
    return captioned or (all(name[0].isalpha() for name in names if name) and any(unlike))


def _is_unlike(name: str, below: list[str]) -> bool:
    """Whether it is a word above numbers, or has a capital where the cells below have none."""
    starts = [text.lstrip("$€£(-−+ ")[:1] for text in below if text]
    differing = sum(start.isdigit() or (name[:1].isupper() and not start.isupper()) for start in starts)
    return name[:1].isalpha() and len(starts) > 1 and differing > 0.8 * len(starts)
