"""Ranked units as cited hits."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from trecqa.index.ranking import Scorer
from trecqa.search.marks import Marker
from trecqa.search.paging import FoldedRanking
from trecqa.search.results import CopyLocation, Hit, SentenceHit
from trecqa.search.snippets import marked_snippet, shown_sentences
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence
from trecqa.text.excerpts import excerpt
from trecqa.text.tags import Tags


def document_hits(
    snapshot: Snapshot,
    ranks: FoldedRanking,
    marker: Marker,
    clauses: Sequence[np.ndarray] = (),
    explainer: Scorer | None = None,
) -> list[Hit]:
    """`clauses` are the spans of each phrase, pattern or exact text, one of which a hit shows if it can."""
    ranking, hits = ranks.ranking, []
    for unit, document, sentence, common in zip(
        ranking.units.tolist(),
        snapshot.documents(ranking.units),
        shown_sentences(snapshot.index, ranking, clauses),
        _common(snapshot, ranks, explainer),
        strict=True,
    ):
        (start, end), text, found = marked_snippet(document, sentence, marker)
        hits.append(
            Hit(
                **document.cite(start),
                **common,
                start=start,
                end=end,
                snippet=text,
                excerpt=excerpt(document.outline, start, end, found),
                highlights=found,
                by_meaning=unit in ranking.nearest,
            )
        )
    return hits


def sentence_hits(
    snapshot: Snapshot,
    ranks: FoldedRanking,
    sentences: Sequence[tuple[Sentence, Tags | None]],
    marker: Marker,
    fields: bool,
    explainer: Scorer | None,
) -> list[SentenceHit]:
    hits = []
    for (sentence, tags), common in zip(sentences, _common(snapshot, ranks, explainer), strict=True):
        marked = marker.mark(sentence.raw, tags)
        hits.append(
            SentenceHit(
                **sentence.document.cite(sentence.span[0]),
                **common,
                start=sentence.span[0],
                end=sentence.span[1],
                raw=sentence.raw,
                tagged=tags.tagged if tags and fields else None,
                entities=tags.entities if tags and fields else None,
                highlights=marked.highlights,
                matches=marked.matches,
            )
        )
    return hits


def _common(snapshot: Snapshot, ranks: FoldedRanking, explainer: Scorer | None) -> Iterator[dict[str, Any]]:
    """The score, explanation and copies of each hit."""
    ranking = ranks.ranking
    explanations: list[dict[str, float] | None] = [None] * len(ranking.units)
    if explainer:
        names = [*ranking.weights, *ranking.extras]
        shares = np.column_stack([explainer.shares(ranking.weights, ranking.units), *ranking.extras.values()])
        explanations = [
            {name: share for name, share in zip(names, row, strict=True) if share} for row in shares.tolist()
        ]
    for score, explanation, numbers in zip(ranking.scores.tolist(), explanations, ranks.copies, strict=True):
        copies = [CopyLocation(d.docno, d.source, d.member) for d in snapshot.documents(numbers)]
        yield {"score": score, "explanation": explanation, "copies": copies}
