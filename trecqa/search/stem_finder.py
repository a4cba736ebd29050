"""Where the words with some stems stand in a text. It reads only the pieces that could hold one."""

import re
from collections.abc import Iterable

from trecqa.text.sentences import Span
from trecqa.text.terms import WORD, stems_of

# Where folding changes more than the case, as in `Zürich` and `U.S`. As one pattern they are much slower.
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_DOTTED = re.compile(r"\.[A-Za-z]")


class StemFinder:
    def __init__(self, stems: Iterable[str]) -> None:
        self.stems = set(stems)
        # A stemmer may change the last two letters of what it keeps, as from `dying` to `die`.
        self._beginnings = {
            term[: max(len(term) - 2, 1) if term.isalpha() else 1].lower().encode()
            for term in self.stems
            if term
        }

    def find(self, text: str) -> list[tuple[str, Span]]:
        """Each word's stem and place, in order."""
        if not self.stems:
            return []
        spaced, matches = f"{text} ", list[re.Match[str]]()
        for start in sorted({text.rfind(" ", 0, at) + 1 for at in self._likely(text)}):
            matches += WORD.finditer(text, start, spaced.index(" ", start))
        found = zip(stems_of(matches), matches, strict=True)
        return [(term, match.span()) for term, match in found if term in self.stems]

    def _likely(self, text: str) -> list[int]:
        """An offset in each piece that could hold one of the words."""
        places = [match.start() for match in _DOTTED.finditer(text)]
        if not text.isascii():
            places += (match.start() for match in _NOT_ASCII.finditer(text))
        lower = text.encode("ascii", "replace").lower()  # which keeps the offsets
        for beginning in self._beginnings:
            at = -1
            while (at := lower.find(beginning, at + 1)) >= 0:
                if not lower[at - 1 : at].isalpha():
                    places.append(at)
        return places
