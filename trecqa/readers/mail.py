"""Mail, as single messages and as mbox files, with its attachments."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from email.message import Message
from hashlib import blake2b
from io import BytesIO

from trecqa.errors import InputError
from trecqa.files import MAX_WHOLE, check_size, decode
from trecqa.readers import mime
from trecqa.readers.document import Document, Unsupported
from trecqa.readers.fields import as_fields
from trecqa.readers.formats import read_member
from trecqa.readers.prose import concatenated
from trecqa.readers.source import Source, TooLarge

_SEPARATOR = re.compile(
    rb"From (?:\S*+ ++(?:at \S++ ++)?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.*\d\d:\d\d|-?\s*$)"
)
_DELETED = {  # a folder keeps such messages until it is compacted
    "X-Mozilla-Status": re.compile(r"(?i)\w{3}[89a-f]$"),
    "X-Mozilla-Status2": re.compile(r"(?i)\w\w[2367abef]\w{5}$"),
    "X-Status": re.compile(r"[AFT]*D[AFT]*$"),
    "X-IMAP": re.compile(r"\d+ \d+"),  # the folder's own data, in the form of a message
}
_SEALED = {
    "application/pgp-encrypted": "it is encrypted",
    "application/pkcs7-mime": "it is encrypted, or sealed with its signature",
    "application/x-pkcs7-mime": "it is encrypted, or sealed with its signature",
    "application/ms-tnef": "it is in Outlook's own TNEF format",
}
_WORD = re.compile(r"https?://\S*+|(\w+)")
_PLACEHOLDER = 20  # words, as in `This message needs a program that shows HTML`


def read_message(source: Source) -> Iterator[Document]:
    return one_message(source, message_bytes(source))


def message_bytes(source: Source) -> bytes:
    data = source.data().removeprefix(BOM_UTF8).lstrip()
    if length := re.match(rb"(\d{1,12}) *\r?\n", data):  # Apple Mail puts its own data after the message
        data = data[length.end() :][: int(length[1])]
    if not re.match(rb"From |[!-9;-~]+:", data):
        raise InputError("it is not mail: it does not begin with a header")
    return data


def one_message(source: Source, data: bytes) -> Iterator[Document]:
    message, *attachments = _documents(source, mime.parse(data))
    yield replace(message, id="", whole_file=True)
    yield from attachments


def read_mbox(source: Source) -> Iterator[Document]:
    for line, data in messages(source):
        parsed = mime.parse(data)
        if any(mark.match(parsed.get(name, "")) for name, mark in _DELETED.items()):
            continue
        message, *attachments = _documents(replace(source, where=f"{source.where}line {line}: "), parsed)
        yield replace(message, line=line)
        for each in attachments:
            yield replace(each, member=f"{member_name(message.id, data)}/{each.member}")


def member_name(id: str, data: bytes) -> str:
    """What a message of an mbox is called in the paths of its attachments."""
    return id or blake2b(data, digest_size=8).hexdigest()


def messages(source: Source) -> Iterator[tuple[int, bytes]]:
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


def attached_parts(message: Message) -> Iterator[tuple[str, Message]]:
    """Each with a name of its own."""
    seen: Counter[str] = Counter()
    for part in mime.leaves(message):
        if not _is_body(part):
            name = mime.file_name(part)
            seen[name] += 1
            yield name if seen[name] == 1 else f"{seen[name]}-{name}", part


def _documents(source: Source, message: Message) -> list[Document]:
    """The message, then what is attached to it."""
    attached, unread = [], []
    for name, part in attached_parts(message):
        try:
            attached += _attachment(source, name, part)
        except Unsupported:
            continue
        except TooLarge:
            raise
        except InputError as error:
            unread.append(f"{name}: {error}")
            source.unread(unread[-1])
    if mime.is_cut_short(message) and not unread and not _is_body(mime.leaves(message)[-1]):
        source.unread(f"{name}: the message ends within it")
    recipients = (each for name in ("To", "Cc", "Bcc") for each in mime.addresses(message, name))
    people = as_fields(sender=mime.header(message, "From").replace('"', ""), recipient=recipients)
    date = mime.date(message)
    document = replace(
        concatenated(_texts(source, message)),
        title=mime.header(message, "Subject"),
        id=mime.header(message, "Message-ID").strip("<>"),
        date=date,
        fields=people | ({"unread": "; ".join(unread)} if unread else {}),
    )
    return [
        document,
        *(replace(each, date=each.date or date, fields=people | dict(each.fields)) for each in attached),
    ]


def _attachment(source: Source, name: str, part: Message) -> list[Document]:
    if reason := _SEALED.get(part.get_content_type()):
        raise InputError(reason)
    return list(read_member(source, "mail", name, BytesIO(mime.payload(part)), part.get_content_charset()))


def _is_body(part: Message) -> bool:
    """A multipart whose boundary is missing is all text."""
    kind = part.get_content_type()
    return (kind in ("text/plain", "text/html") or kind.startswith("multipart/")) and not part.get_filename()


def _texts(source: Source, part: Message) -> list[Document]:
    if not (children := mime.children(part)):
        try:
            return [_text(part)] if _is_body(part) else []
        except InputError as error:  # which must not cost a whole mailbox
            source.unread(str(error))
            return []
    forms = [_texts(source, child) for child in children]
    if part.get_content_subtype() == "alternative":
        forms = _best_forms(forms)
    return [text for form in forms for text in form]


def _best_forms(forms: list[list[Document]]) -> list[list[Document]]:
    """Of the alternative forms of a text, the plainest. A richer one, which is what people see, if it says more."""
    kept: list[list[Document]] = []
    said: set[str] = set()
    for form in forms:
        words = {word for text in form for word in _WORD.findall(text.text.lower()) if word}
        if words - said or not kept:
            lost = len(said - words)
            replaces = lost <= _PLACEHOLDER and (len(words) > len(said) or 2 * lost <= len(said))
            kept, said = ([form], words) if replaces else ([*kept, form], said | words)
    return kept


def _text(part: Message) -> Document:
    text = decode(mime.payload(part), part.get_content_charset())
    if part.get_content_subtype() == "html":
        from trecqa.readers.webpages import fragment_prose

        return fragment_prose(text)
    text = re.sub(r"(?m)^>[> ]*", "", text)  # the marks of quoted lines would fall within sentences
    if str(part.get_param("delsp")).lower() == "yes":  # flowed text, whose lines may break within a word
        text = re.sub(r"(?<!^--) \n", "", text, flags=re.MULTILINE)
    return Document(text)
