"""Files made ready for the store and the index: read, split into sentences and tokenised."""

import hashlib
import os
import re
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from pathlib import Path
from urllib.parse import quote

import orjson

from trecqa.errors import InputError
from trecqa.index.structure import structure_of
from trecqa.readers.document import Columns, Document, Unsupported
from trecqa.readers.source import BadMember
from trecqa.store.paths import context_path
from trecqa.store.records import Record
from trecqa.text.blocks import Linked, linked
from trecqa.text.sentences import sentence_bounds, spans_of
from trecqa.text.tokens import Tokens, tokenize

_BATCH_CHARACTERS = 6_000_000  # larger batches analyse each distinct word fewer times, but take more memory
_RECORD_OVERHEAD = 200  # characters that a record counts for, beside its text
_MAX_ID = 500  # characters


@dataclass
class Part:
    """Some or all of one source."""

    source: str
    records: list[Record] = field(default_factory=list)
    finished: bool = False
    failure: str | None = None
    unsupported: bool = False
    bad_members: set[str] = field(default_factory=set)  # of an archive
    problems: list[str] = field(default_factory=list)  # why those, or other parts, could not be read

    @property
    def ended(self) -> bool:
        return self.finished or bool(self.failure)


@dataclass(frozen=True)
class ParsedBatch:
    parts: list[Part]
    tokens: Tokens  # of each record in turn: its title, then each sentence


def read_files(
    paths: Sequence[str],
    columns: Columns,
    named: Container[str] = (),
    announce: Callable[[], object] = object,
) -> Iterator[ParsedBatch]:
    """`announce` is called as each file is begun."""
    from trecqa.readers.formats import read

    skipped: dict[str, list[InputError]] = {}

    def documents(path: str) -> Iterator[Document]:
        announce()
        yield from read(Path(path), columns, skipped.setdefault(path, []).append, path in named)

    for batch in pack((path, documents(path)) for path in paths):
        for part in batch.parts:
            if part.finished:
                for error in skipped.pop(part.source, []):
                    if isinstance(error, BadMember):
                        part.bad_members.add(error.member)
                        part.problems.append(str(error))
                    else:
                        part.problems.append(f"{error}; the rest was read")
        yield batch


def pack(sources: Iterable[tuple[str, Iterable[Document]]]) -> Iterator[ParsedBatch]:
    parts: list[Part] = []
    spans: list[Iterable[str]] = []  # by record; they are cut only as they are tokenised
    size = 0
    for source, documents in sources:
        parts.append(Part(source))
        earlier = len(spans)
        try:
            for record, its_spans in map(partial(_record, source), count(), documents):
                if size > _BATCH_CHARACTERS:
                    yield ParsedBatch(parts, tokenize(chain.from_iterable(spans)))
                    parts, spans, size, earlier = [Part(source)], [], 0, 0
                parts[-1].records.append(record)
                spans.append(its_spans)
                size += len(record.text) + _RECORD_OVERHEAD
            parts[-1].finished = True
        except (InputError, OSError, MemoryError) as error:
            reason = getattr(error, "strerror", None) or str(error) or "reading it takes too much memory"
            parts[-1] = Part(source, failure=reason, unsupported=isinstance(error, Unsupported))
            del spans[earlier:]
    yield ParsedBatch(parts, tokenize(chain.from_iterable(spans)))


def escape(name: str) -> str:
    """A docno has no white space, which would break a run's columns."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def _record(source: str, place: int, document: Document) -> tuple[Record, Iterable[str]]:
    blocks, bounds = linked(document.blocks), sentence_bounds(document.text, document.blocks)
    text = document.text.encode()
    extras = _extras(document, blocks)
    digest = _digest(document, text, extras)
    if len(document.id) > _MAX_ID:
        raise InputError(f"record {place + 1} has an id of over {_MAX_ID} characters")
    whole_file = document.whole_file and not document.id
    if whole_file:
        # The folder and the file: the same whichever path above them the user names.
        name = "/".join(filter(None, [*source.split(os.sep)[-2:], document.member]))
    else:
        name = document.id or digest[:16]
    record = Record(
        escape(name),
        digest,
        document.date,
        document.title,
        len(bounds),
        extras,
        orjson.dumps(bounds).decode(),
        text,
        place,
        document.line,
        document.member,
        whole_file,
        context_path(source, document.member) if whole_file else "",
        structure_of(blocks, bounds),
        document.fields,
    )
    edges = iter(array("I", chain.from_iterable(bounds)))  # which wait in a fifteenth of the memory
    return record, spans_of(document.title, document.text, zip(edges, edges, strict=True))


def _extras(document: Document, blocks: list[Linked]) -> str:
    known = {"pages": document.pages, "blocks": blocks, "fields": dict(document.fields)}
    return orjson.dumps({key: value for key, value in known.items() if value}).decode()


def _digest(document: Document, text: bytes, extras: str) -> str:
    """Its first half is of the words alone, so that a better reader or an edited label leaves that as it was."""
    words = hashlib.sha256("\0".join([document.title, document.date or "", "{}", ""]).encode())
    words.update(text)
    bare = words.hexdigest()
    if extras == "{}":
        return bare[:32]
    return bare[:16] + hashlib.sha256(f"{bare}{extras}".encode()).hexdigest()[:16]
