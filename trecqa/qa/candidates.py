"""The sentences that may hold an answer, and the texts in which the models read them."""

import os
import re
from dataclasses import dataclass

import numpy as np

from trecqa.index.passages import Occurrences
from trecqa.index.structure import Role
from trecqa.index.weighting import Weighting
from trecqa.qa.question import Question
from trecqa.search.meaning import Nearness
from trecqa.search.passages import retrieve
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence
from trecqa.text.spacing import squeeze
from trecqa.text.terms import stem, words

_TRAIL = 3  # its last headings and terms that the models see
_MAX_LABEL = 120  # characters of each
_TRIMMINGS = re.compile(r"^(?:Chapter )?[A-Z]?[\d.]*\d\.? |(?<=\w)\(.{30,}")


@dataclass(frozen=True)
class Candidates:
    """Each array is by candidate, best first. A sentence that is repeated under like headings stands once."""

    question: Question
    spans: np.ndarray
    sentences: list[Sentence]
    texts: list[str]  # with single spaces
    passages: np.ndarray  # candidates by 2: the first and last span of its passage
    sections: np.ndarray  # likewise
    scores: dict[str, np.ndarray]
    idf: np.ndarray  # by term of the question
    occurrences: Occurrences
    above: str  # the part of each path that is no context

    def in_context(self, place: int) -> str:
        return self.context(self.sentences[place]) + self.texts[place]

    def passage(self, place: int) -> str:
        """The whole of a candidate's passage, in its context."""
        sentence = self.sentences[place]
        first, last = (self.passages[place] - self.spans[place] + sentence.number).tolist()
        document = sentence.document
        text = document.text[document.bounds[first][0] : document.bounds[last][1]]
        return self.context(Sentence(document, first)) + squeeze(text)

    def context(self, sentence: Sentence) -> str:
        """The title, the end of the trail and the lead-in, as in `Tariffs: Children: Day pass: `.

        A folder or the file's name comes before them if it adds a word of the question. The later sentences of
        a long row also get its first cell.
        """
        document, start = sentence.document, sentence.span[0]
        outline = document.outline
        trail = [_label(outline.name(block)) for block in outline.sections(start) if block.end <= start]
        title = _label(document.title) if trail else squeeze(document.title)[:_MAX_LABEL]
        if trail and title and (title.startswith(trail[0]) or trail[0].startswith(title)):
            title = min(title, trail.pop(0), key=len)  # the other goes on with the name of a site or a series
        if not document.extras.get("blocks") and self.question.terms.keys().isdisjoint(stem(words(title))):
            title = ""  # a story may give a fact in passing, which its headline would hide
        labels = [title, *trail[-_TRAIL:]]
        lacking = self.question.terms.keys() - set(stem(words(" ".join(labels))))
        for part in reversed(document.path.removeprefix(self.above).split(os.sep)):
            if found := lacking.intersection(stem(words(part))):
                labels.insert(0, re.sub("[-_]+", " ", part))
                lacking -= found
        if span := outline.lead_in(start):
            labels.append(squeeze(document.text[slice(*span)])[-_MAX_LABEL:].rstrip(":."))
        if (block := outline.block_at(start)).kind == "row" and block.start < start:
            labels.append(squeeze(document.text[block.start : start])[:_MAX_LABEL].partition("; ")[0])
        return "".join(f"{label}: " for label in labels if label)


def _label(heading: str) -> str:
    """Without its number, and without a long list of arguments, which would drown a short sentence."""
    return _TRIMMINGS.sub("", squeeze(heading)[:_MAX_LABEL])


def draw(
    snapshot: Snapshot,
    question: Question,
    count: int,
    weighting: Weighting,
    section_weight: float,
    allowed: np.ndarray | None,
    nearness: Nearness | None,
) -> Candidates:
    found = retrieve(
        snapshot, question.text, question.terms, count, weighting, section_weight, allowed, nearness
    )
    sentences = snapshot.sentences(found.spans)
    # "The default is on." under two headings is two facts, unless the question finds them alike.
    headed = snapshot.index.roles[found.sections[:, 0]] != Role.TITLE
    first_seen: dict[tuple[str, float], int] = {}
    for place, (sentence, score) in enumerate(zip(sentences, found.scores["passage"] * headed, strict=True)):
        first_seen.setdefault((squeeze(sentence.raw), score), place)
    kept = np.array(list(first_seen.values()), int)
    return Candidates(
        question,
        found.spans[kept],
        [sentences[place] for place in kept],
        [text for text, _ in first_seen],
        found.passages[kept],
        found.sections[kept],
        {name: values[kept] for name, values in found.scores.items()},
        found.idf,
        found.occurrences,
        snapshot.above,
    )
