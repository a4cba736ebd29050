"""The API's routes for standing topics and the inbox. Each docstring is shown on the OpenAPI page."""

from io import StringIO
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import Field

from trecqa.options import HITS
from trecqa.store import topics
from trecqa.topics import exporting
from trecqa.topics.records import Added, Backlog, Filtered, History, Inbox, Judged, Listing, Progress, Split
from trecqa.topics.standing import Expected
from trecqa.web.parameters import MAX_ITEMS, Docno, HowMany, InQuery, Parameters, Served, Sources
from trecqa.web.replies import reply

router = APIRouter()

_MEDIA_TYPES = {"csv": "text/csv", "ris": "application/x-research-info-systems"}


class OneTopic(Parameters):
    topic: str
    """The topic's name."""


class SomeTopics(Parameters):
    topic: str | None = None
    """Only this topic."""


class NewTopic(Parameters):
    name: str
    words: str = ""
    """What the topic is about."""
    examples: list[str] = Field([], max_length=MAX_ITEMS)
    """The docnos of relevant documents."""
    method: str | None = None
    """default, associative, margin or clusters."""
    sources: Sources = Field([])
    miss: float | None = Field(None, allow_inf_nan=False)
    """What a miss costs, where a wrong delivery costs 1."""


class TopicAndDocno(OneTopic):
    docno: Docno


class NewJudgement(TopicAndDocno):
    relevant: bool | None
    """true, false, or null to take a judgement back."""
    digest: str | None = None
    """That of the delivery or document that was shown, so that a later text is not judged unseen."""
    expected: Expected | None = None
    """The judgement that the document is thought to have now. If it has another, nothing is changed."""


class TopOfBacklog(OneTopic):
    k: HowMany = HITS


class Export(SomeTopics):
    format: exporting.Format = "csv"


class SomeJudgements(SomeTopics):
    docno: str | None = None
    """Only this document."""


@router.get("/topics", response_model=Listing)
def list_topics(collection: Served) -> Response:
    """List the topics, with their counts, precision and strongest terms."""
    return reply(collection.topics.list())


@router.post("/topics", response_model=Added)
def add_topic(collection: Served, given: NewTopic) -> Response:
    """Start a topic from words, examples or both, and show what it would have matched so far."""
    return reply(collection.topics.add(**given.model_dump()))


@router.delete("/topics")
def remove_topic(collection: Served, given: InQuery[OneTopic]) -> Response:
    """Drop a topic with its deliveries and judgements, for good."""
    collection.topics.remove(given.topic)
    return reply({"removed": [given.topic]})


@router.get("/progress", response_model=Progress)
def progress(collection: Served, given: InQuery[OneTopic]) -> Response:
    """Give a topic's judged deliveries in order, each with the precision and utility so far."""
    return reply(collection.topics.progress(given.topic))


@router.post("/filter", response_model=Filtered)
def filter_new(collection: Served) -> Response:
    """Deliver from the documents that were indexed since last time. No source is read."""
    return reply({**vars(collection.topics.filter()), "failed": []})  # only --refresh has failures


@router.get("/inbox", response_model=Inbox)
def inbox(collection: Served, given: InQuery[SomeTopics]) -> Response:
    """List the deliveries that are not judged yet."""
    return reply(collection.topics.inbox(given.topic))


@router.get("/backlog", response_model=Backlog)
def backlog(collection: Served, given: InQuery[TopOfBacklog]) -> Response:
    """List the best of all the documents that are not judged, with an estimate of the relevant ones left."""
    return reply(collection.topics.backlog(given.topic, given.k))


@router.get("/judgements", response_model=History)
def history(collection: Served, given: InQuery[SomeJudgements]) -> Response:
    """List the judgements that stand, by topic, latest first."""
    return reply(collection.topics.history(given.topic, given.docno))


@router.get("/export", response_class=Response)
def export(collection: Served, given: InQuery[Export]) -> Response:
    """Give the judged documents as a file, each with its fields and its verdict."""
    with collection.store.reading() as db:
        exporting.write(db, topics.load(db, given.topic), file := StringIO(), given.format)
    name = quote(f"{given.topic or 'judgements'}.{given.format}", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(file.getvalue(), headers=headers, media_type=_MEDIA_TYPES[given.format])


@router.post("/judge", response_model=Judged)
def judge(collection: Served, given: NewJudgement) -> Response:
    """Record, change or take back the judgement of any document."""
    return reply(collection.topics.judge(**given.model_dump()))


@router.post("/split", response_model=Split)
def split(collection: Served, given: TopicAndDocno) -> Response:
    """Make a story of its own of a document that was folded with others."""
    return reply(collection.topics.split(given.topic, given.docno))
