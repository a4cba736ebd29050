"""Tables in which one column gives each row's classes."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from trecqa.errors import InputError
from trecqa.readers.document import Columns, Document, storable
from trecqa.readers.layout import column_names, find_column, find_layout, missing, plain_name
from trecqa.readers.source import suffixes
from trecqa.readers.tables import Sheet, read_cells
from trecqa.store.topics import KeptText
from trecqa.text.spacing import squeeze

MAX_CLASSES = 500
MIN_ROWS = 4
_SAMPLE = 300  # rows that show which column has the text
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_TABLES = (".csv", ".tsv", ".tab", *_WORKBOOKS)
_USUAL_LABELS = ("label", "labels", "class", "classes", "category", "categories", "tag", "tags", "topics")
_TOPIC_COLUMNS = ("id", "num", "qid", "topic", "title", "query", "text", "description", "narrative")


@dataclass(frozen=True)
class Scheme:
    """How a labelled table was read. Its topics keep this, so that `classify` reads another in the same way."""

    name: str
    label: str
    columns: Columns
    exclusive: bool
    key: str = ""  # tells two imports of files of one name apart

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, dumped: str) -> Self:
        values = json.loads(dumped)
        return cls(**values | {"columns": Columns(**values["columns"])})


@dataclass(frozen=True)
class Labelled:
    scheme: Scheme
    classes: dict[str, list[KeptText]]
    left_out: int


def find_label(path: Path) -> str | None:
    """The column of classes, by its usual names. None if the file can be one of TREC topics."""
    if suffixes(path.name)[0] not in _TABLES:
        return None
    table = read_table(path, [*_USUAL_LABELS, "topic"])
    if (at := find_column(table.header, _USUAL_LABELS)) is not None:
        return table.header[at]
    # In a file of topics, this column has their ids.
    at = find_column(table.header, ["topic"])
    if at is not None and len({row.cells[at] for row in table.rows}) < len(table.rows):
        return table.header[at]
    names = list(filter(None, map(plain_name, table.header)))
    if path.suffix.lower() in _WORKBOOKS or (len(names) > 2 and not set(names) <= set(_TOPIC_COLUMNS)):
        raise InputError(f"{path}: say with --label which column has the classes: {listed(table)}")
    return None


def read_labelled(path: Path, label: str, columns: Columns, separator: str | None = None) -> Labelled:
    table = read_table(path, [label])
    if (at := find_column(table.header, [label])) is None:
        raise InputError(f"{path}: wanted a column named {label}, but saw {listed(table)}")
    documents = documents_of(path, table, label, columns)
    labels = _labels([row.cells[at] for row in table.rows], separator)
    rows = [
        (KeptText.from_outside(f"{path.name}:{row.sheet and row.sheet + '!'}{row.line}", document), names)
        for row, document, names in zip(table.rows, documents, labels, strict=True)
        if names and has_words(document)
    ]
    classes: dict[str, list[KeptText]] = {}
    for example, names in rows:
        for name in names:
            classes.setdefault(name, []).append(example)
    where = f"{path}: the column {table.header[at]}"
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"{where} must name from 2 to {MAX_CLASSES} classes, and it names {len(classes):,}")
    if len({example.digest for example, _ in rows}) < MIN_ROWS:
        raise InputError(
            f"{where} labels fewer than {MIN_ROWS} different texts, which is too few to learn from"
        )
    if all(len(examples) == 1 for examples in classes.values()):
        raise InputError(f"{where} gives no two rows the same class; name another with --label")
    scheme = Scheme(path.name, label, columns, all(len(names) == 1 for _, names in rows))
    return Labelled(scheme, dict(sorted(classes.items())), len(documents) - len(rows))


def read_unlabelled(path: Path, label: str, columns: Columns) -> tuple[Sheet, list[Document]]:
    table = read_table(path, column_names(columns)[0])
    return table, documents_of(path, table, label, columns)


def documents_of(path: Path, table: Sheet, label: str, columns: Columns) -> list[Document]:
    """The label's column is hidden first, so that it is never taken for the text or the title."""
    header = tuple("" if plain_name(name) == plain_name(label) else name for name in table.header)
    if wrong := missing(header, columns, "column", [row.cells for row in table.rows[:_SAMPLE]]):
        raise InputError(f"{path}: apart from the labels, {wrong}")
    layout = find_layout(header, columns)
    return [storable(layout.document(row.cells, row.line)) for row in table.rows]


def has_words(document: Document) -> bool:
    return any(map(str.isalnum, document.title + document.text))


def _labels(cells: Sequence[str], separator: str | None) -> list[list[str]]:
    """Each cell's classes, in their commonest spelling."""
    cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    if separator is None:
        # A comma may belong to a name, unless a word beside it is also a label on its own.
        whole = {squeeze(cell).casefold() for cell in cells}
        parts = {part.strip() for cell in whole if "," in cell for part in cell.split(",")}
        separator = ";|\n," if whole & parts - {""} else ";|\n"
    split = re.compile(f"[{re.escape(separator)}]" if separator else "(?!)").split
    written = [list(filter(None, map(squeeze, split(cell)))) for cell in cells]
    spelling: dict[str, str] = {}
    for name, _ in Counter(name for names in written for name in names).most_common():
        spelling.setdefault(_plain(name), name)
    return [sorted({spelling[_plain(name)] for name in names}) for names in written]


def _plain(label: str) -> str:
    """Without what does not make it another class: its case, its letters' width, and a stop at its end."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".。 ") or label


def read_table(path: Path, names: Sequence[str]) -> Sheet:
    try:
        return read_cells(path, names)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error


def listed(table: Sheet) -> str:
    return squeeze(", ".join(table.header))[:300] or "none"
