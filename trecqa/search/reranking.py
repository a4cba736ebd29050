"""Reordering the top of a ranking with the cross-encoder."""

from dataclasses import replace

import numpy as np

from trecqa.index.weighting import FLOOR
from trecqa.models import ranker
from trecqa.search.scoring import Ranking, Scoring
from trecqa.search.snippets import shown_sentences
from trecqa.text.spacing import squeeze
from trecqa.text.windows import window

_PASSAGE_BYTES = 1000  # about what the ranker reads


def rerank(scoring: Scoring, text: str, ranking: Ranking, depth: int, k: int) -> Ranking:
    """The ranker's score is added to the score by words, so what it has not read stays below what it has."""
    top = ranking.units[:depth]
    if not len(top):
        return ranking
    models = scoring.models
    logits = ranker.load(models.ranker, models.device).scores(
        text, _passages(scoring, ranking.take(slice(depth)))
    )
    by_words = np.abs(ranking.scores - ranking.extras.get("meaning:", 0))[: len(top)].max()
    by_words = by_words if by_words > 2 * FLOOR else 1
    bonus = np.zeros(len(ranking.units))
    bonus[: len(top)] = (logits - logits.min()) * scoring.settings.rerank_weight * by_words
    ranking = replace(ranking, scores=ranking.scores + bonus, extras={**ranking.extras, "ranker:": bonus})
    return ranking.take(np.argsort(-ranking.scores, kind="stable")[:k])


def _passages(scoring: Scoring, ranking: Ranking) -> list[str]:
    snapshot, units = scoring.snapshot, ranking.units
    if scoring.level.name == "sentences":
        return [squeeze(sentence.raw) for sentence in snapshot.sentences(units)]
    passages, best = [], shown_sentences(snapshot.index, ranking)
    for document, sentence in zip(snapshot.documents(units), best, strict=True):
        start, end = (
            window(document.text, document.bounds[sentence], _PASSAGE_BYTES) if document.bounds else (0, 0)
        )
        passages.append(squeeze(f"{document.title} {document.text[start:end]}"))
    return passages
