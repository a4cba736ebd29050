"""Ranking by a Whoosh weighting model. Whoosh's own searcher scores every posting, in Python."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from whoosh import query

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.units import TermPostings
from trecqa.index.whoosh.codec import Documents
from trecqa.index.whoosh.fields import WhooshFields
from trecqa.index.whoosh.opening import Searcher, reader_of


@dataclass(frozen=True, eq=False)
class WhooshWeighting:
    """A `WeightingModel` in the place of one of ours. A match may score zero, or less."""

    model: Any
    stored: Documents
    positive: ClassVar[bool] = False

    def searcher(self, level: Level) -> Searcher:
        return Searcher(reader_of(level, self.stored), self.model)

    def unit_weights(self, level: Level, postings: TermPostings) -> np.ndarray:
        searcher, field = self.searcher(level), WhooshFields.of(level).plain
        return np.concatenate(
            [[], *(matches(searcher, query.Term(field, term))[1] for term in postings.terms)]
        )

    def query_weights(self, level: Level, tf: np.ndarray, df: np.ndarray) -> np.ndarray:
        return tf

    def final(self, level: Level, scores: np.ndarray, matched: np.ndarray) -> np.ndarray:
        """The scores by unit, after the model's `final` has seen each match."""
        if not self.model.use_final:
            return scores
        searcher, units, scores = self.searcher(level), np.flatnonzero(matched), scores.copy()
        numbers = WhooshFields.of(level).units.searchsorted(units)
        pairs = zip(numbers.tolist(), scores[units].tolist(), strict=True)
        try:
            finals = [self.model.final(searcher, *pair) for pair in pairs]
        except Exception as error:  # a user's model may raise anything
            raise InputError(f"Whoosh cannot run {type(self.model).__name__}.final: {error!r}") from error
        scores[units] = _finite(finals, self.model)
        return scores


def matches(searcher: Searcher, clause: Any) -> tuple[np.ndarray, np.ndarray]:
    """Whoosh's number of every match, and its score."""
    numbers, scores = [], []
    try:
        # Without `needs_current`, Whoosh may choose a matcher that drops scores of zero or less.
        matcher = clause.matcher(searcher, searcher.context(needs_current=True))
        while matcher.is_active():
            numbers.append(matcher.id())
            scores.append(matcher.score())
            matcher.next()
    except Exception as error:  # a user's model or query may raise anything
        model = type(searcher.weighting).__name__
        raise InputError(f"Whoosh cannot run {type(clause).__name__} with {model}: {error!r}") from error
    return np.array(numbers, np.intp), _finite(scores, searcher.weighting)


def _finite(scores: list[float], model: Any) -> np.ndarray:
    with suppress(TypeError, ValueError):
        if np.isfinite(found := np.fromiter(scores, float)).all():
            return found
    raise InputError(f"{type(model).__name__} gave a score that is not a finite number")
