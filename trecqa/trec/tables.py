"""Files of one record a line, as TREC's tools, spreadsheets and people save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from operator import itemgetter
from pathlib import Path

from trecqa.errors import InputError

Layout = tuple[str, ...]  # the names of a format's columns, in order; "" is one that nobody reads
Rows = Iterator[tuple[int, list[str]]]  # a line's number and its cells

SEPARATORS = ("\t", ";", ",", "|", " ")  # the space comes last, since it also splits `a, b, c`
HEAD = 30  # lines that decide a file's separator and layout
PROSE = {"text", "title", "description", "narrative"}
# What a header may call each column, the surest name first.
HEADINGS = {
    "topic": "topicid topicno qid queryid questionid id num number no topic query question",
    "docno": "docno docid doc document documentid corpusid pid",
    "grade": "grade relevance relevant rel label judgement judgment score",
    "rank": "rank",
    "score": "score similarity sim",
    "text": "text response answer answerstring pattern regex",
    "title": "title question query text questiontext querytext topic",
    "description": "description desc",
    "narrative": "narrative narr",
}
_HEADING_WORDS = set(" ".join(HEADINGS.values()).split())
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+|inf)(e[-+]?\d+)?", re.IGNORECASE)
_SHAPES = {"grade": _NUMBER, "score": _NUMBER, "rank": _NUMBER, "0": re.compile("[Qq]?0")}
_BLANK = re.compile(r'[\s;,|"]*$|\s*(#|//|```\w*)(\s|$)')


def bad_line(path: Path, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def first_cell(topic: str) -> str:
    """A topic's id as it may begin a line, where `#` would make a comment."""
    return f"%23{topic[1:]}" if topic.startswith("#") else topic


def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def lines_of(text: str) -> list[str]:
    """The lines, with empty rows, comments and code fences made blank; the rest keep their numbers."""
    return [line if line[:1].isalnum() or not _BLANK.match(line) else "" for line in text.split("\n")]


@dataclass(frozen=True)
class RecordFile:
    path: Path
    lines: list[str]  # blank where there is no record
    separator: str
    layout: Layout
    has_header: bool

    def rows(self) -> Rows:
        width, spaced = len(self.layout), self.separator == " "
        for line, cells in _split(self.lines, self.separator, self.layout):
            if len(cells) != width or not (spaced or _has_ids(cells, self.layout)):
                wanted = f"`{_spelt(self.layout)}`"
                if len(cells) == width:
                    wanted += " with ids of one word"
                raise bad_line(self.path, line, f"expected {wanted}, found {self.lines[line - 1][:80]!r}")
            yield line, cells

    def columns(self, *names: str) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each record's line number and the named cells, empty where the file has no such column."""
        pick = itemgetter(*(self.layout.index(name) if name in self.layout else -1 for name in names))
        for line, cells in self.rows():
            cells.append("")
            yield line, pick(cells)

    def number(self, line: int, name: str, cell: str) -> float:
        try:
            if (value := float(cell.replace(",", "."))) == value:  # NaN has no place in a ranking
                return value
        except ValueError:
            pass
        raise bad_line(self.path, line, f"the {name} must be a number, not {cell[:40]!r}")


def parse_table(
    path: Path, text: str, layouts: Sequence[Layout], headed: Sequence[Layout] = (), hashtags: bool = False
) -> RecordFile:
    """The records of a file in one of `layouts`, without its title and header.

    Under a header the columns may come in any order, among others, and may also be one of `headed`.
    As in trec_eval, any line that begins with `#` is a comment; with `hashtags`, only if a space follows.
    """
    lines = lines_of(text)
    with_comments = _head(lines)  # a header may be written `#topic docno`
    if not hashtags and "#" in text:
        lines = ["" if line.lstrip().startswith("#") else line for line in lines]
    head = _head(lines)
    named = [*layouts, *headed]
    if header := _find_header(head, named) or _commented_header(with_comments, head, named):
        start, separator, layout = header
    else:
        separator, layout = max(
            product(SEPARATORS, layouts),
            key=lambda form: sum(_fits(cells, form[1]) for _, cells in _split(head, *form)),
        )
        start = _title_length(head, separator, layout)
        line, cells = next(_split(head, separator, layout), (0, []))
        if not start and len(cells) > 1 and set(map(heading, cells)) <= _HEADING_WORDS:
            raise bad_line(path, line, f"this header lacks a column of `{_spelt(layouts[0])}`")
    if "\0" in text and PROSE.isdisjoint(layout):  # trec_eval would end an id there
        raise bad_line(path, text.count("\n", 0, text.index("\0")) + 1, "this line holds a NUL character")
    lines[:start] = [""] * start
    return RecordFile(path, lines, separator, layout, has_header=bool(header))


def _spelt(layout: Layout) -> str:
    return " ".join(name or "_" for name in layout)


def _head(lines: list[str]) -> list[str]:
    return lines[: max(islice((n for n, line in enumerate(lines, 1) if line), HEAD), default=0)]


def _split(lines: list[str], separator: str, layout: Layout = ()) -> Rows:
    """The cells of each line. A last column of prose takes the rest of the line, and may be empty."""
    width, open_ended = len(layout), bool(layout) and layout[-1] in PROSE
    if separator == " " and not open_ended:
        return ((number, line.split()) for number, line in enumerate(lines, 1) if line)

    def trimmed(cells: list[str]) -> list[str]:
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        if open_ended:
            cells[width - 1 :] = [separator.join(cells[width - 1 :])]
        return [cell.strip() for cell in cells]

    return ((number, trimmed(cells)) for number, cells in _cells(lines, separator, width) if cells)


def _cells(lines: list[str], separator: str, width: int) -> Rows:
    if separator == " ":
        return ((number, line.split(None, width - 1)) for number, line in enumerate(lines, 1))
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, strict=True)
    with suppress(csv.Error):
        rows = [(reader.line_num, cells) for cells in reader]
        # In a TSV, a cell with both a line break and a tab is several rows between two stray quotes.
        if separator != "\t" or not any("\n" in cell and "\t" in cell for _, row in rows for cell in row):
            return iter(rows)
    # The quotation marks belong to the text.
    return ((number, line.split(separator)) for number, line in enumerate(lines, 1) if line)


def _has_ids(cells: list[str], layout: Layout) -> bool:
    named = zip(layout, cells, strict=True)
    return all(len(cell.split()) == 1 for name, cell in named if name in ("topic", "docno"))


def _fits(cells: list[str], layout: Layout) -> bool:
    if len(cells) != len(layout) or not _has_ids(cells, layout):
        return False
    named = zip(layout, cells, strict=True)
    return all(_SHAPES[name].fullmatch(cell) for name, cell in named if name in _SHAPES)


def _find_header(head: list[str], layouts: Sequence[Layout]) -> tuple[int, str, Layout] | None:
    """The header's line number, its separator and the layout that it spells out."""
    known = [name for layout in layouts for name in layout if name in HEADINGS]
    for layout, separator in product(layouts, SEPARATORS):
        needed = [name for name in layout if name in HEADINGS]
        for number, cells in _split(head, separator):
            found = _name_columns(cells, needed + known)
            # Spaces also split prose, in which such words can meet by chance.
            by_chance = separator == " " and len(cells) != len(layout)
            if set(needed) <= set(found) and not by_chance and not _has_digit(cells[0]):
                return number, separator, found
    return None


def _commented_header(
    with_comments: list[str], head: list[str], layouts: Sequence[Layout]
) -> tuple[int, str, Layout] | None:
    """A header behind a `#` counts only if it stands above all the records, and the first of them fits it."""
    if header := _find_header(with_comments, layouts):
        start, separator, layout = header
        line, cells = next(_split(head, separator, layout), (0, []))
        if line > start and _fits(cells, layout):
            return header
    return None


def _name_columns(cells: list[str], names: list[str]) -> Layout:
    free = {heading(cell): place for place, cell in enumerate(cells)}
    places = {}
    for name in dict.fromkeys(names):
        if word := next((word for word in HEADINGS[name].split() if word in free), None):
            places[free.pop(word)] = name
    return tuple(places.get(place, "") for place in range(len(cells)))


def _title_length(head: list[str], separator: str, layout: Layout) -> int:
    """The number of lines above the first record, if they look like a title and not like bad records."""
    rows = list(_split(head, separator, layout))
    numbered = sum(_has_digit(cells[0]) for _, cells in rows) > len(rows) / 2
    records = [n for n, cells in rows if _fits(cells, layout)]
    first = next((n for n, cells in rows if n in records and (_has_digit(cells[0]) or not numbered)), 1)
    above = [cells for n, cells in rows if n < first]
    if numbered and any(_has_digit(cells[0][:5]) for cells in above):
        return 0
    set_apart = first > 1 and not head[first - 2]
    return first - 1 if set_apart or (numbered and first == min(records, default=0)) else 0


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
