"""Asking, from a question's text to its answers, by either method."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.models.names import Models
from trecqa.options import AskOptions, Options
from trecqa.parallel import cores, in_order
from trecqa.qa import iowa, uiqa
from trecqa.qa.answers import Analysis, Answer, Answers, Proposal, choose, unmarked
from trecqa.qa.branches import with_branch
from trecqa.qa.candidates import Candidates, draw
from trecqa.qa.confidence import CONFIDENT, Evidence, confidences, gather
from trecqa.qa.features import features
from trecqa.qa.fitted import Features
from trecqa.qa.question import Question, analyse
from trecqa.qa.spelling import corrected, missing_words
from trecqa.search.filters import narrow
from trecqa.search.meaning import Meaning
from trecqa.settings import override
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence

_NEGLIGIBLE = 0.05  # the confidence under which a guess is folded away below a good answer


class Asker:
    def __init__(self, snapshot: Snapshot, models: Models, options: AskOptions) -> None:
        if options.method == "neural":
            from trecqa.qa.neural import NeuralSettings

            self.settings: Any = override(NeuralSettings(), options.settings)
        else:
            self.settings = uiqa.settings_of(options.settings)
        self.snapshot, self.models, self.options = snapshot, models, options
        as_published = options.method == "focus" and self.settings.preset != "none"
        self.scheme = options.weighting or (uiqa.SCHEME if as_published else Options.weighting)
        self.weighting = snapshot.weighting(self.scheme)
        self.allowed = snapshot.from_sources(options.sources) if options.sources else None
        by_meaning = options.method == "neural" and self.settings.meaning
        self._meaning = Meaning.of(snapshot, models.device) if by_meaning else None
        self._published = (
            uiqa.PublishedRun(snapshot, self.settings, self.weighting, models.pipeline)
            if as_published
            else None
        )

    def ask(self, text: str, within: Sequence[str] | None = None) -> Answers:
        narrowed = narrow(self.snapshot, text, self.allowed)
        if narrowed.filters and not narrowed.text.strip():
            raise InputError("the question has only filters; say what you want to know, or use `search`")
        question, suggestion, missing = self.understand(narrowed.text)
        if self._published:
            proposals = self._published.propose(question, self._confined(narrowed.allowed, within))
            doubt = wanted = None
        else:
            proposals, doubt = self._propose(self.candidates(question, narrowed.allowed, within))
            wanted = question.focus
        answers = choose(proposals, wanted, self.options.k, self.options.bytes, self.options.explain)
        confident = bool(answers) and answers[0].confidence >= CONFIDENT
        return Answers(
            text,
            question.focus.name,
            confident,
            answers if confident else list(map(unmarked, answers)),
            explanation=self._analysis(question) if self.options.explain else None,
            suggestion=narrowed.restored(suggestion),
            missing=missing,
            doubt=None if confident else doubt or _doubt(missing, answers),
            shown=sum(not confident or answer.confidence >= _NEGLIGIBLE for answer in answers),
            notes=narrowed.notes,
        )

    def _analysis(self, question: Question) -> Analysis:
        [tags] = self.snapshot.tag([question.text], self.models.pipeline)
        return Analysis(list(question.terms), tags.tagged, tags.entities)

    def understand(self, text: str) -> tuple[Question, str | None, list[str]]:
        """The question, after any correction of its spelling; that correction; and its words that no document has."""
        question, suggestion = analyse(text), None
        if self.options.method == "neural" and (
            suggestion := corrected(self.snapshot, question, self.models)
        ):
            question = analyse(suggestion)
        missing = dict.fromkeys(word[0] for word in missing_words(self.snapshot, question))
        return with_branch(self.snapshot, question), suggestion, list(missing)

    def ask_all(self, texts: Sequence[str], within: Sequence[Sequence[str]] | None) -> Iterator[Answers]:
        """A question that cannot be asked gets no answers, and says why."""

        def ask(number: int) -> Answers:
            try:
                return self.ask(texts[number], within[number] if within else None)
            except InputError as error:
                return Answers(texts[number], "", False, [], problem=str(error))

        # The models run outside the interpreter, so one question's Python overlaps another's inference.
        workers = min(cores(), 4) + 1 if self.options.method == "neural" else 1
        with (
            ThreadPoolExecutor(workers) as threads,
            progress.task("Answering", len(texts), "questions") as advance,
        ):
            # The first loads the models once, and here, where fetching them can show its progress.
            yield from map(ask, range(len(texts))[:1])
            advance(1)
            for _, answers in in_order(threads, ask, range(1, len(texts)), 2 * workers):
                advance(1)
                yield answers

    def candidates(
        self, question: Question, allowed: np.ndarray | None = None, within: Sequence[str] | None = None
    ) -> Candidates:
        count, allowed = max(self.settings.candidates, 1), self._confined(allowed, within)
        nearness = self._meaning.near(question.text) if self._meaning else None
        return draw(self.snapshot, question, count, self.weighting, self.settings.document, allowed, nearness)

    def retrieved(
        self, question: Question, allowed: np.ndarray | None, within: Sequence[str] | None
    ) -> list[Sentence]:
        """What the method's first stage finds, best first."""
        if self._published:
            return self._published.retrieve(question, self._confined(allowed, within))[0]
        return self.candidates(question, allowed, within).sentences

    def _confined(self, allowed: np.ndarray | None, within: Sequence[str] | None) -> np.ndarray | None:
        if within is None:
            return allowed
        listed = self.snapshot.mask(n for n in map(self.snapshot.number, within) if n is not None)
        return listed if allowed is None else np.logical_and(listed, allowed)

    def weigh(self, found: Candidates, cheap: Features) -> tuple[list[Proposal], Evidence | None]:
        """The proposals, best first, and the evidence on those that were read."""
        if self.options.method == "neural":
            from trecqa.qa import neural

            proposals, signs = neural.propose(found, cheap, self.settings, self.models)
            stages, telling, is_everyday = neural.STAGES, neural.SIGNS, neural.everyday(self.models)
        else:
            proposals, signs = iowa.weigh(self.snapshot, found, cheap, self.settings, self.models)
            stages, telling = iowa.STAGES, iowa.SIGNS
            is_everyday = iowa.everyday(self.snapshot, found.question, self.models)
        if not (count := min(len(proposals), len(signs.get("final", ())))):
            return proposals, None
        for i in range(count):
            proposals[i] = replace(proposals[i], stages={name: float(signs[name][i]) for name in stages})
        own = {name: signs[name][:count] for name in telling}
        return proposals, gather(self.snapshot, found, proposals[:count], own, is_everyday)

    def _propose(self, found: Candidates) -> tuple[list[Proposal], str | None]:
        """The proposals with their confidences, and what the first one's document does not mention."""
        if not found.sentences:
            return [], None
        proposals, evidence = self.weigh(found, features(self.snapshot.index, found))
        if not evidence:
            return proposals, None
        verifier = self.models.verifier if self.options.method == "neural" and self.settings.verify else None
        stated = confidences(self.options.method, evidence, verifier, self.models.device)
        for i, confidence in enumerate(stated.tolist()):
            proposals[i] = replace(proposals[i], confidence=confidence)
        return proposals, evidence.doubt


def _doubt(missing: list[str], answers: list[Answer]) -> str:
    if missing:
        return f"No document mentions {' or '.join(missing)}."
    if not answers:
        return "No passage has any of the words asked about."
    likely = answers[0].confidence >= CONFIDENT / 2
    return "The first passage may still hold one." if likely else "The collection probably holds none."
