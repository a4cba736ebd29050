"""The part of a document that shows best why it matched."""

from collections.abc import Iterable, Sequence

import numpy as np

from trecqa.index.levels import Index
from trecqa.index.passages import occurrences_in
from trecqa.index.ranking import Weights
from trecqa.index.structure import Role
from trecqa.search.marks import Marker
from trecqa.search.passages import best_sentences
from trecqa.search.scoring import Ranking
from trecqa.store.documents import StoredDocument
from trecqa.text.excerpts import window_at
from trecqa.text.sentences import Span
from trecqa.text.spacing import squeeze
from trecqa.text.windows import densest

SNIPPET_BYTES = 250


def snippet(document: StoredDocument, sentence: int, terms: Iterable[str]) -> tuple[Span, str, list[Span]]:
    """A window on a sentence, its text with single spaces, and where the terms stand in that."""
    return marked_snippet(document, sentence, Marker(terms))


def marked_snippet(document: StoredDocument, sentence: int, marker: Marker) -> tuple[Span, str, list[Span]]:
    if not document.bounds:
        return (0, 0), "", []
    core = _clause(document, sentence, marker) or _words(document, sentence, marker)
    start, end = window_at(document.outline, core, SNIPPET_BYTES, fill=False)
    text = squeeze(document.text[start:end])
    return (start, end), text, marker.mark(text).highlights


def _clause(document: StoredDocument, sentence: int, marker: Marker) -> Span | None:
    """The first phrase, pattern or exact text in a sentence. It may reach into a neighbour."""
    if not (marker.marks or marker.exact):
        return None
    start, end = document.bounds[sentence]
    first = document.bounds[max(sentence - 1, 0)][0]
    found = marker.mark(document.text[first : end + SNIPPET_BYTES]).clauses
    return next(((first + a, first + b) for a, b in found if first + a < end and first + b > start), None)


def _words(document: StoredDocument, sentence: int, marker: Marker) -> Span:
    """The sentence, or as much of it as fits and has most of the marked words."""
    start, end = document.bounds[sentence]
    if (
        document.text[start:end] == document.title
        and document.outline.frame(start, SNIPPET_BYTES)[1] > end
        and document.bounds[sentence + 1 :]
    ):
        start, end = document.bounds[sentence + 1]  # a hit shows its title already
    if len(document.text[start:end].encode()) <= SNIPPET_BYTES:
        return start, end
    first, last = densest(marker.mark(document.text[start:end]).highlights, SNIPPET_BYTES) or (0, 1)
    return start + first, start + last


def shown_sentences(index: Index, ranking: Ranking, clauses: Sequence[np.ndarray] = ()) -> list[int]:
    """For each ranked document, the number of the sentence to show: by its clauses, its meaning, or its words."""
    documents = ranking.units.tolist()
    shown = {**ranking.nearest, **_clause_sentences(index, ranking.units, clauses, ranking.weights)}
    if rest := [document for document in documents if document not in shown]:
        shown.update(zip(rest, best_sentences(index, np.array(rest), ranking.weights), strict=True))
    return [shown[document] for document in documents]


def _clause_sentences(
    index: Index, documents: np.ndarray, clauses: Sequence[np.ndarray], weights: Weights
) -> dict[int, int]:
    """For each document in which some clauses match, given by their spans: the sentence with most of the query."""
    if not (clauses and len(documents)):
        return {}
    spans, held = np.unique(np.concatenate([np.unique(own) for own in clauses]), return_counts=True)
    owners, numbers = index.locate(spans)
    kept = np.isin(owners, documents) & (numbers >= 0)
    spans, held, owners, numbers = spans[kept], held[kept], owners[kept], numbers[kept]
    by_words = np.zeros(len(spans))
    if (owners[1:] == owners[:-1]).any():
        found = occurrences_in(index, documents, list(weights))
        by_words = np.array(list(weights.values())) @ found.holding(len(weights), spans, spans)
    order = np.lexsort((-spans, by_words, index.roles[spans] < Role.HEADING, held))  # the best comes last
    return dict(zip(owners[order].tolist(), numbers[order].tolist(), strict=True))
