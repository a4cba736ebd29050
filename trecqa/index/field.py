"""One field of one segment: its token stream, and that stream inverted.

A span is a title or a sentence. The token stream stands in for position lists, which it makes unnecessary.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trecqa.index.arrayfile import Arrays
from trecqa.text.runs import offsets, ranges
from trecqa.text.tokens import Tokens, encode


@dataclass(frozen=True)
class Postings:
    starts: np.ndarray  # by term, and one more: its first posting
    units: np.ndarray  # by posting: a span or a document
    tf: np.ndarray  # by posting

    def of(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        start, end = self.starts[term : term + 2].tolist() if term >= 0 else (0, 0)
        return self.units[start:end], self.tf[start:end]

    def between(self, terms: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The postings from each even edge up to the next: the place of its term in `terms`, its unit and its tf."""
        edges = edges.astype(self.units.dtype)  # or each search would convert the postings
        cuts = np.zeros((len(terms), len(edges)), np.intp)
        for place, term in enumerate(terms.tolist()):
            cuts[place] = self.of(term)[0].searchsorted(edges)
        cuts += self.starts[terms, None]
        firsts, ends = cuts[:, ::2], cuts[:, 1::2]
        places = ranges(firsts.ravel(), ends.ravel())
        return np.arange(len(terms)).repeat((ends - firsts).sum(axis=1)), self.units[places], self.tf[places]


class Field:
    def __init__(self, arrays: Arrays, name: str) -> None:
        def get(*parts: str) -> list[np.ndarray]:
            return [arrays[f"{name}.{part}"] for part in parts]

        self.tokens = Tokens(*get("words", "ids", "starts"))
        self.terms, self.term_of_word = get("terms", "term_of_word")
        self.postings = {
            level: Postings(*get(f"{level}.starts", f"{level}.units", f"{level}.tf"))
            for level in ("sentences", "documents")
            if f"{name}.{level}.tf" in arrays
        }

    def terms_at(self, positions: np.ndarray) -> np.ndarray:
        return self.term_of_word[self.tokens.ids[positions]]

    def positions(self, spans: np.ndarray) -> np.ndarray:
        return ranges(self.tokens.starts[spans], self.tokens.starts[spans + 1])

    def stems(self, spans: np.ndarray) -> Tokens:
        terms = self.terms_at(self.positions(spans))
        if len(terms) < len(self.terms):
            used, ids = np.unique(terms, return_inverse=True)
        else:  # for much text, counting is many times faster than sorting
            held = np.bincount(terms) > 0
            used, ids = np.flatnonzero(held), (np.cumsum(held) - 1)[terms]
        return Tokens(
            self.terms[used], ids, offsets(self.tokens.starts[spans + 1] - self.tokens.starts[spans])
        )

    def spans_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.tokens.starts, positions, "right") - 1

    def occurrences(self, words: np.ndarray) -> np.ndarray:
        """The positions of these words as written, rather than of all that share their stems."""
        wanted = np.zeros(len(self.tokens.words), bool)
        wanted[words] = True
        postings, terms = self.postings["sentences"], np.unique(self.term_of_word[words])
        spans = np.unique(postings.units[ranges(postings.starts[terms], postings.starts[terms + 1])])
        positions = self.positions(spans)
        return positions[wanted[self.tokens.ids[positions]]]

    def sequence(self, terms: Sequence[str], slop: int = 1, group_of: np.ndarray | None = None) -> np.ndarray:
        """The spans in which these terms, in order and each within `slop` places of the last, come to an end.

        A match lies within one span, or one group of spans.
        """
        ids = find(self.terms, encode(terms)).tolist()
        spans_with = [self.postings["sentences"].of(term)[0] for term in ids]
        if len(ids) == 1:
            return spans_with[0]
        if group_of is None:
            group_of = np.arange(len(self.tokens.starts))
        terms_held = np.bincount(np.concatenate([distinct(group_of[spans]) for spans in spans_with]))
        reached = reached_groups = None
        for term, spans in zip(ids, spans_with, strict=True):
            positions = self.positions(spans[terms_held[group_of[spans]] == len(ids)])
            positions = positions[self.terms_at(positions) == term]
            spans = self.spans_at(positions)
            if reached is not None and reached_groups is not None:
                last = np.searchsorted(reached, positions) - 1
                near = (last >= 0) & (positions - reached[last] <= slop)
                near &= reached_groups[last] == group_of[spans]
                spans, positions = spans[near], positions[near]
            if not len(spans):
                break
            reached, reached_groups = positions, group_of[spans]
        return spans


def find(terms: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The place of each wanted term among sorted ones, or -1."""
    if not len(terms):
        return np.full(len(wanted), -1)
    places = terms.searchsorted(wanted)
    places[terms.take(places, mode="clip") != wanted] = -1
    return places


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """The first place of each distinct value."""
    changes = np.ones(len(ordered), bool)
    changes[1:] = ordered[1:] != ordered[:-1]
    return changes.nonzero()[0]


def distinct(ordered: np.ndarray) -> np.ndarray:
    return ordered[run_starts(ordered)]
