"""From a query to its best units."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from trecqa import progress
from trecqa.index.levels import Level
from trecqa.index.ranking import Scorer, Weights, query_terms
from trecqa.index.weighting import FLOOR, weighting
from trecqa.models.names import Models
from trecqa.search.feedback import Feedback, expand
from trecqa.search.fusion import Fusion, meaning_scores
from trecqa.search.meaning import Meaning, Nearness
from trecqa.snapshot import Snapshot

if TYPE_CHECKING:
    from trecqa.search.matching import Match, Matcher

_TAG_AT_ONCE = 2000  # sentences; a few seconds


@dataclass(frozen=True)
class SearchSettings(Fusion, Feedback):
    raw: float = 1.0  # the weights of the three sentence fields
    tagged: float = 1.0
    entities: float = 1.0
    rerank_depth: int = 30
    rerank_weight: float = 0.08  # of the best score by words, for each unit of the ranker's log-odds


@dataclass(frozen=True)
class Ranking:
    units: np.ndarray
    scores: np.ndarray
    weights: Weights  # of the stems, as scored
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)  # by hit: what else made up its score
    matched: np.ndarray | None = None  # by unit: whether it is allowed, and matches by its words
    meaning: bool = False  # whether vectors took part
    # By each document that matches by meaning alone: the first sentence of its nearest passage.
    nearest: Mapping[int, int] = field(default_factory=dict)


class Searcher:
    def __init__(
        self,
        snapshot: Snapshot,
        level: Level,
        scheme: str,
        settings: SearchSettings,
        expand: bool = False,
        descendants: bool = False,
        meaning: Models | None = None,
    ) -> None:
        """With `meaning`, plain words rank the documents of an embedded collection by their vectors too."""
        self.snapshot, self.level, self.settings, self.expand = snapshot, level, settings, expand
        self.descendants = descendants
        with snapshot.vocabulary() as vocabulary:
            self._has_concepts = bool(vocabulary)
        self.scorer = Scorer(level, weighting(scheme))
        self.allowed: np.ndarray | None = None
        wanted = meaning if level.name == "documents" and settings.meaning_weight else None
        # Copies share these, and a search may go deeper with the same words.
        self._meaning = vectors = cache(lambda: wanted and Meaning.of(snapshot, wanted.device))
        self._near = lru_cache(1)(lambda text: (found := vectors()) and found.near(text))

    @property
    def is_plain(self) -> bool:
        """Whether a ranking by words is just the scorer's."""
        if self.expand or self._has_concepts or self.allowed is not None or self.settings.raw != 1:
            return False
        return not self._meaning()

    def within(self, documents: np.ndarray | None) -> "Searcher":
        """One that finds only the units of a mask of documents."""
        narrowed = copy(self)
        narrowed.allowed = None if documents is None else self.level.of_documents(documents)
        return narrowed

    def by_words(self, text: str, k: int, lift: np.ndarray | None = None) -> Ranking:
        """`lift` is by unit, in multiples of the best score."""
        if nearness := self._near(text):
            weights, scores, extras, matched = self._fused_scores(text, nearness)
        else:
            weights, scores, extras = self._word_scores(text)
            matched = scores > 0
        if lift is not None:
            extras["exact:"] = _lifted(scores, lift if self.allowed is None else lift * self.allowed)
            scores, matched = scores + extras["exact:"], matched | (extras["exact:"] > 0)
        units = self.level.top(scores, k)
        shares = {name: extra[units] for name, extra in extras.items()}
        nearest = nearness.nearest(units[~matched[units]]) if nearness else {}
        return Ranking(units, scores[units], weights, shares, matched, bool(nearness), nearest)

    def by_tree(
        self,
        tree: Any,
        text: str,
        k: int,
        pipeline: str,
        matcher: "Matcher",
        lift: np.ndarray | None = None,
    ) -> Ranking:
        """The matches of a query tree that also have some of the plain words of `text`, if it has any.

        Sentences whose tags are not indexed are taken to match, and tagged for as long as any ranks high.
        """
        batch = max(k, 32)
        plain = self._word_scores(text) if query_terms(text) else None
        with progress.task("Tagging", 0, "sentences") as advance:
            while match := matcher.match(tree):
                mask = match.possible if self.allowed is None else match.possible & self.allowed
                if plain:
                    weights, scores, extras = plain
                    mask = mask & (scores > 0)
                else:
                    weights, extras = self._weigh(match.terms, mask), {}
                    scores = self._scores(weights, None)
                tag_scores = self._tag_scores(match)
                scores = (scores + sum(tag_scores.values()) + FLOOR) * mask
                if lift is not None:
                    tag_scores["exact:"] = _lifted(scores, lift * mask)
                    scores += tag_scores["exact:"]
                units = self.level.top(scores, k)
                unknown = mask & matcher.untagged & matcher.reads_tags
                # Feedback reads the best matches by their words alone, so it must know them all.
                if not unknown[slice(None) if self.expand and not plain else units].any():
                    stems = {stem: 0.0 for _, stems, _ in match.tag_matches for stem in stems}
                    shares = {name: extra[units] for name, extra in (extras | tag_scores).items()}
                    return Ranking(units, scores[units], stems | dict(weights), shares, mask)
                spans = self.level.top(scores * unknown, batch)
                matcher.learn(spans, self.snapshot.tags(self.snapshot.sentences(spans), pipeline))
                advance(len(spans))
                batch = min(2 * batch, _TAG_AT_ONCE)
        return Ranking(np.empty(0, int), np.empty(0), {}, matched=np.zeros(self.level.size, bool))

    def _fused_scores(
        self, text: str, nearness: Nearness
    ) -> tuple[Weights, np.ndarray, dict[str, np.ndarray], np.ndarray]:
        """As `_word_scores`, with meaning; and which documents match by their words."""
        related = nearness.related if self.allowed is None else nearness.related & self.allowed
        first, weight = None, self.settings.meaning_weight
        if self.expand:
            words = self._scores(self.scorer.weigh(query_terms(text)), self.allowed)
            # Squared, since fused scores lie closer together than those for which feedback was set.
            first = (words + meaning_scores(words, nearness, related, weight)) ** 2
            weight = self.settings.meaning_expanded
        weights, scores, extras = self._word_scores(text, first)
        extras["meaning:"] = meaning_scores(scores, nearness, related, weight)
        return weights, scores + extras["meaning:"], extras, scores > 0

    def _word_scores(
        self, text: str, first: np.ndarray | None = None
    ) -> tuple[Weights, np.ndarray, dict[str, np.ndarray]]:
        """The terms' weights, each unit's score, and the part of it that each concept's synonyms gave."""
        weights = self._weigh(query_terms(text), self.allowed, first)
        scores = self._scores(weights, self.allowed)
        if not self._has_concepts:
            return weights, scores, {}
        from trecqa.search.concepts import synonym_scores

        stems, extras = synonym_scores(self.snapshot, self.scorer, text, weights, self.descendants)
        scores += sum(extras.values()) * (1 if self.allowed is None else self.allowed)
        return stems | dict(weights), scores, extras

    def _weigh(self, terms: Weights, mask: np.ndarray | None, first: np.ndarray | None = None) -> Weights:
        """Feedback reads the best units by the scores `first`, or else by the terms."""
        weights = self.scorer.weigh(terms)
        if self.expand and weights:
            weights = expand(
                self.level, weights, self._scores(weights, mask) if first is None else first, self.settings
            )
        if self.settings.raw != 1:
            weights = {term: weight * max(self.settings.raw, FLOOR) for term, weight in weights.items()}
        return weights

    def _scores(self, weights: Weights, mask: np.ndarray | None) -> np.ndarray:
        scores = self.scorer.scores(weights)
        return scores if mask is None else scores * mask

    def _tag_scores(self, match: "Match") -> dict[str, np.ndarray]:
        """A tagged word or named entity scores as its words do, and a bare tag or type scores 1.

        So no score depends on how much of the collection is tagged.
        """
        extras: dict[str, np.ndarray] = {}
        for name, stems, mask in match.tag_matches:
            worth = self.scorer.scores(self.scorer.weigh(dict.fromkeys(stems, 1))) if stems else 1.0
            extras[f"{name}:"] = extras.get(f"{name}:", 0) + getattr(self.settings, name) * worth * mask
        return extras


def _lifted(scores: np.ndarray, lift: np.ndarray) -> np.ndarray:
    return lift * max(scores.max(initial=0), 1)
