"""Reading vocabularies: MeSH's XML, WordNet's index files, and a user's table of names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trecqa.errors import InputError
from trecqa.readers.document import USUAL_COLUMNS
from trecqa.readers.layout import find_column
from trecqa.readers.markup import elements
from trecqa.readers.source import opened, suffixes
from trecqa.readers.tables import read_cells
from trecqa.text.spacing import squeeze

MESH, PHRASE = "MESH", "PHRASE"
_WORDNET_FILES = ("index.noun", "index.verb", "index.adj", "index.adv")
_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods")
_NAME = ("name", "preferred name", "term", "concept", "entity")
_TYPE = ("type", "entity type", "kind", "category", "label")
_SYNONYMS = re.compile(r"(?i)\W*(?:synonym|alias|variant|also)")


@dataclass(frozen=True)
class Concept:
    key: str  # the same in every file that has the concept
    type: str
    name: str
    synonyms: tuple[str, ...] = ()
    trees: tuple[str, ...] = ()  # MeSH tree numbers
    parents: tuple[str, ...] = ()  # the keys of the descriptors that a supplementary concept is filed under


def read_concepts(path: Path) -> Iterator[Concept]:
    try:
        if path.is_dir():
            places = (folder / name for folder in (path, path / "dict") for name in _WORDNET_FILES)
            if not (files := [file for file in places if file.exists()]):
                raise InputError("the folder has no index.noun, as WordNet's has")
            yield from (concept for file in files for concept in _wordnet(file))
        elif suffixes(path.name)[0] in _TABLES:
            yield from _table(path)
        elif path.name.lower().startswith(_WORDNET_FILES):
            yield from _wordnet(path)
        else:
            yield from _mesh(path)
    except InputError as error:
        raise InputError(f"cannot read the vocabulary {path}: {error}") from error


def _mesh(path: Path) -> Iterator[Concept]:
    with opened(path, USUAL_COLUMNS) as source:
        if not re.search(rb"<(?:Descriptor|Supplemental)Record", source.head().replace(b"\0", b"")):
            raise InputError("it is not MeSH's XML, one of WordNet's index files, or a CSV or XLSX table")
        for record in elements(source, "DescriptorRecord", "SupplementalRecord"):
            kind = "Descriptor" if record.tag == "DescriptorRecord" else record.tag
            key, name = record.findtext(f"{kind}UI"), record.findtext(f"{kind}Name/String")
            if not key or not name:
                raise InputError(f"a {record.tag} lacks its identifier or its name")
            terms, trees, parents = (
                tuple(squeeze(found.text).lstrip("*") for found in record.iterfind(where) if found.text)
                for where in (
                    "ConceptList/Concept/TermList/Term/String",
                    "TreeNumberList/TreeNumber",
                    "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI",
                )
            )
            yield Concept(key.strip(), MESH, squeeze(name), terms, trees, parents)


def _wordnet(path: Path) -> Iterator[Concept]:
    """Each line begins with a lemma, which has underscores if it is a phrase. The licence's lines are indented."""
    with opened(path, USUAL_COLUMNS) as source:
        for line in source.lines():
            if "_" in (lemma := line.partition(" ")[0]):
                yield Concept(f"{PHRASE}/{lemma}", PHRASE, lemma.replace("_", " "))


def _table(path: Path) -> Iterator[Concept]:
    table = read_cells(path, _NAME)
    name_at, type_at = find_column(table.header, _NAME), find_column(table.header, _TYPE)
    if name_at is None:
        raise InputError(
            f"it needs a header with the columns name, type and synonyms; it has {', '.join(table.header)}"
        )
    synonyms_at = [at for at, cell in enumerate(table.header) if _SYNONYMS.match(cell)]
    for row in table.rows:
        cells = [squeeze(cell.replace("\0", " ")) for cell in row.cells]
        if not (name := cells[name_at]):
            raise InputError(f"line {row.line} has no name")
        kind = re.sub(r"\W+", "_", ("" if type_at is None else cells[type_at]) or "term").upper()
        if len(kind.encode()) > 20:
            raise InputError(f"line {row.line}: the type {kind} is over 20 letters long")
        synonyms = tuple(synonym for at in synonyms_at for synonym in _synonyms(cells[at]))
        yield Concept(f"{kind}/{name.casefold()}", kind, name, synonyms)


def _synonyms(cell: str) -> Iterator[str]:
    """A comma separates only where nothing else does, so `Voss, Mara; M. Voss` is two synonyms."""
    separator = "[;|]" if re.search("[;|]", cell) else r", ?(?!\d)"
    return filter(None, map(str.strip, re.split(separator, cell)))
