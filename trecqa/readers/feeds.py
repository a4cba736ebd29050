"""RSS and Atom."""

import re
from calendar import timegm
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import blake2b
from io import BytesIO
from typing import Any
from urllib.parse import urljoin
from xml.sax import SAXException

import feedparser

from trecqa.errors import InputError
from trecqa.files import decode
from trecqa.readers.dates import iso
from trecqa.readers.document import Document, storable
from trecqa.readers.fields import as_fields
from trecqa.readers.markup import check_entities
from trecqa.readers.source import Source, explained
from trecqa.readers.webpages import fragment_prose
from trecqa.text.spacing import squeeze

_DECLARATION = re.compile(r"""\s*+<\?xml(?:[^>]{0,99}?encoding\s*=\s*["']([\w.:-]+))?[^>]{0,99}>""")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?[\w.-]{1,40};)", re.DOTALL)
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*+>", re.IGNORECASE)
_SERVERS_DEFAULTS = ("utf-8", "iso-8859-1", "us-ascii")  # which say less than the feed's own declaration


def read_feed(source: Source) -> Iterator[Document]:
    return iter(parse_feed(source.data(), source.charset))


def parse_feed(data: bytes, charset: str | None = None, address: str = "") -> list[Document]:
    """The items of a feed, given the character set that its server declares and where it came from."""
    if b"\0" in data[:2]:  # UTF-16 with no byte-order mark
        charset = "utf-16le" if data[0] else "utf-16be"
    elif not charset or charset.lower() in _SERVERS_DEFAULTS:
        charset = declared[1] if (declared := _DECLARATION.match(data[:500].decode("latin_1"))) else None
    check_entities(text := decode(data, charset))
    text = text[declared.end() :] if (declared := _DECLARATION.match(text)) else text
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text)  # or `R&D` would become `R&D;`
    with explained():
        # Given bare bytes, the library tries them as the name of a file. Its cleaning of HTML is slow, and
        # needless since only the text is kept.
        feed = feedparser.parse(
            BytesIO(text.lstrip().encode()), sanitize_html=False, resolve_relative_uris=False
        )
        is_malformed = isinstance(feed.get("bozo_exception"), SAXException)
        is_cut_short = is_malformed and not (feed.entries and _END.search(text))
        if is_cut_short or not (feed.entries or feed.get("version")):
            raise InputError("it is not a whole RSS or Atom feed")
        home, name = feed.feed.get("link", ""), _prose(feed.feed.get("title_detail")).text
        ids = _ids(feed.entries, home)
        items = [_item(entry, id, name, address or home) for entry, id in zip(feed.entries, ids, strict=True)]
    return [storable(item) for item in items if item.title or item.text]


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


def _item(entry: Any, id: str, source: str, base: str) -> Document:
    bodies = [_prose(body) for body in (*entry.get("content", ()), entry.get("summary_detail"))]
    moment = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    return replace(
        max(bodies, key=lambda body: len(body.text)),
        title=squeeze(_prose(entry.get("title_detail")).text),
        id=id,
        date=iso(datetime.fromtimestamp(timegm(moment), UTC)) if moment else None,
        fields=as_fields(
            source=[source, entry.get("source", {}).get("title", "")],
            author=(each.get("name") or each.get("email") or "" for each in entry.get("authors", ())),
            keywords=(each.get("label") or each.get("term") or "" for each in entry.get("tags", ())),
        )
        | _link(entry, base),
    )


def _link(entry: Any, base: str) -> dict[str, str]:
    """The library's own resolving would change the guids too. A private feed may repeat its login in its links."""
    link = entry.get("link", "")
    if entry.get("guidislink") and "/" not in link:
        return {}  # a number or a name
    with suppress(ValueError):
        link = urljoin(base, link) if link else ""
    return {"link": re.sub(r"^(\w+://)[^/?#]*@", r"\1", link)} if link else {}


def _prose(detail: Any) -> Document:
    if not detail:
        return Document("")
    return fragment_prose(detail["value"]) if "html" in detail.get("type", "") else Document(detail["value"])
