"""Asking, from a question's text to its answers, by any method."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.models.names import Models
from trecqa.options import AskOptions
from trecqa.parallel import in_order
from trecqa.qa.answers import Analysis, Answer, Answers, choose, unmarked
from trecqa.qa.branches import with_branch
from trecqa.qa.confidence import CONFIDENT
from trecqa.qa.iowa import FocusMethod
from trecqa.qa.method import AnsweringMethod
from trecqa.qa.neural import NeuralMethod, NeuralSettings
from trecqa.qa.question import Question, analyse
from trecqa.qa.spelling import missing_words
from trecqa.qa.uiqa import PublishedMethod, settings_of
from trecqa.search.filters import Narrowed, narrow
from trecqa.settings import override
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence

_NEGLIGIBLE = 0.05  # the confidence under which a guess is folded away below a good answer


def method_of(snapshot: Snapshot, models: Models, options: AskOptions) -> AnsweringMethod:
    if options.method == "neural":
        if "preset" in options.settings:
            raise InputError("the presets are runs of the Iowa paper's method; add --method focus")
        return NeuralMethod(snapshot, models, override(NeuralSettings(), options.settings), options.weighting)
    settings = settings_of(options.settings)
    kind = FocusMethod if settings.preset == "none" else PublishedMethod
    return kind(snapshot, models, settings, options.weighting)


class Asker:
    """`within` lists the docnos that a question is confined to."""

    def __init__(self, snapshot: Snapshot, models: Models, options: AskOptions) -> None:
        self.snapshot, self.options = snapshot, options
        self.method = method_of(snapshot, models, options)
        self._allowed = snapshot.from_sources(options.sources) if options.sources else None

    def ask(self, text: str, within: Sequence[str] | None = None) -> Answers:
        narrowed, options = self._narrowed(text, within), self.options
        question, suggestion = self.understand(narrowed.text)
        proposals, doubt = self.method.propose(question, narrowed.allowed)
        wanted = question.focus if self.method.merges_variants else None
        answers = choose(proposals, wanted, options.k, options.bytes, options.explain)
        confident = bool(answers) and answers[0].confidence >= CONFIDENT
        missing = list(dict.fromkeys(word[0] for word in missing_words(self.snapshot, question)))
        return Answers(
            text,
            question.focus.name,
            confident,
            answers if confident else list(map(unmarked, answers)),
            explanation=self._analysis(question) if options.explain else None,
            suggestion=narrowed.restored(suggestion),
            missing=missing,
            doubt=None if confident else doubt or _doubt(missing, answers),
            shown=sum(not confident or answer.confidence >= _NEGLIGIBLE for answer in answers),
            notes=narrowed.notes,
        )

    def ask_all(self, texts: Sequence[str], within: Sequence[Sequence[str]] | None) -> Iterator[Answers]:
        """A question that cannot be asked gets no answers, and says why."""

        def ask(number: int) -> Answers:
            try:
                return self.ask(texts[number], within[number] if within else None)
            except InputError as error:
                return Answers(texts[number], "", False, [], problem=str(error))

        with (
            ThreadPoolExecutor(self.method.threads) as threads,
            progress.task("Answering", len(texts), "questions") as advance,
        ):
            # The first loads the models once, and here, where fetching them can show its progress.
            yield from map(ask, range(len(texts))[:1])
            advance(1)
            for _, answers in in_order(threads, ask, range(1, len(texts)), 4 * self.method.threads):
                advance(1)
                yield answers

    def retrieve(self, text: str, within: Sequence[str] | None = None) -> list[Sentence]:
        """What the method's first stage finds, best first."""
        narrowed = self._narrowed(text, within)
        return self.method.retrieve(self.understand(narrowed.text)[0], narrowed.allowed)

    def understand(self, text: str) -> tuple[Question, str | None]:
        """The question after any correction of its spelling, and that correction."""
        question = analyse(text)
        if suggestion := self.method.corrected(question):
            question = analyse(suggestion)
        return with_branch(self.snapshot, question), suggestion

    def _narrowed(self, text: str, within: Sequence[str] | None) -> Narrowed:
        allowed = self._allowed
        if within is not None:
            listed = self.snapshot.mask(self.snapshot.listed(within))
            allowed = listed if allowed is None else np.logical_and(listed, allowed)
        narrowed = narrow(self.snapshot, text, allowed)
        if narrowed.filters and not narrowed.text.strip():
            raise InputError("the question has only filters; say what you want to know, or use `search`")
        return narrowed

    def _analysis(self, question: Question) -> Analysis:
        [tags] = self.snapshot.tag([question.text], self.method.models.pipeline)
        return Analysis(list(question.terms), tags.tagged, tags.entities)


def _doubt(missing: list[str], answers: list[Answer]) -> str:
    if missing:
        return f"No document mentions {' or '.join(missing)}."
    if not answers:
        return "No passage has any of the words asked about."
    likely = answers[0].confidence >= CONFIDENT / 2
    return "The first passage may still hold one." if likely else "The collection probably holds none."
