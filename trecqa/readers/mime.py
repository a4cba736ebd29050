"""The headers and parts of a MIME message, read as forgivingly as mail programs read them."""

import re
from base64 import b64decode
from binascii import a2b_qp
from collections.abc import Iterator
from copy import copy
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError, InvalidBase64LengthDefect
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from mimetypes import guess_extension

from trecqa.files import decode
from trecqa.readers.dates import iso, parse_date
from trecqa.text.spacing import squeeze

_ENCODED_WORD = r"=\?[^?\s]++\?[bq]\?[^?]*+\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?>(?: ?{_ENCODED_WORD})*)", re.IGNORECASE)
_SOFT_BREAK = re.compile(rb"=[ \t]*+(?:\r\n?|\n)")
_ADDRESS = re.compile(r'(?>(?:"[^"]{0,999}+"|[^,])+)')


class _Unfolding(Compat32):
    """The newer policy is slower, and raises on some of the malformed headers that old mail is full of."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return squeeze(value if value.isascii() else decode(value.encode(errors="surrogateescape")))


def parse(data: bytes) -> Message:
    return message_from_bytes(data.lstrip(), policy=_Unfolding())


def header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    # A header that is not encoded at all is in the character set of the text.
    charset = None if raw.isascii() else next(filter(None, message.get_charsets()), None)
    return _decoded(decode(raw.encode(errors="surrogateescape"), charset))


def addresses(message: Message, name: str) -> Iterator[str]:
    """Parted before they are decoded, since an encoded name may hold a comma."""
    for value in message.get_all(name, []):
        yield from (_decoded(each).replace('"', "") for each in _ADDRESS.findall(value))


def date(message: Message) -> str | None:
    written = message.get("Date", "")
    try:
        return iso(parsedate_to_datetime(written))
    except (ValueError, OverflowError):
        return parse_date(written)


def children(part: Message) -> list[Message]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return []
    return [child for child in part.get_payload() if isinstance(child, Message)]


def leaves(part: Message) -> list[Message]:
    """A forwarded message is one leaf."""
    return [leaf for child in children(part) for leaf in leaves(child)] or [part]


def file_name(part: Message) -> str:
    name = _decoded(part.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    if part.get_content_type() == "message/rfc822" and not name.lower().endswith(".eml"):
        return f"{name or 'attachment'}.eml"  # its name is its subject
    if part.get_content_type() == "text/calendar" and not name.lower().endswith(".ics"):
        return f"{name or 'invitation'}.ics"
    return name or "attachment" + (guess_extension(part.get_content_type()) or ".bin")


def payload(part: Message) -> bytes:
    if part.is_multipart():  # a forwarded message
        return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, Message))
    if part.get("Content-Transfer-Encoding", "").lower() == "quoted-printable":
        # Servers may pad its lines, after which the library no longer sees a soft break.
        raw = copy(part)
        del raw["Content-Transfer-Encoding"]
        return a2b_qp(_SOFT_BREAK.sub(b"", payload(raw)))
    data = part.get_payload(decode=True)
    if isinstance(data, bytes) and any(isinstance(each, InvalidBase64LengthDefect) for each in part.defects):
        # It is cut short, so the library gave it back undecoded.
        return b64decode(re.sub(rb"[^A-Za-z0-9+/]", b"", data)[:-1] + b"==")
    return data if isinstance(data, bytes) else b""


def is_cut_short(message: Message) -> bool:
    return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)


def _decoded(value: str) -> str:
    def words(run: re.Match[str]) -> str:
        try:
            parts = decode_header(run[0])  # which joins a character that two words share
        except HeaderParseError:
            return run[0]
        return "".join(
            decode(word, (charset or "").partition("*")[0]) if isinstance(word, bytes) else word
            for word, charset in parts
        )

    return squeeze(_ENCODED_WORDS.sub(words, squeeze(value)))
