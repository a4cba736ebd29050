"""What a question is about, and whether an answer's passage and document mention it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Literal

import numpy as np

from trecqa.index.passages import occurrences
from trecqa.qa.candidates import Candidates
from trecqa.qa.question import Question
from trecqa.qa.retrieval import IDENTIFIER, joined_words
from trecqa.snapshot import Snapshot
from trecqa.text.terms import WORD, stem, stem_spans, words
from trecqa.text.tokens import encode

# A word in so many documents, and so large a share, is the collection's own subject, which a page need not repeat.
_MANY, _SHARE = 10, 0.25
_INSIDE = re.compile(r"[\w,][^\w.?!:]*$")  # what stands before a word that begins no sentence
_NAMED = re.compile(r"\b(?=([A-Z]\w+ ([A-Z]\w+)))")


@dataclass(frozen=True)
class Mention:
    """A word of the question, two neighbouring ones, or an identifier."""

    kind: Literal["word", "pair", "identifier"]
    text: str
    term: str  # its stems, with spaces between
    capitalised: bool = False  # where no sentence begins, in a question that minds case

    @property
    def head(self) -> str:
        return self.term.split()[-1]


def names_by_head(text: str) -> dict[str, str]:
    """Each two capitalised words, by the stem of the second: `bridg` gives `Gate Bridge`."""
    return {" ".join(stem(words(head))): name for name, head in _NAMED.findall(text)}


def mentions_of(question: Question) -> Iterator[Mention]:
    text = question.text
    # Neither ALL IN CAPITALS nor With One On Every Word.
    minds_case = any(word.islower() for word in WORD.findall(text))
    found = [(term, start, end) for term, start, end in stem_spans(text) if term in question.terms]
    capitalised = {
        start: minds_case and end - start > 1 and text[start].isupper() and bool(_INSIDE.search(text[:start]))
        for _, start, end in found
    }
    for term, start, end in found:
        yield Mention("word", re.sub("['’][sS]$", "", text[start:end]), term, capitalised[start])
    for (one, start, gap), (other, second, end) in pairwise(found):
        if text[gap:second] in (" ", "-"):
            yield Mention(
                "pair", text[start:end], f"{one} {other}", capitalised[start] and capitalised[second]
            )
    for identifier in IDENTIFIER.findall(text):
        if len(stems := stem(words(identifier))) > 1 and re.search(r"[_:]|\w\w\.\w", identifier):
            yield Mention("identifier", identifier, " ".join(stems))


class Subjects:
    """The subjects among a question's mentions are its names, its rare words and its identifiers.

    Each array is mentions by some candidates, and says which of them each lacks, with its context.
    """

    def __init__(
        self, snapshot: Snapshot, found: Candidates, places: Sequence[int], is_everyday: Callable[[str], bool]
    ) -> None:
        index, question = snapshot.index, found.question
        self.mentions, self._is_everyday = list(mentions_of(question)), is_everyday
        terms = list(dict.fromkeys([*question.terms, *(mention.term for mention in self.mentions)]))
        joined = joined_words(index, question.text, question.terms)
        held = occurrences(index, terms, snapshot.shared_stems, joined)
        rows = [terms.index(mention.term) for mention in self.mentions]

        def lacking(first: np.ndarray, last: np.ndarray) -> np.ndarray:
            return ~np.any([held.holding(len(terms), first, last, lent) for lent in (False, True)], axis=0)[
                rows
            ]

        owners = index.document_of(found.spans[places])
        self.in_passage = lacking(*found.passages[places].T)
        self.in_section = lacking(*found.sections[places].T)
        self.in_document = lacking(index.first_spans[owners], index.first_spans[owners + 1] - 1)
        live = index.documents.live[index.document_of(held.last)]
        self.anywhere = ~np.isin(rows, held.term[live])
        df = index.documents.df(encode([mention.term for mention in self.mentions]))
        self._general = df >= max(_MANY, _SHARE * index.documents.count)
        # Without capitals, `tower bridge` shows as a name by the document that it finds: one on another Bridge.
        document, has_case = found.sentences[places[0]].document, any(m.capitalised for m in self.mentions)
        titled = {} if has_case or question.form != "span" else names_by_head(document.title)
        heads = {head for head, name in titled.items() if document.text.count(name) > 1}
        self._rivals = {m for m in compress(self.mentions, self.anywhere) if m.head in heads}

    def among(self, lacking: np.ndarray) -> list[Mention]:
        """The subjects in a mask of the mentions."""
        return list(filter(self._is_subject, compress(self.mentions, lacking & ~self._general)))

    def unmentioned(self, column: int) -> list[Mention]:
        """Those that a candidate's document lacks. One manual defines many identifiers, so they need its section."""
        identifiers = np.array([mention.kind == "identifier" for mention in self.mentions], bool)
        return self.among(np.where(identifiers, self.in_section[:, column], self.in_document[:, column]))

    def doubt(self) -> str | None:
        """The subjects that tell against the first candidate, in a sentence."""
        absent, unmentioned = self.among(self.anywhere), self.unmentioned(0)
        if not (absent or unmentioned):
            absent = [m for m in compress(self.mentions, self.anywhere) if m.kind == "pair" and m.capitalised]
        if not (lacking := absent or unmentioned):
            return None
        identifiers = [m for m in lacking if m.kind == "identifier"]
        rare = [m for m in lacking if m.kind == "word" and not self._is_everyday(m.text)]
        pairs = [m for m in lacking if m.kind == "pair"]
        names = " or ".join(dict.fromkeys(m.text for m in identifiers or rare or pairs or lacking))
        return f"No document mentions {names}." if absent else f"The closest passage is not about {names}."

    def _is_subject(self, mention: Mention) -> bool:
        if mention.kind == "pair":  # such as Tower Bridge, whose words alone name nothing
            is_name = mention.capitalised or mention in self._rivals
            return is_name and all(map(self._is_everyday, WORD.findall(mention.text)))
        return mention.kind == "identifier" or mention.capitalised or not self._is_everyday(mention.text)
