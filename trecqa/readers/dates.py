"""Dates as they are written, made ISO 8601. A bare year or month stands for its first day."""

import re
from datetime import UTC, datetime, time
from functools import lru_cache

from trecqa.text.spacing import squeeze

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*"
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?(?!\d)")
_NAMED_MONTH = re.compile(rf"(?:\b(\d\d?)[- ])?\b{_MONTH}\.?(?: +(\d\d?)\b)?", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d\d){1,2}(?!\d)")
_SPREADSHEET_DAYS = 25569  # from its day zero to 1970


def iso(moment: datetime) -> str:
    """In UTC if the zone is known, so that dates sort as text; the day alone if the time is midnight."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(timespec="seconds")


def day(year: int, month: int = 1, number: int = 1) -> str | None:
    try:
        return iso(datetime(year, month, number))
    except ValueError:
        return None


@lru_cache(4096)
def printed_day(text: str) -> str | None:
    """The day amid other words, as in `CACM December, 1958`, `2004 Jan-Feb` or `2019/03//`."""
    if numbers := _YEAR_FIRST.search(text):
        return day(int(numbers[1]), int(numbers[2]), int(numbers[3] or 1)) or day(int(numbers[1]))
    if not (year := _YEAR.search(text)):
        return None
    if not (month := _NAMED_MONTH.search(text)):
        return day(int(year[0]))
    first = int(year[0]), _MONTHS.index(month[2].lower()) + 1
    return day(*first, int(month[1] or month[3] or 1)) or day(*first)


def published(year: str, date: str) -> str | None:
    """Exports give the year in one place and the day, with or without its year, in another."""
    year, date = squeeze(year[:60]), squeeze(date[:60])
    if not (number := _YEAR.search(year)):
        return printed_day(date)
    if number[0] in date:
        exact = date.isdigit() or (_YEAR_LAST.match(date) and len(possible_orders(date)) < 2)
        whole = exact and parse_date(date, "".join(possible_orders(date)))
        return max(whole or printed_day(date) or "", printed_day(year) or "") or None
    if numbers := re.fullmatch(r"(\d\d?)(?:[-/ ]+(\d\d?))?/*", date):
        date = f"{number[0]}-{numbers[1]}-{numbers[2] or 1}"
    else:  # a day of some other year is that of the export, or of first appearing online
        date = year if _YEAR.search(date) else f"{number[0]} {date}"
    return max(printed_day(date) or "", printed_day(year) or "") or None


def possible_orders(text: str) -> tuple[str, ...]:
    """How a date such as 01/02/2024 can be read: `dmy`, `mdy` or both. Empty if it makes no difference."""
    if not (match := _YEAR_LAST.match(text)) or int(match[1]) == int(match[3]):
        return ()
    if int(match[3]) > 12:
        return ("mdy",)
    return ("dmy",) if int(match[1]) > 12 or match[2] == "." else ("dmy", "mdy")


@lru_cache(4096)
def parse_date(text: str, order: str = "") -> str | None:
    """The date in a cell or a field, or None if it holds none."""
    try:
        if unix := re.fullmatch(r"(\d{9,10})(?:\d{3}|\.\d+)?", text):  # in seconds or milliseconds
            return iso(datetime.fromtimestamp(int(unix[1]), UTC))
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", text):  # a spreadsheet's count of days
            return iso(datetime.fromtimestamp(round((float(text) - _SPREADSHEET_DAYS) * 86400), UTC))
        return iso(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        return _parse_spelling(text[:100], order) if text else None


def _parse_spelling(text: str, order: str) -> str | None:
    from dateutil.parser import parse

    day_first = order == "dmy" and bool(_YEAR_LAST.match(text))
    try:
        # The time of a named zone, such as EST, is kept as written.
        moment = parse(text, default=datetime(1, 1, 1), dayfirst=day_first, tzinfos=lambda _, offset: offset)
        return iso(moment) if moment.year > 1 else None
    except (ValueError, ArithmeticError):
        return printed_day(text)
