"""A page's lines of text, with their places and their type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from math import inf

from pypdfium2 import PdfTextPage

from trecqa.readers.pdf.characters import Characters, Face, Span, Turn
from trecqa.readers.pdf.glyphs import as_shown, legible

# PDFium joins two lines where the first ends in a hyphen, and puts one of these two marks in its place.
HYPHENS = "\ufffe\x02"
_LINE = re.compile(rf"[^\s{HYPHENS}](?:[^\r\n{HYPHENS}]*[^\s{HYPHENS}])?[{HYPHENS}]?")
_WORD = re.compile(r"\S+")
_LAST_DIGIT = re.compile(r"\d(?<=[^ ]\d)(?!\d)")
_TAB = 0.85  # ems; the spaces of justified text are nearly always narrower
_SPACE = 0.15  # ems; kerning is less
_WIDE_PITCH = 0.5  # ems a character; few faces but monospaced ones are wider
_SPACING_SAMPLE = 20  # lines
_OPENING = 6  # words
_RAISED = 0.2  # ems above the baseline


@dataclass(slots=True)
class Line:
    """Places are in points from the page's lower left corner."""

    text: str
    page: int
    span: Span  # among the page's characters
    left: float
    right: float
    baseline: float
    size: float
    face: Face  # of its first word
    uniform: bool  # it has no word in the plain face
    turn: Turn = None
    words: Sequence[tuple[float, float]] = ()  # the edges of each, if it may be a table's row
    tabs: Sequence[int] = ()  # the words that follow a wide gap
    opening: Sequence[tuple[float, float]] = ()  # the edges of its first words, if it may begin with a term
    cells: tuple[str, ...] = ()  # once it stands for a whole row of a table


class PageText:
    """Only a few characters of most lines are asked about, since each question is a call into PDFium."""

    def __init__(self, page: PdfTextPage, number: int, respaced: bool = False) -> None:
        self._characters, self._number, self._respaced = Characters(page), number, respaced
        self._text = as_shown(self._characters)

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for match in _LINE.finditer(self._text):
            line = self._line(*match.span())
            # PDFium may end a line at a superscript, or after one.
            if lines and _runs_into(lines[-1], line):
                line = self._line(lines.pop().span[0], match.end())
            if line.text.strip("\xad "):
                lines.append(line)
        pending = _worth_measuring(lines)
        while pending:
            at = pending.pop()
            if not lines[at].words and self.measured(lines[at]).tabs:
                pending += range(max(at - 2, 0), min(at + 3, len(lines)))
        for line in lines:
            if line.face != "plain" and not line.uniform:  # it may begin with a term
                self._characters.turn = line.turn
                line.opening = line.words[:_OPENING] or self._characters.extents(self._first_words(line))
        return lines

    def is_misspaced(self) -> bool:
        """Ghostscript draws some spaces as wide letters and some kerning as spaces: `wasinv oked`."""
        faults = 0
        for line in islice(_LINE.finditer(self._text), _SPACING_SAMPLE):
            starts = {start for start, _ in self._word_spans(*line.span(), 0)}
            spaced = self._by_gaps(*line.span(), self._characters.size(line.start())) or ()
            faults += any(at not in starts and self._text[at - 1 : at + 1].isalpha() for at, _ in spaced)
        return faults > 1

    def cut(self, line: Line, words: list[int]) -> list[Line]:
        """A measured line as several, the later of which begin at these words."""
        self._characters.turn = line.turn
        spans = self._shown_words(line)
        parts = pairwise([0, *words, len(spans)])
        return [self.measured(self._line(spans[first][0], spans[last - 1][1])) for first, last in parts]

    def measured(self, line: Line) -> Line:
        self._characters.turn = line.turn
        line.words = words = self._characters.extents(self._shown_words(line))
        tab = _TAB * line.size  # a gap may be negative, where a cell runs over the start of the next
        line.tabs = [at for at in range(1, len(words)) if not -tab < words[at][0] - words[at - 1][1] < tab]
        return line

    def _line(self, start: int, end: int) -> Line:
        characters, written = self._characters, self._text
        size, face = characters.turn_to(start), characters.face(start)
        left, baseline = characters.origin(start)
        mixed = not characters.is_one_run(start, end)
        if mixed and not written[start].isalpha():  # a bullet or a footnote's number has a type of its own
            middle = start + len(written[start : (start + end + 1) // 2].rstrip()) - 1
            size, baseline = max((size, baseline), (characters.size(middle), characters.origin(middle)[1]))
        uniform = face != "plain" and not (mixed and self._has_plain_word(start, end))
        if self._respaced:
            text = self._joined(self._word_spans(start, end, size), size)
        else:
            text = legible(self._with_carets(start, end, size) if mixed else written[start:end])
        right = characters.edges(end - 1)[1]
        return Line(
            text, self._number, (start, end), left, right, baseline, size, face, uniform, characters.turn
        )

    def _has_plain_word(self, start: int, end: int) -> bool:
        starts = map(re.Match.start, _WORD.finditer(self._text, start, end))
        return any(self._text[at].isalnum() and self._characters.face(at) == "plain" for at in starts)

    def _first_words(self, line: Line) -> Iterable[Span]:
        if self._respaced:
            return self._shown_words(line)[:_OPENING]
        count = min(_OPENING, line.text.count(" ") + 1)
        return map(re.Match.span, islice(_WORD.finditer(self._text, *line.span), count))

    def _shown_words(self, line: Line) -> list[Span]:
        """One for each word of its text, which is written again if a superscript had joined two."""
        spans = self._word_spans(*line.span, line.size)
        if len(spans) != line.text.count(" ") + 1:
            spans = [span for span in spans if self._joined([span], line.size)]
            line.text = self._joined(spans, line.size)
        return spans

    def _joined(self, spans: list[Span], size: float) -> str:
        return legible(" ".join("".join(self._with_carets(*span, size).split()) for span in spans))

    def _word_spans(self, start: int, end: int, size: float) -> list[Span]:
        by_gaps = self._by_gaps(start, end, size) if self._respaced else None
        return by_gaps or [*map(re.Match.span, _WORD.finditer(self._text, start, end))]

    def _by_gaps(self, start: int, end: int, size: float) -> list[Span] | None:
        """The words by the gaps between characters, unless they are far more: its letters are then spaced out."""
        words, first, last, edge = [], start, start, inf
        characters, text = self._characters, self._text
        for at in range(start, end):
            if not text[at].isspace():
                left, right = characters.edges(at)
                # An italic letter's box reaches into the space beside it.
                if left - edge > _SPACE * size or (
                    last + 1 < at and abs(characters.origin(at)[0] - edge) > _SPACE * size / 3
                ):
                    words.append((first, last + 1))
                    first = at
                last, edge = at, right
        return [*words, (first, end)] if len(words) <= 2 * text.count(" ", start, end) + 1 else None

    def _with_carets(self, start: int, end: int, size: float) -> str:
        """A raised number is marked, so that ten to the sixth is not 106."""
        characters, text = self._characters, self._text
        marked, done = "", start
        for digit in _LAST_DIGIT.finditer(text, start, end):
            at = last = digit.start()
            if (small := characters.size(at)) > 0.9 * size:
                continue
            while (
                at > done
                and text[at - 1] in "0123456789-−–\r\n"
                and (text[at - 1].isspace() or characters.size(at - 1) == small)
            ):
                at -= 1
            if at > done and characters.origin(last)[1] - characters.origin(at - 1)[1] > _RAISED * size:
                marked += text[done:at] + ("" if text[at - 1].isspace() else "^")
                done = at + 2 if text.startswith("\r\n", at) else at
        return marked + text[done:end]


def is_code(line: Line) -> bool:
    return line.uniform and line.face == "mono"


def is_bold(line: Line) -> bool:
    return line.uniform and line.face == "bold"


def _worth_measuring(lines: list[Line]) -> list[int]:
    """Enough to find each table: those in bold, those too wide for their characters, and a few more."""
    pitches = [(line.right - line.left) / line.size / len(line.text) for line in lines]
    usual = 1.08 * min(sorted(pitches or [0])[len(pitches) // 2], _WIDE_PITCH)
    return [
        at
        for at, (line, pitch) in enumerate(zip(lines, pitches, strict=True))
        if not is_code(line)
        and (
            line.uniform
            or (pitch - usual) * len(line.text) > 1
            or line.left < lines[at - 1].left - 5 * line.size  # back from the end of a row
            or at == len(lines) // 2
        )
    ]


def _runs_into(line: Line, following: Line) -> bool:
    return (
        abs(line.baseline - following.baseline) < 0.6 * line.size
        and -1 < following.left - line.right < 0.6 * line.size
        and following.span[1] - line.span[0] < 300  # characters; each joining reads the line again
    )
