"""Some documents as unit vectors of their stems and pairs of stems, made from the index without reading any text."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array

from trecqa.filtering.vectors import unit
from trecqa.index.field import find
from trecqa.index.levels import Index
from trecqa.text.runs import offsets
from trecqa.text.terms import STOP_STEMS, stem, words
from trecqa.text.tokens import Tokens, decode, encode, join, tokenize

MAX_TOKENS = 20_000  # of a document
# Set on seven systematic reviews. Stop words stay, since they tell a study from a comment on it.
PAIR_WEIGHT = 0.6
IDF_POWER = 0.75
_RAREST_PAIR = 0.0005  # as a share of the documents; rarer ones only cost time
_REASONS = 5  # words


class TermVectors:
    """A column is a stem, or a pair that several documents have. Its key is made of the stems' ids."""

    def __init__(self, index: Index, numbers: np.ndarray) -> None:
        """A row of `vectors` is the document with that place in `numbers`, which ascend."""
        tokens, owners = _texts(index, numbers)
        self._stems = tokens.words
        texts, keys = self._terms(tokens.text_of(), tokens.ids)
        height = max(len(numbers), 1)
        cells, counts = np.unique(keys * height + owners[texts], return_counts=True)
        keys, rows = np.divmod(cells, height)
        df = np.diff(starts := np.flatnonzero(np.diff(keys, prepend=-1)), append=len(keys))
        used = (df >= max(2, height * _RAREST_PAIR)) | (keys[starts] < len(self._stems))
        self._keys, cells, df = keys[starts[used]], np.repeat(used, df), df[used]
        self._weights = (1 + np.log((height + 1) / (df + 1))).astype(np.float32) ** IDF_POWER
        self._weights[len(self._stems) :] *= PAIR_WEIGHT
        columns = counts[cells].astype(np.float32), rows[cells].astype(np.int32), offsets(df).astype(np.int32)
        self.vectors = self._weighted(csc_array(columns, shape=(len(numbers), len(df))).tocsr())
        self._as_reason = np.zeros(len(df), np.float32)  # by column: how well it serves as a reason
        slight = np.strings.isdigit(self._stems.astype("S1")) | (np.strings.str_len(self._stems) < 2)
        self._as_reason[: len(slight)] = np.where(slight, 0.1, 1) * ~np.isin(self._stems, encode(STOP_STEMS))

    def place(self, texts: Sequence[str]) -> csr_array:
        """The vectors of texts that are not among the documents."""
        tokens = tokenize([text.replace("\0", " ") for text in texts])
        ids = find(self._stems, encode(stem(decode(tokens.words))))[tokens.ids]
        rows, keys = self._terms(tokens.text_of(), ids)
        columns = find(self._keys, keys).astype(np.int32)
        cells = rows[columns >= 0], columns[columns >= 0]
        ones = np.ones(len(cells[0]), np.float32)
        return self._weighted(csr_array((ones, cells), shape=(len(texts), len(self._keys))))

    def strongest(self, row: int, text: str, weights: np.ndarray) -> list[str]:
        """The words of a row's text that add most to its score, as the text spells them."""
        part = slice(*self.vectors.indptr[row : row + 2])
        columns = self.vectors.indices[part]
        shares = self.vectors.data[part] * weights[columns] * self._as_reason[columns]
        best = np.argsort(-shares, kind="stable")[:_REASONS]
        written = list(dict.fromkeys(words(text)))[::-1]
        spelling = dict(zip(stem(written), written, strict=True))
        stems = decode(self._stems[columns[best[shares[best] > 0]]])
        return [spelling[each] for each in stems if each in spelling]

    def _terms(self, texts: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The text and the key of each stem and each pair. An unknown stem has the id -1."""
        paired = (texts[1:] == texts[:-1]) & (ids[1:] >= 0) & (ids[:-1] >= 0)
        pairs = (ids[:-1][paired].astype(np.int64) + 1) * len(self._stems) + ids[1:][paired]
        return np.append(texts, texts[1:][paired]), np.append(ids, pairs)

    def _weighted(self, counts: csr_array) -> csr_array:
        counts.data = (1 + np.log(counts.data)) * self._weights[counts.indices]
        return unit(counts)


def _texts(index: Index, numbers: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """The stems of each sentence, title and value of metadata such as keywords, and the row that each belongs to."""
    spans, firsts = index.spans_of(numbers), index.first_spans
    rows = np.repeat(np.arange(len(numbers)), firsts[numbers + 1] - firsts[numbers])
    titles, before = spans == firsts[numbers][rows], offsets(index.sentences.lengths[spans])[:-1]
    chosen = np.repeat(np.arange(len(spans)), (before - before[titles][rows] < MAX_TOKENS) * (1 + titles))
    parts, owners = [index.stems(spans[chosen])], [rows[chosen]]  # with each title twice
    for segment, base in index.documents.parts:
        places = find(numbers, np.add(segment.metadata_owners, base, dtype=int))
        if len(values := np.flatnonzero(places >= 0)):
            parts.append(segment.metadata.stems(values))
            owners.append(places[values])
    return join(parts), np.concatenate(owners)
