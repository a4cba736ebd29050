"""What every reader is given: the bytes of a file, an archive member or an attachment, within the limits."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from io import BufferedReader, BytesIO, RawIOBase
from pathlib import Path
from typing import IO, Any

from trecqa.errors import InputError
from trecqa.files import check_size, decode, text_blocks
from trecqa.readers.document import Columns, Unsupported
from trecqa.text.spacing import squeeze

MAX_EXPANSION = 200  # prose compresses 3 to 20 times, and a run of one byte 1,000 times
FREE_EXPANSION = 32 << 20  # bytes that any file may unpack to
MAX_ATTACHED_DEPTH = 4  # files within files
OLE = b"\xd0\xcf\x11\xe0"  # how Microsoft's older files begin, and its newer ones that have a password
_HEAD = 4096  # bytes by which a format is known

# ISA-L inflates twice as fast as zlib, which is otherwise half the time of reading a TREC collection.
_COMPRESSIONS = {".gz": "isal.igzip", ".bz2": "bz2", ".xz": "lzma"}
# The names in a Maildir end in a host's name, which is no suffix.
_IN_MAILDIR = re.compile(r"\d{9,10}\.(?:[A-Z]\w*\d|\d+_)\w*\.|.*[:;!]2,[A-Za-z]*$")
_SHORT_FORMS = {".tgz": ".tar.gz", ".tbz2": ".tar.bz2", ".txz": ".tar.xz"}


@dataclass(slots=True)
class Allowance:
    """How much may be unpacked from one file, over all its members and layers."""

    file: IO[bytes]
    unpacked: int = 0

    def spend(self, size: int) -> None:
        """Judged by how much of the file has been read, so that the refusal comes early."""
        self.unpacked += size
        self._check(self.unpacked, self.file.tell())

    def expect(self, size: int) -> None:
        self._check(size, os.fstat(self.file.fileno()).st_size)

    @staticmethod
    def _check(unpacked: int, packed: int) -> None:
        if unpacked > max(FREE_EXPANSION, MAX_EXPANSION * packed):
            raise TooLarge(f"it unpacks to over {FREE_EXPANSION >> 20} MB and {MAX_EXPANSION} times its size")


class TooLarge(InputError):
    """Ends the reading of the whole file, and not only of one member."""


class BadMember(InputError):
    """A member of an archive failed, perhaps after it gave some documents."""

    def __init__(self, member: str, cause: InputError) -> None:
        super().__init__(f"{squeeze(member)}: {cause}")
        self.member = member


class Unread(InputError):
    """A part of a file could not be read, though the rest was."""


@dataclass(frozen=True, slots=True)
class Source:
    file: BufferedReader
    suffix: str  # in lower case, without that of any compression
    columns: Columns
    allowance: Allowance
    skip: Callable[[InputError], None] | None = None  # told of each bad member of an archive, and unread part
    inside: tuple[str, ...] = ()  # what holds it, outermost first: "archive", "mail", "pdf" or "document"
    where: str = ""  # the members that hold it, each with `: ` after it
    charset: str | None = None  # as an attachment's header declares it

    def unread(self, reason: str) -> None:
        """Have `index` name a part that cannot be read, with the cause, as in `pages 2-9 need OCR`."""
        if self.skip:
            self.skip(Unread(squeeze(f"{self.where}{reason}")))

    def head(self) -> bytes:
        return self.file.peek(_HEAD)[:_HEAD]

    def data(self) -> bytes:
        whole = BytesIO()  # which gives its bytes without a copy
        while block := self.file.read(1 << 20):
            check_size(whole.tell() + len(block), "it")
            whole.write(block)
        return whole.getvalue()

    def text(self) -> str:
        return decode(self.data(), self.charset)

    def lines(self) -> Iterator[str]:
        for block in text_blocks(self.file, self.charset):
            yield from block.removesuffix("\n").split("\n")

    def records(self, start: re.Pattern[str]) -> Iterator[tuple[int, str]]:
        """The first line's number and the text of each stretch from one match of `start` to the next."""
        line, inside = 1, False
        held: list[str] = []
        for block in text_blocks(self.file, self.charset):
            at = 0
            for match in start.finditer(block):
                record = "".join([*held, block[at : match.start()]])
                if inside:
                    yield line, record
                line, at, inside, held = line + record.count("\n"), match.start(), True, []
            held.append(block[at:])
            check_size(sum(map(len, held)), f"line {line}: the record")
        if inside:
            yield line, "".join(held)
        elif any(map(str.strip, held)):
            raise InputError("it holds no records of the kind that its name says")

    def member(self, name: str, file: IO[bytes], holder: str, charset: str | None = None) -> "Source":
        if len(self.inside) >= MAX_ATTACHED_DEPTH:
            raise Unsupported(f"it is nested over {MAX_ATTACHED_DEPTH} deep")
        inside, where = (*self.inside, holder), f"{self.where}{name}: "
        member = replace(self, file=self._counted(file), inside=inside, where=where, charset=charset)
        return member.unpacked(name)

    def unpacked(self, name: str) -> "Source":
        suffix, compression = suffixes(name)
        # A browser may unpack a download and keep its name.
        if not compression or not self.head().startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")):
            return replace(self, suffix=suffix)
        file = import_module(_COMPRESSIONS[compression]).open(self.file)
        return replace(self, suffix=suffix, file=self._counted(file))

    def _counted(self, file: IO[bytes]) -> BufferedReader:
        return BufferedReader(_Counted(file, self.allowance))


@contextmanager
def opened(
    path: Path, columns: Columns, skip: Callable[[InputError], None] | None = None
) -> Iterator[Source]:
    with explained(), path.open("rb") as file:
        yield Source(file, "", columns, Allowance(file), skip).unpacked(path.name)


@contextmanager
def explained() -> Iterator[None]:
    """Make whatever a parser raises on a damaged file into one line."""
    try:
        yield
    except InputError:
        raise
    except RecursionError as error:
        raise InputError("its parts are nested too deep") from error
    except MemoryError as error:
        raise InputError("there is not enough memory to read it") from error
    except Exception as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(reason) from error
        detail = squeeze(str(error))[:200] or type(error).__name__
        raise InputError(f"it is damaged, or not what its name says ({detail})") from error


def suffixes(name: str) -> tuple[str, str]:
    """The suffix that gives a file's type, and that of its compression; either may be empty."""
    if _IN_MAILDIR.match(name := name.rpartition("/")[2]):
        return "", ""
    stem, suffix = _split(name.lower())
    if suffix in _SHORT_FORMS:
        return _split(_SHORT_FORMS[suffix])
    return (_split(stem)[1], suffix) if suffix in _COMPRESSIONS else (suffix, "")


def _split(name: str) -> tuple[str, str]:
    at = name.rfind(".")
    return (name[:at], name[at:]) if at > 0 else (name, "")


class _Counted(RawIOBase):
    def __init__(self, file: IO[bytes], allowance: Allowance) -> None:
        self._file, self._allowance = file, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)
