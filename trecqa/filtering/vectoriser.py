"""From a collection's documents, or from other texts, to the chunks that a method reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.filtering import openings
from trecqa.filtering.concepts import concept_terms
from trecqa.filtering.method import Representation
from trecqa.filtering.vectors import Chunk, TermColumns, TermLists
from trecqa.snapshot import Snapshot
from trecqa.store.documents import StoredDocument
from trecqa.store.topics import KeptText
from trecqa.text.runs import offsets
from trecqa.text.terms import STOP_WORDS, stem
from trecqa.text.tokens import Tokens, decode, tokenize

CHUNK = 256  # a larger chunk is read faster, but more of it must be scored again after each judgement


@dataclass(frozen=True)
class Text:
    """What is in no collection, such as a topic's words."""

    docno: str
    text: str
    title: str = ""
    date: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)


Stored = StoredDocument | KeptText


@dataclass(frozen=True)
class Analysed:
    """Documents whose terms have no columns yet."""

    docnos: list[str]
    days: list[str | None]
    kinds: list[TermLists]
    embeddings: np.ndarray

    def chunk(
        self, columns: TermColumns, positions: np.ndarray, title_weight: float, max_bytes: int = 0
    ) -> Chunk:
        counts = columns.count(self.kinds, title_weight, max_bytes)
        return Chunk(
            self.docnos, self.days, positions, counts, partial(columns.names, self.kinds), self.embeddings
        )


class Vectoriser:
    def __init__(
        self, representation: Representation, device: str = "cpu", source: Snapshot | None = None
    ) -> None:
        """Vectors of anything but words take their vocabularies from `source`."""
        self._wanted, self._device, self._source = representation, device, source

    def training(self, documents: Analysed, topics: Sequence[Text]) -> tuple[Chunk, Chunk]:
        """Fix the columns, and give the chunks of the training documents and of the topics' words."""
        words = self.unstored(topics)
        self._columns = TermColumns([*documents.kinds, *words.kinds])
        weight = self._wanted.title_weight
        return (
            documents.chunk(self._columns, np.zeros(len(documents.docnos), dtype=int), weight),
            words.chunk(self._columns, np.zeros(len(topics), dtype=int), weight),
        )

    def chunk(self, documents: Analysed, positions: np.ndarray) -> Chunk:
        return documents.chunk(self._columns, positions, self._wanted.title_weight, self._wanted.query_bytes)

    def stream(self, snapshot: Snapshot, numbers: np.ndarray, seen: int = 0) -> Iterator[Chunk]:
        """The documents in the order given, when `seen` others have gone before them."""
        with progress.task("Filtering", len(numbers), "documents") as advance:
            for start in range(0, len(numbers), CHUNK):
                chosen = numbers[start : start + CHUNK]
                yield self.chunk(
                    self.stored(snapshot, chosen, advance), seen + start + np.arange(len(chosen))
                )

    def stored(
        self, snapshot: Snapshot, numbers: np.ndarray, advance: progress.Advance = lambda done: None
    ) -> Analysed:
        documents = snapshot.documents(numbers)
        if not self._wanted.titles:  # the index's words and the stored embeddings both include them
            advance(len(documents))
            return self.unstored(documents)
        vectors = self._cached(snapshot.folder, documents, advance)
        return self._analyse(documents, snapshot.index.word_ids(numbers), vectors)

    def kept(self, folder: Path, texts: Sequence[Stored], advance: progress.Advance) -> Analysed:
        """Texts that are in no index, but whose embeddings are worth remembering in this folder."""
        if not self._wanted.titles:
            advance(len(texts))
            return self.unstored(texts)
        vectors = self._cached(folder, texts, advance)
        return self._analyse(texts, tokenize(list(map(_whole, texts))), vectors)

    def _cached(
        self, folder: Path, documents: Sequence[Stored], advance: progress.Advance
    ) -> list[np.ndarray]:
        vectors: dict[str, np.ndarray] = {}
        for start in range(0, len(documents), CHUNK):
            part = documents[start : start + CHUNK]
            if self._wanted.embeddings:
                vectors |= openings.cached(folder, {d.digest: _whole(d) for d in part}, self._device)
            advance(len(part))
        return [vectors[d.digest] for d in documents if vectors]

    def unstored(self, texts: Sequence[Text | Stored]) -> Analysed:
        texts = texts if self._wanted.titles else list(map(_untitled, texts))
        wholes = [_whole(text) for text in texts]
        vectors = openings.embedded(wholes, self._device) if self._wanted.embeddings else []
        return self._analyse(texts, tokenize(wholes), vectors)

    def _analyse(
        self, documents: Sequence[Text | Stored], words: Tokens, vectors: list[np.ndarray]
    ) -> Analysed:
        title_lengths = np.diff(tokenize([document.title for document in documents]).starts)
        headings = [d.fields.get("mesh", "") if self._wanted.mesh_field else "" for d in documents]
        kinds = []
        for kind in self._wanted.vectors:
            if kind == "words":
                kinds.append(self._stems(words, title_lengths))
                kinds += [self._stems(tokenize(headings), 0 * title_lengths)] if any(headings) else []
            elif self._source:
                texts = [
                    f"{d.text}\n{mesh}".replace("\0", " ")
                    for d, mesh in zip(documents, headings, strict=True)
                ]
                kinds.append(concept_terms(self._source, kind, [d.title for d in documents], texts))
            else:
                raise InputError(f"{kind} vectors are for `run filter` only")
        days = [document.date and document.date[:10] for document in documents]
        embeddings = np.array(vectors, np.float32) if vectors else np.zeros((len(documents), 0), np.float32)
        return Analysed([document.docno for document in documents], days, kinds, embeddings)

    def _stems(self, tokens: Tokens, title_lengths: np.ndarray) -> TermLists:
        words, rows = decode(tokens.words), tokens.text_of()
        in_title = np.arange(len(rows)) < (tokens.starts[:-1] + title_lengths)[rows]
        kept = np.array([word not in STOP_WORDS for word in words], dtype=bool)[tokens.ids]
        bounds = offsets(np.bincount(rows[kept], minlength=len(title_lengths)))
        return TermLists(stem(words, self._wanted.stemmer), words, tokens.ids[kept], bounds, in_title[kept])


def _untitled(document: Text | Stored) -> Text:
    """A file's title is often its first line too."""
    text = document.text.removeprefix(f"{document.title}\n")
    return Text(document.docno, text, "", document.date, document.fields)


def _whole(document: Text | Stored) -> str:
    return f"{document.title}\n{document.text}".replace("\0", " ")
