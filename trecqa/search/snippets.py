"""The part of a document that shows best why it matched."""

from collections.abc import Container

from trecqa.store.documents import StoredDocument
from trecqa.text.excerpts import window_at
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze
from trecqa.text.terms import stem_spans
from trecqa.text.windows import densest

SNIPPET_BYTES = 250


def snippet(document: StoredDocument, sentence: int, terms: Container[str]) -> tuple[Span, str, list[Span]]:
    """A window on a sentence, its text with single spaces, and where the terms stand in that."""
    if not document.bounds:
        return (0, 0), "", []
    start, end = document.bounds[sentence]
    if (
        document.text[start:end] == document.title
        and document.outline.frame(start, SNIPPET_BYTES)[1] > end
        and document.bounds[sentence + 1 :]
    ):
        start, end = document.bounds[sentence + 1]  # a hit shows its title already
    if len(document.text[start:end].encode()) > SNIPPET_BYTES:
        first, last = densest(highlights(document.text[start:end], terms), SNIPPET_BYTES) or (0, 1)
        start, end = start + first, start + last
    start, end = window_at(document.outline, (start, end), SNIPPET_BYTES, fill=False)
    text = squeeze(document.text[start:end])
    return (start, end), text, highlights(text, terms)


def highlights(text: str, terms: Container[str]) -> list[Span]:
    return [(start, end) for term, start, end in stem_spans(text) if term in terms]
