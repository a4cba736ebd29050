"""Mail, as single messages and as mbox files, with its attachments."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from hashlib import blake2b
from io import BytesIO
from mimetypes import guess_extension

from trecqa.errors import InputError
from trecqa.files import MAX_WHOLE, check_size, decode
from trecqa.readers.dates import iso, parse_date
from trecqa.readers.document import Document, Unsupported, one_line
from trecqa.readers.formats import read_member
from trecqa.readers.prose import concatenated
from trecqa.readers.source import Source, TooLarge

_SEPARATOR = re.compile(rb"From (?:\S*+ ++(?:at \S++ ++)?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.*\d\d:\d\d|\s*$)")


def read_message(source: Source) -> Iterator[Document]:
    data = source.data().removeprefix(BOM_UTF8).lstrip()
    if not re.match(rb"From |[!-9;-~]+:", data):
        raise InputError("it is not mail: it does not begin with a header")
    message, *attachments = _documents(source, data)
    yield replace(message, id="", whole_file=True)
    yield from attachments


def read_mbox(source: Source) -> Iterator[Document]:
    for line, data in _messages(source):
        message, *attachments = _documents(source, data)
        yield replace(message, line=line)
        holder = message.id or blake2b(data, digest_size=8).hexdigest()
        yield from (replace(each, member=f"{holder}/{each.member}") for each in attachments)


def _messages(source: Source) -> Iterator[tuple[int, bytes]]:
    """The standard library's `mailbox` needs a path, so it cannot read a compressed file or a member."""
    first, held = 0, bytearray()
    chunks = iter(lambda: source.file.readline(MAX_WHOLE), b"")
    lines = (line for chunk in chunks for line in chunk.removeprefix(BOM_UTF8).splitlines(keepends=True))
    for number, line in enumerate(lines, 1):
        if line.startswith(b"From ") and _SEPARATOR.match(line):
            if held.strip():
                yield first, bytes(held)
            first, held = number, bytearray()
        elif not first and line.strip():
            raise InputError(f"line {number}: wanted the `From ` line with which an mbox file begins")
        else:
            held += line[1:] if line.startswith(b">") and line.lstrip(b">").startswith(b"From ") else line
            check_size(len(held), "a message")
    if held.strip():
        yield first, bytes(held)


def _documents(source: Source, data: bytes) -> list[Document]:
    """The message, then what is attached to it. An attachment that cannot be read is noted in `unread`."""
    # The newer policy is slower, and raises on some of the malformed headers that old mail is full of.
    message = message_from_bytes(data.lstrip())
    texts, attached, unread = [], [], []
    seen: Counter[str] = Counter()
    for part in _parts(message):
        name = _decoded(part.get_filename() or "").replace("\\", "/").rpartition("/")[2]
        if part.get_content_type() in ("text/plain", "text/html") and not name:
            texts.append(_text(part))
            continue
        kind = part.get_content_type()
        name = name or "attachment" + (guess_extension(kind) or ".bin")
        seen[name] += 1
        name = name if seen[name] == 1 else f"{seen[name]}-{name}"
        try:
            attached += list(read_member(source, "mail", name, BytesIO(_payload(part))))
        except Unsupported:
            continue
        except TooLarge:
            raise
        except InputError as error:
            unread.append(f"{name}: {error}")
    fields = {"sender": _decoded(message.get("From", "")), "recipient": _decoded(message.get("To", ""))}
    fields["unread"] = "; ".join(unread)
    date = _date(_decoded(message.get("Date", "")))
    document = replace(
        concatenated(texts),
        title=_decoded(message.get("Subject", "")),
        id=_decoded(message.get("Message-ID", "")).strip("<>"),
        date=date,
        fields={name: value for name, value in fields.items() if value},
    )
    return [document, *(replace(each, date=each.date or date) for each in attached)]


def _parts(part: Message) -> Iterator[Message]:
    """The leaves of a message, with only one of the alternative forms of its text."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if part.get_content_subtype() == "alternative":
        forms = [[*_parts(child)] for child in children]
        plain = next((form for form in forms if _is_plain_text(form)), None)
        if plain:  # some programs put the attachments within the other form
            yield from plain
            yield from (leaf for form in forms if form is not plain for leaf in form if leaf.get_filename())
        else:
            yield from (leaf for form in forms for leaf in form)
    else:
        yield from (leaf for child in children for leaf in _parts(child))


def _is_plain_text(form: list[Message]) -> bool:
    return any(leaf.get_content_type() == "text/plain" and _payload(leaf).strip() for leaf in form)


def _payload(part: Message) -> bytes:
    if part.is_multipart():  # a forwarded message
        return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, Message))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: Message) -> Document:
    text = _in_charset(_payload(part), part.get_content_charset())
    if part.get_content_subtype() == "html":
        from trecqa.readers.webpages import fragment_prose

        return fragment_prose(text)
    return Document(re.sub(r"(?m)^>[> ]*", "", text))  # the marks of quoted lines would fall within sentences


def _date(header: str) -> str | None:
    try:
        return iso(parsedate_to_datetime(header))
    except (ValueError, OverflowError):
        return parse_date(header)


def _decoded(header: str) -> str:
    try:
        words = decode_header(header)
    except HeaderParseError:
        return one_line(header)
    return one_line(
        "".join(_in_charset(word, charset) if isinstance(word, bytes) else word for word, charset in words)
    )


def _in_charset(data: bytes, charset: str | None) -> str:
    try:
        # Mail marked as Latin-1 is as a rule in Windows-1252.
        return decode(data.decode(charset).encode() if charset and charset != "iso-8859-1" else data)
    except (LookupError, ValueError):
        return decode(data)
