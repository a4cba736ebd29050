"""One query under way: its ranking to any depth, and what in a text matched it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from trecqa import progress
from trecqa.index.ranking import query_terms
from trecqa.index.structure import Role
from trecqa.index.weighting import FLOOR
from trecqa.search.interpreting import ParsedQuery
from trecqa.search.marks import Letters, Marker
from trecqa.search.scanning import exact_boosts
from trecqa.search.scoring import Ranking, Scoring, UnitScores, settings_of
from trecqa.store.documents import Sentence
from trecqa.text.spacing import squeeze
from trecqa.text.tags import Tags

if TYPE_CHECKING:
    from trecqa.search.clauses import ClauseMatch
    from trecqa.search.tree_matching import TreeMatcher

_AT_ONCE = 2000  # sentences that are read or tagged; a few seconds


class Retriever:
    def __init__(self, scoring: Scoring, query: ParsedQuery) -> None:
        self.scoring, self.query, self.options = scoring, query, scoring.options
        self.snapshot, self.level, self.models = scoring.snapshot, scoring.level, scoring.models
        allowed = query.narrowed.allowed
        self._allowed = None if allowed is None else self.level.of_documents(allowed)

    @cached_property
    def matcher(self) -> "TreeMatcher":
        from trecqa.search.tree_matching import TreeMatcher

        return TreeMatcher(
            self.snapshot, self.level, self.query, self.models.pipeline, self.options.descendants
        )

    @cached_property
    def match(self) -> "ClauseMatch | None":
        """Its masks are those of the first time that it is asked for."""
        return self.query.tree and self.matcher.match(self.query.tree)

    @property
    def reads_tags(self) -> bool:
        return bool(self.match and self.matcher.reads_tags)

    def rank(self, k: int) -> Ranking:
        if not self.options.rerank:
            return self._best(k)
        from trecqa.search.reranking import rerank

        text = squeeze(self.query.narrowed.text.encode(errors="replace").decode())
        depth = settings_of(
            self.options, [] if self.query.listed is None else [self.query.listed]
        ).rerank_depth
        return rerank(self.scoring, text, self._best(max(k, depth)), depth, k)

    def _best(self, k: int) -> Ranking:
        """Sentences whose tags are not indexed are taken to match, and tagged for as long as any ranks high."""
        scores = self._scores()
        units, batch = scores.top(self.level, k), max(k, 32)
        if not self.reads_tags:
            return scores.ranking(units)
        # Feedback reads the best matches by their words alone, so it must know them all.
        all_count = self.options.expand and self._by_text is None
        with progress.task("Tagging", 0, "sentences") as advance:
            while (unknown := scores.matched & self.matcher.untagged)[
                slice(None) if all_count else units
            ].any():
                spans = scores.only(unknown).top(self.level, batch)
                self._learn(spans)
                advance(len(spans))
                scores, batch = self._scores(), min(2 * batch, _AT_ONCE)
                units = scores.top(self.level, k)
        return scores.ranking(units)

    @cached_property
    def _by_text(self) -> UnitScores | None:
        """By a Whoosh query or plain words. None if there is only a tree."""
        scoring, query = self.scoring, self.query
        if query.whoosh:
            return scoring.by_whoosh(query.whoosh, self._allowed)
        if not query.tree:
            return scoring.by_words_and_meaning(query.plain, self._allowed)
        return scoring.by_words(query.plain, self._allowed) if query_terms(query.plain) else None

    def _scores(self) -> UnitScores:
        query = self.query
        scores = self._by_tree() if query.tree else self._by_text
        assert scores
        if query.exact_matches:
            allowed = scores.matched if query.tree else True if self._allowed is None else self._allowed
            boosts = exact_boosts(self.level, query.exact_matches, query.exact_share) * allowed
            scale = max(scores.total.max(initial=0) - scores.total.min(initial=0), 1)
            scores = replace(scores, matched=scores.matched | (boosts > 0)).plus({"exact:": boosts * scale})
        scores = self.scoring.finished(scores)
        if query.listed is None or self._allowed is None:
            return scores
        # Every listed document keeps a rank, and equals keep their order.
        places = np.zeros(self.level.size)
        places[query.listed] = np.linspace(FLOOR, FLOOR / 2, len(query.listed))
        return replace(scores, matched=self._allowed).plus({"listed:": places * self._allowed})

    def _by_tree(self) -> UnitScores:
        """The matches of the tree, among those of the rest of the query if there is any."""
        if not (match := self.matcher.match(self.query.tree)):
            return UnitScores({}, np.zeros(self.level.size), np.zeros(self.level.size, bool))
        mask = match.possible if self._allowed is None else match.possible & self._allowed
        scores = self._by_text or replace(self.scoring.by_terms(match.terms, mask), matched=mask)
        scores = self.scoring.with_tags(scores, match)
        return replace(scores, total=scores.total + FLOOR).only(mask & scores.matched)

    def in_doubt(self, ranking: Ranking) -> np.ndarray:
        """The sentences that are taken to match because they have no tags yet."""
        assert ranking.matched is not None
        return (
            np.flatnonzero(ranking.matched & self.matcher.untagged) if self.reads_tags else np.empty(0, int)
        )

    def tag(self, spans: np.ndarray) -> None:
        with progress.task("Tagging", len(spans), "sentences") as advance:
            for some in _batches(spans):
                self._learn(some)
                advance(len(some))

    def _learn(self, spans: np.ndarray) -> None:
        self.matcher.tags.learn(
            spans, self.snapshot.tags(self.snapshot.sentences(spans), self.models.pipeline)
        )

    def read(self, spans: np.ndarray, with_tags: bool) -> Iterator[tuple[Sentence, Tags | None]]:
        learned = self.matcher.tags.learned if self.reads_tags else {}
        with_tags = with_tags or self.reads_tags or bool(self.query.whoosh and self.query.whoosh.reads_tags)
        for some in _batches(spans):
            sentences = dict(zip(some.tolist(), self.snapshot.sentences(some), strict=True))
            wanted = [span for span in sentences if span not in learned] if with_tags else []
            found = self.snapshot.tags([sentences[span] for span in wanted], self.models.pipeline)
            tags = dict(zip(wanted, found, strict=True))
            yield from ((sentence, learned.get(span, tags.get(span))) for span, sentence in sentences.items())

    def marker(self, ranking: Ranking) -> Marker:
        """Any word that is scored is marked, unless the query has it only in a phrase or a pattern."""
        exact = [Letters(found.exact.pattern) for found in self.query.exact_matches]
        if self.query.whoosh:
            singles, marks = self.query.whoosh.marks
            return Marker(singles, [*marks, *(self.match.marks if self.match else ())])
        if not (match := self.match):
            return Marker(ranking.weights, exact=exact)
        bound = {*match.terms, *(stem for _, stems, _ in match.tag_matches for stem in stems)}
        stems = (ranking.weights.keys() - bound) | match.singles | query_terms(self.query.plain).keys()
        return Marker(stems, match.marks, exact)

    def clauses(self) -> list[np.ndarray]:
        """The spans of each phrase, pattern and exact text; and again those that define an exact text."""
        clauses = list(self.match.spans) if self.match else []
        clauses += self.query.whoosh.spans() if self.query.whoosh else []
        for found in self.query.exact_matches:
            is_label = self.snapshot.index.roles[found.spans] >= Role.HEADING  # it shows nothing but itself
            clauses += [found.spans, found.spans, found.spans[(found.defining > 0) & ~is_label]]
        return clauses


def _batches(spans: np.ndarray) -> Iterator[np.ndarray]:
    return (spans[at : at + _AT_ONCE] for at in range(0, len(spans), _AT_ONCE))
