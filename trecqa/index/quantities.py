"""A field's value as a number or as a day, for ranges and comparisons."""

import re
from math import nan

from trecqa.readers.dates import printed_day

_NUMBER = re.compile(
    r"""([-−+]?) [$€£¥]?\ ? ([-−]?)
    (?: ([1-9]\d{0,2}(?:[,\ \u00a0\u202f]\d{3})+(?:\.\d+)?)  # 1,200.50
      | (\d+(?:[.,]\d+)?|\.\d+) )                            # 7.5 or 7,5
    ([eE][-+]?\d{1,2})? (?:\ ?[%$€£¥])?""",
    re.VERBOSE | re.ASCII,
)
_TIME = r"(?:,?[T ]\d\d?:\d\d.{0,20})?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/](0?[1-9]|1[0-2])(?:[-/]([0-3]?\d){_TIME})?", re.ASCII)
_YEAR_LAST = re.compile(rf"([0-3]?\d)([-/.])([0-3]?\d)\2(\d{{4}}){_TIME}", re.ASCII)
_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_SPELT = re.compile(
    rf"(?:(?:\d\d?[- ])?{_MONTH}(?: \d\d?)?,?[- ]\d{{4}}|\d{{4}} {_MONTH}(?: \d\d?)?){_TIME}", re.IGNORECASE
)


def number(value: str) -> float:
    """NaN if it is none. A sign of money or of percent is passed over."""
    if not (match := _NUMBER.fullmatch(value)):
        return nan
    before, after, grouped, plain, exponent = match.groups("")
    size = float((re.sub(r"[^\d.]", "", grouped) if grouped else plain.replace(",", ".")) + exponent)
    return -size if after or before.strip("+") else size


def day(value: str) -> int:
    """As YYYYMMDD, or 0 if it is none.

    Only its whole field can tell how 01/02/2024 is meant, so that is given as if the month came first, and negated.
    """
    if match := _YEAR_FIRST.fullmatch(value):
        return int(match[1]) * 10000 + int(match[2]) * 100 + int(match[3] or 1)
    if match := _YEAR_LAST.fullmatch(value):
        first, second, year = int(match[1]), int(match[3]), int(match[4]) * 10000
        return year + second * 100 + first if match[2] == "." else -(year + first * 100 + second)
    return packed(printed_day(value)) if _SPELT.fullmatch(value) else 0


def packed(date: str | None) -> int:
    """An ISO date as YYYYMMDD, or 0."""
    return int((date or "0")[:10].replace("-", ""))
