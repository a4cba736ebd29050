"""The headings of plain text: underlined, numbered in sequence, or a first line that stands alone."""

import re
from collections.abc import Iterator

from trecqa.readers.prose import ITEM, Draft, is_admonition
from trecqa.text.spacing import squeeze
from trecqa.text.terms import STOP_WORDS

RULE_MARKS = frozenset("-=~^*#+_\"'`.")
RULE = re.compile(rf"([{re.escape(''.join(sorted(RULE_MARKS)))}])\1{{2,}}+")
_NUMBERED = re.compile(
    r" {0,3}(?:(?:Chapter|CHAPTER|Section)\s)?(\d{1,2}(?:\.\d{1,2})*+)"
    r"(?:[.:]?\s++[^\sa-z\d]|(?:(?<=\.\d)|(?<=\.\d\d))\.\s)"  # only 1.2. may come before a small letter
)
_MARKED = re.compile(r"(={1,6}|#{2,6}) ++(?=\w)")  # AsciiDoc's and Markdown's; a single # begins a comment
_STATES = re.compile(
    r"(?i)[:=] |\b(?:is|are|was|were|has|have|had|will|must|can|do|does|did|not|due|\w+ed)\b|n['’]t"
    r"|[$€£%@]|\d[:/.,]\d| \S+ \d|\d{3}"
)
_MAX_LENGTH = 100  # characters

Headings = dict[int, tuple[Draft, int]]  # by its first line, each heading and the line after it
Found = tuple[int, Draft, int]  # a heading between its first line and the line after its last


def find_headings(lines: list[str]) -> tuple[str, Headings]:
    """The title, if the first line is one, and the headings. The last of `lines` is blank."""
    starts = [at for at, line in enumerate(lines) if line and not lines[at - 1]]
    alone = [at for at in starts if not lines[at + 1] and _could_head(lines[at])]
    found = [*_underlined(lines, starts), *_marked(lines, alone)] or list(_numbered(lines, starts, alone))
    if len(found) == 1 and found[0][0] == starts[0] and not _NUMBERED.match(lines[starts[0]]):  # just a title
        found += _numbered(lines, starts, alone)
    headings = {start: (heading, end) for start, heading, end in found if not is_admonition(heading.text)}
    if len(starts) < 2 or alone[:1] != starts[:1] or alone[0] in headings:
        return "", headings
    if not _is_title(line := squeeze(lines[alone[0]])):
        return "", headings
    title = line.removeprefix("# ")
    if title != line or _is_name(title):
        headings[alone[0]] = Draft("heading", title, 1, line=alone[0]), alone[0] + 1
    return title, headings


def _could_head(line: str) -> bool:
    text = line.strip()
    return 0 < len(text) <= _MAX_LENGTH and text[-1] not in ".,;:" and any(map(str.isalpha, text))


def _is_title(text: str) -> bool:
    return (text[0].isalnum() or text.startswith("# ")) and not ITEM.match(text) and len(text.split()) <= 15


def _is_name(title: str) -> bool:
    """Whether it surely states nothing. A heading is never an answer, so any other title stays part of the text."""
    words = title.split()
    if _STATES.search(title):
        return False
    return len(words) < 3 or all(word in STOP_WORDS or not word[0].islower() for word in words)


def _underlined(lines: list[str], starts: list[int]) -> Iterator[Found]:
    """As in reStructuredText, the levels go to the styles of underline in the order in which they appear."""
    levels: dict[tuple[str, bool], int] = {}
    for start in starts:
        if lines[start + 1][:1] not in RULE_MARKS and lines[start][0] not in RULE_MARKS:
            continue  # most paragraphs, told quickly
        overlined = bool(RULE.fullmatch(lines[start]))
        at = start + overlined
        if not lines[at] or not RULE.fullmatch(rule := lines[at + 1]) or not _could_head(lines[at]):
            continue
        spare = len(rule) - len(lines[at])
        # Dashes of another length above and below rather fence a line of code.
        fenced = overlined and (lines[start] != rule or (rule[0] in "-.`~" and not 0 <= spare <= 2))
        if not fenced and lines[at][0] != "$" and (spare >= -2 or (not lines[at + 2] and rule[0] == "=")):
            level = levels.setdefault((rule[0], overlined), min(len(levels) + 1, 6))
            yield start, Draft("heading", squeeze(lines[at]), level, line=at), at + 2


def _marked(lines: list[str], alone: list[int]) -> Iterator[Found]:
    for at in alone:
        if (mark := _MARKED.match(lines[at])) and (text := squeeze(lines[at][mark.end() :].rstrip("=#"))):
            yield at, Draft("heading", text, len(mark[1]), line=at), at + 1


def _numbered(lines: list[str], starts: list[int], alone: list[int]) -> Iterator[Found]:
    """Each must follow or lead another in number. Those with no text between them are a list."""
    places = {at: place for place, at in enumerate(starts)}
    numbers = [
        (at, [*map(int, match[1].split("."))]) for at in alone if (match := _NUMBERED.match(lines[at]))
    ]
    for index, (at, number) in enumerate(numbers):
        pairs = [numbers[first : first + 2] for first in (index - 1, index) if 0 <= first < len(numbers) - 1]
        in_sequence = any(_follows(a, b) for (_, a), (_, b) in pairs)
        listed = any(places[y] == places[x] + 1 and len(b) <= len(a) for (x, a), (y, b) in pairs)
        below = starts[places[at] + 1 : places[at] + 2]
        # An item's own text is set in as far as its first word.
        hangs = below and len(lines[below[0]]) - len(lines[below[0]].lstrip()) == lines[at].find(". ") + 2
        if in_sequence and below and not listed and not (hangs and len(number) == 1):
            yield at, Draft("heading", squeeze(lines[at]), min(len(number) + 1, 6), line=at), at + 1


def _follows(first: list[int], second: list[int]) -> bool:
    """As 2.2, 3 and 2.1.1 follow 2.1."""
    depth = len(second) - 1
    return second[:depth] == first[:depth] and second[depth] == [*first, 0][depth] + 1
