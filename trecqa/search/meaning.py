"""How near a text lies to each passage and document, by the vectors of the embedding model."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trecqa.errors import CollectionError, ModelError
from trecqa.index.embedded import Embeddable
from trecqa.models import embedder
from trecqa.models.embedder import SCALE
from trecqa.snapshot import Snapshot
from trecqa.store import embeddings
from trecqa.text.terms import keywords, words

_ENOUGH = 0.5  # the share of documents that must be embedded; with that many, fusion still beats words
_LAST_LATIN = "\u024f"

# The cosine that chance gives, as measured with random letters and with words that a collection is not about.
_SPREAD = 0.075  # of unrelated texts' cosines; the highest of n lies about sqrt(2 ln n) of these above zero
_LEAST = 0.2
_SHORT = 0.3  # a text of one word is this much nearer to everything
_STRANGE = 0.35  # and so is one that the model can only spell out, to whatever has the same letters


@dataclass(frozen=True)
class Fusion:
    """Set on CACM, Vaswani and SciFact, of which any two choose about the same."""

    meaning_weight: float = 2.0  # of the best score by words, for a cosine of 1
    meaning_expanded: float = 1.0  # the same after feedback, whose terms carry some of the meaning


@dataclass(frozen=True)
class Nearness:
    """Of one query. A cosine is NaN where there is no vector."""

    embeddable: Embeddable
    cosines: np.ndarray  # beside `embeddable.units`
    strangeness: float  # the share of the query's tokens that are not whole words

    @cached_property
    def documents(self) -> np.ndarray:
        """By document: the cosine of its nearest passage."""
        starts = self.embeddable.starts
        cosines, held = np.full(len(starts) - 1, np.nan), np.diff(starts) > 0
        cosines[held] = np.maximum.reduceat(self.cosines, starts[:-1][held])
        return cosines

    @cached_property
    def related(self) -> np.ndarray:
        """By document: whether a passage of it lies nearer than chance would put any."""
        related = np.zeros(len(self.documents), bool)
        related[self.embeddable.owners[self._above_chance]] = True
        return related

    def scores(self, words: np.ndarray, allowed: np.ndarray | None, weight: float) -> np.ndarray:
        """By document: what meaning adds to its score by words. One that is related and allowed needs no word."""
        related = self.related if allowed is None else self.related & allowed
        return weight * (words.max(initial=0) or 1) * _counted(self.documents, words, related)

    def passages(self, words: np.ndarray) -> np.ndarray:
        """By unit of `SentenceGroups.of(index, "passages")`: the cosine that counts beside its score by words."""
        cosines, related = np.full(len(words), np.nan), np.zeros(len(words), bool)
        cosines[self.embeddable.units], related[self.embeddable.units] = self.cosines, self._above_chance
        return _counted(cosines, words, related)

    def nearest(self, documents: np.ndarray) -> dict[int, int]:
        """For each of these related documents, the number of the sentence that begins its nearest passage."""
        starts, cosines = self.embeddable.starts, np.where(self._above_chance, self.cosines, 0)
        places = [starts[d] + cosines[starts[d] : starts[d + 1]].argmax() for d in documents]
        firsts = self.embeddable.sentences(np.array(places, int))[:, 0].clip(0)
        return dict(zip(documents.tolist(), firsts.tolist(), strict=True))

    @cached_property
    def _above_chance(self) -> np.ndarray:
        highest = max(_LEAST, _SPREAD * np.sqrt(2 * np.log(max(len(self.cosines), 1))))
        return self.cosines > highest + _STRANGE * self.strangeness + _SHORT / self.embeddable.words


def _counted(cosines: np.ndarray, words: np.ndarray, related: np.ndarray) -> np.ndarray:
    # One that has no vector yet gets the best cosine, times its share of the best score by words.
    guessed = np.nanmax(cosines, initial=0) * words / (words.max(initial=0) or 1)
    return np.maximum(np.where(np.isnan(cosines), guessed, cosines), 0) * ((words > 0) | related)


class Meaning:
    """The vectors of a commit. They are read a block at a time, and never all held."""

    def __init__(self, snapshot: Snapshot, device: str) -> None:
        self.folder, self.device = snapshot.folder, device
        self.embeddable = Embeddable.of(snapshot.index, snapshot.db)

    @classmethod
    def of(cls, snapshot: Snapshot, device: str) -> "Meaning | None":
        """None unless the collection is embedded. It loads no model."""
        enough = _ENOUGH * snapshot.index.documents.count
        if enough and embeddings.exist(snapshot.folder):
            meaning = cls(snapshot, device)
            with suppress(CollectionError), embeddings.reading(snapshot.folder) as stored:
                return meaning if meaning.embeddable.coverage(stored).done.sum() >= enough else None
        return None

    def near(self, text: str) -> Nearness | None:
        """None if the model cannot read the text's script, or if it or the vectors cannot be had."""
        about = keywords(text) or words(text)
        letters = "".join(about)
        if sum(letter <= _LAST_LATIN for letter in letters) <= len(letters) / 2:
            return None
        with suppress(CollectionError, ModelError):
            [vector] = embedder.vectors([text.encode(errors="replace").decode()], self.device)
            strangeness = embedder.load(self.device).strangeness(" ".join(about))
            with embeddings.reading(self.folder) as stored:
                return Nearness(self.embeddable, self._cosines(stored, vector), strangeness)
        return None

    def _cosines(self, stored: embeddings.Embeddings, vector: np.ndarray) -> np.ndarray:
        """Floats hold these sums of whole numbers exactly, so a cosine does not depend on where its vector lies."""
        rows, factor = self.embeddable.coverage(stored).rows, vector.astype(np.float32)
        products = np.full(stored.count + 1, np.nan, np.float32)  # row -1 is the last
        for first, block in stored.blocks(rows[rows >= 0]):
            products[first : first + len(block)] = np.vecdot(block.astype(np.float32), factor)
        return products[rows].astype(float) / SCALE**2
