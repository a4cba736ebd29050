"""A question with its candidates and their labels: what the weights of answering are fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.questions import SHORT_ANSWERS, QuestionSet
from trecqa import Models
from trecqa.options import AskOptions
from trecqa.qa import neural
from trecqa.qa.answers import Proposal
from trecqa.qa.asking import Asker
from trecqa.qa.candidates import Candidates
from trecqa.qa.features import features
from trecqa.qa.fitted import Features
from trecqa.qa.opinions import Opinions
from trecqa.snapshot import Snapshot
from trecqa.text.spacing import squeeze
from trecqa.trec.patterns import Pattern, holds_answer, read_patterns
from trecqa.trec.topics import read_questions

SETTINGS, MODELS = neural.NeuralSettings(), Models()


@dataclass(frozen=True)
class Case:
    source: str
    patterns: list[Pattern]  # none if it has no answer
    found: Candidates
    features: Features
    meaning: bool  # whether vectors took part
    kind: str = "as asked"

    @cached_property
    def labels(self) -> np.ndarray:
        """By candidate: whether it holds the answer."""
        return np.array([holds_answer(text, self.patterns) for text in self.found.texts])

    def is_right(self, proposal: Proposal, limit: int) -> bool:
        return holds_answer(
            squeeze(proposal.sentence.document.text[slice(*proposal.window(limit))]), self.patterns
        )

    def grade(self, proposal: Proposal) -> float:
        if self.source not in SHORT_ANSWERS:
            return self.is_right(proposal, 250)
        exact = holds_answer(proposal.text, self.patterns)
        return ((2 * self.is_right(proposal, 50) + self.is_right(proposal, 250) + exact) / 4) ** 2

    def scout(self) -> neural.Stage:
        return neural.scout(self.found, self.features, SETTINGS, Opinions(MODELS))

    def rank(self) -> neural.Stage:
        return neural.rank(self.found, self.scout(), SETTINGS, Opinions(MODELS))

    def labelled(self, stage: neural.Stage) -> tuple[Features, np.ndarray]:
        return stage.features, self.labels[stage.places]

    def graded(self) -> tuple[Features, np.ndarray]:
        proposals, signs = neural.read(self.found, self.rank(), SETTINGS, Opinions(MODELS))
        return signs, np.array(list(map(self.grade, proposals)), float)


def case_of(
    snapshot: Snapshot, source: str, text: str, patterns: list[Pattern], meaning: bool, kind: str = Case.kind
) -> Case | None:
    asker = Asker(snapshot, MODELS, AskOptions(settings={"meaning": meaning}))
    found = asker.method.candidates(asker.understand(text)[0])
    return (
        Case(source, patterns, found, features(snapshot.index, found), meaning, kind) if found.texts else None
    )


def cases_of(questions: QuestionSet, meaning: bool) -> Iterator[Case]:
    patterns = read_patterns(questions.folder / "patterns.txt")
    if meaning:
        questions.collection.embed()
    with questions.collection.snapshot() as snapshot:
        for asked in read_questions(questions.folder / "questions.txt"):
            if case := case_of(snapshot, questions.name, asked.text, patterns[asked.id], meaning):
                yield case
