"""The API's routes that find passages and documents. Each docstring is shown on the OpenAPI page."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from trecqa.ingest.health import Status
from trecqa.qa.answers import Answers
from trecqa.search.results import Hit, Results, SentenceHit
from trecqa.store.documents import Citation
from trecqa.web.parameters import (
    Ask,
    InQuery,
    Search,
    Sentences,
    Served,
    Show,
    Similar,
    SimilarText,
    number_of,
)
from trecqa.web.replies import reply

router = APIRouter()


@dataclass(frozen=True, kw_only=True)
class ShownDocument(Citation):
    text: str
    digest: str  # for a judgement of this very text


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
    with collection.snapshot() as snapshot:
        number_of(snapshot, given.docno)
    return reply(collection.similar(given.docno, given.k))


@router.post("/similar", response_model=Results[Hit])
def similar_to_text(collection: Served, given: SimilarText) -> Response:
    """Find the documents nearest to a text."""
    return reply(collection.similar(text=given.text, k=given.k))


@router.get("/show", response_model=ShownDocument)
def show(collection: Served, given: InQuery[Show]) -> Response:
    """Give a document as it is stored."""
    with collection.snapshot() as snapshot:
        [found] = snapshot.documents([number_of(snapshot, given.docno)])
    return reply(ShownDocument(**found.cite(0), text=found.text, digest=found.digest))


@router.get("/status", response_model=Status)
def status(collection: Served) -> Response:
    """Say where the collection is and what it holds."""
    return reply(collection.status())
