"""Reading a user's text file."""

import gzip
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from trecqa.errors import InputError

MAX_WHOLE = 256 << 20  # bytes in anything that must be held at once: a line, a record, a PDF
_BLOCK = 1 << 20
_WIDE = {BOM_UTF16_LE: "utf_16_le", BOM_UTF16_BE: "utf_16_be"}


def decode(data: bytes) -> str:
    """The text of a file, with every kind of line end made `\\n`."""
    from charset_normalizer import from_bytes

    # With no sample to judge, the library takes the first encoding in which the bytes are valid. Its own
    # judgement reads a Windows `£` as `Ł`, can misread short UTF-8, and is many times slower.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    text = str(from_bytes(data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False)[0])
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_blocks(file: BinaryIO) -> Iterator[str]:
    """The text of a file of any size, in blocks of whole lines."""
    block = file.read(_BLOCK)
    # Each block is decoded alone, so those of UTF-16 are cut between its units and repeat its mark.
    mark = block[:2] if block[:2] in _WIDE else b""
    ends = [end.encode(_WIDE.get(mark, "ascii")) for end in "\n\r"]
    held = [block.removeprefix(mark)]
    while block := file.read(_BLOCK):
        if cut := _last_line_end(held[-1], *ends):
            yield decode(b"".join([mark, *held[:-1], held[-1][:cut]]))
            held = [held[-1][cut:]]
        held.append(block)
        check_size(sum(map(len, held)), "a line")
    if any(held):
        yield decode(b"".join([mark, *held]))


def _last_line_end(data: bytes, line_feed: bytes, carriage_return: bytes) -> int:
    unit = len(line_feed)
    # A carriage return in the last place may be half of a pair.
    for end, at in (line_feed, len(data)), (carriage_return, len(data) - unit):
        while (found := data.rfind(end, 0, at)) >= 0:
            if found % unit == 0:
                return found + unit
            at = found + 1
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
