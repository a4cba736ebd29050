"""Searching, from a query's text to a page of cited hits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.ranking import query_terms
from trecqa.models.names import Models
from trecqa.options import SearchOptions, SentenceOptions
from trecqa.search import concordance
from trecqa.search.filters import Narrowed
from trecqa.search.hits import document_hits, sentence_hits
from trecqa.search.interpreting import Query, interpret
from trecqa.search.paging import Ranks, folded
from trecqa.search.ranking import Searcher, SearchSettings
from trecqa.search.results import AnyHit, Hit, Results, SentenceHit
from trecqa.search.retrieval import Retrieval
from trecqa.settings import override
from trecqa.snapshot import Snapshot
from trecqa.text.terms import words
from trecqa.text.tokens import decode

_TAGGED_FOR_TOTAL = 300  # sentences, about a second's work: with more in doubt, the total is an upper bound


class Engine:
    def __init__(self, snapshot: Snapshot, level: Level, models: Models, options: SearchOptions) -> None:
        if options.literal and options.expand:
            raise InputError("a literal search cannot be expanded; leave out --expand or --literal")
        self.snapshot, self.level, self.models, self.options = snapshot, level, models, options
        settings = override(SearchSettings(), options.settings)
        meaning = models if options.meaning and not (options.weighting or options.literal) else None
        self.within = snapshot.from_sources(options.sources) if options.sources else None
        self.searcher = Searcher(
            snapshot, level, options.scheme, settings, options.expand, options.descendants, meaning
        ).within(self.within)
        self.explainer = self.searcher.scorer if options.explain else None

    def docnos(self, texts: Sequence[str]) -> list[list[tuple[str, float]]]:
        """For each text, read as plain words, the docno and score of its best documents, copies and all."""
        options = self.options
        depth = options.offset + options.k
        if self.searcher.is_plain and not (options.rerank or options.literal):
            found = self.searcher.scorer.best(list(map(query_terms, texts)), depth)
        else:
            rankings = (self._retrieval(text, plain=not options.literal).rank(depth) for text in texts)
            found = ((ranking.units, ranking.scores) for ranking in rankings)
        docnos, page = self.snapshot.index.docnos, slice(options.offset, None)
        return [
            list(zip(decode(docnos[units[page]]), scores[page].tolist(), strict=True))
            for units, scores in found
        ]

    def documents(self, text: str) -> Results[Hit]:
        retrieval = self._retrieval(text)
        page = self._page(retrieval)
        marker = retrieval.marker(page.ranking)
        hits = document_hits(self.snapshot, page, marker, retrieval.clauses(), self.explainer)
        return self._results(text, retrieval, page, hits)

    def sentences(self, text: str, entities: Sequence[str], fields: bool) -> Results[SentenceHit]:
        options = self.options
        assert isinstance(options, SentenceOptions)
        retrieval = self._retrieval(text, entities)
        page = self._page(retrieval)
        if len(doubtful := retrieval.in_doubt(page.ranking)) and (
            options.count or len(doubtful) <= _TAGGED_FOR_TOTAL
        ):
            retrieval.tag(doubtful)
            page = self._page(retrieval)
        marker, sentences = retrieval.marker(page.ranking), list(retrieval.read(page.ranking.units, fields))
        hits = sentence_hits(self.snapshot, page, sentences, marker, fields, self.explainer)
        results = self._results(text, retrieval, page, hits)
        if options.concordance:
            results = replace(results, concordance=concordance.lines(hits))
        if options.count:
            assert page.ranking.matched is not None
            matches = (
                (sentence.document.docno, sentence.raw[start:end])
                for sentence, tags in retrieval.read(np.flatnonzero(page.ranking.matched), False)
                for start, end in marker.mark(sentence.raw, tags).matches
            )
            results = replace(results, counts=concordance.counts(matches))
        return results

    def needs_all_tags(self, text: str, entities: Sequence[str]) -> bool:
        """Whether the query asks about tags, and has no words by which to choose the sentences to tag."""
        if all(segment.tags for segment in self.snapshot.index.segments):
            return False
        if not (entities or "tagged:" in text or "entities:" in text):
            return False
        retrieval = self._retrieval(text, entities)
        match = retrieval.match
        return bool(match and retrieval.reads_tags and not match.worded and not words(retrieval.query.plain))

    def _retrieval(self, text: str, entities: Sequence[str] = (), plain: bool = False) -> Retrieval:
        query = (
            Query(Narrowed(text, self.within), text)
            if plain
            else interpret(self.snapshot, self.level, text, self.within, self.options.literal, entities)
        )
        return Retrieval(self.searcher, query, self.models, self.options.rerank)

    def _page(self, retrieval: Retrieval) -> Ranks:
        """Where copies take up ranks, it goes deeper until the page is full, and it knows if another follows."""
        depth = wanted = min(self.options.offset + self.options.k + 1, self.level.size + 1)
        while True:
            ranking = retrieval.rank(depth)
            ranks = folded(self.snapshot, self.level, ranking)
            if len(ranks.copies) >= wanted or len(ranking.units) < depth:
                return ranks.page(self.options.offset, self.options.k)
            depth *= 3

    def _results(self, text: str, retrieval: Retrieval, page: Ranks, hits: list[AnyHit]) -> Results[AnyHit]:
        assert page.ranking.matched is not None
        return Results(
            text,
            hits,
            retrieval.query.suggestion,
            total=int(np.count_nonzero(page.ranking.matched)),
            total_is_exact=not len(retrieval.in_doubt(page.ranking)),
            offset=self.options.offset,
            next_offset=page.next_offset,
            meaning=page.ranking.meaning,
            notes=retrieval.query.narrowed.notes,
        )
