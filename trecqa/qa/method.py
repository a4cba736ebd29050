"""What a method of answering does, and the steps that the default method and `focus` share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar

import numpy as np

from trecqa.models.names import Models
from trecqa.options import Options
from trecqa.qa.answers import Proposal
from trecqa.qa.candidates import Candidates
from trecqa.qa.confidence import Evidence, confidences, gather
from trecqa.qa.features import features
from trecqa.qa.fitted import Features
from trecqa.qa.question import Question
from trecqa.qa.retrieval import retrieve
from trecqa.search.meaning import Meaning
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence


@dataclass(frozen=True)
class RetrievalSettings:
    candidates: int = 400  # sentences drawn from the index
    document: float = 0.7  # the weight of its section's score in a sentence's


Settings = TypeVar("Settings", bound=RetrievalSettings)


class AnsweringMethod(ABC, Generic[Settings]):
    """`allowed` is a mask of documents, or None for all."""

    default_scheme: ClassVar[object] = Options.weighting
    merges_variants: ClassVar[bool] = True  # whether `Voss` is passed over after `Mara Voss`
    threads = 1  # the questions that it answers at once

    def __init__(self, snapshot: Snapshot, models: Models, settings: Settings, scheme: object) -> None:
        self.snapshot, self.models, self.settings = snapshot, models, settings
        self.scheme = scheme or self.default_scheme
        self.weighting = snapshot.weighting(self.scheme)

    def corrected(self, question: Question) -> str | None:
        """The question's text without its slips of typing, if it has any and the method corrects them."""
        return None

    @abstractmethod
    def retrieve(self, question: Question, allowed: np.ndarray | None) -> list[Sentence]:
        """What its first stage finds, best first."""

    @abstractmethod
    def propose(self, question: Question, allowed: np.ndarray | None) -> tuple[list[Proposal], str | None]:
        """The proposals, best first, and what tells against the first, in a sentence."""


class FittedMethod(AnsweringMethod[Settings]):
    """It draws candidates from the best passages, orders them in its own way, and states a fitted confidence."""

    name: ClassVar[str]
    stages: ClassVar[tuple[str, ...]]  # the features that --explain shows
    signs: ClassVar[tuple[str, ...]]  # those that go into the confidence
    meaning: Meaning | None = None
    verifier: str | None = None

    @abstractmethod
    def order(self, found: Candidates, cheap: Features) -> tuple[list[Proposal], Features]:
        """Proposals, best first, and the features of as many of the first as it has weighed."""

    @abstractmethod
    def everyday(self, question: Question) -> Callable[[str], bool]:
        """Tells the question's everyday words from its names and rare words."""

    def retrieve(self, question: Question, allowed: np.ndarray | None) -> list[Sentence]:
        return self.candidates(question, allowed).sentences

    def propose(self, question: Question, allowed: np.ndarray | None) -> tuple[list[Proposal], str | None]:
        found = self.candidates(question, allowed)
        if not found.sentences:
            return [], None
        proposals, evidence = self.weigh(found, features(self.snapshot.index, found))
        if not evidence:
            return proposals, None
        stated = confidences(self.name, evidence, self.verifier, self.models.device)
        for i, confidence in enumerate(stated.tolist()):
            proposals[i] = replace(proposals[i], confidence=confidence)
        return proposals, evidence.doubt

    def candidates(self, question: Question, allowed: np.ndarray | None = None) -> Candidates:
        found = retrieve(
            self.snapshot,
            question.text,
            question.terms,
            max(self.settings.candidates, 1),
            self.weighting,
            self.settings.document,
            allowed,
            self.meaning.near(question.text) if self.meaning else None,
        )
        return Candidates.of(self.snapshot, question, found)

    def weigh(self, found: Candidates, cheap: Features) -> tuple[list[Proposal], Evidence | None]:
        """The proposals, best first, and the evidence on those that were weighed."""
        proposals, known = self.order(found, cheap)
        if not (count := min(len(proposals), len(known.get("final", ())))):
            return proposals, None
        for i in range(count):
            proposals[i] = replace(proposals[i], stages={name: float(known[name][i]) for name in self.stages})
        signs = {name: known[name][:count] for name in self.signs}
        return proposals, gather(
            self.snapshot, found, proposals[:count], signs, self.everyday(found.question)
        )
