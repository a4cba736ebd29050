"""The sentences that may hold an answer, and the texts in which the models read them."""

import os
import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from trecqa.index.structure import Role
from trecqa.qa.question import Question
from trecqa.qa.retrieval import Retrieved
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence, StoredDocument
from trecqa.text.spacing import squeeze
from trecqa.text.terms import stem, words

_TRAIL = 3  # its last headings and terms that the models see
_MAX_LABEL = 120  # characters of each
_TRIMMINGS = re.compile(r"^(?:Chapter )?[A-Z]?[\d.]*\d\.? |(?<=\w)\(.{30,}")


@dataclass(frozen=True)
class Candidates(Retrieved):
    """Each array and list is by candidate, best first."""

    question: Question
    sentences: list[Sentence]
    texts: list[str]  # with single spaces
    above: str  # the part of each path that is no context
    _labels: dict[tuple[int, int], list[str]] = field(default_factory=dict)  # by document and block

    @classmethod
    def of(cls, snapshot: Snapshot, question: Question, found: Retrieved) -> Self:
        """A sentence that is repeated under like headings stands once."""
        sentences = snapshot.sentences(found.spans)
        texts = [squeeze(sentence.raw) for sentence in sentences]
        # "The default is on." under two headings is two facts, unless the question finds them alike.
        headed = snapshot.index.roles[found.sections[:, 0]] != Role.TITLE
        first_seen: dict[tuple[str, float], int] = {}
        for place, key in enumerate(zip(texts, (found.scores["passage"] * headed).tolist(), strict=True)):
            first_seen.setdefault(key, place)
        every = cls(**vars(found), question=question, sentences=sentences, texts=texts, above=snapshot.above)
        return every.only(np.array(list(first_seen.values()), int))

    def only(self, places: np.ndarray) -> Self:
        return replace(
            super().only(places),
            sentences=[self.sentences[place] for place in places],
            texts=[self.texts[place] for place in places],
        )

    def in_context(self, place: int) -> str:
        return self.context(self.sentences[place]) + self.texts[place]

    def passage(self, place: int, paragraph_only: bool = False) -> str:
        """A candidate's passage, in its context."""
        sentence = self.sentences[place]
        document = sentence.document
        first, last = (self.passages[place] - self.spans[place] + sentence.number).tolist()
        if paragraph_only:
            first, last = document.outline.paragraph(sentence.number, first, last)
        text = document.text[document.bounds[first][0] : document.bounds[last][1]]
        return self.context(Sentence(document, first)) + squeeze(text)

    def context(self, sentence: Sentence) -> str:
        """As `Tariffs: Children: Day pass: `. The later sentences of a long row also get its first cell."""
        document, start = sentence.document, sentence.span[0]
        block = document.outline.block_at(start)
        if (labels := self._labels.get((document.id, block.start))) is None:
            labels = self._labels[document.id, block.start] = self._labels_at(document, start)
        if block.kind == "row" and block.start < start:
            labels = [*labels, squeeze(document.text[block.start : start])[:_MAX_LABEL].partition("; ")[0]]
        return "".join(f"{label}: " for label in labels if label)

    def _labels_at(self, document: StoredDocument, start: int) -> list[str]:
        """The title, the end of the trail and the lead-in; first any part of the path that adds a word asked for."""
        outline, terms = document.outline, self.question.terms.keys()
        trail = [_label(outline.name(block)) for block in outline.sections(start) if block.end <= start]
        title = _label(document.title) if trail else squeeze(document.title)[:_MAX_LABEL]
        if trail and title and (title.startswith(trail[0]) or trail[0].startswith(title)):
            title = min(title, trail.pop(0), key=len)  # the other goes on with the name of a site or a series
        if not document.extras.get("blocks") and terms.isdisjoint(stem(words(title))):
            title = ""  # a story may give a fact in passing, which its headline would hide
        labels = [title, *trail[-_TRAIL:]]
        if path := document.path.removeprefix(self.above):
            lacking = terms - set(stem(words(" ".join(labels))))
            for part in reversed(path.split(os.sep)):
                if found := lacking.intersection(stem(words(part))):
                    labels.insert(0, re.sub("[-_]+", " ", part))
                    lacking -= found
        if span := outline.lead_in(start):
            labels.append(squeeze(document.text[slice(*span)])[-_MAX_LABEL:].rstrip(":."))
        return labels


def _label(heading: str) -> str:
    """Without its number, and without a long list of arguments, which would drown a short sentence."""
    return _TRIMMINGS.sub("", squeeze(heading)[:_MAX_LABEL])
