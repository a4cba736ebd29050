"""Where the words with some stems stand in a text. It reads only the pieces that could hold one."""

import re
from collections.abc import Iterable
from functools import lru_cache

from trecqa.text.sentences import Span
from trecqa.text.terms import stem_spans

# Where folding changes more than the case, as in `Zürich` and `U.S`.
_CHANGED = re.compile(r"[^\0-\x7f]+|\.[A-Za-z]")


class StemFinder:
    def __init__(self, stems: Iterable[str]) -> None:
        self.stems = set(stems)
        # A stemmer may change the last two letters of what it keeps, as from `dying` to `die`.
        self._beginnings = {
            term[: min(max(len(term) - 2, 1), 3) if term.isalpha() else 1].lower().encode()
            for term in self.stems
            if term
        }

    def find(self, text: str) -> list[tuple[str, Span]]:
        """Each word's stem and place, in no order."""
        if not self.stems:
            return []
        lower = text.encode("ascii", "replace").lower()  # which keeps the offsets
        places = [match.start() for match in _CHANGED.finditer(text)]
        for beginning in self._beginnings:
            at = -1
            while (at := lower.find(beginning, at + 1)) >= 0:
                if not lower[at - 1 : at].isalpha():
                    places.append(at)
        spaced = f"{text} "
        return [
            (term, (first + start, first + end))
            for first in {text.rfind(" ", 0, at) + 1 for at in places}
            for term, start, end in _words(text[first : spaced.index(" ", first)])
            if term in self.stems
        ]


@lru_cache(4096)  # the hits of one query have much the same pieces
def _words(piece: str) -> list[tuple[str, int, int]]:
    return list(stem_spans(piece))
