"""What each unit scores for a query, part by part: words, feedback, synonyms, meaning and tags."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from trecqa.index.levels import Level
from trecqa.index.ranking import Scorer, Weights, query_terms
from trecqa.index.weighting import FLOOR
from trecqa.models.names import Models
from trecqa.options import SearchOptions
from trecqa.search.feedback import Feedback, expand
from trecqa.search.meaning import Fusion, Meaning, Nearness
from trecqa.settings import override
from trecqa.snapshot import Snapshot

if TYPE_CHECKING:
    from trecqa.search.clauses import ClauseMatch
    from trecqa.search.whoosh_query import WhooshQuery


@dataclass(frozen=True)
class SearchSettings(Fusion, Feedback):
    raw: float = 1.0  # the weights of the three sentence fields
    tagged: float = 1.0
    entities: float = 1.0
    rerank_depth: int = 30
    rerank_weight: float = 0.08  # of the best score by words, for each unit of the ranker's log-odds


def settings_of(options: SearchOptions, lists: Sequence[Sized] = ()) -> SearchSettings:
    """Given another system's lists to reorder, the ranker by default reads the whole of each."""
    defaults = SearchSettings(rerank_depth=max(map(len, lists))) if lists else SearchSettings()
    return override(defaults, options.settings)


@dataclass(frozen=True)
class Ranking:
    units: np.ndarray
    scores: np.ndarray
    weights: Weights  # of the stems, as scored
    matched: np.ndarray  # by unit of the level: whether it is allowed, and matches by its words
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)  # by hit: what else made up its score
    meaning: bool = False  # whether vectors took part
    # By each document that matches by meaning alone: the first sentence of its nearest passage.
    nearest: Mapping[int, int] = field(default_factory=dict)

    def take(self, places: np.ndarray | slice) -> "Ranking":
        extras = {name: shares[places] for name, shares in self.extras.items()}
        return replace(self, units=self.units[places], scores=self.scores[places], extras=extras)


@dataclass(frozen=True)
class UnitScores:
    """The arrays are by unit."""

    weights: Weights
    total: np.ndarray
    matched: np.ndarray
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)  # the parts of `total` that are no stem's
    nearness: Nearness | None = None
    positive: bool = True  # whether every match scores above zero, which Whoosh does not promise

    def plus(self, extras: Mapping[str, np.ndarray]) -> "UnitScores":
        return replace(self, total=sum(extras.values(), self.total), extras={**self.extras, **extras})

    def only(self, mask: np.ndarray) -> "UnitScores":
        return replace(self, total=self.total * mask, matched=self.matched & mask)

    def top(self, level: Level, k: int) -> np.ndarray:
        if self.positive:
            return level.top(self.total, k)
        units = np.flatnonzero(self.matched | (self.total != 0))
        _, order = np.unique(self.total[units], return_inverse=True)  # `top` keeps only scores above zero
        return units[level.top(order + 1.0, k, units)]

    def ranking(self, units: np.ndarray) -> Ranking:
        extras = {name: extra[units] for name, extra in self.extras.items()}
        nearest = self.nearness.nearest(units[~self.matched[units]]) if self.nearness else {}
        meaning = self.nearness is not None
        return Ranking(units, self.total[units], self.weights, self.matched, extras, meaning, nearest)


class Scoring:
    """Under one set of options. `allowed` is always a mask of the units, or None for all."""

    def __init__(self, snapshot: Snapshot, level: Level, models: Models, options: SearchOptions) -> None:
        self.snapshot, self.level, self.models, self.options = snapshot, level, models, options
        self.settings = settings_of(options)
        self.scorer = Scorer(level, snapshot.weighting(options.scheme))
        self._positive = self.scorer.weighting.positive
        with snapshot.vocabulary() as vocabulary:  # Whoosh scores only terms, and a concept is none
            self._has_concepts = bool(vocabulary) and self._positive

    @cached_property
    def _meaning(self) -> Meaning | None:
        options = self.options
        wanted = options.meaning and self.settings.meaning_weight and not options.weighting
        if not wanted or self.level.name != "documents":
            return None
        return Meaning.of(self.snapshot, self.models.device)

    @property
    def is_plain(self) -> bool:
        """Whether the scorer alone ranks plain words: no option, vocabulary or vector changes its ranking."""
        options = self.options
        if options.expand or options.rerank or options.literal or options.sources or self.settings.raw != 1:
            return False
        return self._positive and not (self._has_concepts or self._meaning)

    def by_words(self, text: str, allowed: np.ndarray | None) -> UnitScores:
        return self._with_synonyms(text, self.by_terms(query_terms(text), allowed), allowed)

    def by_words_and_meaning(self, text: str, allowed: np.ndarray | None) -> UnitScores:
        if not (nearness := self._meaning and self._meaning.near(text)):
            return self.by_words(text, allowed)
        terms, first, weight = query_terms(text), None, self.settings.meaning_weight
        if self.options.expand:
            words = self._scores(self.scorer.weigh(terms), allowed).total
            # Squared, since fused scores lie closer together than those for which feedback was set.
            first = (words + nearness.scores(words, allowed, weight)) ** 2
            weight = self.settings.meaning_expanded
        scores = self._with_synonyms(text, self.by_terms(terms, allowed, first), allowed)
        return replace(scores, nearness=nearness).plus(
            {"meaning:": nearness.scores(scores.total, allowed, weight)}
        )

    def by_terms(
        self, terms: Weights, allowed: np.ndarray | None, first: np.ndarray | None = None
    ) -> UnitScores:
        """Feedback reads the best units by the scores `first`, or else by the terms."""
        weights = self.scorer.weigh(terms)
        if self.options.expand and weights:
            first = self._scores(weights, allowed).total if first is None else first
            weights = expand(self.level, weights, first, self.settings)
        if self.settings.raw != 1:
            weights = {term: weight * max(self.settings.raw, FLOOR) for term, weight in weights.items()}
        return self._scores(weights, allowed)

    def by_whoosh(self, query: "WhooshQuery", allowed: np.ndarray | None) -> UnitScores:
        matched, total = query.scores()
        scores = UnitScores(
            dict.fromkeys(query.marked_stems, 0.0), total, matched, {"whoosh:": total}, positive=False
        )
        return scores if allowed is None else scores.only(allowed)

    def with_tags(self, scores: UnitScores, match: "ClauseMatch") -> UnitScores:
        """A tagged word or named entity scores as its words do, and a bare tag or type scores 1.

        So no score depends on how much of the collection is tagged.
        """
        extras: dict[str, np.ndarray] = {}
        for name, stems, mask in match.tag_matches:
            scored = self.scorer.scores(self.scorer.weigh(dict.fromkeys(stems, 1))) if stems else 1.0
            extras[f"{name}:"] = extras.get(f"{name}:", 0) + getattr(self.settings, name) * scored * mask
        shown = {stem: 0.0 for _, stems, _ in match.tag_matches for stem in stems}
        return replace(scores, weights=shown | dict(scores.weights)).plus(extras)

    def with_final(self, scores: UnitScores) -> UnitScores:
        """A Whoosh model may change each match's score in its `final` method."""
        if not (final := getattr(self.scorer.weighting, "final", None)):
            return scores
        total = final(self.level, scores.total, scores.matched)
        return replace(scores, total=total, extras={**scores.extras, "final:": total - scores.total})

    def _with_synonyms(self, text: str, scores: UnitScores, allowed: np.ndarray | None) -> UnitScores:
        if not self._has_concepts:
            return scores
        from trecqa.search.concepts import synonym_scores

        shown, extras = synonym_scores(
            self.snapshot, self.scorer, text, scores.weights, self.options.descendants
        )
        scores = scores.plus(extras)
        scores = replace(scores, weights=shown | dict(scores.weights), matched=scores.total > 0)
        return scores if allowed is None else scores.only(allowed)

    def _scores(self, weights: Weights, allowed: np.ndarray | None) -> UnitScores:
        total = self.scorer.scores(weights)
        matched = total > 0 if self._positive else self.level.holding(list(weights))
        scores = UnitScores(weights, total, matched, positive=self._positive)
        return scores if allowed is None else scores.only(allowed)
