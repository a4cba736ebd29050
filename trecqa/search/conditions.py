"""What follows a field's name in a filter: words, a number, a period or a range."""

import re
from calendar import month_name
from dataclasses import dataclass
from math import inf, isnan, nextafter

import numpy as np

from trecqa.errors import InputError
from trecqa.index import quantities
from trecqa.index.values import Values, checksum
from trecqa.text.terms import WORD, fold

Period = tuple[int, int]  # its first and last day as YYYYMMDD, where a month or a day may be 00 or 99

QUOTES = "\"“”„'‘’"
_EVER = (1, 99999999)
_EXACT_DIGITS = 15  # a longer number, such as an id, may equal its neighbours as a float
_RANGE = re.compile(
    r"(?i)([\[{]?)\s*+(.*?)(?:(?<![^\s\[{])TO(?![^\s\]}])|\.\.+|(?<=\d) [-–] )(.*?)([\]}]?)", re.DOTALL
)
_COMPARISON = re.compile(r"([<>]=?|[≤≥])(.*[^>]|)", re.DOTALL)  # not `<ann@example.org>`
_DATE = re.compile(
    r"(\d{4})(?:[-/.]?(1[0-2]|0?[1-9])(?:(?:[-/.]|(?<=\d\d))(3[01]|[0-2]?\d))?)?(?:[-/.]?\*)?", re.ASCII
)
_YEARS = re.compile(r"(\d{2,3})\*|(\d{3})(?:0s|\?)|(\d{4})[-–](\d{4})", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<!\.)\d\d)", re.ASCII)  # not a version, as 1.2.30
# Letters stand in for the wildcards while a pattern is cut into words.
_HIDDEN, _SHOWN = str.maketrans("*?", "ǁǂ"), str.maketrans("ǁǂ", "*?")


@dataclass(frozen=True)
class Condition:
    runs: list[list[str]] | None = None  # all must stand in one value, each with its words in a row
    whole: int | None = None  # the checksum that such a value must have
    numbers: tuple[float, float] | None = None  # both ends are in
    days: Period | None = None

    def holds(self, values: Values, days: np.ndarray) -> np.ndarray:
        """By value. `days` are the values' own, once their order of day and month is settled."""
        found = np.full(len(days), self.runs is not None)
        for run in self.runs or ():
            found &= values.with_run(run)
        if self.whole is not None:
            found &= values.checksums == self.whole
        if self.numbers:
            found = found & np.isnan(values.numbers) | _between(values.numbers, *self.numbers)
        return found | self.on(days)

    def on(self, days: np.ndarray) -> np.ndarray:
        return _between(days, *self.days) if self.days else np.zeros(len(days), bool)


def condition(name: str, value: str) -> Condition:
    """An error says how to write it."""
    if value[0] in QUOTES[:4] and (len(value) < 2 or value[-1] not in QUOTES[:4]):
        raise InputError(f'the quote after `{name}:` is never closed; write as in {name}:"two words"')
    if value[0] not in QUOTES and (found := _range(name, value)):
        return found
    if re.search(r"\w~\d?$", value):
        raise InputError(f"`{name}:` takes no `~`; use a wildcard, as in {name}:sm*th")
    exact, text = value[0] == "=", _unquoted(value.removeprefix("="))
    if not text:
        raise InputError(f"`{name}:` needs something to look for; {name}:* finds all that have the field")
    if text == "*":
        return Condition([], days=_EVER)
    runs, number = [run for piece in text.split() if (run := _patterns(piece))], quantities.number(text)
    exact = exact or not runs or text[-1] in "+-"
    is_number = not isnan(number) and len(text) <= _EXACT_DIGITS
    return Condition(
        runs,
        checksum(text) if exact else None,
        (number, number) if is_number else None,
        None if exact else period(text[1:-1] if text[0] + text[-1] == "[]" else text),
    )


def _range(name: str, value: str) -> Condition | None:
    advice = f"write as in {name}:[1990 TO 1995], {name}:[1990 TO] or {name}:>=1990"
    if match := _COMPARISON.fullmatch(value):
        low, high = (match[2], "") if match[1][0] in ">≥" else ("", match[2])
        open_low = open_high = match[1] in "<>"
    elif (match := _RANGE.fullmatch(value)) and value.strip("."):
        opening, low, high, closing = match.groups()
        if bool(opening) != bool(closing):
            raise InputError(
                f"the range after `{name}:` is not {'closed' if opening else 'opened'}; {advice}"
            )
        open_low, open_high = opening == "{", closing == "}"
    else:
        return None
    low, high = ("" if end.strip() == "*" else _unquoted(end) for end in (low, high))
    refuse_ambiguous(low)
    refuse_ambiguous(high)
    least, most = quantities.number(low) if low else -inf, quantities.number(high) if high else inf
    first, last = period(low) if low else _EVER, period(high) if high else _EVER
    numbers = days = None
    if not (isnan(least) or isnan(most)):
        numbers = nextafter(least, inf) if open_low else least, nextafter(most, -inf) if open_high else most
    if first and last:
        days = first[1] + 1 if open_low and low else first[0], last[0] - 1 if open_high and high else last[1]
    if not (numbers or days or re.search(r"^[\[{<>≤≥]|\s", value)):  # as in `../notes`
        return None
    if not (numbers or days) or not (low or high or value[0] in "[{"):
        raise InputError(f"`{name}:{value[:100]}` needs numbers or dates; {advice}")
    if least > most or (first and last and first[0] > last[1] and not numbers):
        raise InputError(
            f"`{name}:{value[:100]}` ends before it begins; write {name}:[{high[:50]} TO {low[:50]}]"
        )
    return Condition(numbers=numbers, days=days)


def period(text: str) -> Period | None:
    """The days of `1991`, `1990s`, `April 1991` or any other date that can be read in only one way."""
    if match := _DATE.fullmatch(text):
        known = "".join(part.zfill(2) for part in match.groups() if part)
        return int(known.ljust(8, "0")), int(known.ljust(8, "9"))
    if match := _YEARS.fullmatch(text):
        start, end = match[1] or match[2] or match[3], match[1] or match[2] or match[4]
        return int(start.ljust(8, "0")), int(end.ljust(8, "9"))
    if match := _YEAR_LAST.fullmatch(text):
        if len(readings := _readings(match)) != 1 or len(match[4]) < 4:
            return None
        [(month, number)] = readings
        day = int(match[4]) * 10000 + month * 100 + number
        return day, day
    if ":" not in text and (day := quantities.day(text)) > 0:
        whole_month = len(re.findall(r"\d+", text)) == 1
        return day, day + 30 if whole_month else day
    return None


def looks_like_date(text: str) -> bool:
    """Whether it is meant for one, though it may be ambiguous or impossible."""
    return bool(re.fullmatch(r"\d{4}[-/.\d]*", text) or _YEAR_LAST.fullmatch(text) or period(text))


def refuse_ambiguous(text: str) -> None:
    """A date such as 04/03/1975 or 25/03/75. The error spells it as it may be meant."""
    if not (match := _YEAR_LAST.fullmatch(text)) or not (readings := _readings(match)):
        return
    year = match[4]
    if len(year) < 4:
        month, number = readings[0]
        raise InputError(
            f"the date {text} lacks its century; write the year first and in full, "
            f"as in 19{year}-{month:02}-{number:02} or 20{year}-{month:02}-{number:02}"
        )
    if len(readings) > 1:
        ways = (
            f"{year}-{month:02}-{number:02} for {number} {month_name[month]}" for month, number in readings
        )
        raise InputError(f"the date {text} can be read two ways; write {', or '.join(ways)}")


def _readings(date: re.Match[str]) -> list[tuple[int, int]]:
    """Each month and day that it may mean. With dots the day comes first if it can, as in a document."""
    first, second = int(date[1]), int(date[3])
    orders = dict.fromkeys([(second, first), (first, second)])
    possible = [(month, number) for month, number in orders if 1 <= month <= 12 and 1 <= number <= 31]
    return possible[:1] if date[2] == "." else possible


def _patterns(piece: str) -> list[str]:
    """Its folded words. A wildcard for a word at either end asks for nothing, as in `*@example.org`."""
    hidden = re.sub(r"(?<=\d)\.(?=[*?])", "ǀ", piece)  # `3.*` is one word, as `3.5` is
    found: list[str] = []
    end = -1
    for match in WORD.finditer(hidden.translate(_HIDDEN)):
        [word] = fold([match[0]])
        word = word.translate(_SHOWN).replace("ǀ", ".")
        found.append(found.pop() + word if match.start() == end and word[0] in "*?." else word)
        end = match.end()
    with_letters = [place for place, word in enumerate(found) if word.strip("*")]
    return found[with_letters[0] : with_letters[-1] + 1] if with_letters else []


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] in QUOTES and text[-1] in QUOTES else text


def _between(values: np.ndarray, least: float, most: float) -> np.ndarray:
    return (values >= least) & (values <= most)
