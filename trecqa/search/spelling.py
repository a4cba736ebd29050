"""Suggestions for words that the collection does not have."""

import re
from collections.abc import Sequence

import numpy as np

from trecqa.index.levels import Index
from trecqa.text.terms import WORD, fold, stems_of
from trecqa.text.tokens import decode, encode

_SYNTAX = re.compile(
    r"""\b(?:tagged|entities|filter):(?:"[^"]*"|\[[^][]*]|\S+)|\b\w+[*~:]|\*\w+|\b(?:AND|NOT)\b"""
)
_MOST = 5  # words respelt in one query
_MAX_LETTER = 4  # bytes
_BEGINS_LETTER = np.array([0 < byte < 0x80 or byte >= 0xC0 for byte in range(256)])  # in UTF-8
_LETTER_BITS = np.array([1 << byte - 97 if 97 <= byte <= 122 else 0 for byte in range(256)], np.uint32)


def suggestion(index: Index, text: str) -> str | None:
    """The query with each unknown word made the nearest and commonest word of the collection."""
    plain = _SYNTAX.sub(lambda syntax: " " * len(syntax[0]), text)
    return respelt(index, text, unknown_words(index, plain), two_edits_from=5)


def unknown_words(index: Index, text: str) -> list[re.Match[str]]:
    """Those that no document has, in any form."""
    matches = list(WORD.finditer(text))
    df = index.documents.df(encode(stems_of(matches)))
    return [match for match, count in zip(matches, df, strict=True) if not count]


def respelt(
    index: Index, text: str, unknown: Sequence[re.Match[str]], two_edits_from: int, keep_case: bool = False
) -> str | None:
    """The text with some of its words corrected, if any can be.

    A word of `two_edits_from` letters or more may be two edits away, and a shorter word one.
    """
    result = text
    tried = [match for match in unknown if match[0].isalpha() and 2 < len(match[0]) <= 30]
    for match in reversed(tried[:_MOST]):
        [word] = fold([match[0]])
        if nearest := _nearest(index, word, 2 if len(word) >= two_edits_from else 1):
            if keep_case and not match[0].islower():
                nearest = nearest.upper() if match[0].isupper() else nearest.capitalize()
            result = result[: match.start()] + nearest + result[match.end() :]
    return result if result != text else None


def _nearest(index: Index, word: str, most: int) -> str | None:
    others = _like(index, word, most)
    edits = edit_distances(word, others)
    for distance in range(1, most + 1):
        counts = [(-_count(index, others[at]), others[at]) for at in np.flatnonzero(edits == distance)]
        if counts and min(counts)[0]:
            return min(counts)[1]
    return None


def _count(index: Index, word: str) -> int:
    return len(index.spans_with([word])[0]) + len(index.metadata_with([word])[0])


def _like(index: Index, word: str, most: int) -> list[str]:
    """The words of about this length that have nearly its letters. Whoosh's automaton is several times slower."""
    own = list(word.encode())
    own_set = np.bitwise_or.reduce(_LETTER_BITS[own])
    first_letters = index.documents.derived(_letter_sets, lambda: _letter_sets(index.words))
    known = index.words[np.bitwise_count(first_letters & ~own_set) <= most]
    width = len(own) + _MAX_LETTER * most  # no word within reach is longer
    sizes = np.strings.str_len(known)
    known = known[(len(word) - most <= sizes) & (sizes <= width)]
    letters = known.view(np.uint8).reshape(len(known), known.itemsize)[:, :width]
    lacking = np.bitwise_count(own_set & ~np.bitwise_or.reduce(_LETTER_BITS.take(letters), axis=1))
    known, letters = known[lacking <= most], letters[lacking <= most]
    strange = np.where(np.arange(256) < 128, _MAX_LETTER, 1)  # a whole letter, or a part of one
    strange[[0, *own]] = 0
    near = np.abs(_BEGINS_LETTER[letters].sum(axis=1) - len(word)) <= most
    near &= strange[letters].sum(axis=1) <= _MAX_LETTER * most
    return decode(known[near])


def _letter_sets(known: np.ndarray) -> np.ndarray:
    """By word: a bit for each of the letters a to z among its first ten. It rules out most words quickly."""
    sets = np.zeros(len(known), np.uint32)
    for letters in known.view(np.uint8).reshape(len(known), known.itemsize).T[:10]:
        sets |= _LETTER_BITS.take(letters)
    return sets


def edit_distances(word: str, others: Sequence[str]) -> np.ndarray:
    """From a word to each of the others, where a swap of two neighbours is one edit."""
    written = np.array(others, str)
    letters = written.view(np.uint32).reshape(len(others), written.itemsize // 4)
    steps = np.arange(letters.shape[1] + 1)
    before = row = np.tile(steps, (len(others), 1))
    for at, letter in enumerate(word):
        new = row + 1
        new[:, 1:] = np.minimum(new[:, 1:], row[:, :-1] + (letters != ord(letter)))
        if at:
            swapped = (letters[:, :-1] == ord(letter)) & (letters[:, 1:] == ord(word[at - 1]))
            np.minimum(new[:, 2:], before[:, :-2] + 1, out=new[:, 2:], where=swapped)
        before, row = row, np.minimum.accumulate(new - steps, axis=1) + steps
    return row[np.arange(len(others)), np.strings.str_len(written)]
