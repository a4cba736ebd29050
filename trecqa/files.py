"""Reading a user's text file."""

import gzip
import re
import zlib
from codecs import (
    BOM_UTF8,
    BOM_UTF16_BE,
    BOM_UTF16_LE,
    BOM_UTF32_BE,
    BOM_UTF32_LE,
    iterdecode,
    register_error,
)
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from trecqa.errors import InputError

MAX_WHOLE = 256 << 20  # bytes in anything that must be held at once: a line, a record, a PDF
_BLOCK = 1 << 20
_WIDE = {  # UTF-32 comes first, since its mark may begin with that of UTF-16
    BOM_UTF32_LE: "utf_32_le",
    BOM_UTF32_BE: "utf_32_be",
    BOM_UTF16_LE: "utf_16_le",
    BOM_UTF16_BE: "utf_16_be",
}
# Windows-1252's `ß“` and `É”` are valid UTF-8 by chance, but its `Ã¼`, `â€™` and two such in a row are not.
_SURELY_UTF8 = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|[\xe0-\xe2\xef\xf0][\x80-\xbf]{2}|(?:[\xc6-\xed][\x80-\xbf]{1,2}+){2}"
)
_MAIL_LABEL = re.compile(r"utf-7|iso-2022-kr|hz-gb-2312|(?:cp|ibm)(?:437|85[02])")  # which browsers refuse


def _stray(error: UnicodeError) -> tuple[str, int]:
    """A byte that is wrong in its encoding is read as Windows-1252, or else as Latin-1."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.end]
    cut = len(byte) > 1  # the start of a character
    return "\ufffd" if cut else byte.decode("cp1252", "ignore") or byte.decode("latin_1"), error.end


register_error("trecqa.stray", _stray)


def decode(data: bytes, charset: str | None = None) -> str:
    """The text of a file, with every kind of line end made `\\n`. `charset` is the label that came with it."""
    codec, errors = _codec(data, _declared(charset) if charset else "")
    # Replace in the bytes where possible: the text may take four times the memory, and is best not copied.
    if codec.startswith("utf_8") and b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = data.decode(codec, errors)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def wide_mark(data: bytes) -> bytes:
    """The byte-order mark of UTF-16 or UTF-32 with which it begins, if any."""
    return next(filter(data.startswith, _WIDE), b"")


def _declared(label: str) -> str:
    """The codec for a label, or nothing if the bytes say more: editors leave stale `utf-8` and `latin1` behind."""
    from webencodings import lookup

    if _MAIL_LABEL.fullmatch(label := label.strip().lower()):
        return label
    encoding = lookup(label) if label.isascii() else None
    if encoding is None or encoding.name in ("utf-8", "windows-1252", "x-user-defined", "replacement"):
        return ""
    return "gb18030" if encoding.name == "gbk" else encoding.codec_info.name  # as the standard decodes it


def _codec(data: bytes, declared: str) -> tuple[str, str]:
    """A codec and its handler of errors. A byte-order mark wins, and so does UTF-8 that is valid or nearly so."""
    if mark := wide_mark(data):
        return "utf_16" if len(mark) == 2 else "utf_32", "replace"
    if data.isascii():  # which may spell other letters with escapes, or with zeros
        is_credible = b"\0" in data or not declared.startswith("utf-16")
        return declared if declared and is_credible else "ascii", "replace"
    if data.startswith(BOM_UTF8) or _is_utf8(data):
        return "utf_8_sig", "trecqa.stray"
    if not declared:
        return "utf_8" if _SURELY_UTF8.search(data) else "cp1252", "trecqa.stray"
    # In another encoding, up to a third of the bytes form characters of UTF-8 by chance.
    text = data.decode("utf_8", "ignore")
    stray = len(data) - len(text.encode())
    formed = len(text) - len(text.encode("ascii", "ignore"))
    return ("utf_8", "trecqa.stray") if formed > stray else (declared, "replace")


def _is_utf8(data: bytes) -> bool:
    """A block at a time, since the whole text may take four times the memory of its bytes."""
    blocks = (data[at : at + _BLOCK] for at in range(0, len(data), _BLOCK))
    try:
        return all(iterdecode(blocks, "utf_8"))
    except UnicodeDecodeError:
        return False


def text_blocks(file: BinaryIO, charset: str | None = None) -> Iterator[str]:
    """The text of a file of any size, in blocks of whole lines."""
    block = file.read(_BLOCK)
    # Each block is decoded alone, so those of a wide encoding are cut between its units and repeat its mark.
    mark = wide_mark(block)
    ends = [end.encode(_WIDE.get(mark, "ascii")) for end in "\n\r"]
    held = [block.removeprefix(mark)]
    while block := file.read(_BLOCK):
        if cut := _last_line_end(held[-1], *ends):
            yield decode(b"".join([mark, *held[:-1], held[-1][:cut]]), charset)
            held = [held[-1][cut:]]
        held.append(block)
        check_size(sum(map(len, held)), "a line")
    if any(held):
        yield decode(b"".join([mark, *held]), charset)


def _last_line_end(data: bytes, line_feed: bytes, carriage_return: bytes) -> int:
    unit = len(line_feed)
    # A carriage return in the last place may be half of a pair.
    for end, at in (line_feed, len(data)), (carriage_return, len(data) - unit):
        while (found := data.rfind(end, 0, at)) >= 0:
            if found % unit == 0:
                return found + unit
            at = found + unit - 1
    return 0


def check_size(size: int, what: str) -> None:
    if size > MAX_WHOLE:
        raise InputError(f"{what} is over the limit of {MAX_WHOLE >> 20} MB")


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return decode(gzip.decompress(data) if path.suffix.lower() == ".gz" else data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
