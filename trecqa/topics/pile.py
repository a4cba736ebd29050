"""The documents that a topic watches, as vectors of their stems and pairs of stems."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from trecqa.filtering.vectors import unit
from trecqa.index.field import find
from trecqa.index.levels import Index
from trecqa.text.terms import STOP_STEMS, stem, words
from trecqa.text.tokens import encode, tokenize


class Pile:
    def __init__(self, index: Index, numbers: np.ndarray) -> None:
        """A row of `vectors` is the document with that place in `numbers`."""
        self.numbers = numbers
        tokens = index.texts.stems(numbers)
        self._stems = tokens.words
        self._telling = np.append(~np.isin(self._stems, encode(STOP_STEMS)), False)
        rows, keys = self._terms(tokens.text_of(), tokens.ids)
        self._keys, columns = np.unique(keys, return_inverse=True)
        counts = self._counts(rows, columns, len(numbers))
        df = np.bincount(counts.indices, minlength=len(self._keys))
        self._idf = (1 + np.log((len(numbers) + 1) / (df + 1))).astype(np.float32)
        self.vectors = self._weighted(counts)

    def place(self, texts: Sequence[str]) -> csr_array:
        """The vectors of texts that are not in the pile."""
        tokens = tokenize([text.replace("\0", " ") for text in texts])
        ids = find(self._stems, encode(stem([word.decode() for word in tokens.words])))[tokens.ids]
        rows, keys = self._terms(tokens.text_of(), ids)
        columns = find(self._keys, keys)
        return self._weighted(self._counts(rows[columns >= 0], columns[columns >= 0], len(texts)))

    def strongest(self, row: int, text: str, weights: np.ndarray, count: int = 5) -> list[str]:
        """The words of a row's text that add most to its score."""
        part = slice(*self.vectors.indptr[row : row + 2])
        columns = self.vectors.indices[part]
        shares = self.vectors.data[part] * weights[columns] * (self._keys[columns] < len(self._stems))
        best = np.argsort(-shares, kind="stable")[:count]
        written = words(text)[::-1]
        spelling = dict(zip(stem(written), written, strict=True))
        stems = (self._stems[key].decode() for key in self._keys[columns[best[shares[best] > 0]]])
        return [spelling[each] for each in stems if each in spelling]

    def _terms(self, rows: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = self._telling[ids]
        rows, ids = rows[kept], ids[kept].astype(np.int64)
        paired = rows[1:] == rows[:-1]
        pairs = ((ids[:-1] + 1) * len(self._stems) + ids[1:])[paired]
        return np.append(rows, rows[1:][paired]), np.append(ids, pairs)

    def _counts(self, rows: np.ndarray, columns: np.ndarray, height: int) -> csr_array:
        return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(height, len(self._keys)))

    def _weighted(self, counts: csr_array) -> csr_array:
        counts.data = (1 + np.log(counts.data)) * self._idf[counts.indices]
        return unit(counts)
