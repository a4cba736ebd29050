"""What the standing topics report. Each record is what `--json` prints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    name: str
    words: str
    method: str
    sources: list[str]
    filters: str  # on fields; it watches only the documents that pass
    miss: float | None
    delivered: int
    waiting: int
    yes: int  # with the examples, and any other judgement of what was not delivered
    no: int
    precision: float | None  # of the deliveries that were judged
    terms: list[str]
    id: int  # never used again, though its name may be


@dataclass(frozen=True)
class Listing:
    topics: list[Summary]


@dataclass(frozen=True)
class Folded:
    docno: str
    title: str
    source: str
    date: str | None


@dataclass(frozen=True)
class Card:
    topic: str
    docno: str
    score: float
    title: str
    source: str
    date: str | None
    fields: dict[str, str]
    snippet: str
    highlights: list[tuple[int, int]]  # where the terms stand in the snippet
    reason: str  # `terms` and `nearest` as a phrase
    terms: list[str]  # the document's words that counted most
    nearest: str | None  # the docno of the most similar relevant example
    nearest_title: str | None
    nearest_present: bool  # whether that is in the collection
    duplicates: list[str]  # the docnos of its copies, which its judgement will cover
    folded: list[Folded]  # the same copies, with their titles
    digest: str  # of what is shown; given to `judge`, it keeps a later text from being judged unseen


@dataclass(frozen=True)
class Inbox:
    deliveries: list[Card]


@dataclass(frozen=True)
class Backlog:
    topic: str
    deliveries: list[Card]  # the best of the documents that are not judged
    remaining: int  # an estimate of the relevant ones among all those
    remaining_range: tuple[int, int]
    read: int  # how many of the documents that the topic watches are judged
    found: int  # and relevant
    unread: int
    found_at: list[int]  # for each relevant one, how many had been read with it
    stop: bool  # whether it is reasonable to stop
    advice: str  # that, and the estimate, in a sentence


@dataclass(frozen=True)
class Judgement:
    topic: str
    docno: str
    title: str
    relevant: bool
    digest: str
    present: bool  # false of a document that is gone, and of an example from outside


@dataclass(frozen=True)
class History:
    judgements: list[Judgement]


@dataclass(frozen=True)
class Added:
    topic: Summary
    matches: list[Card]  # the first of its backlog; none enters the inbox
    notes: list[str]  # how anything that might be a filter was read


@dataclass(frozen=True)
class Filtered:
    documents: int  # that were new to some topic
    delivered: dict[str, int]


@dataclass(frozen=True)
class Judged:
    topic: str
    docno: str
    relevant: bool | None
    before: bool | None  # the judgement that this one replaced


@dataclass(frozen=True)
class Split:
    topic: str
    docno: str


@dataclass(frozen=True)
class Step:
    docno: str
    score: float
    relevant: bool
    precision: float  # up to and with this delivery
    utility: int  # likewise: 2 for each yes, less 1 for each no


@dataclass(frozen=True)
class Progress:
    topic: str
    steps: list[Step]


@dataclass(frozen=True)
class ClassFigures:
    topic: str
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Validation:
    """How well each row was classified by a classifier that had not seen it."""

    folds: int
    accuracy: float  # the share of rows that got just the right topics
    micro_f1: float
    macro_f1: float
    classes: list[ClassFigures]


@dataclass(frozen=True)
class Imported:
    """A file of TREC topics gives only the names."""

    topics: list[str]
    rows: int = 0  # different texts with a label
    left_out: int = 0  # rows with no label or no text
    exclusive: bool = False  # each row had one label
    validation: Validation | None = None


@dataclass(frozen=True)
class ImportedJudgements:
    topic: str
    yes: int  # documents
    no: int
    changed: int  # of those, how many had the other judgement before
    unmatched: list[int]  # the lines of the rows that name no document, or not just one


@dataclass(frozen=True)
class Classified:
    output: str
    like: str  # the name of the labelled file whose classes were used
    rows: int
    counts: dict[str, int]  # rows by topic
