"""Searching, from a query's text to cited hits."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from trecqa.errors import InputError
from trecqa.index.associative import associate
from trecqa.index.levels import Level
from trecqa.index.ranking import query_terms
from trecqa.models.names import Models
from trecqa.options import SearchOptions
from trecqa.search.filters import Narrowed, narrow
from trecqa.search.passages import best_sentences
from trecqa.search.query import checked, parse
from trecqa.search.ranking import Ranking, Searcher, SearchSettings
from trecqa.search.results import AnyHit, Hit, Results, SentenceHit
from trecqa.search.snippets import highlights, snippet
from trecqa.search.spelling import suggestion
from trecqa.settings import override
from trecqa.snapshot import Snapshot
from trecqa.text.excerpts import excerpt
from trecqa.text.spacing import squeeze
from trecqa.text.terms import STOP_STEMS, stem, words
from trecqa.text.tokens import decode

if TYPE_CHECKING:
    from trecqa.search.matching import Matcher

_SHOWN_TERMS = 12  # highlighted in the hits of `similar`


class Engine:
    def __init__(self, snapshot: Snapshot, level: Level, models: Models, options: SearchOptions) -> None:
        self.snapshot, self.models, self.k, self.options = snapshot, models, options.k, options
        settings = override(SearchSettings(), options.settings)
        meaning = models if options.meaning and not options.weighting else None
        self.within = snapshot.from_sources(options.sources) if options.sources else None
        self.searcher = Searcher(
            snapshot, level, options.scheme, settings, options.expand, options.descendants, meaning=meaning
        ).within(self.within)

    def docnos(self, texts: Sequence[str]) -> list[list[tuple[str, float]]]:
        """For each text, read as plain words, the docno and score of its best documents."""
        if self.searcher.is_plain and not self.options.rerank:
            found = self.searcher.scorer.best(list(map(query_terms, texts)), self.k)
        else:
            found = (
                (ranking.units, ranking.scores)
                for ranking in (self._rank(Narrowed(text, self.within)) for text in texts)
            )
        docnos = self.snapshot.index.docnos
        return [list(zip(decode(docnos[units]), scores.tolist(), strict=True)) for units, scores in found]

    def documents(self, text: str) -> Results[Hit]:
        query = narrow(self.snapshot, checked(text), self.within, query=True)
        ranking = self._rank(query, *_parse(query.text))
        hits = _document_hits(self.snapshot, ranking, self._explanations(ranking))
        return self._results(text, query, ranking, hits)

    def sentences(self, text: str, entities: Sequence[str], fields: bool) -> Results[SentenceHit]:
        query = narrow(self.snapshot, checked(text), self.within, query=True)
        ranking = self._rank(query, *_parse(query.text, entities))
        sentences = self.snapshot.sentences(ranking.units)
        tags = self.snapshot.tags(sentences, self.models.pipeline) if fields else [None] * len(sentences)
        hits = [
            SentenceHit(
                **sentence.document.cite(sentence.span[0]),
                score=score,
                start=sentence.span[0],
                end=sentence.span[1],
                raw=sentence.raw,
                tagged=found.tagged if found else None,
                entities=found.entities if found else None,
                highlights=highlights(sentence.raw, ranking.weights),
                explanation=explanation,
            )
            for sentence, found, score, explanation in zip(
                sentences, tags, ranking.scores.tolist(), self._explanations(ranking), strict=True
            )
        ]
        return self._results(text, query, ranking, hits)

    def _results(self, text: str, query: Narrowed, ranking: Ranking, hits: list[AnyHit]) -> Results[AnyHit]:
        respelt = query.restored(suggestion(self.snapshot.index, query.text))
        assert ranking.matched is not None
        return Results(text, hits, respelt, int(ranking.matched.sum()), ranking.meaning, query.notes)

    def _matcher(self, query: Narrowed) -> "Matcher":
        from trecqa.search.concepts import units_naming
        from trecqa.search.matching import Matcher

        level = self.searcher.level
        concept = partial(units_naming, self.snapshot, level, self.models.pipeline, self.options.descendants)
        return Matcher(level, concept, query.clauses)

    def needs_all_tags(self, text: str, entities: Sequence[str]) -> bool:
        """Whether the query asks about tags, and has no words by which to choose the sentences to tag."""
        query = narrow(self.snapshot, checked(text), self.within, query=True)
        tree, plain = _parse(query.text, entities)
        if not tree or words(plain) or all(segment.tags for segment in self.snapshot.index.segments):
            return False
        matcher = self._matcher(query)
        match = matcher.match(tree)
        return bool(match and matcher.reads_tags and not match.worded)

    def _rank(self, query: Narrowed, tree: Any | None = None, plain: str = "") -> Ranking:
        searcher, text = self.searcher.within(query.allowed), query.text
        depth = max(self.k, searcher.settings.rerank_depth) if self.options.rerank else self.k
        ranking = (
            searcher.by_tree(tree, plain, depth, pipeline=self.models.pipeline, matcher=self._matcher(query))
            if tree
            else searcher.by_words(text, depth)
        )
        if not self.options.rerank:
            return ranking
        from trecqa.search.reranking import rerank

        return rerank(searcher, self.models, squeeze(text.encode(errors="replace").decode()), ranking, self.k)

    def _explanations(self, ranking: Ranking) -> list[dict[str, float] | None]:
        if not self.options.explain:
            return [None] * len(ranking.units)
        names = [*ranking.weights, *ranking.extras]
        shares = np.column_stack(
            [self.searcher.scorer.shares(ranking.weights, ranking.units), *ranking.extras.values()]
        )
        return [
            {name: share for name, share in zip(names, row, strict=True) if share} for row in shares.tolist()
        ]


def similar(snapshot: Snapshot, text: str, title: str, k: int, leave_out: int | None = None) -> list[Hit]:
    """The documents nearest to a text."""
    index, body = snapshot.index, words(text)
    if not body and not words(title):
        raise InputError("the text to compare has no words")
    scores, weights = associate(index, Counter(sorted(stem(words(title) + body))))
    if leave_out is not None:
        scores[leave_out] = 0
    units = index.documents.top(scores, k)
    if not title and leave_out is None and len(units):
        # A text that comes without its title is still a copy.
        [nearest] = snapshot.documents(units[:1])
        if nearest.title and words(nearest.text) == body:
            return similar(snapshot, text, nearest.title, k)
    strongest = sorted((term for term in weights if term not in STOP_STEMS), key=lambda term: -weights[term])
    ranking = Ranking(units, scores[units], {term: weights[term] for term in strongest[:_SHOWN_TERMS]})
    return _document_hits(snapshot, ranking, [None] * len(units))


def _parse(text: str, entities: Sequence[str] = ()) -> tuple[Any | None, str]:
    """The tree of whatever is not plain words; and the text, if it is plain words."""
    if not checked(text).strip() and not entities:
        raise InputError("the query is empty")
    tree = parse(text)
    if not entities:
        return tree, "" if tree else text
    from trecqa.search.grammar import with_entities

    return with_entities(tree, entities), "" if tree else text


def _document_hits(
    snapshot: Snapshot, ranking: Ranking, explanations: Sequence[dict[str, float] | None]
) -> list[Hit]:
    hits = []
    documents = snapshot.documents(ranking.units)
    best = best_sentences(snapshot.index, ranking.units, ranking.weights)
    for unit, document, sentence, score, explanation in zip(
        ranking.units.tolist(), documents, best, ranking.scores.tolist(), explanations, strict=True
    ):
        (start, end), text, found = snippet(document, ranking.nearest.get(unit, sentence), ranking.weights)
        hits.append(
            Hit(
                **document.cite(start),
                score=score,
                start=start,
                end=end,
                snippet=text,
                excerpt=excerpt(document.outline, start, end, found),
                highlights=found,
                by_meaning=unit in ranking.nearest,
                explanation=explanation,
            )
        )
    return hits
