"""Pseudo-relevance feedback: the best matches are taken to be relevant, and their terms are added to the query."""

from dataclasses import dataclass

import numpy as np

from trecqa.index.levels import Level
from trecqa.index.ranking import Weights
from trecqa.index.units import TermPostings
from trecqa.index.weighting import BM25, bm25_idf
from trecqa.text.terms import STOP_STEMS
from trecqa.text.tokens import decode

_IDF_POWER = 1.5  # in a term's score


@dataclass(frozen=True)
class Feedback:
    """Set on CACM, Vaswani and SciFact, in the middle of a wide range that does about as well."""

    feedback_documents: int = 20
    feedback_terms: int = 100
    feedback_weight: float = 0.65  # the share of the expanded query that comes from feedback
    feedback_focus: float = 7.0  # a match counts as its share of the best score, to this power


def expand(level: Level, query: Weights, scores: np.ndarray, settings: Feedback) -> Weights:
    """Rocchio's method over BM25 weights, weighing each match by how near it comes to the best."""
    best = level.top(scores, settings.feedback_documents)
    tokens = level.stems(best)
    if not len(best) or not len(tokens.ids):
        return query
    owners, ids, tf = tokens.counts()
    match_weights = (scores[best] / scores[best[0]]) ** settings.feedback_focus
    df = level.df(tokens.words)
    tf_weights = BM25().unit_weights(level, TermPostings(best[owners], tf, df))
    term_scores = np.bincount(ids, match_weights[owners] * tf_weights)
    term_scores *= bm25_idf(df, level.count) ** _IDF_POWER * (df > 1)
    order = np.argsort(-term_scores, kind="stable")[: settings.feedback_terms + len(STOP_STEMS)]
    ranked = zip(decode(tokens.words[order]), term_scores[order].tolist(), strict=True)
    usable = [(term, score) for term, score in ranked if score and term not in STOP_STEMS]
    if not (added := dict(usable[: settings.feedback_terms])):
        return query
    share = min(settings.feedback_weight, 0.999)
    scale = share * sum(query.values()) / sum(added.values())
    return {
        term: (1 - share) * query.get(term, 0) + scale * added.get(term, 0) for term in {**query, **added}
    }
