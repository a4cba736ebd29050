"""Searching, from a query's text to a page of cited hits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.ranking import query_terms
from trecqa.models.names import Models
from trecqa.options import Query, SearchOptions, SentenceOptions
from trecqa.search import concordance
from trecqa.search.citing import document_hits, sentence_hits
from trecqa.search.filters import Narrowed
from trecqa.search.interpreting import ParsedQuery, interpret, requiring
from trecqa.search.marks import Marker
from trecqa.search.paging import FoldedRanking, folded
from trecqa.search.results import AnyHit, Hit, Results, SentenceHit
from trecqa.search.retriever import Retriever
from trecqa.search.scoring import Scoring
from trecqa.snapshot import Snapshot
from trecqa.text.terms import words
from trecqa.text.tokens import decode

_TAGGED_FOR_TOTAL = 300  # sentences, about a second's work. With more untagged, the total is an upper bound.


class Engine:
    """Runs queries on one level of one commit, under one set of options."""

    def __init__(self, snapshot: Snapshot, level: Level, models: Models, options: SearchOptions) -> None:
        if options.literal and options.expand:
            raise InputError("a literal search cannot be expanded; leave out --expand or --literal")
        self.snapshot, self.level, self.options = snapshot, level, options
        self.scoring = Scoring(snapshot, level, models, options)
        self.within = snapshot.from_sources(options.sources) if options.sources else None
        self.entities = options.entities if isinstance(options, SentenceOptions) else ()
        self.explainer = self.scoring.scorer if options.explain else None

    def docnos(
        self, queries: Sequence[Query], lists: Sequence[Iterable[str]] | None = None
    ) -> list[list[tuple[str, float]]]:
        """For each query, the docno and score of its best documents. Copies are not folded.

        A text is read as plain words. With `lists`, each query reorders the docnos of its own.
        """
        docnos, offset, found = self.snapshot.index.docnos, self.options.offset, []
        with progress.task("Ranking", len(queries), "queries") as advance:
            for place, query in enumerate(queries):
                units, scores = self._best(query, None if lists is None else lists[place])
                found.append(list(zip(decode(docnos[units[offset:]]), scores[offset:].tolist(), strict=True)))
                advance(1)
        return found

    def documents(self, query: Query) -> Results[Hit]:
        retriever = self._retriever(query)
        page = self._page(retriever)
        marker = retriever.marker(page.ranking)
        hits = document_hits(self.snapshot, page, marker, retriever.clauses(), self.explainer)
        return self._results(query, retriever, page, hits)

    def sentences(self, query: Query) -> Results[SentenceHit]:
        options = self.options
        assert isinstance(options, SentenceOptions)
        retriever = self._retriever(query)
        page = self._page(retriever)
        untagged = retriever.untagged_matches(page.ranking)
        if len(untagged) and (options.count or len(untagged) <= _TAGGED_FOR_TOTAL):
            retriever.tag(untagged)
            page = self._page(retriever)
        marker = retriever.marker(page.ranking)
        sentences = list(retriever.sentences(page.ranking.units, with_tags=options.fields))
        hits = sentence_hits(self.snapshot, page, sentences, marker, options.fields, self.explainer)
        results = self._results(query, retriever, page, hits)
        if options.concordance:
            results = replace(results, concordance=concordance.lines(hits))
        if options.count:
            matches = (
                (sentence.document.docno, sentence.raw[start:end])
                for sentence, tags in retriever.sentences(np.flatnonzero(page.ranking.matched))
                for start, end in marker.mark(sentence.raw, tags).matches
            )
            results = replace(results, counts=concordance.counts(matches))
        return results

    def marker(self, query: Query) -> Marker:
        retriever = self._retriever(query)
        return retriever.marker(retriever.rank(1))

    def needs_all_tags(self, query: Query) -> bool:
        """Whether the query asks about tags, and has no words by which to choose the sentences to tag."""
        if all(segment.tags for segment in self.snapshot.index.segments):
            return False
        if isinstance(query, str) and not (self.entities or "tagged:" in query or "entities:" in query):
            return False
        retriever = self._retriever(query)
        if whoosh := retriever.query.whoosh:
            return whoosh.reads_tags
        match = retriever.match
        return bool(
            match and retriever.reads_tags and not match.has_words and not words(retriever.query.plain)
        )

    def _best(self, query: Query, docnos: Iterable[str] | None) -> tuple[np.ndarray, np.ndarray]:
        depth = self.options.offset + self.options.k
        if docnos is not None:
            listed = self.snapshot.listed(docnos)
            allowed = self.snapshot.mask(listed) & (True if self.within is None else self.within)
            parsed = replace(self._parsed(query, allowed, plain=True), listed=listed)
        elif isinstance(query, str) and self.scoring.is_plain:
            return self.scoring.scorer.best(query_terms(query), depth)  # all that a retriever would do
        else:
            parsed = self._parsed(query, self.within, plain=True)
        ranking = Retriever(self.scoring, parsed).rank(depth)
        return ranking.units, ranking.scores

    def _retriever(self, query: Query) -> Retriever:
        return Retriever(self.scoring, self._parsed(query, self.within))

    def _parsed(self, query: Query, within: np.ndarray | None, plain: bool = False) -> ParsedQuery:
        options = self.options
        if isinstance(query, str):
            if plain and not options.literal:
                return ParsedQuery(Narrowed(query, within), query)
            return interpret(self.snapshot, self.level, query, within, options.literal, self.entities)
        from trecqa.search.whoosh_query import WhooshQuery

        for name in "literal", "expand", "rerank":
            if getattr(options, name):
                raise InputError(f"{name} needs a query's text, and a Whoosh query has none")
        whoosh = WhooshQuery(self.snapshot, self.level, self.scoring.scorer.weighting, query)
        return requiring(ParsedQuery(Narrowed("", within), "", whoosh=whoosh), self.entities)

    def _page(self, retriever: Retriever) -> FoldedRanking:
        """Copies take up ranks, so it ranks deeper until the page is full, with one more to show if another follows."""
        depth = wanted = min(self.options.offset + self.options.k + 1, self.level.size + 1)
        while True:
            ranking = retriever.rank(depth)
            ranks = folded(self.snapshot, self.level, ranking)
            if len(ranks.copies) >= wanted or len(ranking.units) < depth:
                return ranks.page(self.options.offset, self.options.k)
            depth *= 3

    def _results(
        self, query: Query, retriever: Retriever, page: FoldedRanking, hits: list[AnyHit]
    ) -> Results[AnyHit]:
        return Results(
            str(query),
            hits,
            retriever.query.suggestion,
            total=int(np.count_nonzero(page.ranking.matched)),
            total_is_exact=not len(retriever.untagged_matches(page.ranking)),
            offset=self.options.offset,
            next_offset=page.next_offset,
            meaning=page.ranking.meaning,
            notes=retriever.query.narrowed.notes,
        )
