"""A query that a program built from Whoosh's own classes.

Whoosh's searcher scores the terms, phrases, spans and any class unknown here. The operators are applied with NumPy,
because Whoosh's own are faulty: `AndNot` may let its first document through, `AndMaybe` and `DisjunctionMax` may take
another document's score, and `minmatch`, `tiebreak` and `WeightingQuery` have no effect.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from whoosh import query

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.weighting import BM25, Weighting
from trecqa.index.whoosh.fields import TAG_FIELDS, WhooshFields
from trecqa.index.whoosh.models import OwnBM25
from trecqa.index.whoosh.scoring import WhooshWeighting, matches
from trecqa.search.marks import Entities, Mark, Phrase, Words
from trecqa.search.patterns import TagPattern
from trecqa.search.query import MAX_DEPTH
from trecqa.search.tree_matching import expansions
from trecqa.snapshot import Snapshot

Scores = tuple[np.ndarray, np.ndarray]  # by Whoosh's number: whether it matches, and its score if so

_ANY = (query.Or, query.compound.DefaultOr, query.compound.SplitOr, query.compound.PreloadedOr)


class WhooshQuery:
    def __init__(self, snapshot: Snapshot, level: Level, weighting: Weighting, given: Any) -> None:
        if isinstance(weighting, BM25):
            weighting = WhooshWeighting(OwnBM25(weighting), snapshot.documents)
        if not isinstance(weighting, WhooshWeighting):
            raise InputError("a SMART scheme weighs plain words; give a Whoosh query bm25 or a Whoosh model")
        self.level, self.weighting, self.fields = level, weighting, WhooshFields.of(level)
        self._searcher = weighting.searcher(level)
        self.reads_tags = False
        self.tree = self._analysed(given, MAX_DEPTH)
        self.marked_stems, self.marks = self._marks()

    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        """By unit: whether it matches, and its score."""
        if self.reads_tags and not all(segment.tags for segment in self.level.index.segments):
            raise InputError("a Whoosh query on tags needs the tagging finished; run `trecqa tag`")
        mask, scores = np.zeros(self.level.size, bool), np.zeros(self.level.size)
        mask[self.fields.units], scores[self.fields.units] = self._run(self.tree, self._searcher)
        return mask, scores

    def _marks(self) -> tuple[list[str], list[Mark]]:
        """The stems to highlight wherever they stand, and the marks of the other clauses."""
        stems: list[str] = []
        found: list[Mark] = []
        for leaf in _wanted(self.tree):
            name, is_phrase = leaf.fieldname, isinstance(leaf, query.Phrase)
            if isinstance(leaf, query.MultiTerm):
                terms = expansions(leaf, self._searcher.reader())
            else:
                terms = list(map(_text, leaf.words if is_phrase else [leaf.text]))
            if name == "docno":
                continue
            if name == "words":
                found.append(Words(set(terms)))
            elif name in TAG_FIELDS:
                stems += [term.partition("/")[2] for term in terms if "/" in term]
                bare = [term for term in terms if "/" not in term and (name, term) in self._searcher.reader()]
                found += [TagPattern.read(t, 1) if name == "tagged" else Entities(t, [], 1) for t in bare]
            elif is_phrase and terms:
                found.append(Phrase(terms, leaf.slop))
            else:
                stems += terms
        return list(dict.fromkeys(stems)), found

    def spans(self) -> list[np.ndarray]:
        """For each phrase and pattern of words, the spans in which it ends."""
        index, marks = self.level.index, self.marks
        phrases = [
            index.sequence(m.stems, m.slop, across_sentences=True) for m in marks if isinstance(m, Phrase)
        ]
        return phrases + [index.spans_with(sorted(m.words))[0] for m in marks if isinstance(m, Words)]

    def _analysed(self, node: Any, depth: int) -> Any:
        """A checked copy. A word that is no term of its field, such as `Bridges`, becomes the term for it."""
        if node is query.NullQuery or not isinstance(node, query.Query):
            return [self._analysed(each, depth) for each in node] if isinstance(node, list | tuple) else node
        if depth < 0:
            raise InputError(
                f"the query nests over {MAX_DEPTH} deep; give And or Or all its clauses in one list"
            )
        name, node = getattr(node, "fieldname", None), copy(node)
        if isinstance(node, query.NumericRange | query.ColumnQuery):
            raise InputError(
                f"{type(node).__name__} needs a numeric field or a column, and the index has none; "
                "filter in a query's text, as in date:[1990 TO 1995]"
            )
        if name is not None and name not in self.fields.names:
            known = ", ".join(self.fields.names)
            raise InputError(f"Whoosh's index of {self.level.name} searches {known}, and no field {name!r}")
        self.reads_tags |= name in TAG_FIELDS
        if type(node) is query.Term:
            terms = self._terms(node.fieldname, node.text)
            if len(terms) > 1:
                return query.Phrase(name, terms, boost=node.boost)
            [node.text] = terms or [""]
        elif type(node) is query.Phrase:
            node.words = [term for word in node.words for term in self._terms(node.fieldname, word)]
            return node if node.words else query.NullQuery
        else:  # span queries do not all give their children
            vars(node).update({key: self._analysed(value, depth - 1) for key, value in vars(node).items()})
        return node

    def _terms(self, name: str, word: Any) -> list[str]:
        word = _text(word)
        if (name, word) in self._searcher.reader():
            return [word]
        return list(self._searcher.schema[name].process_text(word, mode="query"))

    def _run(self, node: Any, searcher: Any) -> Scores:
        """A subclass may match in a way of its own, so only Whoosh's own classes are run with NumPy."""
        kind, boost = type(node), getattr(node, "boost", 1.0)
        if kind is query.WeightingQuery:
            return self._run(node.child, replace(self.weighting, model=node.weighting).searcher(self.level))
        if kind is query.ConstantScoreQuery:
            return _constant(self._run(node.child, searcher)[0], node.score)
        if kind is query.Not:
            return _constant(~self._run(node.query, searcher)[0], 1)
        if kind is query.Every and node.fieldname:
            return _constant(self.fields.lengths(node.fieldname) > 0, boost)
        if kind in _PAIRS:
            return _PAIRS[kind](*self._run(node.a, searcher), *self._run(node.b, searcher))
        if kind in (query.And, query.DisjunctionMax) or (kind in _ANY and not node.scale):
            held, total, best = self._summed([*node.subqueries], searcher)
            if kind is query.DisjunctionMax:
                total = best + node.tiebreak * (total - best)
            mask = held >= max(len(node) if kind is query.And else getattr(node, "minmatch", 1), 1)
            return mask, np.where(mask, total * boost, 0)
        mask, scores = np.zeros(self.level.count, bool), np.zeros(self.level.count)
        clauses = [node]
        if expanded := isinstance(node, query.MultiTerm):
            clauses = [
                query.Term(node.fieldname, term, boost) for term in expansions(node, searcher.reader())
            ]
        for clause in clauses:
            numbers, own = matches(searcher, clause)
            mask[numbers] = True
            scores[numbers] += own
        return _constant(mask, boost) if expanded and node.constantscore else (mask, scores)

    def _summed(self, clauses: list[Any], searcher: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By Whoosh's number: how many of the clauses match, and the sum and the best of their scores."""
        held, total, best = np.zeros((3, self.level.count))
        for clause in clauses:
            mask, scores = self._run(clause, searcher)
            best = np.where(mask & ((held == 0) | (scores > best)), scores, best)
            held, total = held + mask, total + scores
        return held, total, best


_PAIRS: dict[type, Any] = {
    query.AndNot: lambda a, own, b, _: (a & ~b, own * ~b),
    query.Require: lambda a, own, b, _: (a & b, own * b),
    query.AndMaybe: lambda a, own, _, other: (a, own + other * a),
    query.Otherwise: lambda a, own, b, other: (a, own) if a.any() else (b, other),
}


def _constant(mask: np.ndarray, score: float) -> Scores:
    return mask, mask * float(score)


def _wanted(node: Any) -> Iterator[Any]:
    """The terms, phrases and patterns that are not excluded."""
    if isinstance(node, query.Term | query.Phrase | query.MultiTerm):
        yield node
    elif isinstance(node, query.AndNot | query.SpanNot):
        yield from _wanted(node.a)
    elif isinstance(node, list):
        yield from (leaf for each in node for leaf in _wanted(each))
    elif isinstance(node, query.Query) and not isinstance(node, query.Not):
        yield from _wanted(list(vars(node).values()))


def _text(term: Any) -> str:
    return term.decode(errors="replace") if isinstance(term, bytes) else str(term)
