"""RSS and Atom."""

import re
from calendar import timegm
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import blake2b
from io import BytesIO
from typing import Any
from xml.sax import SAXException

import feedparser

from trecqa.errors import InputError
from trecqa.files import decode
from trecqa.readers.dates import iso
from trecqa.readers.document import Document, one_line, storable
from trecqa.readers.fields import named
from trecqa.readers.markup import check_entities
from trecqa.readers.source import Source, explained
from trecqa.readers.webpages import fragment_prose

_OTHER_ENCODING = re.compile(
    rb"""(?i).?\0|\xff\xfe|\xfe\xff|\s*+<\?xml[^>]{0,99}encoding\s*=\s*["'](?!utf-?8)"""
)


def read_feed(source: Source) -> Iterator[Document]:
    return iter(parse_feed(source.data()))


def parse_feed(data: bytes) -> list[Document]:
    """The items of a feed, each with its link in `fields`."""
    check_entities(text := decode(data))
    if not _OTHER_ENCODING.match(data):  # for one stray byte, the library would read it all as Windows-1252
        data = text.encode()
    with explained():
        # Given bare bytes, the library tries them as the name of a file. Its cleaning of HTML is slow, and
        # needless since only the text is kept.
        feed = feedparser.parse(BytesIO(data.lstrip()), sanitize_html=False, resolve_relative_uris=False)
        if not feed.entries and (not feed.get("version") or _is_malformed(feed)):
            raise InputError("it is not a whole RSS or Atom feed")
        items = [
            _item(entry, id, _prose(feed.feed.get("title_detail")).text)
            for entry, id in zip(feed.entries, _ids(feed.entries, feed.feed.get("link", "")), strict=True)
        ]
    return [storable(item) for item in items if item.title or item.text]


def _is_malformed(feed: Any) -> bool:
    return isinstance(feed.get("bozo_exception"), SAXException)


def _ids(entries: list[Any], home: str) -> Iterator[str]:
    """With no guid, an item is known by what an edit leaves alone: its link and when it was published.

    Its title counts only where those do not tell it from others, as a link to the feed's home page does not.
    Failing that, it is known by its content.
    """
    marks = [(entry.get("link", ""), entry.get("published", ""), entry.get("title", "")) for entry in entries]
    unnamed = [mark for mark, entry in zip(marks, entries, strict=True) if not entry.get("id")]
    sharing = Counter(mark[:length] for mark in unnamed for length in (2, 3))
    for entry, mark in zip(entries, marks, strict=True):
        parts = [mark] if mark[:2] == (home, "") else [mark[:2], mark]
        own = next((part for part in parts if any(part) and sharing[part] == 1), None)
        digest = blake2b(ascii(own).encode(), digest_size=6).hexdigest()
        yield entry.get("id") or (f"{mark[0]}#{digest}" if own else "")


def _item(entry: Any, id: str, source: str) -> Document:
    bodies = [_prose(body) for body in (*entry.get("content", ()), entry.get("summary_detail"))]
    moment = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    return replace(
        max(bodies, key=lambda body: len(body.text)),
        title=one_line(_prose(entry.get("title_detail")).text),
        id=id,
        date=iso(datetime.fromtimestamp(timegm(moment), UTC)) if moment else None,
        fields=named(
            source=source,
            author=(each.get("name") or each.get("email") or "" for each in entry.get("authors", ())),
            keywords=(each.get("label") or each.get("term") or "" for each in entry.get("tags", ())),
        )
        | ({"link": entry["link"]} if entry.get("link") else {}),
    )


def _prose(detail: Any) -> Document:
    if not detail:
        return Document("")
    return fragment_prose(detail["value"]) if "html" in detail.get("type", "") else Document(detail["value"])
