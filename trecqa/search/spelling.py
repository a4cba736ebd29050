"""Suggestions for words that the collection does not have."""

import re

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
    matches = [match for match in WORD.finditer(plain) if match[0].isalpha() and 2 < len(match[0]) <= 30]
    words = fold([match[0] for match in matches])
    df = index.documents.df(encode(stem(words)))
    unknown = [(match, word) for match, word, count in zip(matches, words, df, strict=True) if not count]
    respelt = text
    for match, word in reversed(unknown[:_MOST]):
        respelt = respelt[: match.start()] + (_nearest(index, word) or match[0]) + respelt[match.end() :]
    return respelt if respelt != text else None


def _nearest(index: Index, word: str) -> str | None:
    from whoosh.support.levenshtein import damerau_levenshtein

    from trecqa.index.whoosh.codec import word_reader

    # Whoosh's own ranking of suggestions ignores their distance, and counts deleted documents.
    most = 1 if len(word) < 5 else 2
    near = [
        (damerau_levenshtein(word, other), other)
        for other in word_reader(index).terms_within("words", word, 2)
    ]
    for distance in range(1, most + 1):
        counts = [(-len(index.spans_with([other])[0]), other) for edits, other in near if edits == distance]
        if counts and min(counts)[0]:
            return min(counts)[1]
    return None
