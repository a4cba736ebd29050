"""How near a text lies to each passage and document, by the vectors of the embedding model."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from trecqa.errors import CollectionError, ModelError
from trecqa.index.embedded import Embeddable
from trecqa.models import embedder
from trecqa.models.embedder import SCALE
from trecqa.snapshot import Snapshot
from trecqa.store import embeddings

_ENOUGH = 0.5  # the share of the documents that must be embedded


@dataclass(frozen=True)
class Nearness:
    """A cosine is NaN where there is no vector."""

    embeddable: Embeddable
    vector: np.ndarray
    cosines: np.ndarray  # beside `embeddable.units`

    @property
    def passages(self) -> np.ndarray:
        """By unit of `Runs.of(index, "passages")`."""
        cosines = np.full(self.embeddable.passages.size, np.nan)
        cosines[self.embeddable.units] = self.cosines
        return cosines

    @property
    def documents(self) -> np.ndarray:
        """By document: the cosine of its nearest passage."""
        starts = self.embeddable.starts
        cosines, held = np.full(len(starts) - 1, np.nan), np.diff(starts) > 0
        cosines[held] = np.maximum.reduceat(self.cosines, starts[:-1][held])
        return cosines

    def nearest(self, documents: np.ndarray) -> np.ndarray:
        """For each of these embedded documents, the place of its nearest passage in `embeddable.units`."""
        starts = self.embeddable.starts
        return np.array(
            [starts[d] + self.cosines[starts[d] : starts[d + 1]].argmax() for d in documents], int
        )


class Meaning:
    """The vectors of a commit. They are read a block at a time, and never all held."""

    def __init__(self, snapshot: Snapshot, device: str) -> None:
        self.folder, self.device = snapshot.folder, device
        self.embeddable = Embeddable.of(snapshot.index, snapshot.db)

    @classmethod
    def of(cls, snapshot: Snapshot, device: str) -> "Meaning | None":
        """None unless the collection is embedded. It loads no model."""
        with suppress(CollectionError), embeddings.reading(snapshot.folder) as stored:
            if stored.count >= _ENOUGH * snapshot.index.documents.count > 0:  # quick, and rules out most
                meaning = cls(snapshot, device)
                if meaning.embeddable.coverage(stored).done.sum() >= _ENOUGH * snapshot.index.documents.count:
                    return meaning
        return None

    def near_text(self, text: str) -> Nearness | None:
        """None if the model or the vectors cannot be had, for words can do without them."""
        with suppress(ModelError):
            return self.near(embedder.vectors([text.encode(errors="replace").decode()], self.device)[0])
        return None

    def near(self, vector: np.ndarray) -> Nearness | None:
        """Floats hold these sums of whole numbers exactly, so a cosine does not depend on where its vector lies."""
        with suppress(CollectionError), embeddings.reading(self.folder) as stored:
            rows, factor = self.embeddable.coverage(stored).rows, vector.astype(np.float32)
            products = np.full(stored.capacity + 1, np.nan, np.float32)  # row -1 is the last
            for first, block in stored.blocks(rows[rows >= 0]):
                products[first : first + len(block)] = np.vecdot(block.astype(np.float32), factor)
            return Nearness(self.embeddable, vector, products[rows].astype(float) / SCALE**2)
        return None


def passage_cosines(snapshot: Snapshot, text: str, device: str) -> np.ndarray | None:
    """By unit of `Runs.of(index, "passages")`, with NaN for one that has no vector. None unless embedded."""
    nearness = (meaning := Meaning.of(snapshot, device)) and meaning.near_text(text)
    return nearness.passages if nearness else None
