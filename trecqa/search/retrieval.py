"""One query under way: its ranking to any depth, and what in a text matched it."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from trecqa import progress
from trecqa.index.layout import Role
from trecqa.index.ranking import query_terms
from trecqa.models.names import Models
from trecqa.search.interpreting import Query
from trecqa.search.marks import Letters, Marker
from trecqa.search.ranking import Ranking, Searcher
from trecqa.search.scanning import lift
from trecqa.store.documents import Sentence
from trecqa.text.spacing import squeeze
from trecqa.text.tags import Tags

if TYPE_CHECKING:
    from trecqa.search.matches import Match
    from trecqa.search.matching import Matcher

_AT_ONCE = 2000  # sentences that are read or tagged


class Retrieval:
    def __init__(self, searcher: Searcher, query: Query, models: Models, rerank: bool) -> None:
        self.searcher, self.query = searcher.within(query.narrowed.allowed), query
        self.snapshot, self.level, self.models, self.rerank = (
            searcher.snapshot,
            searcher.level,
            models,
            rerank,
        )
        self._lift = lift(self.level, query.sightings, query.focus) if query.sightings else None

    @cached_property
    def matcher(self) -> "Matcher":
        from trecqa.search.matching import Matcher

        return Matcher(self.snapshot, self.level, self.query, self.models.pipeline, self.searcher.descendants)

    @cached_property
    def match(self) -> "Match | None":
        """Its masks are those of the first time that it is asked for."""
        return self.query.tree and self.matcher.match(self.query.tree)

    @property
    def reads_tags(self) -> bool:
        return bool(self.match and self.matcher.reads_tags)

    def rank(self, k: int) -> Ranking:
        searcher, query = self.searcher, self.query
        depth = max(k, searcher.settings.rerank_depth) if self.rerank else k
        if query.tree:
            ranking = searcher.by_tree(
                query.tree, query.plain, depth, self.models.pipeline, self.matcher, self._lift
            )
        else:
            ranking = searcher.by_words(query.plain, depth, self._lift)
        if not self.rerank:
            return ranking
        from trecqa.search.reranking import rerank

        text = squeeze(query.narrowed.text.encode(errors="replace").decode())
        return rerank(searcher, self.models, text, ranking, k)

    def in_doubt(self, ranking: Ranking) -> np.ndarray:
        """The sentences that are taken to match because they have no tags yet."""
        assert ranking.matched is not None
        return (
            np.flatnonzero(ranking.matched & self.matcher.untagged) if self.reads_tags else np.empty(0, int)
        )

    def tag(self, spans: np.ndarray) -> None:
        with progress.task("Tagging", len(spans), "sentences") as advance:
            for some in _batches(spans):
                tags = self.snapshot.tags(self.snapshot.sentences(some), self.models.pipeline)
                self.matcher.learn(some, tags)
                advance(len(some))

    def read(self, spans: np.ndarray, with_tags: bool) -> Iterator[tuple[Sentence, Tags | None]]:
        learned = self.matcher.tags.learned if self.reads_tags else {}
        for some in _batches(spans):
            sentences = dict(zip(some.tolist(), self.snapshot.sentences(some), strict=True))
            wanted = (
                [span for span in sentences if span not in learned] if with_tags or self.reads_tags else []
            )
            found = self.snapshot.tags([sentences[span] for span in wanted], self.models.pipeline)
            tags = dict(zip(wanted, found, strict=True))
            yield from ((sentence, learned.get(span, tags.get(span))) for span, sentence in sentences.items())

    def marker(self, ranking: Ranking) -> Marker:
        """Any word that is scored is marked, unless the query has it only in a phrase or a pattern."""
        exact = [Letters(found.exact.pattern) for found in self.query.sightings]
        if not (match := self.match):
            return Marker(ranking.weights, exact=exact)
        bound = {*match.terms, *(stem for _, stems, _ in match.tag_matches for stem in stems)}
        stems = (ranking.weights.keys() - bound) | match.singles | query_terms(self.query.plain).keys()
        return Marker(stems, match.marks, exact)

    def clauses(self) -> list[np.ndarray]:
        """The spans of each phrase, pattern and exact text; and again those that define an exact text."""
        clauses = list(self.match.spans) if self.match else []
        for found in self.query.sightings:
            is_label = (
                self.snapshot.index.roles[found.spans] >= Role.HEADING
            )  # which shows nothing but itself
            clauses += [found.spans, found.spans, found.spans[(found.defining > 0) & ~is_label]]
        return clauses


def _batches(spans: np.ndarray) -> Iterator[np.ndarray]:
    return (spans[at : at + _AT_ONCE] for at in range(0, len(spans), _AT_ONCE))
