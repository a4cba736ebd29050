"""An office file or a book, read as what it holds: names are often wrong within this family."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from trecqa.errors import InputError
from trecqa.files import decode
from trecqa.readers.archives import HAS_PASSWORD, office_file
from trecqa.readers.document import Document
from trecqa.readers.metadata import with_metadata
from trecqa.readers.office.converted import read_converted, without_equations
from trecqa.readers.office.embedded import read_embedded, report_objects
from trecqa.readers.office.opendocument import read_opendocument
from trecqa.readers.office.package import Package, properties, tree
from trecqa.readers.office.styled import NEEDS_OCR
from trecqa.readers.office.word import read_word
from trecqa.readers.prose import concatenated
from trecqa.readers.source import OLE, Source
from trecqa.readers.webpages import fragment_prose, html_text

_OF_BOOK = {"title": "title", "creator": "author", "subject": "keywords", "date": "date", "identifier": "doi"}
_PICTURES = r"(?:word/media|ppt/media|pictures)/.*"


def read_office(source: Source) -> Iterator[Document]:
    file = office_file(source)
    data = file.getvalue()
    if data.startswith(OLE):
        is_word = "WordDocument".encode("utf_16_le") in data and not source.suffix.startswith(".p")
        yield read_converted(data, "doc" if is_word else "ppt")
        # The name of the file's own class is not that of an embedded object.
        report_objects(source, data.replace(b"Word.Document" if is_word else b"PowerPoint.Show", b""))
    elif source.suffix.startswith(".fo"):
        root = tree(data)
        yield read_opendocument(lambda name: tree(b"<none/>") if "/" in name else root)
    else:
        package = Package(source, file)
        documents = [_unzipped(package), *read_embedded(package)]
        if not any(each.text for each in documents) and package.matching(_PICTURES):
            raise InputError(NEEDS_OCR)
        yield from documents


def _unzipped(package: Package) -> Document:
    if package.matching(r"word/document\d*\.xml"):
        return read_word(package)
    if "ppt/presentation.xml" in package:
        return read_converted(without_equations(package), "pptx")
    if "encrypted-package" in package or package.tree("meta-inf/manifest.xml").findall(".//encryption-data"):
        raise InputError(HAS_PASSWORD)
    if "content.xml" in package:
        return read_opendocument(package.tree)
    if (root := package.tree("meta-inf/container.xml").find(".//rootfile")) is not None:
        return _book(package, root.get("full-path", ""))
    raise InputError("it is a zip archive, but holds no document of the kind that its name says")


def _book(package: Package, path: str) -> Document:
    """An EPUB's chapters in the order of its spine, without its table of contents."""
    book, chapters = package.tree(path), []
    css = "".join(decode(package.read(name)) for name in package.matching(r".*\.css"))
    items = {item.get("id"): item for item in book.iterfind("manifest/item")}
    encryption = package.tree("meta-inf/encryption.xml")
    locked = {unquote(each.get("URI", "")) for each in encryption.iter("CipherReference")}
    for id in dict.fromkeys(each.get("idref") for each in book.iterfind("spine/itemref")):
        if (item := items.get(id)) is None or re.search(r"\bnav\b", item.get("properties", "")):
            continue
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href", ""))))
        if name in locked:
            raise InputError("it is locked by DRM")
        if name not in package:
            package.source.unread(f"its chapter {name} is missing")
        elif "html" in item.get("media-type", "html"):
            chapters.append(fragment_prose(html_text(package.read(name)), css=css))
    return with_metadata(concatenated(chapters), properties(book.iterfind("metadata//"), _OF_BOOK))
