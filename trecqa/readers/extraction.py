"""Taking one member, attachment or message out of the file that holds it, within the limits of reading it."""

from contextlib import ExitStack, closing
from email.message import Message
from functools import partial
from io import BufferedReader, BytesIO

from trecqa.errors import InputError
from trecqa.readers import archives, mail, mime
from trecqa.readers.document import USUAL_COLUMNS
from trecqa.readers.formats import reader_of
from trecqa.readers.source import Allowance, Source, explained, suffixes

_MBOX = "mail.read_mbox"
_HOLDERS = ("archives.read_zip", "archives.read_tar", "mail.read_message", _MBOX)


def extract(
    file: BufferedReader, name: str, member: str, line: int | None, title: str
) -> tuple[str, bytes] | None:
    """The name and the bytes of a document's own file, decompressed; none if that is this file as it is.

    `line` and `title` find a message in an mbox. What lies within a PDF or an office file stays in it.
    """
    with explained(), ExitStack() as stack:
        source = Source(file, "", USUAL_COLUMNS, Allowance(file)).unpacked(name)
        while (reader := reader_of(source, named=True)) in _HOLDERS and member:
            members = stack.enter_context(closing(_members(source, reader)))
            holding = ((name, opened) for name, opened in members if f"{member}/".startswith(f"{name}/"))
            name, opened = next(holding, ("", None))
            if not (opened and (inner := opened())):
                raise InputError(f"{member} is no longer in it")
            source, member = source.member(name, inner, ""), member[len(name) + 1 :]
        if reader == _MBOX:
            return "message.eml", _message(source, line, title)
        if source.file is file:
            return None
        file_name, compression = name.rpartition("/")[2], suffixes(name)[1]
        return file_name[: len(file_name) - len(compression)], source.data()


def _members(source: Source, reader: str) -> archives.Members:
    if reader == _MBOX:
        for _, data in mail.messages(source):
            message = mime.parse(data)
            holder = mail.member_name(mime.header(message, "Message-ID").strip("<>"), data)
            yield from ((f"{holder}/{name}", opened) for name, opened in _attachments(message))
    elif reader == "mail.read_message":
        yield from _attachments(mime.parse(mail.message_bytes(source)))
    elif reader == "archives.read_zip":
        yield from archives.zip_members(source)
    else:
        yield from archives.tar_members(source)


def _attachments(message: Message) -> archives.Members:
    for name, part in mail.attached_parts(message):
        yield name, partial(_payload, part)


def _payload(part: Message) -> BytesIO:
    return BytesIO(mime.payload(part))


def _message(source: Source, line: int | None, title: str) -> bytes:
    """A mailbox changes all the time, and mostly by growing."""
    data = next((data for first, data in mail.messages(source) if first == line), b"")
    if not data or mime.header(mime.parse(data), "Subject") != title:
        raise InputError("the message is no longer at its place")
    return data
