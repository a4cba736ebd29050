"""Reordering the top of a ranking with the cross-encoder."""

from dataclasses import replace

import numpy as np

from trecqa.models import ranker
from trecqa.models.names import Models
from trecqa.search.passages import best_sentences
from trecqa.search.ranking import Ranking, Searcher
from trecqa.text.spacing import squeeze
from trecqa.text.windows import window

_PASSAGE_BYTES = 1000  # about what the ranker reads


def rerank(searcher: Searcher, models: Models, text: str, ranking: Ranking, k: int) -> Ranking:
    """The ranker's opinion is added to the score by words, so what it has not read stays below what it has."""
    top = ranking.units[: searcher.settings.rerank_depth]
    if not len(top):
        return ranking
    logits = ranker.load(models.ranker, models.device).scores(text, _passages(searcher, top, ranking))
    by_words = (ranking.scores - ranking.extras.get("meaning:", 0))[: len(top)].max() or 1
    bonus = np.zeros(len(ranking.units))
    bonus[: len(top)] = (logits - logits.min()) * searcher.settings.rerank_weight * by_words
    order = np.argsort(-(ranking.scores + bonus), kind="stable")[:k]
    extras = {name: shares[order] for name, shares in {**ranking.extras, "ranker:": bonus}.items()}
    return replace(ranking, units=ranking.units[order], scores=(ranking.scores + bonus)[order], extras=extras)


def _passages(searcher: Searcher, units: np.ndarray, ranking: Ranking) -> list[str]:
    snapshot = searcher.snapshot
    if searcher.level.name == "sentences":
        return [squeeze(sentence.raw) for sentence in snapshot.sentences(units)]
    passages = []
    best = best_sentences(snapshot.index, units, ranking.weights)
    best = list(map(ranking.nearest.get, units.tolist(), best))
    for document, sentence in zip(snapshot.documents(units), best, strict=True):
        start, end = (
            window(document.text, document.bounds[sentence], _PASSAGE_BYTES) if document.bounds else (0, 0)
        )
        passages.append(squeeze(f"{document.title} {document.text[start:end]}"))
    return passages
