"""A question, analysed."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from trecqa.errors import InputError
from trecqa.qa import focus
from trecqa.qa.focus import Focus, focus_of
from trecqa.qa.retrieval import identifiers
from trecqa.text.spacing import squeeze
from trecqa.text.tags import Entity
from trecqa.text.terms import keywords, stem, words

MAX_LENGTH = 1000  # characters; the models read a few hundred at most

Form = Literal["span", "sentence", "passage"]  # how much of a window is the answer

# Words that say what is wanted, and seldom stand beside the answer.
_ASKING = frozenset(
    stem(["many", "much", "name", "kind", "type", "tell", "list", "located", "whats", "whos"])
)
_BY_SENTENCE = (focus.YES_OR_NO, focus.REASON, focus.DEFINITION)
# "How do I", but not "How is concrete cured?"
_PROCEDURE = re.compile(r"\b(?:how|what|where) (?:to|\w+ (?:i|we|you|one))\b|\bsteps\b")
_LIST = re.compile(
    r"^(?:list|enumerate)\b|^(?:name|give) (?:all|some|two|three|\d)|^(?:what|which) (?:are|were)\b"
    r"|^(?:what|which) (?:\w+ ){0,2}\w+s (?:of \w+ (?:\w+ )?)?(?:are|were|does|do|can|have)\b"
)
_WORDED = re.compile(
    r"\b(?:wh(?:at|ats|ich|o|om|ose|en|ere|y)|how|is|are|was|were)\b|^(?:name|define|give|tell)\b"
)


@dataclass(frozen=True)
class Question:
    text: str
    focus: Focus
    form: Form
    stems: tuple[str, ...]  # of all its words, in order
    terms: Counter[str]  # the stems to search for, then its identifiers
    # Where a vocabulary gives the question a branch: the concepts of that branch in each of some sentences.
    in_branch: Callable[[Sequence[str]], list[list[Entity]]] | None = None

    @property
    def is_keywords(self) -> bool:
        return self.focus is focus.KIND and self.form == "span" and not _WORDED.search(self.text.lower())

    @property
    def has_spans(self) -> bool:
        """Whether a few words could hold the gist of its answer, as they cannot for steps, or for yes or no."""
        return self.focus is not focus.YES_OR_NO and (self.focus, self.form) != (focus.MANNER, "passage")

    @property
    def prompt(self) -> str:
        """As the models were trained to see it: a sentence that asks."""
        text = f"What is the {self.text}" if self.is_keywords else self.text
        return text[0].upper() + text[1:] + "?" * (text[-1] not in "?.!")


def analyse(text: str) -> Question:
    text = squeeze(text.encode(errors="replace").decode())
    if not text:
        raise InputError("the question is empty")
    if len(text) > MAX_LENGTH:
        raise InputError(f"the question has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    terms = stem([word for word in keywords(text) if word != "i"])
    if not terms:
        raise InputError(f"{text!r} has no words to search for; name who or what it is about")
    telling = [term for term in terms if term not in _ASKING] or terms
    wanted, written = focus_of(text), words(text)
    form = _form(wanted, " ".join(written).lower())
    return Question(text, wanted, form, tuple(stem(written)), Counter(telling) + identifiers(text))


def _form(wanted: Focus, text: str) -> Form:
    if wanted is focus.DESCRIPTION or (wanted is focus.MANNER and _PROCEDURE.search(text)):
        return "passage"
    if wanted in _BY_SENTENCE or wanted is focus.MANNER:
        return "sentence"
    return "passage" if wanted not in (focus.DATE, *focus.NUMBERS) and _LIST.match(text) else "span"
