"""iCalendar (RFC 5545), as calendars are exported and as mail carries invitations."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any
from warnings import catch_warnings

from icalendar import Component, use_zoneinfo, vDDDTypes

from trecqa.errors import InputError
from trecqa.readers.dates import iso
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

_ENTRIES = ("VEVENT", "VTODO", "VJOURNAL")
_PADDING = re.compile(r"(?<![ \t])[ \t]++(?=\n(?![ \t]))")  # after a line that is not folded


def read_calendar(source: Source) -> Iterator[Document]:
    """Each event, task or note. Its UID is not its id, since every update and every reply repeats that."""
    use_zoneinfo()  # again, or the library would keep the time zones that earlier files defined
    try:
        with catch_warnings(action="ignore"):  # of each time zone that it guesses
            calendars = Component.from_ical(_PADDING.sub("", source.text()), multiple=True)
        documents = [
            _document(entry) for each in calendars for entry in each.walk() if entry.name in _ENTRIES
        ]
    except (ValueError, OverflowError) as error:
        raise InputError(f"it is not a valid calendar ({squeeze(str(error))[:200]})") from error
    if not calendars:
        raise InputError("it is cut short, or is not a calendar")
    return iter(documents)


def _document(entry: Component) -> Document:
    start, end, due = (_moment(entry, name) for name in ("DTSTART", "DTEND", "DUE"))
    if end and not isinstance(end, datetime):  # whole days end on the day before
        end = None if end == start else end - timedelta(days=1)
    details = {
        "Status": ["cancelled"] if entry.get("STATUS") == "CANCELLED" else [],
        "Starts": [_shown(start)],
        "Ends": [_shown(end)],
        "Due": [_shown(due)],
        "Repeats": [rule.to_ical().decode() for rule in _values(entry, "RRULE")],
        "Location": _values(entry, "LOCATION"),
        "Organizer": map(_person, _values(entry, "ORGANIZER")),
        "Attendees": map(_person, _values(entry, "ATTENDEE")),
    }
    lines = [f"{label}: {text}" for label, values in details.items() if (text := squeeze("; ".join(values)))]
    text = paragraphs([*lines, *_values(entry, "DESCRIPTION")])
    moment = start or due
    when = iso(moment) if isinstance(moment, datetime) else _shown(moment)
    return Document(text, squeeze(" ".join(_values(entry, "SUMMARY"))), date=when or None)


def _values(entry: Component, name: str) -> list[Any]:
    """A property may be repeated, even where the standard says that it must not."""
    values = entry.get(name, [])
    return values if isinstance(values, list) else [values]


def _moment(entry: Component, name: str) -> date | None:
    moments = (each.dt for each in _values(entry, name) if isinstance(each, vDDDTypes))
    return next((each for each in moments if isinstance(each, date)), None)


def _shown(moment: date | None) -> str:
    """In its own time zone, as the invitation gives it."""
    return f"{moment:%Y-%m-%d %H:%M %Z}" if isinstance(moment, datetime) else str(moment or "")


def _person(address: Any) -> str:
    name, email = address.params.get("CN", ""), re.sub("(?i)^mailto:", "", address)
    return f"{name} <{email}>" if name and name != email else email
