"""Suggestions for words that the collection does not have."""

import re
from collections.abc import Sequence

from trecqa.index.levels import Index
from trecqa.text.terms import WORD, fold, stem
from trecqa.text.tokens import encode

_SYNTAX = re.compile(
    r"""\b(?:tagged|entities|date):(?:"[^"]*"|\[[^][]*]|\S+)|\b\w+[*~:]|\*\w+|\b(?:AND|NOT)\b"""
)
_MOST = 5  # words respelt in one query


def suggestion(index: Index, text: str) -> str | None:
    """The query with each unknown word made the nearest and commonest word of the collection."""
    plain = _SYNTAX.sub(lambda syntax: " " * len(syntax[0]), text)
    return respelt(index, text, unknown_words(index, plain), two_edits_from=5)


def unknown_words(index: Index, text: str) -> list[re.Match[str]]:
    """Those that no document has, in any form."""
    matches = list(WORD.finditer(text))
    df = index.documents.df(encode(stem(fold([match[0] for match in matches]))))
    return [match for match, count in zip(matches, df, strict=True) if not count]


def respelt(
    index: Index, text: str, unknown: Sequence[re.Match[str]], two_edits_from: int, keep_case: bool = False
) -> str | None:
    """The text with some of its words corrected, if any can be. A word of so many letters may be two edits away."""
    result = text
    for match in reversed(
        [match for match in unknown if match[0].isalpha() and 2 < len(match[0]) <= 30][:_MOST]
    ):
        [word] = fold([match[0]])
        if nearest := _nearest(index, word, 1 + (len(word) >= two_edits_from)):
            if keep_case and not match[0].islower():
                nearest = nearest.upper() if match[0].isupper() else nearest.capitalize()
            result = result[: match.start()] + nearest + result[match.end() :]
    return result if result != text else None


def _nearest(index: Index, word: str, most: int) -> str | None:
    from whoosh.support.levenshtein import damerau_levenshtein

    from trecqa.index.whoosh.codec import word_reader

    # Whoosh's own ranking of suggestions ignores their distance, and counts deleted documents.
    near = [
        (damerau_levenshtein(word, other), other)
        for other in word_reader(index).terms_within("words", word, 2)
    ]
    for distance in range(1, most + 1):
        counts = [(-len(index.spans_with([other])[0]), other) for edits, other in near if edits == distance]
        if counts and min(counts)[0]:
            return min(counts)[1]
    return None
