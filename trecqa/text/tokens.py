"""Many texts as one stream of word ids."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from trecqa.text.pieces import number_pieces
from trecqa.text.runs import offsets, ranges
from trecqa.text.terms import MAX_WORD_BYTES, WORD, fold

TERM = np.dtype(f"S{MAX_WORD_BYTES}")
BREAK = "\0"  # stands between texts; no reader lets it into one

_AT_ONCE = 6_500_000  # characters; the work takes about 12 bytes for each
_STEP = 500  # texts that are measured in one call
_SPACED = bytes.maketrans(b"\t\n\v\f\r", b" " * 5)
# These are never part of a word, and would only multiply the distinct pieces.
_MARKS = b'\t\n\v\f\r!"$%&()*-/:;<=>?@[\\]^`{|}~'
_PLAIN = bytes.maketrans(_MARKS, b" " * len(_MARKS))

# Turns pieces of text that hold no white space into their terms, with BREAK after each piece.
Analyser = Callable[[Iterable[str]], list[str]]


@dataclass(frozen=True)
class Tokens:
    words: np.ndarray  # the vocabulary, as sorted UTF-8
    ids: np.ndarray  # by token: its place in `words`
    starts: np.ndarray  # by text, and one more: its first token

    def text_of(self) -> np.ndarray:
        """By token: the number of its text."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each distinct word of each text: the text, the word, and how often it stands there."""
        pairs, counts = np.unique(self.text_of().astype(np.int64) << 32 | self.ids, return_counts=True)
        return pairs >> 32, pairs & 0xFFFFFFFF, counts

    def take(self, texts: np.ndarray) -> "Tokens":
        """Only these texts, and only the words that they use."""
        starts, ends = self.starts[texts], self.starts[texts + 1]
        return self._pruned(self.ids.take(ranges(starts, ends)), ends - starts)

    def keep(self, kept: np.ndarray) -> "Tokens":
        """The same for a mask of the texts, which is faster when most stay."""
        lengths = np.diff(self.starts)
        return self if kept.all() else self._pruned(self.ids[np.repeat(kept, lengths)], lengths[kept])

    def _pruned(self, ids: np.ndarray, lengths: np.ndarray) -> "Tokens":
        used = np.zeros(len(self.words), bool)
        used[ids] = True
        return Tokens(self.words[used], (np.cumsum(used, dtype=np.int32) - 1).take(ids), offsets(lengths))


def join(parts: Sequence[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    parts = parts or [tokenize([])]
    words, renumbered = vocabulary(np.concatenate([part.words for part in parts]))
    new_ids = np.split(renumbered, np.cumsum([len(part.words) for part in parts]))
    ends = offsets([len(part.ids) for part in parts])
    ids = np.empty(ends[-1], np.int32)
    for part, new_id, start, end in zip(parts, new_ids, ends, ends[1:], strict=False):
        ids[start:end] = new_id.take(part.ids)
    return Tokens(words, ids, offsets(np.concatenate([np.diff(part.starts) for part in parts])))


def written_words(pieces: Iterable[str]) -> list[str]:
    written: list[str] = []
    for piece in pieces:
        written += (piece, BREAK) if piece.isalnum() and piece.isascii() else (*WORD.findall(piece), BREAK)
    return written


def tokenize(texts: Iterable[str], analyse: Analyser | None = None) -> Tokens:
    """Each text's `words`, or its terms under another analyser.

    No word spans a space, so each distinct piece between spaces is analysed only once.
    """
    return join([_tokenize(some, analyse) for some in _batches(texts)])


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size, rest = 0, iter(texts)
    while some := list(islice(rest, _STEP)):
        if size > _AT_ONCE:
            yield batch
            batch, size = [], 0
        batch += some
        size += sum(map(len, some))
    yield batch


def _tokenize(texts: Sequence[str], analyse: Analyser | None) -> Tokens:
    data = f" {BREAK}".join([*texts, ""]).encode()
    table, trailing = (_SPACED, b"") if analyse else (_PLAIN, b",.")
    pieces, piece_ids, text_ends = number_pieces(data.translate(table), trailing)
    terms = encode(analyse(pieces) if analyse else fold(written_words(pieces)))
    is_break = terms == b""
    words, piece_terms = vocabulary(terms[~is_break])
    ends = (np.flatnonzero(is_break) - np.arange(len(pieces))).astype(np.int32)
    sizes = np.diff(ends, prepend=np.int32(0))
    lengths = sizes.take(piece_ids)
    ids = piece_terms.take(ranges((ends - sizes).take(piece_ids), ends.take(piece_ids)))
    return Tokens(words, ids, offsets(lengths)[np.append(0, text_ends)])


def vocabulary(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct terms in order, and each given term's place among them."""
    # Asking for the index selects a merge sort, which is quick on terms that are nearly in order.
    distinct, _, places = np.unique(terms, return_index=True, return_inverse=True)
    return distinct, places.astype(np.int32)


def encode(terms: Iterable[str]) -> np.ndarray:
    return np.array(list(map(str.encode, terms)), TERM)


def decode(terms: np.ndarray) -> list[str]:
    return [term.decode(errors="ignore") for term in terms.tolist()]
