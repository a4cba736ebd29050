"""A page's lines of text, with their places and their type."""

import re
from bisect import bisect_left
from ctypes import c_double, c_int, create_string_buffer
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from math import hypot, inf
from typing import Literal, NamedTuple
from unicodedata import normalize

from pypdfium2 import PdfTextPage, raw

Face = Literal["plain", "bold", "mono"]

# PDFium joins two lines where the first ends in a hyphen, and puts one of these two marks in its place.
HYPHENS = "\ufffe\x02"
_LINE = re.compile(rf"[^\s{HYPHENS}](?:[^\r\n{HYPHENS}]*[^\s{HYPHENS}])?[{HYPHENS}]?")
_WORD = re.compile(r"\S+")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MINUS = re.compile(r"−(?=−?[A-Za-z])")  # groff sets the hyphens of an option so
_LAST_DIGIT = re.compile(r"\d(?<=[^ ]\d)(?!\d)")
_MONO = re.compile(
    rb"(?i)mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|code|(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt"
)
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf|ec)(?:ss)?bx?\d|,b$")
_TAB = 1.2  # ems; the spaces of justified text are narrower
_SPACE = 0.15  # ems; kerning is less
_SPACING_SAMPLE = 20  # lines
_MAX_STOPS = 6
_RAISED = 0.2  # ems above the baseline


class Stop(NamedTuple):
    """Where a word begins."""

    indent: float  # from the start of its line
    at_tab: bool


@dataclass(slots=True)
class Line:
    """Places are in points from the page's lower left corner."""

    text: str
    page: int
    span: tuple[int, int]  # among the page's characters
    left: float
    right: float
    baseline: float
    size: float
    face: Face  # of its first word
    uniform: bool  # it has no word in the plain face
    stops: tuple[Stop, ...]  # of the second word and a few more, if the first is not plain
    upright: bool


class PageText:
    """Only a few characters of each line are asked about, since each question is a call into PDFium."""

    def __init__(self, words: PdfTextPage, page: int, respaced: bool = False) -> None:
        self._words, self._raw, self._page, self._respaced = words, words.raw, page, respaced
        self._text = words.get_text_range()
        if len(self._text) != (count := words.count_chars()):  # it left some out, so the offsets are wrong
            codes = (raw.FPDFText_GetUnicode(self._raw, at) for at in range(count))
            self._text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        self._turn: tuple[float, float] | None = None  # the cosine and sine of a line that is not upright
        self._x, self._y, self._flags = c_double(), c_double(), c_int()
        self._name, self._matrix, self._box = create_string_buffer(128), raw.FS_MATRIX(), raw.FS_RECTF()

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for match in _LINE.finditer(self._text):
            line = self._line(*match.span())
            # PDFium may end a line at a superscript, or after one.
            if lines and _runs_into(lines[-1], line):
                line = self._line(lines.pop().span[0], match.end())
            lines.append(line)
        return lines

    def is_misspaced(self) -> bool:
        """Ghostscript draws some spaces as wide letters and some kerning as spaces: `wasinv oked`."""
        faults = 0
        for line in islice(_LINE.finditer(self._text), _SPACING_SAMPLE):
            measured = self._measured_words(*line.span(), self._size(line.start())) or ()
            starts = {start for start, _ in self._word_spans(*line.span())}
            faults += any(at not in starts and self._text[at - 1 : at + 1].isalpha() for at, _ in measured)
        return faults > 1

    def gutter(self, line: Line, low: float, high: float) -> float | None:
        """The middle of the line's widest gap between these two places, if that could part two columns."""
        start, end = line.span
        boxes = [self._words.get_rect(at) for at in range(self._words.count_rects(start, end - start))]
        gaps = [(b[0] - a[2], a[2]) for a, b in pairwise(boxes) if a[2] < high and b[0] > low]
        width, edge = max(gaps, default=(0, 0))
        return edge + width / 2 if width > 0.8 * line.size and line.upright else None

    def halves(self, line: Line, gutter: float | None) -> list[Line]:
        if gutter is None:
            return [line]
        (start, end), self._turn = line.span, None
        cut = start + bisect_left(range(start, end), gutter, key=lambda at: self._origin(at)[0])
        parts = (_LINE.search(self._text, *span) for span in ((start, cut), (cut, end)))
        return [self._line(*part.span()) for part in parts if part]

    def _line(self, start: int, end: int) -> Line:
        size, face = self._size(start), self._face(start)
        across, up = self._matrix.a, self._matrix.b
        self._turn = None if across > abs(up) else (across / (scale := hypot(across, up) or 1), up / scale)
        left, baseline = self._origin(start)
        if not self._text[start].isalpha():  # a bullet or a footnote's number has a type of its own
            middle = start + len(self._text[start : (start + end + 1) // 2].rstrip()) - 1
            size, baseline = max((size, baseline), (self._size(middle), self._origin(middle)[1]))
        measured = self._measured_words(start, end, size) if self._respaced else None
        uniform = False
        stops: tuple[Stop, ...] = ()
        if face != "plain":
            words = measured or self._word_spans(start, end)
            uniform = not any(self._text[at].isalnum() and self._face(at) == "plain" for at, _ in words[1:])
            stops = () if uniform and face == "mono" else self._stops(words[:_MAX_STOPS], left, size)
        if measured:
            text = _legible(" ".join(self._with_carets(*word, size).replace(" ", "") for word in measured))
        else:
            text = _legible(self._with_carets(start, end, size))
        right, upright = self._right(end - 1), self._turn is None
        return Line(
            text, self._page, (start, end), left, right, baseline, size, face, uniform, stops, upright
        )

    def _word_spans(self, start: int, end: int) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(self._text, start, end)]

    def _measured_words(self, start: int, end: int, size: float) -> list[tuple[int, int]] | None:
        """The words by the gaps between characters, unless they are far more: its letters are then spaced out."""
        words, first, last, right = [], start, start, inf
        box, text = self._box, self._text
        for at in range(start, end):
            if not text[at].isspace():
                raw.FPDFText_GetLooseCharBox(self._raw, at, box)
                # An italic letter's box reaches into the space beside it.
                spaced = last + 1 < at and abs(self._origin(at)[0] - right) > _SPACE * size / 3
                if spaced or box.left - right > _SPACE * size:
                    words.append((first, last + 1))
                    first = at
                last, right = at, box.right
        return [*words, (first, end)] if len(words) <= 2 * text.count(" ", start, end) + 1 else None

    def _stops(self, words: list[tuple[int, int]], left: float, size: float) -> tuple[Stop, ...]:
        edges = ((self._right(end - 1), self._origin(start)[0]) for (_, end), (start, _) in pairwise(words))
        return tuple(Stop(begins - left, begins - ends > _TAB * size) for ends, begins in edges)

    def _with_carets(self, start: int, end: int, size: float) -> str:
        """A raised number is marked, so that ten to the sixth is not 106."""
        pieces: list[str] = []
        done = start
        for digit in _LAST_DIGIT.finditer(self._text, start, end):
            at = last = digit.start()
            if (small := self._size(at)) > 0.9 * size:
                continue
            while (
                at > done
                and self._text[at - 1] in "0123456789-−–\r\n"
                and (self._text[at - 1].isspace() or self._size(at - 1) == small)
            ):
                at -= 1
            if at > done and self._origin(last)[1] - self._origin(at - 1)[1] > _RAISED * size:
                pieces += self._text[done:at], "^" * (not self._text[at - 1].isspace())
                done = at + 2 * self._text.startswith("\r\n", at)
        return "".join([*pieces, self._text[done:end]])

    def _origin(self, at: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._raw, at, self._x, self._y)
        x, y = self._x.value, self._y.value
        if self._turn:
            cosine, sine = self._turn
            return x * cosine + y * sine, y * cosine - x * sine
        return x, y

    def _right(self, at: int) -> float:
        if self._turn:
            return self._origin(at)[0] + self._size(at) / 2
        raw.FPDFText_GetLooseCharBox(self._raw, at, self._box)
        return self._box.right

    def _size(self, at: int) -> float:
        raw.FPDFText_GetMatrix(self._raw, at, self._matrix)
        scale = hypot(self._matrix.c, self._matrix.d)
        return round(abs(raw.FPDFText_GetFontSize(self._raw, at)) * scale, 1) or 1

    def _face(self, at: int) -> Face:
        self._name.value, self._flags.value = b"", 0
        raw.FPDFText_GetFontInfo(self._raw, at, self._name, len(self._name), self._flags)
        return _face(self._name.value, self._flags.value)


@lru_cache(1024)
def _face(font: bytes, flags: int) -> Face:
    if b"Unicode" not in font and (flags & 1 or _MONO.search(font)):  # the first flag is FixedPitch
        return "mono"
    return "bold" if _BOLD.search(font) else "plain"


def _legible(text: str) -> str:
    if not text.isascii():
        text = _LIGATURE.sub(lambda letters: normalize("NFKC", letters[0]), _MINUS.sub("-", text))
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return " ".join(text.split())


def _runs_into(line: Line, following: Line) -> bool:
    return (
        abs(line.baseline - following.baseline) < 0.6 * line.size
        and -1 < following.left - line.right < 0.6 * line.size
        and following.span[1] - line.span[0] < 300  # characters; each joining reads the line again
    )
