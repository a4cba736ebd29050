"""What a search gives back."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from trecqa.store.documents import Citation
from trecqa.text.excerpts import Excerpt
from trecqa.text.sentences import Span
from trecqa.text.tags import Entity

AnyHit = TypeVar("AnyHit")


@dataclass(frozen=True, kw_only=True)
class Found(Citation):
    score: float
    start: int  # offsets in the document's text
    end: int
    highlights: list[Span]  # the query's words, by offsets in the snippet or sentence
    explanation: dict[str, float] | None  # each term's share of the score, if asked


@dataclass(frozen=True, kw_only=True)
class Hit(Found):
    snippet: str
    excerpt: Excerpt
    by_meaning: bool = False  # it has none of the query's words


@dataclass(frozen=True, kw_only=True)
class SentenceHit(Found):
    raw: str
    tagged: str | None  # None if the fields were not asked for
    entities: tuple[Entity, ...] | None


@dataclass(frozen=True)
class Results(Generic[AnyHit]):
    query: str
    hits: list[AnyHit]
    suggestion: str | None = None  # the query with its unknown words respelt
    total: int = 0  # how many match by their words
    meaning: bool = False  # whether vectors took part
    notes: list[str] = field(default_factory=list)  # how anything doubtful in the query was read
