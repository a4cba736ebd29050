"""A PDF's lines as paragraphs, items, terms and code."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from trecqa.readers.pdf.headings import Heading
from trecqa.readers.pdf.lines import HYPHENS, Line, is_code
from trecqa.readers.pdf.rows import row_drafts
from trecqa.readers.prose import BULLETS, ITEM, Draft, Nesting, is_admonition, with_marker

PAGE_BREAK = "\f"

_RUNS_ON = re.compile(rf"(?:[,{HYPHENS}]|\b(?:[a-z]{{1,3}}|that|with|from|were))$")
_SHORT_LINE = 0.6  # of a full line; in ragged text a line within a paragraph seldom falls below it
_PARAGRAPH_GAP = 1.15  # of the usual distance between lines; Texinfo's is 1.22
_MAX_TERM = 80  # characters
_TERM_GAP = 1.2  # ems; the spaces of justified code are narrower
_MAX_TERMS = 4  # in a row; more monospaced lines than that are code
_MAX_SYNOPSIS = 8  # lines of code between a term and its definition


def drafts(lines: list[Line], headings: list[Heading]) -> Iterator[Draft]:
    """A draft's `line` is its page, and a page that begins within it does so after a `PAGE_BREAK`."""
    starts = {id(heading.lines[0]): heading for heading in headings}
    finder = _BlockFinder(lines)
    section: list[Line] = []
    at = 0
    while at < len(lines):
        if heading := starts.get(id(lines[at])):
            yield from finder.drafts(section)
            text = "\n".join(line.text for line in heading.lines)
            yield Draft("heading", text, heading.level, line=lines[at].page)
            at, section = at + len(heading.lines), []
        else:
            section.append(lines[at])
            at += 1
    yield from finder.drafts(section)


class _BlockFinder:
    def __init__(self, lines: list[Line]) -> None:
        steps = Counter(round((a.baseline - b.baseline) / b.size, 1) for a, b in pairwise(lines))
        self._leading = next((step for step, _ in steps.most_common() if 0.9 <= step <= 3), 1.2)  # ems
        self._hang = 0.0  # how far in the last definition was set
        self._full = sorted(len(line.text) for line in lines)[len(lines) // 2] if lines else 0

    def drafts(self, lines: list[Line]) -> Iterator[Draft]:
        nesting, at = Nesting(), 0
        while at < len(lines):
            line, end = lines[at], at + 1
            level = nesting.level(line.left - line.size / 2)
            if line.cells:
                while end < len(lines) and lines[end].cells:
                    end += 1
                yield from row_drafts(lines[at:end], level)
            elif self._is_term(lines, at):
                nesting.open(line.left)
                yield Draft("term", line.text, level, line=line.page)
                self._hang = lines[end].left - line.left or self._hang
            elif words := self._term_words(lines, at):
                nesting.open(line.left)
                *term, rest = line.text.split(" ", words)
                yield Draft("term", " ".join(term), level, line=line.page)
                self._hang = line.opening[words][0] - line.opening[0][0]
                left = line.left + self._hang
                lines[at] = replace(line, text=rest, left=left, face="plain", uniform=False)
                continue
            elif is_code(line):
                while end < len(lines) and _continues_code(lines[end - 1], lines[end]):
                    if lines[end].left < line.left - 1 and self._is_term(lines, end):
                        break
                    end += 1
                yield Draft("code", _code(lines[at:end]), level, line=line.page)
            else:
                is_item = bool(ITEM.match(line.text))
                while end < len(lines) and self._continues(lines, at, end, is_item):
                    end += 1
                text = _joined(lines[at:end], [each.text for each in lines[at:end]])
                if is_item:
                    nesting.open(line.left)
                    yield Draft("item", with_marker(text), level, line=line.page)
                else:  # its first line may be indented
                    level = nesting.level(lines[end - 1].left - line.size / 2)
                    yield Draft("paragraph", text, level, line=line.page)
            at = end

    def _continues(self, lines: list[Line], start: int, at: int, in_item: bool) -> bool:
        last, line = lines[at - 1], lines[at]
        if (
            line.page > last.page + 1
            or abs(line.size - last.size) > 0.15 * last.size
            or line.text[0] in BULLETS
            or line.cells
        ):
            return False
        if last.text[-1] in HYPHENS:
            return True
        step, indent = (last.baseline - line.baseline) / line.size, (line.left - last.left) / line.size
        ended, lower_case = last.text.rstrip("\"'”’)")[-1:] in ".:!?", line.text[0].islower()
        new_column = line.page > last.page or step < -2
        widest = 1.6 if lower_case and not ended and not is_code(line) else _PARAGRAPH_GAP
        if not new_column and step > self._leading * widest:
            return False
        if ITEM.match(line.text) and (ended or (in_item and line.left < lines[start].left + line.size)):
            return False
        outdented = indent < -0.8 and (at - start > 1 or len(last.text) < 0.95 * self._full)
        if (ended or outdented) and ((is_code(line) and indent > 0.8) or self._opens_term(lines, at)):
            return False
        if lower_case or _RUNS_ON.search(last.text[-6:]):
            return True
        if len(last.text) < _SHORT_LINE * self._full and line.text[0].isalnum():
            return False
        return not (ended and (new_column or (abs(indent) > 0.8 and at - start > 1)))

    def _opens_term(self, lines: list[Line], at: int) -> bool:
        return lines[at].face != "plain" and bool(self._is_term(lines, at) or self._term_words(lines, at))

    def _is_term(self, lines: list[Line], at: int) -> bool:
        """A short line in bold or monospace, with prose set further in below it."""
        line = lines[at]
        if not _could_be_term(line):
            return False
        margin, end = line.left + line.size, at + 1
        while (
            end < min(len(lines), at + _MAX_TERMS)
            and abs(lines[end].left - line.left) < 1
            and _could_be_term(lines[end])
        ):
            end += 1
        last = min(len(lines), end + _MAX_SYNOPSIS)
        while end < last and is_code(lines[end]) and lines[end].left > margin:
            end += 1
        if end == last or lines[end].left < margin or lines[end].cells or self._term_words(lines, at):
            return False
        # A paragraph whose first line alone is indented is no definition.
        first, second = lines[end], lines[end + 1] if end + 1 < len(lines) else None
        return not (second and second.left < margin and second.face == "plain" and first.text[-1] not in ".:")

    def _term_words(self, lines: list[Line], at: int) -> int:
        """How many words are the term, if a definition begins on its line: after a tab, or where others do."""
        line = lines[at]
        if line.uniform or line.face == "plain" or ITEM.match(line.text):
            return 0
        hangs = [self._hang, *(following.left - line.left for following in lines[at + 1 : at + 2])]
        for words, ((_, end), (start, _)) in enumerate(pairwise(line.opening), 1):
            # One of a long term's own words may begin there by chance, but no sentence follows it.
            aligned = any(abs(start - line.opening[0][0] - hang) < 0.03 * line.size for hang in hangs)
            if start - end > _TERM_GAP * line.size or (
                aligned and (line.text[-1] == "." or len(line.text) > _SHORT_LINE * self._full)
            ):
                return words
        return 0


def _could_be_term(line: Line) -> bool:
    return (
        line.face != "plain"
        and not line.cells
        and len(line.text) <= _MAX_TERM
        and (line.uniform or line.text[-1] not in f".,:{HYPHENS}" or line.text.endswith(".."))
        and not ITEM.match(line.text)
        and not is_admonition(line.text)
    )


def _continues_code(last: Line, line: Line) -> bool:
    return is_code(line) and line.page <= last.page + 1


def _code(lines: list[Line]) -> str:
    longest = max(lines, key=lambda line: len(line.text))
    margin = min(line.left for line in lines)
    width = max((longest.right - longest.left) / len(longest.text), 1)  # of a character
    return _joined(lines, [" " * min(round((line.left - margin) / width), 80) + line.text for line in lines])


def _joined(lines: list[Line], texts: list[str]) -> str:
    breaks = (PAGE_BREAK if line.page > last.page else "\n" for last, line in pairwise(lines))
    return texts[0] + "".join(end + text for end, text in zip(breaks, texts[1:], strict=True))
