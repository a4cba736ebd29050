"""Which passages of a commit get a vector, what text it is made of, and where the store keeps it."""

from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from trecqa.index.field import find
from trecqa.index.levels import Index
from trecqa.index.passages import SentenceGroups
from trecqa.store import embeddings
from trecqa.store.documents import StoredDocument
from trecqa.store.embeddings import ROW, Embeddings, Entry
from trecqa.text.runs import offsets, ranges
from trecqa.text.spacing import squeeze

_TRAIL = 2  # the innermost headings that go with a passage
_MAX_CONTEXT = 400  # characters, so that most of what the model reads is the passage


@dataclass(frozen=True)
class Coverage:
    """How far one generation of the store, up to one entry, covers a commit."""

    generation: str
    last: int
    done: np.ndarray  # by document
    rows: np.ndarray  # beside `Embeddable.units`: the row of its vector, or -1


class Embeddable:
    """The live passages. A document that has only a title or headings has those instead."""

    def __init__(self, index: Index, db: Database) -> None:
        self.index, self.passages = index, SentenceGroups.of(index, "passages")
        owners, live = self.passages.documents_of(np.arange(self.passages.size)), index.documents.live
        bare = live & (np.bincount(owners[self.passages.live], minlength=len(live)) == 0)
        words = np.diff(offsets(index.sentences.lengths)[self.passages.first_spans])
        self.units = np.flatnonzero(self.passages.live | bare[owners] & (words > 0))
        self.owners = owners[self.units]
        self.words = words[self.units] + index.sentences.lengths[index.first_spans[self.owners]]  # and title
        self.starts = self.owners.searchsorted(np.arange(len(live) + 1))  # by document, in `units`
        first, last = self.sentences(slice(None)).T
        # A checksum of where the passages lie, so that a release that cuts otherwise takes no wrong vector.
        self._cuts = 1 + np.diff(offsets((first + 2) * 7919 % 65521 * (last + 2))[self.starts])
        ids, names = embeddings.document_names(db).T
        self._names = self._cuts.copy()
        self._names[index.ids.searchsorted(ids)] += names
        self._empty = Coverage("", 0, live & (np.diff(self.starts) == 0), np.full(len(self.units), -1, ROW))
        self._latest = self._empty

    @classmethod
    def of(cls, index: Index, db: Database) -> "Embeddable":
        return index.documents.derived("embeddable", lambda: cls(index, db))

    def coverage(self, stored: Embeddings) -> Coverage:
        """Only new entries are read, so that a search costs no more while embedding goes on."""
        latest, generation = self._latest, stored.generation
        known = latest if latest.generation == generation else self._empty
        if not (entries := stored.entries(after=known.last)):
            return known
        ids, names, lists = zip(*entries, strict=True)
        places = find(np.array(names), self._names)
        found = np.flatnonzero((places >= 0) & self.index.documents.live)
        done, rows = known.done.copy(), known.rows.copy()
        done[found] = True
        listed = b"".join(map(lists.__getitem__, places[found].tolist()))
        rows[ranges(self.starts[found], self.starts[found + 1])] = np.frombuffer(listed, ROW)
        self._latest = coverage = Coverage(generation, max(ids), done, rows)
        return coverage

    def entry(self, number: int, document: StoredDocument) -> Entry:
        places = slice(self.starts[number], self.starts[number + 1])
        texts = [_text(document, first, last) for first, last in self.sentences(places).tolist()]
        return Entry(document.digest, int(self._cuts[number]), texts)

    def sentences(self, places: slice | np.ndarray) -> np.ndarray:
        """Places in `units` by 2: the numbers of the first and last sentence in the document. Its title is -1."""
        return self.passages.edges(self.units[places]) - self.index.first_spans[self.owners[places], None] - 1


def _text(document: StoredDocument, first: int, last: int) -> str:
    """A passage after its title and trail. Its path is left out, so that a move embeds nothing."""
    if last < 0:
        return squeeze(document.title)
    start, end = document.bounds[max(first, 0)][0], document.bounds[last][1]
    trail = [document.outline.name(block) for block in document.outline.sections(start) if block.end <= start]
    context = ": ".join(dict.fromkeys(filter(None, [document.title, *trail[-_TRAIL:]])))
    return squeeze(f"{context[-_MAX_CONTEXT:]} {document.text[start:end]}")
