"""One query's ranking to any depth, and what in a text matched it."""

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
from trecqa.search.marks import ExactText, Marker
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
        """What the tree asks for. Its masks do not follow later tagging, so scoring matches afresh."""
        return self.query.tree and self.matcher.match(self.query.tree)

    @property
    def reads_tags(self) -> bool:
        return bool(self.match and self.matcher.reads_tags)

    def rank(self, k: int) -> Ranking:
        if not self.options.rerank:
            return self._best(k)
        from trecqa.search.reranking import rerank

        text = squeeze(self.query.narrowed.text.encode(errors="replace").decode())
        lists = [] if self.query.listed is None else [self.query.listed]
        depth = settings_of(self.options, lists).rerank_depth
        return rerank(self.scoring, text, self._best(max(k, depth)), depth, k)

    def _best(self, k: int) -> Ranking:
        """Sentences whose tags are not indexed are taken to match, and tagged for as long as any ranks high."""
        scores = self._scores()
        units, batch = scores.top(self.level, k), max(k, 32)
        if not self.reads_tags:
            return scores.ranking(units)
        # Feedback reads the best matches by their words alone, so it must know them all.
        needs_all = self.options.expand and self._by_text is None
        with progress.task("Tagging", 0, "sentences") as advance:
            while True:
                untagged = scores.matched & self.matcher.untagged
                if not (untagged if needs_all else untagged[units]).any():
                    return scores.ranking(units)
                spans = scores.only(untagged).top(self.level, batch)
                self._tag_batch(spans)
                advance(len(spans))
                scores, batch = self._scores(), min(2 * batch, _AT_ONCE)
                units = scores.top(self.level, k)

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
            scores = self._with_exact(scores)
        scores = self.scoring.with_final(scores)
        if query.listed is None or self._allowed is None:
            return scores
        # Every listed document keeps a rank, and equals keep their order.
        places = np.zeros(self.level.size)
        places[query.listed] = np.linspace(FLOOR, FLOOR / 2, len(query.listed))
        return replace(scores, matched=self._allowed).plus({"listed:": places * self._allowed})

    def _with_exact(self, scores: UnitScores) -> UnitScores:
        """Beside plain words an exact text is a match of its own. Under a tree it only moves matches up."""
        boosts = exact_boosts(self.level, self.query.exact_matches, self.query.exact_share)
        if (allowed := scores.matched if self.query.tree else self._allowed) is not None:
            boosts *= allowed
        scale = max(scores.total.max(initial=0) - scores.total.min(initial=0), 1)
        return replace(scores, matched=scores.matched | (boosts > 0)).plus({"exact:": boosts * scale})

    def _by_tree(self) -> UnitScores:
        """The matches of the tree, among those of the rest of the query if there is any."""
        if not (match := self.matcher.match(self.query.tree)):
            return UnitScores({}, np.zeros(self.level.size), np.zeros(self.level.size, bool))
        mask = match.possible if self._allowed is None else match.possible & self._allowed
        scores = self._by_text or replace(self.scoring.by_terms(match.terms, mask), matched=mask)
        scores = self.scoring.with_tags(scores, match)
        return replace(scores, total=scores.total + FLOOR).only(mask & scores.matched)

    def untagged_matches(self, ranking: Ranking) -> np.ndarray:
        """The sentences that are taken to match because they have no tags yet."""
        if not self.reads_tags:
            return np.empty(0, int)
        return np.flatnonzero(ranking.matched & self.matcher.untagged)

    def tag(self, spans: np.ndarray) -> None:
        with progress.task("Tagging", len(spans), "sentences") as advance:
            for some in _batches(spans):
                self._tag_batch(some)
                advance(len(some))

    def _tag_batch(self, spans: np.ndarray) -> None:
        tags = self.snapshot.tags(self.snapshot.sentences(spans), self.models.pipeline)
        self.matcher.tags.add(spans, tags)

    def sentences(self, spans: np.ndarray, with_tags: bool = False) -> Iterator[tuple[Sentence, Tags | None]]:
        """Each with its tags, if they are asked for or the query needs them."""
        added = self.matcher.tags.added if self.reads_tags else {}
        with_tags = with_tags or self.reads_tags or bool(self.query.whoosh and self.query.whoosh.reads_tags)
        for some in _batches(spans):
            sentences = dict(zip(some.tolist(), self.snapshot.sentences(some), strict=True))
            wanted = [span for span in sentences if span not in added] if with_tags else []
            found = self.snapshot.tags([sentences[span] for span in wanted], self.models.pipeline)
            tags = dict(zip(wanted, found, strict=True))
            yield from ((sentence, added.get(span, tags.get(span))) for span, sentence in sentences.items())

    def marker(self, ranking: Ranking) -> Marker:
        """Any word that is scored is marked, unless the query has it only in a phrase or a pattern."""
        exact = [ExactText(found.exact.pattern) for found in self.query.exact_matches]
        if whoosh := self.query.whoosh:
            return Marker(whoosh.marked_stems, [*whoosh.marks, *(self.match.marks if self.match else ())])
        if not (match := self.match):
            return Marker(ranking.weights, exact=exact)
        bound = {*match.terms, *(stem for _, stems, _ in match.tag_matches for stem in stems)}
        stems = (ranking.weights.keys() - bound) | match.singles | query_terms(self.query.plain).keys()
        return Marker(stems, match.marks, exact)

    def clauses(self) -> list[np.ndarray]:
        """The spans of each phrase, pattern and exact text. A snippet shows the span that is in most of these lists.

        So an exact text's spans are given twice, and those that define it once more.
        """
        clauses = list(self.match.spans) if self.match else []
        clauses += self.query.whoosh.spans() if self.query.whoosh else []
        for found in self.query.exact_matches:
            is_label = self.snapshot.index.roles[found.spans] >= Role.HEADING  # it shows nothing but itself
            clauses += [found.spans, found.spans, found.spans[(found.defining > 0) & ~is_label]]
        return clauses


def _batches(spans: np.ndarray) -> Iterator[np.ndarray]:
    return (spans[at : at + _AT_ONCE] for at in range(0, len(spans), _AT_ONCE))
