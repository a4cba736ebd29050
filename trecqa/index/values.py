"""The fields of some documents, as arrays that a filter scans. They have no place in the text's token stream."""

import fnmatch
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from math import isnan
from typing import Self

import numpy as np

from trecqa.index import quantities
from trecqa.index.arrayfile import Arrays
from trecqa.text.runs import offsets
from trecqa.text.terms import ACRONYMS
from trecqa.text.tokens import Tokens, decode, encode, join, tokenize, vocabulary

SEPARATOR = "; "  # between the values of one field
_COLUMNS = {"numbers": np.float64, "days": np.int32, "checksums": np.uint32}
_QUANTITY = re.compile(r"(?=.{1,48}\Z)\D{0,11}\d")  # most values are turned away by this one test


@dataclass(frozen=True)
class Values:
    """A field has a value for each of its authors, keywords and so on. The arrays are by value."""

    names: Tokens  # a text for each document, and in it a token for each value: the name of its field
    words: Tokens  # a text for each value
    numbers: np.ndarray  # NaN where it is none
    days: np.ndarray  # as `quantities.day` gives them
    checksums: np.ndarray  # tell `A+` from `A-`, and a whole value from a part

    @classmethod
    def of(cls, documents: Sequence[Mapping[str, str]]) -> Self:
        """Each distinct value is analysed once."""
        cells = [cell for fields in documents for cell in fields.values()]
        sizes = np.fromiter(map(str.count, cells, repeat(SEPARATOR)), np.intp, len(cells)) + 1
        names, name_ids = _numbered(chain.from_iterable(documents))
        values, ids = _numbered(SEPARATOR.join(cells).split(SEPARATOR) if cells else [])
        numbers, days = np.full(len(values), np.nan), np.zeros(len(values), np.int32)
        for value in filter(_QUANTITY.match, values):
            numbers[values[value]] = number = quantities.number(value)
            if isnan(number):
                days[values[value]] = quantities.day(value)
        known, places = vocabulary(np.array([name.encode() for name in names], bytes))
        starts = offsets(sizes)[offsets(list(map(len, documents)))]
        return cls(
            Tokens(known, np.repeat(places[name_ids], sizes), starts),
            tokenize(list(values)).take(ids),
            numbers[ids],
            days[ids],
            np.fromiter(map(checksum, values), np.uint32, len(values))[ids],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = (np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS)
        return cls(join([part.names for part in parts]), join([part.words for part in parts]), *columns)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        names, words = (
            Tokens(*(arrays[f"values.{name}.{part}"] for part in ("words", "ids", "starts")))
            for name in ("names", "words")
        )
        return cls(names, words, *(arrays[f"values.{name}"] for name in _COLUMNS))

    def dump(self) -> Arrays:
        streams = {"names": self.names, "words": self.words}
        return {f"values.{name}": getattr(self, name) for name in _COLUMNS} | {
            f"values.{name}.{part}": getattr(tokens, part)
            for name, tokens in streams.items()
            for part in ("words", "ids", "starts")
        }

    def keep(self, documents: np.ndarray) -> "Values":
        """Those of a mask of the documents."""
        kept = self.of_documents(documents)
        columns = (getattr(self, name)[kept] for name in _COLUMNS)
        return Values(self.names.keep(documents), self.words.keep(kept), *columns)

    def of_documents(self, by_document: np.ndarray) -> np.ndarray:
        return np.repeat(by_document, np.diff(self.names.starts))

    def documents_of(self, values: np.ndarray) -> np.ndarray:
        return self.names.starts.searchsorted(values, "right") - 1

    def under(self, names: Iterable[str]) -> np.ndarray:
        """By value: whether its field has one of these names."""
        wanted = set(names)
        return np.array([name in wanted for name in decode(self.names.words)], bool).take(self.names.ids)

    def settled_days(self, day_first: bool) -> np.ndarray:
        days = np.abs(self.days)
        if day_first:
            unsettled = days[self.days < 0]
            days[self.days < 0] = unsettled // 10000 * 10000 + unsettled % 100 * 100 + unsettled // 100 % 100
        return days

    def with_run(self, patterns: Sequence[str]) -> np.ndarray:
        """By value: whether it has these words in a row. They are folded, and may hold wildcards."""
        words, ids, starts = self.words.words, self.words.ids, self.words.starts
        positions = np.flatnonzero(fitting_words(words, patterns[0]).take(ids))
        values = starts.searchsorted(positions, "right") - 1
        for step, pattern in enumerate(patterns[1:], 1):
            fits = fitting_words(words, pattern).take(ids.take(positions + step, mode="clip"))
            fits &= positions + step < starts[values + 1]
            positions, values = positions[fits], values[fits]
        return np.bincount(values, minlength=len(starts) - 1) > 0


def fitting_words(words: np.ndarray, pattern: str) -> np.ndarray:
    """By word of a vocabulary: whether the pattern stands for it, in any letter case."""
    parts = re.split(rb"[*?]", pattern.lower().encode())
    first, end = words.searchsorted(np.array([parts[0], parts[0] + b"\xff"], words.dtype))
    near = np.array([first])
    if len(parts) > 1:
        near = np.arange(first, min(end + 1, len(words)))
        near = near[np.strings.find(words[near], max(parts, key=len)) >= 0]
    near = np.append(near, words.searchsorted(encode(ACRONYMS.values())))  # they keep their capitals
    near = near[near < len(words)]
    fits, chosen = re.compile(fnmatch.translate(pattern), re.IGNORECASE).match, np.zeros(len(words), bool)
    chosen[near] = list(map(bool, map(fits, decode(words[near]))))
    return chosen


def checksum(value: str) -> int:
    return zlib.crc32(value.casefold().strip().encode(errors="replace"))


def _numbered(texts: Iterable[str]) -> tuple[dict[str, int], np.ndarray]:
    """The distinct texts with their numbers, and the number of each that was given."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    return numbers, np.fromiter(map(numbers.__getitem__, texts), np.intp)
