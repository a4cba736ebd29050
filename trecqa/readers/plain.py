"""Plain text, with the structure that its layout makes evident and no more."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, count, filterfalse
from operator import sub

from trecqa.readers.document import Document
from trecqa.readers.plain_headings import RULE, Headings, find_headings
from trecqa.readers.prose import ITEM, Drafted, Nesting, assemble, with_marker
from trecqa.readers.source import Source
from trecqa.text.spacing import TERMINAL_CODE, squeeze

_PROMPT = re.compile(r"\$ [^\s\d]|>>> |# [a-z]|\+--")  # the last begins a table drawn in characters
_FENCE = re.compile(r"(```|~~~)[\w+-]*|-{4,}|\.{4,}")  # Markdown's and AsciiDoc's
_PLAIN_WORD = re.compile(r"(?<!\S)[(\"'“`]?[^\W\d_]++(?:[-'’][^\W\d_]++)?[)\"'”`]?[.,;:!?]?(?!\S)")
_DEFINED = re.compile(  # in reStructuredText
    r"\.\. (?:\w++:)?(?:function|\w*method|class|attribute|data|exception|\w*option|envvar|confval|describe):: ++(?=\S)"
)
_FOR_TERMINAL = re.compile(f"{TERMINAL_CODE.pattern}|.\b")  # a manual page makes bold by backspacing
_MAX_LAID_OUT = 20_000_000  # characters; more is a log or a dump, whose blocks would take gigabytes
_MAX_FENCED = 200  # lines
_MAX_TERM = 40  # characters, unless it is an option or ends in AsciiDoc's `::`
_MIN_CONTENTS = 3  # lines
_MAX_TERMS = 4  # in a row


def read_plain(source: Source) -> Iterator[Document]:
    text = source.text()
    if "\x1b" in text or "\b" in text:
        text = _FOR_TERMINAL.sub("", text)
    yield replace(_laid_out(text) if len(text) <= _MAX_LAID_OUT else Document(text), whole_file=True, line=1)


def _laid_out(text: str) -> Document:
    lines = [*map(str.rstrip, text.expandtabs().split("\n")), ""]
    title, headings = find_headings(lines)
    drafts = list(_PlainText(lines, headings).drafts())
    if all(draft[0] == "paragraph" for draft in drafts):
        return Document(text, title)
    title = title or next((words for kind, words, *_ in drafts[:3] if kind == "heading"), "")
    return replace(assemble(drafts, len(lines) - 2), title=title)


class _PlainText:
    def __init__(self, lines: list[str], headings: Headings) -> None:
        self._lines, self._headings = lines, headings
        self._texts = [*map(str.lstrip, lines)]
        self._indents = [*map(sub, map(len, lines), map(len, self._texts))]
        self._titles = {heading.text for heading, _ in headings.values()}

    def drafts(self) -> Iterator[Drafted]:
        texts, indents, nesting, end = self._texts, self._indents, Nesting(), 0
        margin: int | None = None  # of the prose before
        for at in compress(count(), texts):
            if at < end:
                continue
            text, indent = texts[at], indents[at]
            if at in self._headings:
                heading, end = self._headings[at]
                yield heading
                nesting, margin = Nesting(), None
                continue
            is_marked = not text[0].isalnum()
            if is_marked and (closing := self._closing_fence(at)):
                yield from self._code(at + 1, closing, nesting.depth)
                end = closing + 1
                continue
            if is_marked and (text == "+" or RULE.fullmatch(text)):
                continue
            # AsciiDoc's plus joins a paragraph to the definition or item before it.
            level = nesting.depth if texts[at - 1] == "+" else nesting.level(indent)
            item, is_alone = ITEM.match(text), not texts[at + 1]
            if (directive := is_marked and _DEFINED.match(text)) or (not is_alone and self._is_term(at)):
                nesting.open(indent)
                yield "term", text[directive.end() :] if directive else text.removesuffix("::"), level, "", at
                margin = None
            elif is_marked and _PROMPT.match(text):
                yield from self._code(at, end := texts.index("", at), level)
            elif (
                margin is not None
                and indent >= margin + 2
                and not item
                and (end := self._end_of_code(at, margin)) > at
            ):
                yield from self._code(at, end, level)
            elif is_alone or not (end := self._end_of_contents(at)):
                end = at + 1 if is_alone else self._end_of_paragraph(at, bool(item))
                words, margin = text if is_alone else "\n".join(texts[at:end]), indents[end - 1]
                if item:
                    nesting.open(indent)
                    margin = indent + item.end()
                    yield "item", with_marker(words), level, "", at
                else:
                    yield "paragraph", words, level, "", at

    def _code(self, start: int, end: int, level: int) -> Iterator[Drafted]:
        if filled := [*compress(range(start, end), self._texts[start:end])]:
            lines = self._lines[filled[0] : filled[-1] + 1]
            margin = min(map(self._indents.__getitem__, filled))
            yield "code", "\n".join([line[margin:] for line in lines]), level, "", filled[0]

    def _closing_fence(self, at: int) -> int | None:
        if not (fence := _FENCE.fullmatch(self._texts[at])) or not self._texts[at + 1]:
            return None
        within = self._texts[at + 1 : at + _MAX_FENCED]
        if (mark := fence[1] or fence[0]) not in within:
            return None
        end = at + 1 + within.index(mark)
        # A pair of rules may as well stand around prose.
        return end if fence[1] or not _is_prose(self._texts[at + 1 : end]) else None

    def _is_term(self, at: int) -> bool:
        """A short line, or a few options, with prose further in straight below."""
        if not self._texts[at + 1] or (
            self._indents[at + 1] <= self._indents[at] and self._texts[at][0].isupper()
        ):
            return False  # most lines, told quickly
        for below in range(at + 1, min(at + 1 + _MAX_TERMS, len(self._lines))):
            text = self._texts[below - 1]
            marked = (text.endswith("::") and text[0] not in ".:") or (text[0] == "-" and text[1:2].strip())
            if not self._texts[below] or ITEM.match(text):
                return False
            if not marked and (
                below > at + 1 or len(text) > _MAX_TERM or text[-1] in ".,;:!?{(" or text[0] == "."
            ):
                return False
            if self._indents[below] >= self._indents[at] + 2:
                return not ITEM.match(self._texts[below]) and _is_prose(self._texts[below : below + 2], 3)
            if not marked:
                return False
        return False

    def _end_of_code(self, at: int, margin: int) -> int:
        """What is set in from the prose before it is code, as far as it does not read as prose."""
        if self._texts[at - 1]:
            return at
        end = at
        while end < len(self._lines) and end not in self._headings:
            stop = end
            while self._texts[stop] and self._indents[stop] > margin:
                stop += 1
            if (stop == end and self._texts[end]) or _is_prose(self._texts[end:stop]):
                break
            end = max(stop, end + 1)
        return end

    def _end_of_contents(self, at: int) -> int:
        """A table of contents is a run of lines that repeat the headings. Zero if this is none."""
        if len(self._titles) < _MIN_CONTENTS or self._texts[at - 1]:
            return 0
        end = self._texts.index("", at)
        if end - at < _MIN_CONTENTS or self._texts[end - 1][-1] in ".:":
            return 0  # most paragraphs, told quickly
        repeated = sum(squeeze(text) in self._titles for text in self._texts[at:end])
        return end if repeated >= max(_MIN_CONTENTS, 0.7 * (end - at)) else 0

    def _end_of_paragraph(self, start: int, in_list: bool) -> int:
        texts, indents, end = self._texts, self._indents, start + 1
        while (text := texts[end]) and end not in self._headings:
            if not text[0].isalpha():
                if text == "+" or text.startswith(("```", ".. ")) or RULE.fullmatch(text):
                    break
                # Within a paragraph, a dash or a number may merely have come first on its line.
                if ITEM.match(text) and (in_list or texts[end - 1].endswith(":") or self._has_sibling(end)):
                    break
            if indents[end] < indents[end - 1] and self._is_term(end):
                break
            end += 1
        return end

    def _has_sibling(self, at: int) -> bool:
        return bool(ITEM.match(self._texts[at + 1])) and self._indents[at] == self._indents[at + 1]


def _is_prose(lines: list[str], fewest: int = 5) -> bool:
    text = " ".join(lines[:5])[:500]
    if not (text[:1].isupper() or ". " in text or text.endswith(".")) or len(words := text.split()) < fewest:
        return False
    # The pattern is slow, and most words need none.
    others = [*filterfalse(str.isalpha, words)]
    spare = len(words) / 4
    return len(others) <= spare or len(others) - len(_PLAIN_WORD.findall(" ".join(others))) <= spare
