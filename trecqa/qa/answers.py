"""From scored proposals to the few distinct answers that are shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from trecqa.qa.focus import Focus
from trecqa.qa.question import Form
from trecqa.qa.variants import are_variants
from trecqa.store.documents import Citation, Sentence
from trecqa.text.excerpts import Excerpt, excerpt, laid_out, window_at
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze
from trecqa.text.tags import Entity
from trecqa.text.windows import window

WEIGHED_BYTES = 250  # of the window by which an answer is pooled and verified, whatever size is shown


@dataclass(frozen=True, kw_only=True)
class Answer(Citation):
    answer: str  # a passage keeps the line breaks of its steps and code
    form: Form
    window: str  # `text[start:end]` of the document, with single spaces
    confidence: float  # the probability that the answer is right
    start: int
    end: int
    highlights: list[Span]  # the answer, by offsets in the window; none if it is the whole passage
    excerpt: Excerpt
    explanation: Mapping[str, float] | None  # each stage's score, if asked


@dataclass(frozen=True)
class Analysis:
    terms: list[str]
    tagged: str
    entities: tuple[Entity, ...]


@dataclass(frozen=True)
class Answers:
    question: str
    focus: str
    confident: bool  # if not, these are only the closest passages
    answers: list[Answer]
    explanation: Analysis | None = None  # of the question, if asked
    problem: str | None = None  # in a batch: why this question could not be asked
    suggestion: str | None = None  # the question as it was answered, if its spelling was corrected
    missing: list[str] = field(default_factory=list)  # its words that no document has
    doubt: str | None = None  # why no answer is confident, in a sentence
    shown: int = 0  # how many of the answers are worth a reader's time; the rest are guesses near 0%
    notes: list[str] = field(default_factory=list)  # how anything doubtful in its field filters was read


@dataclass(frozen=True)
class Proposal:
    sentence: Sentence
    core: Span  # what its window must hold, by offsets in the document
    form: Form
    frame: Span | None = None  # to fill evenly around the core, as the paper does, and not by sentences
    confidence: float = 0.0
    stages: Mapping[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return squeeze(self.sentence.document.text[slice(*self.core)])

    def window(self, limit: int) -> Span:
        document = self.sentence.document
        if self.frame:
            return window(document.text, self.core, limit, self.frame)
        return window_at(document.outline, self.core, limit)

    def extent(self) -> tuple[Form, Span]:
        """The answer itself. A sentence that leads into a list or code, or is code, does not stand alone."""
        outline = self.sentence.document.outline
        if self.form == "span":
            return self.form, self.core
        first, last = (
            outline.bounds[outline.sentence_at(self.core[0])],
            outline.bounds[outline.sentence_at(self.core[1] - 1)],
        )
        alone = outline.text[last[1] - 1] != ":" and outline.block_at(first[0]).kind != "code"
        return (
            ("sentence", (first[0], last[1]))
            if self.form == "sentence" and alone
            else ("passage", (0, len(outline.text)))
        )


def unmarked(answer: Answer) -> Answer:
    """As it is shown when it is only the closest passage."""
    return replace(answer, excerpt=Excerpt(answer.excerpt.text, []))


def choose(
    proposals: Iterable[Proposal], wanted: Focus | None, k: int, limit: int, explain: bool
) -> list[Answer]:
    """The first proposals that each add something: neither a variant of an earlier answer, nor inside its window.

    With no focus to tell variants by, only equal windows are duplicates.
    """
    answers: list[Answer] = []
    for proposal in proposals:
        if len(answers) == k:
            break
        docno, middle = proposal.sentence.document.docno, sum(proposal.core) / 2
        if any(answer.docno == docno and answer.start <= middle <= answer.end for answer in answers):
            continue
        if (
            wanted
            and proposal.form == "span"
            and any(
                are_variants(proposal.text, answer.answer, wanted)
                for answer in answers
                if answer.form == "span"
            )
        ):
            continue
        confidence = min([round(proposal.confidence, 4), *(answer.confidence for answer in answers)])
        answer = _answer(proposal, limit, confidence, explain)
        if answer.window and all(answer.window != earlier.window for earlier in answers):
            answers.append(answer)
    return answers


def _answer(proposal: Proposal, limit: int, confidence: float, explain: bool) -> Answer:
    document, (start, end) = proposal.sentence.document, proposal.window(limit)
    form, (first, last) = proposal.extent()
    first, last = max(start, first), min(end, last)
    text = laid_out(document.outline, start, end) if form == "passage" else squeeze(document.text[first:last])
    at = len(squeeze(document.text[start : first + 1])) - 1
    highlights = [] if form == "passage" else [(at, at + len(text))]
    return Answer(
        **document.cite(first),
        answer=text,
        form=form,
        window=squeeze(document.text[start:end]),
        confidence=confidence,
        start=start,
        end=end,
        highlights=highlights,
        excerpt=excerpt(document.outline, start, end, highlights),
        explanation=proposal.stages if explain else None,
    )
