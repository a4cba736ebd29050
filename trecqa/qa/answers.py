"""From scored proposals to the few distinct answers that are shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from trecqa.qa.focus import Focus
from trecqa.qa.variants import are_variants
from trecqa.store.documents import Citation, Sentence
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze
from trecqa.text.tags import Entity
from trecqa.text.windows import window


@dataclass(frozen=True, kw_only=True)
class Answer(Citation):
    answer: str
    window: str  # `text[start:end]` of the document, with single spaces
    confidence: float  # the probability that the answer is right
    start: int
    end: int
    highlights: list[Span]  # the answer, by offsets in the window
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
    confident: (
        bool  # if not, the collection probably holds no answer, and these are only the closest passages
    )
    answers: list[Answer]
    explanation: Analysis | None = None  # of the question, if asked
    problem: str | None = None  # in a batch: why this question could not be asked


@dataclass(frozen=True)
class Proposal:
    sentence: Sentence
    core: Span  # the answer, by offsets in the document
    frames: tuple[Span, ...]  # that its window may fill, from the inside out
    pinpoints: bool = True  # if not, the core only centres the window, and the whole window is the answer
    confidence: float = 0.0
    stages: Mapping[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return squeeze(self.sentence.document.text[slice(*self.core)])

    def window(self, limit: int) -> Span:
        return window(self.sentence.document.text, self.core, limit, *self.frames)


def choose(proposals: Iterable[Proposal], wanted: Focus, k: int, limit: int, explain: bool) -> list[Answer]:
    """The first proposals that each add something: neither a variant of an earlier answer, nor inside its window."""
    answers: list[Answer] = []
    given: list[str] = []
    for proposal in proposals:
        if len(answers) == k:
            break
        document, own = proposal.sentence.document, proposal.text if proposal.pinpoints else ""
        middle = sum(proposal.core) / 2
        if any(are_variants(own, earlier, wanted) for earlier in given) or any(
            answer.docno == document.docno and answer.start <= middle <= answer.end for answer in answers
        ):
            continue
        start, end = proposal.window(limit)
        text = squeeze(document.text[start:end])
        if not text or any(answer.window == text for answer in answers):
            continue
        first, last = proposal.core if proposal.pinpoints else (start, end)
        first, last = max(start, first), min(end, last)
        shown = squeeze(document.text[first:last])
        at = len(squeeze(document.text[start : first + 1])) - 1
        given.append(own)
        answers.append(
            Answer(
                **document.cite(first),
                answer=shown,
                window=text,
                confidence=min([round(proposal.confidence, 4), *(answer.confidence for answer in answers)]),
                start=start,
                end=end,
                highlights=[(at, at + len(shown))] if proposal.pinpoints else [],
                explanation=proposal.stages if explain else None,
            )
        )
    return answers
