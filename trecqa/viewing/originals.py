"""What a document was read from: its file, the member or message within that, or its page on the web."""

import os
import re
import stat
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, Protocol
from urllib.parse import quote

from trecqa.errors import InputError
from trecqa.store.documents import StoredDocument
from trecqa.store.paths import is_url

_FEEDS = ("rss", "atom", "xml", "rdf")
_WEB_ADDRESS = re.compile(r"(?i)https?://[^\s/?#\\]\S*")


class Sourced(Protocol):
    """A citation, or a topic's card."""

    @property
    def source(self) -> str: ...

    @property
    def fields(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Original:
    name: str  # of the file, without any folder; it is the user's text
    file: BinaryIO  # open at its start, for the caller to close
    path: str | None  # where it lies on the disk, unless it was taken out of another file or decompressed


def original(document: StoredDocument, even_if_changed: bool = False) -> Original:
    """A record's file is its whole table, but a message of an mbox is a file of its own."""
    from trecqa.readers.extraction import extract

    path = document.source
    if is_url(path):
        raise InputError(f"{document.docno} came from a feed, and has no file")
    try:
        file = open(path, "rb", opener=_without_waiting)  # noqa: SIM115 (the caller closes it)
    except FileNotFoundError:
        raise InputError(f"{path} has been moved or deleted; index the folder that holds it now") from None
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from error
    try:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is no longer a file")
        if not (even_if_changed or document.is_as_indexed(status)):
            raise InputError("it has changed since it was indexed")
        inner = extract(file, os.path.basename(path), document.member, document.line, document.title)
    except InputError as error:
        file.close()
        advice = "; index it again" if document.changed else ""
        raise InputError(f"cannot open {path}: {error}{advice}") from error
    if inner:
        file.close()
        return Original(inner[0], BytesIO(inner[1]), None)
    file.seek(0)
    return Original(os.path.basename(path), file, path)


def _without_waiting(path: str, flags: int) -> int:
    """Whatever lies there now is judged once it is open, and a pipe must not hold that up."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def link(found: Sourced) -> str | None:
    """The web address that a document gives for itself, or that of its DOI. It is never of another scheme."""
    fields = found.fields
    doi = fields.get("doi") and f"https://doi.org/{quote(fields['doi'])}"
    for given in fields.get("link"), fields.get("url"), doi:
        if given and _WEB_ADDRESS.fullmatch(first := given.partition("; ")[0]):
            return quote(first, safe="%/:?#[]@!$&()*+,;=")
    return None


def is_feed_item(found: Sourced) -> bool:
    """Its original is the page that it links to."""
    return is_url(found.source) or (found.fields.get("type") in _FEEDS and "link" in found.fields)
