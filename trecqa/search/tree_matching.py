"""Which units a query tree matches.

Whoosh parses the query and finds the words that a pattern stands for. The sets are combined with NumPy:
ranking needs every match, and Whoosh's matchers would make Python calls for each.
"""

import re
from collections import Counter
from functools import cached_property, reduce
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from whoosh import query

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.whoosh.fields import TAG_FIELDS
from trecqa.search import marks
from trecqa.search.clauses import ClauseMatch
from trecqa.search.grammar import SideBySide
from trecqa.search.interpreting import ParsedQuery
from trecqa.snapshot import Snapshot

if TYPE_CHECKING:
    from trecqa.search.tag_matching import TagMatcher

MAX_EXPANSION = 10_000  # words that one pattern may stand for
MAX_EDITS = 2


class TreeMatcher:
    def __init__(
        self, snapshot: Snapshot, level: Level, parsed: ParsedQuery, pipeline: str, descendants: bool
    ) -> None:
        self.snapshot, self.level, self.index, self.parsed = snapshot, level, level.index, parsed
        self._pipeline, self._descendants = pipeline, descendants
        self.reads_tags = False  # whether a query that it has matched depends on them
        self._leaves: dict[int, ClauseMatch] = {}

    @cached_property
    def tags(self) -> "TagMatcher":
        from trecqa.search.tag_matching import TagMatcher

        return TagMatcher(self.snapshot, self._pipeline, self._descendants)

    @property
    def untagged(self) -> np.ndarray:
        """By unit: the query depends on its tags, which are neither indexed nor added."""
        return self.tags.untagged if self.reads_tags else np.zeros(self.level.size, bool)

    def match(self, node: Any) -> ClauseMatch | None:
        """None for a clause that says nothing, such as punctuation."""
        if isinstance(node, query.Not):
            inner = self.match(node.query)
            return inner and ClauseMatch(~inner.possible & self.level.live, ~inner.sure & self.level.live)
        if isinstance(node, query.And | query.Or):
            return self._combine(node)
        if node is None or node is query.NullQuery or not getattr(node, "fieldname", None):
            return None
        if isinstance(node, query.Phrase) and not node.words:
            return None
        if node.fieldname in TAG_FIELDS:
            return self._tags(node)
        if id(node) not in self._leaves:
            leaf = {"filter": self._filter, "exact": self._exact}.get(node.fieldname, self._words)
            self._leaves[id(node)] = leaf(node)
        return self._leaves[id(node)]

    def _combine(self, node: Any) -> ClauseMatch | None:
        clauses = [(child, match) for child in node.subqueries if (match := self.match(child))]
        if not clauses:
            return None
        required: list[ClauseMatch] = []
        alternatives: list[ClauseMatch] = []
        for child, match in clauses:
            narrows = isinstance(child, query.Not) or (isinstance(node, SideBySide) and not match.has_words)
            (required if narrows or isinstance(node, query.And) else alternatives).append(match)

        def mask(which: str) -> np.ndarray:
            masks = [getattr(match, which) for match in required]
            if alternatives:
                masks.append(reduce(np.logical_or, (getattr(match, which) for match in alternatives)))
            return reduce(np.logical_and, masks)

        return ClauseMatch.of_all(mask("sure"), mask("possible"), [match for _, match in clauses])

    def _filter(self, node: Any) -> ClauseMatch:
        mask = self.level.of_documents(self.parsed.narrowed.clauses[int(node.text)]) & self.level.live
        return ClauseMatch(mask, mask)

    def _exact(self, node: Any) -> ClauseMatch:
        mask = self.level.mask(self.level.units_of(self.parsed.exact_matches[int(node.text)].spans))
        return ClauseMatch(mask, mask, has_words=True)

    def _words(self, node: Any) -> ClauseMatch:
        in_title, slop = node.fieldname == "title", getattr(node, "slop", 1)
        mark: marks.Mark
        if isinstance(node, query.Term | query.Phrase):
            terms = _terms(node)
            if len(terms) == 1 and not in_title:
                mask = self.level.holding(terms)
                return ClauseMatch(mask, mask, Counter(terms), has_words=True, singles=set(terms))
            spans = self.index.sequence(terms, slop, across_sentences=self.level.name == "documents")
            mark, by_metadata = marks.Phrase(terms, slop), self.index.metadata_sequence(terms, slop)
        else:
            spans, terms = self.index.spans_with(words := self._expand(node))
            by_metadata, stems = self.index.metadata_with(words)
            mark, terms = marks.Words(set(words)), sorted({*terms, *stems})
        if in_title:
            documents, numbers = self.index.locate(spans)
            mask = self.level.mask(
                self.level.units_of(self.index.spans_of(np.unique(documents[numbers < 0])))
            )
            return ClauseMatch(mask, mask, Counter(terms), has_words=True, marks=[mark])
        mask = self.level.mask(self.level.units_of(spans))
        if self.level.name == "documents":
            mask |= self.level.mask(by_metadata)
        return ClauseMatch(mask, mask, Counter(terms), has_words=True, marks=[mark], spans=[spans])

    def _expand(self, node: Any) -> list[str]:
        from trecqa.index.whoosh.opening import reader_of

        pattern = node.copy()
        pattern.fieldname = "words"
        return expansions(pattern.normalize(), reader_of(self.index.documents, self.snapshot.documents))

    def _tags(self, node: Any) -> ClauseMatch:
        name = node.fieldname
        if self.level.name == "documents":
            raise InputError(f"`{name}:` is a field of sentences; use `trecqa sentences`")
        if not isinstance(node, query.Term | query.Phrase):
            quote = '; write each as in tagged:"*ing/NOUN"' if name == "tagged" else ""
            raise InputError(f"`{name}:` takes no wildcard or fuzzy pattern here{quote}")
        match = self.tags.match(name, " ".join(_terms(node)), getattr(node, "slop", 1))
        self.reads_tags = self.tags.reads_tags
        return match


def expansions(pattern: Any, reader: Any) -> list[str]:
    """The terms that a wildcard, a fuzzy word or a range stands for."""
    if getattr(pattern, "maxdist", 0) > MAX_EDITS:
        raise InputError(
            f"`{pattern.text}~{pattern.maxdist}` allows too many edits; the limit is {MAX_EDITS}"
        )
    try:
        found = list(islice(pattern.expanded_terms(reader), MAX_EXPANSION + 1))
    except re.error as error:
        raise InputError(f"{pattern.text!r} is not a regular expression: {error}") from error
    if len(found) > MAX_EXPANSION:
        shown = pattern.text if hasattr(pattern, "text") else str(pattern)
        raise InputError(f"the pattern {shown!r} stands for over {MAX_EXPANSION:,} words; give more letters")
    return list(dict.fromkeys(w.decode(errors="ignore") if isinstance(w, bytes) else w for _, w in found))


def _terms(node: Any) -> list[str]:
    return list(node.words) if isinstance(node, query.Phrase) else [node.text]
