"""The API's routes that find passages and documents. Each docstring is shown on the OpenAPI page."""

from dataclasses import dataclass
from itertools import pairwise

from fastapi import APIRouter, Response

from trecqa.ingest.health import Status
from trecqa.options import SearchOptions
from trecqa.qa.answers import Answers
from trecqa.search.engine import Engine
from trecqa.search.results import Hit, Results, SentenceHit
from trecqa.text.sentences import Span
from trecqa.viewing.parts import Shown, shown
from trecqa.web.parameters import (
    Ask,
    InQuery,
    Marks,
    Search,
    Sentences,
    Served,
    Show,
    Similar,
    SimilarText,
    stored,
)
from trecqa.web.replies import reply

_AT_ONCE = 200  # sentences marked in one go: in a text without spaces, the time grows with the square

router = APIRouter()


@dataclass(frozen=True)
class Highlights:
    highlights: list[Span]  # by offsets in the document's text


@router.get("/ask", response_model=Answers)
def ask(collection: Served, given: InQuery[Ask]) -> Response:
    """Answer a question with cited windows of text."""
    return reply(collection.ask(given.q, **given.options()))


@router.get("/search", response_model=Results[Hit])
def search(collection: Served, given: InQuery[Search]) -> Response:
    """Rank documents, by plain words or the query language."""
    return reply(collection.search(given.q, **given.options()))


@router.get("/sentences", response_model=Results[SentenceHit])
def sentences(collection: Served, given: InQuery[Sentences]) -> Response:
    """Rank sentences. A query with tags but no words first finishes tagging, which can take minutes."""
    return reply(collection.sentences(given.q, **given.options()))


@router.get("/similar", response_model=Results[Hit])
def similar(collection: Served, given: InQuery[Similar]) -> Response:
    """Find the documents nearest to another, scored from 0 to 1."""
    stored(collection, given.docno)
    return reply(collection.similar(given.docno, given.k))


@router.post("/similar", response_model=Results[Hit])
def similar_to_text(collection: Served, given: SimilarText) -> Response:
    """Find the documents nearest to a text."""
    return reply(collection.similar(text=given.text, k=given.k))


@router.get("/show", response_model=Shown)
def show(collection: Served, given: InQuery[Show]) -> Response:
    """Give a document, or a part of it, with its outline and its blocks."""
    return reply(shown(stored(collection, given.docno), given.section, given.page, given.start, given.end))


@router.get("/marks", response_model=Highlights)
def marks(collection: Served, given: InQuery[Marks]) -> Response:
    """Give every place in a document that a search would mark."""
    document, options = stored(collection, given.docno), SearchOptions(literal=given.literal, meaning=False)
    with collection.snapshot() as snapshot:
        marker = Engine(snapshot, snapshot.index.documents, collection.models, options).marker(given.q)
    edges = [0, *(start for start, _ in document.bounds[_AT_ONCE::_AT_ONCE]), len(document.text)]
    highlights = []
    for at, until in pairwise(edges):
        found = marker.mark(document.text[at:until]).highlights
        highlights += [(at + start, at + end) for start, end in found]
    return reply(Highlights(highlights))


@router.get("/status", response_model=Status)
def status(collection: Served) -> Response:
    """Say where the collection is and what it holds."""
    return reply(collection.status())
