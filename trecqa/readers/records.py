"""JSON Lines, BEIR's among them, and JSON arrays."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from trecqa.errors import InputError
from trecqa.readers.document import USUAL_COLUMNS, Columns, Document, Unsupported
from trecqa.readers.layout import dated, find_layout, missing
from trecqa.readers.source import Source

_DECODER = json.JSONDecoder(strict=False)  # a raw tab or line end in a string is not ambiguous
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def read_json_lines(source: Source) -> Iterator[Document]:
    if source.head().lstrip().startswith(b"["):
        return read_json(source)
    return _documents(_line_values(source.lines()), source.columns)


def read_json(source: Source) -> Iterator[Document]:
    """An array of records, records one after another, or an object that wraps one array of them."""
    text = source.text()
    if re.match(r"\s*\[", text):
        return _documents(_values(text, text.index("[") + 1, "]"), source.columns)
    values = _values(text, 0, "")
    if not (first := next(values, None)):
        return iter(())
    if second := next(values, None):
        return _documents(chain([first, second], values), source.columns)
    return _documents(_unwrapped(first[1], source.columns), source.columns)


def _unwrapped(value: object, columns: Columns) -> list[tuple[int | None, object]]:
    """Most lone objects are some program's settings, which are no more a failure than a picture is."""
    if isinstance(value, dict):
        for array in (inner for inner in value.values() if inner and isinstance(inner, list)):
            if isinstance(array[0], dict) and not missing(tuple(array[0]), columns, "field"):
                return [(None, record) for record in array]
        if not missing(tuple(value), columns, "field"):
            return [(1, value)]
    if columns == USUAL_COLUMNS:
        raise Unsupported("it is JSON with no text in it")
    return [(1, value)]


def _line_values(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        try:
            yield number, _DECODER.decode(line)
        except (ValueError, RecursionError):  # several values, only white space, or a fault to explain
            yield from _values(line, 0, "", number)


def _values(text: str, at: int, closing: str, line: int = 1) -> Iterator[tuple[int, object]]:
    """Each value from an offset to the closing bracket or the end, with its line."""
    counted = 0
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if text[at : at + 1] == closing:
            if text[at + 1 :].strip():
                raise InputError(f"line {line}: there is more after the end of the JSON array")
            return
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            line += text.count("\n", at, error.pos)
            raise InputError(
                f"line {line}: it is not valid JSON ({error.msg}: column {error.colno})"
            ) from error
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"line {line}: the JSON is nested too deeply, or has too long a number"
            ) from error
        yield line, value


def _documents(values: Iterable[tuple[int | None, object]], columns: Columns) -> Iterator[Document]:
    return dated(_undated(values, columns), columns)


def _undated(values: Iterable[tuple[int | None, object]], columns: Columns) -> Iterator[Document]:
    first = True
    for line, value in values:
        where = f"line {line}: " if line else ""
        record = {"text": value} if isinstance(value, str) else value
        if not isinstance(record, dict):
            raise InputError(
                f"{where}wanted a JSON object with a text field, but saw {json.dumps(value)[:40]}"
            )
        names = tuple(record)
        layout = find_layout(names, columns)
        # Once the fields are known to be right, a record may leave out any but its text or its title.
        if (first or (not layout.texts and not layout.more_texts and layout.title is None)) and (
            wrong := missing(names, columns, "field")
        ):
            raise InputError(where + wrong)
        first = False
        yield layout.document(list(record.values()), line)
