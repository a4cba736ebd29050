"""What a search gives back."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from trecqa.store.documents import Citation
from trecqa.text.excerpts import Excerpt
from trecqa.text.sentences import Span
from trecqa.text.tags import Entity

AnyHit = TypeVar("AnyHit")


@dataclass(frozen=True)
class CopyLocation:
    docno: str
    source: str
    member: str


@dataclass(frozen=True, kw_only=True)
class Found(Citation):
    score: float
    start: int  # offsets in the document's text
    end: int
    highlights: list[Span]  # what matched, by offsets in the snippet or sentence
    explanation: dict[str, float] | None  # each term's share of the score, if asked
    copies: list[CopyLocation]  # the same text in other formats, which takes no rank of its own


@dataclass(frozen=True, kw_only=True)
class Hit(Found):
    snippet: str
    excerpt: Excerpt
    by_meaning: bool  # it has none of the query's words


@dataclass(frozen=True, kw_only=True)
class SentenceHit(Found):
    raw: str
    matches: list[Span]  # what is aligned and counted, by offsets in the sentence
    tagged: str | None  # None if the fields were not asked for
    entities: tuple[Entity, ...] | None


@dataclass(frozen=True)
class ConcordanceLine:
    """A match, between the parts of its sentence."""

    docno: str
    start: int  # offsets in the document's text
    end: int
    left: str
    match: str
    right: str


@dataclass(frozen=True)
class Count:
    text: str
    count: int
    documents: int


@dataclass(frozen=True)
class Results(Generic[AnyHit]):
    query: str
    hits: list[AnyHit]
    suggestion: str | None = None  # the query with its unknown words respelt
    total: int | None = None  # how many match by their words; `similar` has none
    total_is_exact: bool = True  # else it counts untagged sentences that may not match
    offset: int = 0
    next_offset: int | None = None  # that of the next page, if there is one
    meaning: bool = False  # whether vectors took part
    notes: list[str] = field(default_factory=list)  # how anything doubtful in the query was read
    concordance: list[ConcordanceLine] | None = None  # of sentences, if asked: the matches in these hits
    counts: list[Count] | None = None  # likewise, but of all the sentences that match
