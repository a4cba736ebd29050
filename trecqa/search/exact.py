"""Text that is meant exactly, which words cannot stand for: `__init__`, `->>`, `--force`, `os.path`."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from trecqa.text.terms import WORD

_SIGN = r"[-+*/<>=~!@#%^&|?]"  # of which operators are made
_IDENTIFIER = re.compile(r"_|::|[-=]>|\w\(\)|[^\W\d]{2}\.[^\W\d]{2}|\w@\w|^(?:--?|[$@#%\\/.]|\*\*)[^\W\d]")
_OPERATOR = re.compile(rf"(?![-?!]+$)(?:{_SIGN}|:){{2,}}")  # not a dash, or `?!`
_WILD = re.compile(r"(?=.*[_.:-])\w[\w.:-]*+\*|(?=.*_)\*\w++")  # `max_wal*`, which no one word fits
_MAX_SIGNS = 16


@dataclass(frozen=True)
class Exact:
    """It must stand alone, unless it is `literal`. Any white space matches any other."""

    text: str
    literal: bool = False
    wild: bool = False  # a star stands for the rest of an identifier
    any_case: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        flags = re.DOTALL | re.IGNORECASE if self.any_case else re.DOTALL
        return re.compile("|".join(map(self._source, self._forms)), flags)

    @cached_property
    def needle(self) -> str:
        """Its longest piece that every match holds as it is."""

        def is_fixed(letter: str) -> bool:
            varies = (self.any_case and letter.lower() != letter.upper()) or (self.wild and letter == "*")
            return not (varies or letter.isspace()) and all(letter in form for form in self._forms)

        pieces = ["".join(letters) for fixed, letters in groupby(self.text, is_fixed) if fixed]
        return max((p for p in pieces if all(p in form for form in self._forms)), key=len, default="")

    @property
    def framed(self) -> str:
        """With a space at each end at which no word may go on."""
        return self.text if self.literal else f" {self.text} "

    @cached_property
    def _forms(self) -> list[str]:
        """An accent may be a character of its own, or part of its letter."""
        return sorted(
            {self.text, unicodedata.normalize("NFC", self.text), unicodedata.normalize("NFD", self.text)}
        )

    def _source(self, text: str) -> str:
        def escaped(part: str) -> str:
            source = r"\s+".join(map(re.escape, re.split(r"\s+", part)))
            return source.replace(r"\*", r"\w*") if self.wild else source

        if self.literal:
            return escaped(text)
        if self.wild and text[0] == "*":
            return rf"(?<!\w){escaped(text)}(?!\w)"
        # Looking behind only after the first character lets the search skip ahead to it.
        before = "".join(f"(?<!{edge}.)" for edge in self._edges(text[0], r"\w-"))
        after = "".join(f"(?!{edge})" for edge in self._edges(text[-1], r"-\w"))
        return f"{re.escape(text[0])}{before}{escaped(text[1:])}{after}"

    def _edges(self, end: str, hyphenated: str) -> list[str]:
        """What would make it part of something longer: `->` is not in `->>`, nor `--force` in `--force-all`."""
        if re.match(r"\w", end) or (self.wild and end == "*"):
            return [r"\w", hyphenated] if "-" in self.text else [r"\w"]
        if re.match(_SIGN, end):
            return [_SIGN, r"\w"] if end == "-" and WORD.search(self.text) else [_SIGN]
        return []


def exact_in(piece: str, quoted: bool, alone: bool) -> Exact | None:
    """What a phrase or a piece of a query asks for besides its words. It is `alone` if it is the whole query."""
    if not WORD.search(piece):
        as_typed = quoted or (alone and piece != "*")
        signs = piece.strip() if as_typed else _trimmed(piece, "")
        meant = as_typed or _OPERATOR.fullmatch(signs)
        return Exact(signs) if meant and 0 < len(signs) <= _MAX_SIGNS else None
    text = piece.strip() if quoted else _trimmed(piece, ".,;:!?'‘’")
    if not WORD.sub("", text).strip():
        return None
    if not quoted and _WILD.fullmatch(text):
        return Exact(text, wild=True, any_case=True)
    if quoted or (not re.search(r"\w[*~]", text) and (alone or _IDENTIFIER.search(text))):
        return Exact(text, any_case=not text.startswith("-"))  # -v is not -V
    return None


def _trimmed(piece: str, stops: str) -> str:
    """Without the punctuation of the sentence that it stands in, or the brackets of the query."""
    piece = piece.rstrip(stops).lstrip("('‘")
    surplus = max(piece.count(")") - piece.count("("), 0)
    return piece[: max(len(piece) - surplus, len(piece.rstrip(")")))].rstrip(stops)
