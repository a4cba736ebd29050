"""Whether a text is a copy of another, a small edit of it, or the same text in another file format.

A share of common words cannot tell: a footer may be most of a mail, and a template most of a notice. What differs
can. In doubt the answer is no, since to show a story twice costs less than to hide one.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from trecqa.text.differences import in_any_order, in_order
from trecqa.text.terms import STOP_STEMS, WORD, fold, stem, words

_OPENING = 30  # words: where a text says what it is about. A text shorter than this may be a placeholder.
ADDED = 0.1  # the share of its words that a copy may add or leave out, such as a credit
_REWORDED = 0.025  # the share that it may spell another way, or in which small words may differ
_HEADLINE = 3  # keywords; fewer are a label, such as "Service status"
_DATELINE = 5  # words
_DAYS = 3  # by which a copy may come later
_NOTICE = 60  # words; a shorter text may be a standard notice, told from the next only by its date or fields
_KEPT = 0.4  # the share of each version that an edit leaves standing
_REPLACED = 0.15  # the share that it may replace with other sentences
_CORRECTED = 2  # figures that it may change, however few there are
_GARBLED = 2000  # words in which a format may garble one stretch, as it does a formula

_NEGATIONS = frozenset(stem(words("no not nor never neither none without cannot")))
_FIGURES = frozenset(
    stem(
        words(
            """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
            seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
            million billion half first second third fourth monday tuesday wednesday thursday friday saturday sunday
            january february march april may june july august september october november december"""
        )
    )
)
_REPLY = re.compile(r"\s*(?:\[[^]]*]\s*)?(?:re|aw|sv):", re.I)
_FORWARD = re.compile(r"\s*fwd?:", re.I)
_FORWARD_HEADER = re.compile(
    r"(?im)^(?:.{0,30}(?:forwarded|original) message|(?:from|to|cc|date|sent|subject):).*"
)
_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)|\n\W*?\n")
_CREDIT = re.compile(r"\s*(?:©|copyright\b.*(?:©|\d{4})|(?:reporting|editing) by|sent from my)", re.I)
_IN_BRACKETS = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")
_TWO_OF_A_KIND = re.compile(r"[^\W\d]+ [^\W\d]+|[\d.]+ [\d.]+")  # two words, or two figures


class Content(Protocol):
    """A document, or the text that a topic has kept of one."""

    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def date(self) -> str | None: ...
    @property
    def fields(self) -> Mapping[str, str]: ...


class _Sentence(NamedTuple):
    stems: list[str]
    text: str = ""  # none for a headline
    in_opening: bool = False
    in_ending: bool = False


class _Words:
    """A document's headline and body as stems. A body that begins with the headline does not repeat it."""

    def __init__(self, document: Content) -> None:
        title, self.text = document.title, document.text.lstrip().removeprefix(document.title)
        self.reply, self.mail = bool(_REPLY.match(title)), "sender" in document.fields
        if forward := _FORWARD.match(title):
            title, self.text = title[forward.end() :], _FORWARD_HEADER.sub("", self.text)
        self.written = WORD.findall(self.text)
        self.headline, self.body = stem(words(title)), stem(fold(self.written))
        self.all = {*self.headline, *self.body}
        self.figures = set(filter(_is_figure, self.all))
        self.signs = re.findall(r"(?<![\w.])[-−](?=\d)", f"{title} {self.text}")
        self.day = date.fromisoformat(document.date[:10]).toordinal() if document.date else None

    def is_name(self, place: int) -> bool:
        word = self.body[place]
        return not (self.written[place].islower() or word in STOP_STEMS or _is_figure(word))

    def lacks(self, stems: Iterable[str]) -> set[str]:
        return set(stems) - self.all - STOP_STEMS

    def headline_fits(self) -> bool:
        """Whether it is about the body, which it is not over a footer or a placeholder."""
        keywords = set(self.headline) - STOP_STEMS
        return 2 * len(keywords.intersection(self.body)) >= len(keywords)

    def is_article(self) -> bool:
        """Whether its headline shows that the body is what it has to say. A mail's subject may repeat its banner."""
        return len(set(self.headline) - STOP_STEMS) >= _HEADLINE and self.headline_fits() and not self.mail

    def sentences(self) -> Iterator[_Sentence]:
        yield _Sentence(self.headline)
        start = 0
        for text in _SENTENCE_END.split(self.text):
            stems = stem(words(text))
            end = start + len(stems)
            yield _Sentence(stems, text, start < _OPENING, end > len(self.body) - _OPENING)
            start = end

    def share(self, sentences: Iterable[_Sentence]) -> float:
        return sum(len(sentence.stems) for sentence in sentences) / (len(self.headline + self.body) or 1)


def is_copy(one: Content, other: Content) -> bool:
    """Whether a reader who has seen one document has seen the other."""
    a, b = _Words(one), _Words(other)
    length = min(len(a.body), len(b.body))
    notice = length < _NOTICE
    if not a.all or a.signs != b.signs or _days_apart(a, b) > (0 if notice else _DAYS):
        return False
    if notice and any(other.fields.get(name, value) != value for name, value in one.fields.items()):
        return False
    if a.reply or b.reply:  # what it adds to the text that it quotes is the whole point
        return (a.headline, a.body) == (b.headline, b.body)
    if a.headline != b.headline and (length < _OPENING or not _headlines_agree(a, b)):
        return False
    return _bodies_agree(a, b) and not _adds_a_message(a, b)


def is_edit(old: Content, new: Content, same_name: bool) -> bool:
    """Whether what has taken the place of a document is still that document. A row without an id has no name."""
    a, b = _Words(old), _Words(new)
    if a.headline + a.body == b.headline + b.body:
        return not _days_apart(a, b) or same_name
    placeholder = min(len(a.body), len(b.body)) < _OPENING or not (a.headline_fits() or b.headline_fits())
    if placeholder and _swapped(b.lacks(a.headline), a.lacks(b.headline)):
        return False
    names = [{x.body[place] for place in range(len(x.body))[:_OPENING] if x.is_name(place)} for x in (a, b)]
    if _swapped(b.lacks(names[0]), a.lacks(names[1])):
        return False
    figures = min(len(a.figures - b.figures), len(b.figures - a.figures))
    identified = same_name or (a.headline and a.headline == b.headline)
    if figures > (max(_CORRECTED, len(a.figures) / 2) if identified and not _days_apart(a, b) else 0):
        return False
    return _sentences_stay(a, b)


def is_reformatted(a: np.ndarray, b: np.ndarray, vocabulary: np.ndarray) -> bool:
    """Whether two sequences of word ids are one text in two file formats.

    Unlike a reprint, a format may put a header before the opening, and never spells a word another way.
    """
    if min(len(a), len(b)) < 3:
        return np.array_equal(a, b)
    if (differences := in_any_order(a, b, vocabulary, ADDED)) is None:
        return False
    garbled = 0
    for old, new in differences:
        changed = {*old} ^ {*new}
        if len(changed) == 1 and _is_denial(*changed):
            return False
        if len(changed) == 2 and len(old) == len(new) and _TWO_OF_A_KIND.fullmatch(" ".join(changed)):
            return False
        garbled += bool(old and new) and "".join(old) != "".join(new)
    return garbled <= len(a) // _GARBLED


def _headlines_agree(a: _Words, b: _Words) -> bool:
    """Each is about the body, and they do not each say something of their own."""
    if not (a.headline_fits() and b.headline_fits()):
        return False
    own = b.lacks(a.headline), a.lacks(b.headline)
    figures = [set(filter(_is_figure, x.headline)) for x in (a, b)]
    return not (all(own) or (figures[0] - figures[1] and figures[1] - figures[0]))


def _bodies_agree(a: _Words, b: _Words) -> bool:
    """The opening, the names and the figures are the same, and little else differs."""
    length = max(len(a.body), len(b.body))
    added = reworded = 0
    for here, there in in_order(a.body, b.body):
        old, new = [a.body[place] for place in here], [b.body[place] for place in there]
        changed = {*old} ^ {*new}
        if any(map(_is_denial, changed)):
            return False
        early = min(here.start, there.start) < _OPENING and changed - STOP_STEMS
        if old and new:
            named = any(map(a.is_name, here)) or any(map(b.is_name, there))
            replaced = changed - STOP_STEMS and _swapped({*old}, {*new})
            if named or replaced or any(map(_is_figure, old + new)):
                return False
            reworded += min(len(old), len(new))
        elif early:
            lead = a.written[: len(old)] + b.written[: len(new)]
            dateline = here.start == 0 and a.headline and _is_dateline(lead)
            if not (dateline or here.stop == len(a.body)):
                return False
        added += abs(len(old) - len(new))
    return added <= ADDED * length and reworded <= _REWORDED * length


def _adds_a_message(a: _Words, b: _Words) -> bool:
    """Below a long banner, one short sentence may be all that a document says. Only an article may gain one freely."""
    in_a, in_b = _unmatched(a, b), _unmatched(b, a)
    if in_a and in_b:
        return True
    if a.is_article() and b.is_article():
        return False
    return any(sentence.text and not _is_credit(sentence.text, a.mail or b.mail) for sentence in in_a + in_b)


def _is_credit(text: str, in_mail: bool) -> bool:
    """News names its agency in brackets. In mail they may hold the whole message, as `[Cancelled]` does."""
    return bool(_CREDIT.match(text) or (not in_mail and _IN_BRACKETS.match(text)))


def _sentences_stay(a: _Words, b: _Words) -> bool:
    """Most do, and none was replaced where a message would stand: above a footer, or below a banner."""
    own = _unmatched(a, b), _unmatched(b, a)
    shares = [x.share(sentences) for x, sentences in zip((a, b), own, strict=True)]
    new_opening = all(any(sentence.in_opening for sentence in sentences) for sentences in own)
    new_ending = all(any(sentence.in_ending for sentence in sentences) for sentences in own)
    if new_opening or (new_ending and not (a.is_article() or b.is_article())):
        return False
    return max(shares) <= 1 - _KEPT and min(shares) <= _REPLACED


def _is_dateline(written: list[str]) -> bool:
    return len(written) <= _DATELINE and written[0].isupper() and not any(map(str.islower, written))


def _unmatched(x: _Words, other: _Words) -> list[_Sentence]:
    """The sentences of one text that the other lacks."""
    pairs = set(pairwise(other.headline + other.body))
    found = []
    for sentence in x.sentences():
        paired = {word for pair in pairwise(sentence.stems) if pair in pairs for word in pair}
        keywords = set(sentence.stems) - STOP_STEMS
        if other.lacks(keywords) and 2 * len(keywords & paired) < len(keywords):
            found.append(sentence)
    return found


def _swapped(old: set[str], new: set[str]) -> bool:
    """Whether words were put for others, and not just spelt better. A prefix may turn a word's sense round."""
    if len(old) == len(new) == 1 and min(map(len, old | new)) > 4:
        [one], [other] = old, new
        return one[0] != other[0] or SequenceMatcher(None, one, other).ratio() < 0.8
    return bool(old and new)


def _is_denial(word: str) -> bool:
    """Whether to add or drop this one word, or stem, turns a sentence round."""
    return word in _NEGATIONS or word.endswith("n't")


def _is_figure(word: str) -> bool:
    return word in _FIGURES or (not word.isalpha() and any(map(str.isdigit, word)))


def _days_apart(a: _Words, b: _Words) -> int:
    return abs(a.day - b.day) if a.day and b.day else 0
