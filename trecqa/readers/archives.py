"""Zip and tar archives, one level deep, and the containers of office files."""

import tarfile
from collections.abc import Callable, Generator, Iterator
from functools import partial
from io import BytesIO
from typing import IO, TYPE_CHECKING
from zipfile import ZipFile, is_zipfile

from trecqa.errors import InputError
from trecqa.readers.document import Document, Unsupported
from trecqa.readers.formats import read_member
from trecqa.readers.source import OLE, BadMember, Source, TooLarge, explained

if TYPE_CHECKING:
    from olefile import OleFileIO

HAS_PASSWORD = "it is protected by a password"
Members = Generator[tuple[str, Callable[[], IO[bytes] | None]], None, None]  # each path, and what opens it


def read_zip(source: Source) -> Iterator[Document]:
    return (each for member in zip_members(source) for each in _member(source, *member))


def read_tar(source: Source) -> Iterator[Document]:
    return (each for member in tar_members(source) for each in _member(source, *member))


def zip_members(source: Source) -> Members:
    _check_depth(source)
    with ZipFile(source.file if source.file.seekable() else BytesIO(source.data())) as archive:
        source.allowance.expect(_unpacked_size(archive))
        for entry in archive.infolist():
            if not entry.is_dir():
                yield _path(entry.filename), partial(archive.open, entry)


def tar_members(source: Source) -> Members:
    _check_depth(source)
    with tarfile.open(fileobj=source.file, mode="r|") as archive:
        for entry in archive:
            if entry.isfile():  # a link is never followed
                source.allowance.expect(entry.size)
                yield _path(entry.name), partial(archive.extractfile, entry)


def office_file(source: Source) -> BytesIO:
    """The bytes of an office file, whose library will unpack it if it is a zip archive."""
    file = BytesIO(data := source.data())
    if data.startswith(OLE) and "EncryptedPackage\0".encode("utf_16_le") in data:
        raise InputError(HAS_PASSWORD)
    if not data.startswith(OLE) and is_zipfile(file):
        with ZipFile(file) as archive:
            source.allowance.spend(_unpacked_size(archive))
    file.seek(0)
    return file


def compound_file(source: Source, data: bytes) -> "OleFileIO":
    """Its streams may overlap, and so be far larger than it is."""
    from olefile import OleFileIO

    file = OleFileIO(BytesIO(data))
    source.allowance.expect(sum(entry.size for entry in file.direntries if entry))
    return file


def _path(name: str) -> str:
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _member(source: Source, name: str, open_member: Callable[[], IO[bytes] | None]) -> Iterator[Document]:
    if any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/")):
        return
    try:
        with explained():
            if file := open_member():
                documents = read_member(source, "archive", name, file)
                yield from list(documents) if source.inside else documents
    except Unsupported:
        return
    except TooLarge:
        raise
    except InputError as error:
        if source.skip is None:
            raise BadMember(name, error) from error
        if source.inside:  # the archive is attached, so the member's path here is not its path in the file
            source.unread(f"{name}: {error}")
        else:
            source.skip(BadMember(name, error))


def _check_depth(source: Source) -> None:
    if "archive" in source.inside:
        raise InputError("an archive inside an archive is not read; unpack the outer one")


def _unpacked_size(archive: ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())
