"""The zip archive of XML parts that a modern office file is."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile, ZipInfo

from trecqa.files import check_size, decode
from trecqa.readers.markup import check_entities
from trecqa.readers.source import Source


class Package:
    """The names of parts are in lower case."""

    def __init__(self, source: Source, file: BytesIO) -> None:
        self.source, self._archive = source, ZipFile(file)
        self._read: set[ZipInfo] = set()
        self._entries = {
            entry.filename.replace("\\", "/").lower(): entry for entry in self._archive.infolist()
        }

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def matching(self, pattern: str) -> list[str]:
        """In the order of their numbers: `slide2` before `slide10`."""
        names = filter(re.compile(pattern).fullmatch, self._entries)
        return sorted(names, key=lambda name: (len(name), name))

    def read(self, name: str) -> bytes:
        entry = self._entries[name.lower()]
        check_size(entry.file_size, name)
        if entry in self._read:  # a file may name one part any number of times
            self.source.allowance.spend(entry.file_size)
        self._read.add(entry)
        return self._archive.read(entry)

    def tree(self, name: str) -> Element:
        """Empty if there is no such part."""
        return tree(data) if name in self and (data := self.read(name).strip()) else Element("")


def tree(xml: bytes) -> Element:
    """Without namespaces, of which each format has several versions."""
    if b"<!ENTITY" in xml:
        check_entities(decode(xml))
    root = fromstring(xml)
    for element in root.iter():
        element.tag = _local(element.tag)
        if attributes := element.items():
            element.attrib = {_local(name): value for name, value in attributes}
    return root


def properties(elements: Iterable[Element], names: Mapping[str, str]) -> list[tuple[str, str]]:
    """The texts of the elements whose tags are among `names`, each under our name for it."""
    return [(names[each.tag], each.text or "") for each in elements if each.tag in names]


@lru_cache(4096)
def _local(name: str) -> str:
    return name.rpartition("}")[2]
