"""Outlook's .msg (MS-OXMSG), made into a MIME message for the one reader of mail."""

import struct
from base64 import b64encode
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime

from olefile import OleFileIO

from trecqa.errors import InputError
from trecqa.files import decode
from trecqa.readers.archives import compound_file
from trecqa.readers.document import Document
from trecqa.readers.mail import one_message
from trecqa.readers.source import MAX_ATTACHED_DEPTH, Source

# The numbers of properties, as MS-OXPROPS lists them.
_SUBJECT, _MESSAGE_ID, _BODY, _RTF, _HTML = 0x0037, 0x1035, 0x1000, 0x1009, 0x1013
_SENDER_NAMES, _SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_NAMES, _ADDRESSES, _DISPLAY_TO, _DISPLAY_CC = (0x3001,), (0x39FE, 0x3003), 0x0E04, 0x0E03
_TIMES = (0x0039, 0x0E06, 0x3007)  # sent, delivered, made
_FILE_NAMES, _ATTACHED, _MIME_TYPE = (0x3707, 0x3704, 0x3001), 0x3701, 0x370E
_CODE_PAGE, _HTML_CODE_PAGE = 0x3FFD, 0x3FDE
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)  # from which Windows counts tenths of a microsecond
_CHARSETS = {932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 20866: "koi8-r", 21866: "koi8-u"}
_CHARSETS |= {50220: "iso-2022-jp", 51932: "euc-jp", 54936: "gb18030"}
_CHARSETS |= {28590 + part: f"iso-8859-{part}" for part in range(1, 17)}


class _Properties:
    """Those of a message, a recipient or an attachment, each of which is a folder of the file."""

    def __init__(self, file: OleFileIO, folder: str, charset: str = "") -> None:
        self.file, self.folder = file, folder
        table = self._stream("__properties_version1.0")
        entries = struct.iter_unpack("<2xH4xq", table[(len(table) % 16 or 32) :])
        self.numbers = dict(entries)
        self.charset = self.code_page(_CODE_PAGE) or self.code_page(_HTML_CODE_PAGE) or charset

    def data(self, number: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{number:04X}{kind}")

    def text(self, *numbers: int) -> str:
        """The first of these that is there."""
        for number in numbers:
            wide = self.data(number, "001F").decode("utf_16_le", "replace")
            if text := (wide or decode(self.data(number, "001E"), self.charset)).rstrip("\0"):
                return text
        return ""

    def code_page(self, number: int) -> str:
        page = self.numbers.get(number, 0) & 0xFFFF
        return _CHARSETS.get(page, f"windows-{page}") if page else ""

    def inner(self, kind: str) -> list["_Properties"]:
        paths = ("/".join(path) for path in self.file.listdir(streams=False, storages=True))
        folders = (path for path in paths if path.startswith(f"{self.folder}__{kind}_version1.0_"))
        return [
            _Properties(self.file, f"{path}/", self.charset)
            for path in folders
            if "/" not in path[len(self.folder) :]
        ]

    def _stream(self, name: str) -> bytes:
        path = self.folder + name
        return self.file.openstream(path).read() if self.file.exists(path) else b""


def read_msg(source: Source) -> Iterator[Document]:
    with compound_file(source, source.data()) as file:
        if not file.exists("__properties_version1.0"):
            raise InputError("it is not a message of Outlook's")
        message = _message(_Properties(file, ""), 0)
    return one_message(source, message.as_bytes())


def _message(own: _Properties, depth: int) -> Message:
    message = MIMEMultipart()
    recipients = [_person(each, _NAMES, _ADDRESSES) for each in own.inner("recip")]
    message["From"] = _encoded(_person(own, _SENDER_NAMES, _SENDER_ADDRESSES))
    message["To"] = ", ".join(map(_encoded, recipients or [own.text(_DISPLAY_TO), own.text(_DISPLAY_CC)]))
    message["Subject"], message["Message-ID"] = _encoded(own.text(_SUBJECT)), _encoded(own.text(_MESSAGE_ID))
    if ticks := next((own.numbers[time] for time in _TIMES if 0 < own.numbers.get(time, 0) < 2e18), 0):
        message["Date"] = format_datetime(_EPOCH + timedelta(seconds=ticks // 10**7))
    plain, html = own.text(_BODY), own.text(_HTML) or decode(own.data(_HTML), own.code_page(_HTML_CODE_PAGE))
    forms = [MIMEText(plain, "plain", "utf-8"), MIMEText(html, "html", "utf-8")]
    message.attach(MIMEMultipart("alternative", _subparts=forms))
    if not (plain.strip() or html.strip()) and (rtf := own.data(_RTF)):
        from compressed_rtf import decompress

        message.attach(_named(MIMEApplication(decompress(rtf)), "body.rtf"))
    for attached in own.inner("attach"):
        folder = f"{attached.folder}__substg1.0_{_ATTACHED:04X}000D/"
        if depth < MAX_ATTACHED_DEPTH and own.file.exists(f"{folder}__properties_version1.0"):
            part: Message = MIMEMessage(_message(_Properties(own.file, folder, own.charset), depth + 1))
        else:
            is_sealed = "pkcs7-mime" in attached.text(_MIME_TYPE)
            part = MIMEApplication(attached.data(_ATTACHED), "pkcs7-mime" if is_sealed else "octet-stream")
        is_signed = attached.text(_MIME_TYPE) == "multipart/signed"  # and holds the whole message, as MIME
        message.attach(_named(part, "signed.eml" if is_signed else attached.text(*_FILE_NAMES)))
    return message


def _person(own: _Properties, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
    """Exchange's own addresses, which have no `@`, mean nothing to a reader."""
    name = own.text(*names).strip("'")
    address = next((each for each in map(own.text, addresses) if "@" in each), "")
    return f"{name} <{address}>" if name and address and name != address else name or address


def _named(part: Message, name: str) -> Message:
    part["Content-Disposition"] = f'attachment; filename="{_encoded(name)}"'
    return part


def _encoded(text: str) -> str:
    return f"=?utf-8?b?{b64encode(text.encode()).decode()}?=" if text else ""
