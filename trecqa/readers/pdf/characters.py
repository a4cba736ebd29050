"""A page's characters, and what PDFium knows of each: its place, its size and its face."""

import re
from collections.abc import Callable, Iterable
from ctypes import PYFUNCTYPE, byref, c_double, c_int, cast, create_string_buffer
from functools import lru_cache
from math import hypot
from typing import Any, Literal

from pypdfium2 import PdfTextPage, raw

Face = Literal["plain", "bold", "mono"]
Span = tuple[int, int]
Turn = tuple[float, float] | None  # the cosine and sine of a line that is not upright

_MONO = re.compile(
    rb"(?i)mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|code|(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt"
)
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf|ec)(?:ss)?bx?\d|,b$")


def _unchecked(function: Any) -> Callable[..., Any]:
    """Checking the types of its arguments takes two thirds of a call, and every line needs several."""
    return cast(function, PYFUNCTYPE(function.restype))


_count_runs = _unchecked(raw.FPDFText_CountRects)
_get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_get_font = _unchecked(raw.FPDFText_GetFontInfo)
_get_matrix = _unchecked(raw.FPDFText_GetMatrix)
_get_origin = _unchecked(raw.FPDFText_GetCharOrigin)
_get_size = _unchecked(raw.FPDFText_GetFontSize)


class Characters:
    """Places are in points from the page's lower left corner, along and across the present `turn`."""

    def __init__(self, page: PdfTextPage) -> None:
        self._owner, self._page = page, page.raw  # the handle is freed with its owner
        self.text = page.get_text_range()
        if len(self.text) != (count := page.count_chars()):  # it left some out, so the offsets are wrong
            codes = (raw.FPDFText_GetUnicode(self._page, at) for at in range(count))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        self.turn: Turn = None
        self._name, self._flags = create_string_buffer(128), c_int()
        self._x, self._y, self._matrix, self._box = c_double(), c_double(), raw.FS_MATRIX(), raw.FS_RECTF()

    def turn_to(self, at: int) -> float:
        """Measure along this character's line from now on. Gives its size."""
        size, across, up = self.size(at), self._matrix.a, self._matrix.b
        self.turn = None if across > abs(up) else (across / (scale := hypot(across, up) or 1), up / scale)
        return size

    def origin(self, at: int) -> tuple[float, float]:
        _get_origin(self._page, at, byref(self._x), byref(self._y))
        x, y = self._x.value, self._y.value
        if self.turn:
            cosine, sine = self.turn
            return x * cosine + y * sine, y * cosine - x * sine
        return x, y

    def edges(self, at: int) -> tuple[float, float]:
        box = self._box
        _get_box(self._page, at, byref(box))
        if self.turn:
            cosine, sine = self.turn
            ends = box.left * cosine + box.bottom * sine, box.right * cosine + box.top * sine
            return min(ends), max(ends)
        return box.left, box.right

    def extents(self, spans: Iterable[Span]) -> list[tuple[float, float]]:
        """The left and right edges of each."""
        if self.turn:
            return [(self.edges(start)[0], self.edges(end - 1)[1]) for start, end in spans]
        page, first, last = self._page, raw.FS_RECTF(), self._box
        to_first, to_last, extents = byref(first), byref(last), []
        for start, end in spans:
            _get_box(page, start, to_first)
            _get_box(page, end - 1, to_last)
            extents.append((first.left, last.right))
        return extents

    def size(self, at: int) -> float:
        _get_matrix(self._page, at, byref(self._matrix))
        return _size(_get_size(self._page, at), self._matrix.c, self._matrix.d)

    def face(self, at: int) -> Face:
        return _face(self._font(at), self._flags.value)

    def is_one_run(self, start: int, end: int) -> bool:
        """Whether they were drawn in one go, and so in one font and size."""
        return _count_runs(self._page, start, end - start) == 1

    def is_bare_code(self, at: int) -> bool:
        """Whether it is only a place in a font that has no name, and does not say which letter that is."""
        return not self._font(at) and raw.FPDFText_HasUnicodeMapError(self._page, at) == 1

    def _font(self, at: int) -> bytes:
        fits = 0 < _get_font(self._page, at, self._name, 128, byref(self._flags)) <= 128
        return self._name.value if fits else b""


@lru_cache(1024)
def _size(nominal: float, slant: float, height: float) -> float:
    return round(abs(nominal) * hypot(slant, height), 1) or 1


@lru_cache(1024)
def _face(font: bytes, flags: int) -> Face:
    if font and b"Unicode" not in font and (flags & 1 or _MONO.search(font)):  # the first flag is FixedPitch
        return "mono"
    return "bold" if _BOLD.search(font) else "plain"
