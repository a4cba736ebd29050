"""iCalendar (RFC 5545), as calendars are exported and as mail carries invitations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any
from warnings import catch_warnings

from icalendar import Component, use_zoneinfo, vDDDTypes

from trecqa.errors import InputError
from trecqa.files import decode, wide_mark
from trecqa.readers.dates import iso
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.source import Source
from trecqa.readers.webpages import fragment_prose
from trecqa.text.spacing import squeeze

_ENTRIES = ("VEVENT", "VTODO", "VJOURNAL")
_BEGINNING = re.compile("^BEGIN:VCALENDAR", re.IGNORECASE | re.MULTILINE)
_PADDING = re.compile(r"(?<![ \t])[ \t]++(?=\n(?![ \t]))")  # after a line that is not folded
_FOLD_IN_LETTER = re.compile(rb"\r?\n[ \t](?=[\x80-\xbf])")  # lines are folded by bytes
_HTML = re.compile(r"</(?:a|b|i|u|p|li|div|span)>|<br ?/?>", re.IGNORECASE)


def read_calendar(source: Source) -> Iterator[Document]:
    """Each event, task or note. Its UID is not its id, since every update and every reply repeats that."""
    use_zoneinfo()  # again, or the library would keep the time zones that earlier files defined
    data = source.data()
    text = decode(data if wide_mark(data) else _FOLD_IN_LETTER.sub(b"", data), source.charset)
    try:
        with catch_warnings(action="ignore"):  # of each time zone that it guesses
            calendars = Component.from_ical(_PADDING.sub("", text), multiple=True)
        entries = [entry for each in calendars for entry in each.walk() if entry.name in _ENTRIES]
        documents = list(map(_document, entries))
    except IsADirectoryError as error:  # among the library's time zones, `Pacific` is a folder
        raise InputError("it uses a time zone that it does not define") from error
    except (ValueError, OverflowError) as error:
        raise InputError(f"it is not a valid calendar ({squeeze(str(error))[:200]})") from error
    if not calendars or len(calendars) < len(_BEGINNING.findall(text)):
        raise InputError("it is cut short, or is not a calendar")
    for entry, document in zip(entries, documents, strict=True):
        if any(name is None for name, _ in entry.errors):  # the library has passed over the line
            source.unread(f"the event {document.title[:100]!r} has a line that is not `NAME:value`")
    return iter(documents)


def _document(entry: Component) -> Document:
    start, end, due = (_moment(entry, name) for name in ("DTSTART", "DTEND", "DUE"))
    if start and not end and (length := _value(entry, "DURATION", timedelta)):
        with suppress(OverflowError):
            end = start + length
    if end and not isinstance(end, datetime):  # whole days end on the day before
        end = None if end == start else end - timedelta(days=1)
    details = {
        "Status": ["cancelled"] if str(entry.get("STATUS")).upper() == "CANCELLED" else [],
        "Starts": [_shown(start)],
        "Ends": [_shown(end)],
        "Due": [_shown(due)],
        "Repeats": [rule.to_ical().decode() for rule in _values(entry, "RRULE")],
        "Location": _values(entry, "LOCATION"),
        "Organizer": map(_person, _values(entry, "ORGANIZER")),
        "Attendees": map(_person, _values(entry, "ATTENDEE")),
    }
    lines = [f"{label}: {text}" for label, values in details.items() if (text := squeeze("; ".join(values)))]
    text = paragraphs([*lines, *map(_prose, _values(entry, "DESCRIPTION"))])
    moment = start or due
    when = iso(moment) if isinstance(moment, datetime) else _shown(moment)
    return Document(text, squeeze(" ".join(_values(entry, "SUMMARY"))), date=when or None)


def _values(entry: Component, name: str) -> list[Any]:
    """A property may be repeated, even where the standard says that it must not."""
    values = entry.get(name, [])
    return values if isinstance(values, list) else [values]


def _value(entry: Component, name: str, kind: type) -> Any:
    values = (each.dt for each in _values(entry, name) if isinstance(each, vDDDTypes))
    return next((each for each in values if isinstance(each, kind)), None)


def _moment(entry: Component, name: str) -> date | None:
    """Programs write the year 1 or 9999 for no date."""
    moment = _value(entry, name, date)
    return moment if moment and date.min.year < moment.year < date.max.year else None


def _prose(description: str) -> str:
    """The standard wants plain text, but some calendars write HTML."""
    if _HTML.search(description):
        return fragment_prose(description.replace("\n", "<br>")).text
    return description


def _shown(moment: date | None) -> str:
    """In its own time zone, as the invitation gives it."""
    return f"{moment:%Y-%m-%d %H:%M %Z}" if isinstance(moment, datetime) else str(moment or "")


def _person(address: Any) -> str:
    name, email = address.params.get("CN", ""), re.sub("(?i)^mailto:", "", address)
    if isinstance(name, list):  # `Ruiz, Ana` without its quotes
        name = ",".join(name)
    return f"{name} <{email}>" if name and name != email else email
