"""JSON Lines, BEIR's among them, and JSON arrays."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from trecqa.errors import InputError
from trecqa.readers.document import USUAL_COLUMNS, Columns, Document, Unsupported
from trecqa.readers.layout import dated, find_layout, holds_prose, missing
from trecqa.readers.source import Source

Values = Iterable[tuple[int | None, object]]  # each with its line, if that is known

_DECODER = json.JSONDecoder(strict=False)  # a raw tab or line end in a string is not ambiguous
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_SAMPLE = 20  # records by which an array is judged


def read_json_lines(source: Source) -> Iterator[Document]:
    if source.head().removeprefix(BOM_UTF8).lstrip().startswith(b"["):
        return read_json(source)
    return _documents(_line_values(source.lines()), source.columns)


def read_json(source: Source) -> Iterator[Document]:
    """Arrays of records, records one after another, or an object with arrays of them in it."""
    text = source.text()
    values = _values(text)
    first = list(islice(values, 2))
    if len(first) == 1 and not re.match(r"\s*\[", text):
        return _documents(_unwrapped(first[0][1], source), source.columns)
    return _documents(chain(first, values), source.columns)


def _unwrapped(value: object, source: Source) -> Values:
    """Most lone objects are some program's settings, which are no more a failure than a picture is."""
    columns, own = source.columns, {}
    records: list[tuple[int | None, object]] = []
    unread = []
    for name, inner in value.items() if isinstance(value, dict) else ():
        before = len(records)
        for where, array in _arrays(name, inner):
            sample = [each for each in array[:_SAMPLE] if isinstance(each, dict)]
            faults = [_fault(each, columns) for each in sample]
            if not all(faults):
                records += [(None, each) for each in array]
            elif holds_prose([list(each.values()) for each in sample]):
                unread.append(f"{where}: {faults[0]}")
        if len(records) == before:
            own[name] = inner
    layout = find_layout(tuple(own), columns)
    has_text = layout.has_text or layout.of_references
    if not has_text and columns == USUAL_COLUMNS:
        arrays = (array for name in own for _, array in _arrays(name, own[name]))
        records += [(None, each) for array in arrays if _are_sentences(array) for each in array]
    if (has_text or (own and not records and not layout.fields)) and not _fault(own, columns):
        # A post is above its comments, but a reply's `"message": "ok"` is no document.
        if not records or layout.title is not None or holds_prose([list(own.values())]):
            records.insert(0, (1, own))
    elif not records:
        if unread:
            raise (Unsupported if columns == USUAL_COLUMNS else InputError)(unread[0])
        if columns == USUAL_COLUMNS:
            raise Unsupported("it is JSON with no text in it")
        return [(1, value)]
    for reason in unread:
        source.unread(reason)
    return records


def _are_sentences(array: list) -> bool:
    return all(isinstance(each, str) for each in array) and holds_prose([[each] for each in array[:_SAMPLE]])


def _arrays(name: str, value: object) -> Iterator[tuple[str, list]]:
    if isinstance(value, list):
        yield name, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _arrays(f"{name}.{key}", inner)


def _line_values(lines: Iterable[str]) -> Values:
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        try:
            yield number, _DECODER.decode(line)
        except (ValueError, RecursionError):  # several values, only white space, or a fault to explain
            yield from _values(line, number)


def _values(text: str, line: int = 1) -> Iterator[tuple[int, object]]:
    """Each value with its line. An array that is in no other stands for its values."""
    at = counted = 0
    in_array = False
    while (at := _BETWEEN.match(text, at).end()) < len(text) or in_array:  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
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


def _documents(values: Values, columns: Columns) -> Iterator[Document]:
    return dated(_undated(values, columns), columns)


def _undated(values: Values, columns: Columns) -> Iterator[Document]:
    names, layout = None, find_layout((), columns)
    for line, value in values:
        record = {"text": value} if isinstance(value, str) else value
        if not isinstance(record, dict):
            raise InputError(
                f"{_at(line)}wanted a JSON object with a text field, but saw {json.dumps(value)[:40]}"
            )
        if (keys := tuple(record)) != names:
            layout = find_layout(keys, columns)
            # Once the fields are known to be right, a record may leave out any but its text or its title.
            bare = not layout.has_text and layout.title is None
            if (names is None or bare) and (fault := _fault(record, columns)):
                raise InputError(_at(line) + fault)
            names = keys
        yield layout.document(list(record.values()), line)


def _fault(record: dict, columns: Columns) -> str | None:
    return missing(tuple(record), columns, "field", [list(record.values())])


def _at(line: int | None) -> str:
    return f"line {line}: " if line else ""
