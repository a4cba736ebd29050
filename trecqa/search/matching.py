"""Which units a query tree matches.

Whoosh parses the query and finds the words that a pattern stands for. The sets are combined with NumPy:
ranking needs every match, and Whoosh's matchers would make Python calls for each.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import islice
from typing import Any

import numpy as np
from whoosh import query

from trecqa.errors import InputError
from trecqa.index import segment
from trecqa.index.field import Field
from trecqa.index.levels import Level
from trecqa.search.grammar import SideBySide
from trecqa.text.tags import PARTS_OF_SPEECH, Tags, asked_entities, asked_entity, asked_tags

MAX_EXPANSION = 10_000  # words that one pattern may stand for
MAX_EDITS = 2
TAG_FIELDS = ("tagged", "entities")


@dataclass
class Match:
    """Masks by unit. They differ only where tags are asked of sentences whose tags are not indexed."""

    sure: np.ndarray
    possible: np.ndarray
    terms: Counter[str] = field(default_factory=Counter)  # the stems that a match is ranked by
    tag_matches: list[tuple[str, list[str], np.ndarray]] = field(default_factory=list)  # field, stems, mask
    worded: bool = False  # it names words to look for


class Matcher:
    def __init__(
        self,
        level: Level,
        concept: Callable[[str, str], np.ndarray | None],
        clauses: Sequence[np.ndarray] = (),
    ) -> None:
        """`concept` gives the units that mention the concept of a type and a name, if a vocabulary has it."""
        self.level, self.index, self._concept = level, level.index, cache(concept)
        self._clauses = clauses
        self.untagged = np.zeros(level.size, bool)  # by unit: its tags are neither indexed nor learned
        for part, base in level.parts if level.name == "sentences" else []:
            self.untagged[base : base + part.first_spans[-1]] = not part.tags
        self.reads_tags = False  # whether a query that it has matched depends on them
        self._leaves: dict[int, Match] = {}
        self._learned: list[tuple[dict[str, Field], np.ndarray]] = []

    def learn(self, spans: np.ndarray, tags: Sequence[Tags]) -> None:
        """Take the tags of some sentences that the index has none for."""
        self._learned.append((segment.tag_fields(segment.build_tags(tags)), spans))
        self.untagged[spans] = False

    def match(self, node: Any) -> Match | None:
        """None for a clause that says nothing, such as punctuation."""
        if isinstance(node, query.Not):
            inner = self.match(node.query)
            return inner and Match(~inner.possible & self.level.live, ~inner.sure & self.level.live)
        if isinstance(node, query.And | query.Or):
            return self._combine(node)
        if node is None or node is query.NullQuery or not getattr(node, "fieldname", None):
            return None
        if isinstance(node, query.Phrase) and not node.words:
            return None
        if node.fieldname in TAG_FIELDS:
            return self._tags(node)
        if node.fieldname == "filter":
            mask = self.level.of_documents(self._clauses[int(node.text)]) & self.level.live
            return Match(mask, mask)
        if id(node) not in self._leaves:
            self._leaves[id(node)] = self._dates(node) if node.fieldname == "date" else self._words(node)
        return self._leaves[id(node)]

    def _combine(self, node: Any) -> Match | None:
        clauses = [(child, match) for child in node.subqueries if (match := self.match(child))]
        if not clauses:
            return None
        required: list[Match] = []
        alternatives: list[Match] = []
        for child, match in clauses:
            must = isinstance(node, query.And) or isinstance(child, query.Not)
            (
                required if must or (isinstance(node, SideBySide) and not match.worded) else alternatives
            ).append(match)

        def mask(which: str) -> np.ndarray:
            either = (
                [reduce(np.logical_or, (getattr(m, which) for m in alternatives))] if alternatives else []
            )
            return reduce(np.logical_and, [*either, *(getattr(match, which) for match in required)])

        terms: Counter[str] = Counter()
        for _, match in clauses:
            terms.update(match.terms)
        return Match(
            mask("sure"),
            mask("possible"),
            terms,
            [found for _, match in clauses for found in match.tag_matches],
            any(match.worded for _, match in clauses),
        )

    def _words(self, node: Any) -> Match:
        in_title = node.fieldname == "title"
        if isinstance(node, query.Term | query.Phrase):
            terms = _terms(node)
            if len(terms) == 1 and not in_title:
                mask = self._mask(self.level.postings(terms).units)
                return Match(mask, mask, Counter(terms), worded=True)
            spans = self.index.sequence(terms, getattr(node, "slop", 1), self.level.name == "documents")
        else:
            spans, terms = self.index.spans_with(self._expand(node))
        documents = self.index.document_of(spans)
        if in_title:
            documents = documents[spans == self.index.first_spans[documents]]
            spans = self.index.spans_of(np.unique(documents))
        mask = self._mask(documents if self.level.name == "documents" else spans)
        return Match(mask, mask, Counter(terms), worded=True)

    def _expand(self, node: Any) -> list[str]:
        from trecqa.index.whoosh.codec import word_reader

        if getattr(node, "maxdist", 0) > MAX_EDITS:
            raise InputError(f"`{node.text}~{node.maxdist}` allows too many edits; the limit is {MAX_EDITS}")
        pattern = node.copy()
        pattern.fieldname = "words"
        found = list(islice(pattern.normalize().expanded_terms(word_reader(self.index)), MAX_EXPANSION + 1))
        if len(found) > MAX_EXPANSION:
            raise InputError(
                f"the pattern {node.text!r} stands for over {MAX_EXPANSION:,} words; give more letters"
            )
        return [word.decode(errors="ignore") if isinstance(word, bytes) else word for _, word in found]

    def _dates(self, node: Any) -> Match:
        if isinstance(node, query.TermRange):
            first = _day(node.start, "99" if node.startexcl else "00") + node.startexcl if node.start else 1
            last = _day(node.end, "00" if node.endexcl else "99") - node.endexcl if node.end else 99999999
        else:
            text = " ".join(_terms(node))
            first, last = _day(text, "00"), _day(text, "99")
        days = self.index.column(lambda part: part.days)
        mask = self.level.of_documents((days >= max(first, 1)) & (days <= last)) & self.level.live
        return Match(mask, mask)

    def _tags(self, node: Any) -> Match:
        name = node.fieldname
        if self.level.name == "documents":
            raise InputError(f"`{name}:` is a field of sentences; use `trecqa sentences`")
        if not isinstance(node, query.Term | query.Phrase):
            raise InputError(f"`{name}:` takes no wildcard or fuzzy pattern")
        written = " ".join(_terms(node))
        if name == "entities" and (units := self._concept(*asked_entity(written))) is not None:
            mask = self._mask(units)
            return Match(mask, mask, Counter(), [(name, [], mask)], worded=True)
        if not (terms := asked_tags(written) if name == "tagged" else asked_entities(written)):
            raise InputError(f"`{name}:` needs something to look for")
        if name == "tagged" and (
            wrong := {term.partition("/")[0] for term in terms}.difference(PARTS_OF_SPEECH)
        ):
            raise InputError(
                f"{min(wrong)} is no part of speech; write as in lead/VERB, with {', '.join(PARTS_OF_SPEECH)}"
            )
        self.reads_tags = True
        slop, stride = getattr(node, "slop", 1), 2 if name == "tagged" else 1
        sure = np.zeros(self.level.size, bool)
        for part, base in self.level.parts:
            if part.tags:
                sure[base:][part.tags[name].sequence(terms, slop, stride=stride)] = True
        for fields, spans in self._learned:
            sure[spans[fields[name].sequence(terms, slop, stride=stride)]] = True
        stems = [stem for term in terms if (stem := term.partition("/")[2])]
        has_words = reduce(
            np.logical_and, (self._mask(self.level.postings([stem]).units) for stem in stems), self.level.live
        )
        possible = (sure | self.untagged) & has_words
        return Match(sure & has_words, possible, Counter(), [(name, stems, possible)], worded=bool(stems))

    def _mask(self, units: np.ndarray) -> np.ndarray:
        mask = np.zeros(self.level.size, bool)
        mask[units] = True
        return mask & self.level.live


def _terms(node: Any) -> list[str]:
    return list(node.words) if isinstance(node, query.Phrase) else [node.text]


def _day(text: str, filler: str) -> int:
    """A date as YYYYMMDD, with the filler for the parts that it leaves out."""
    date = re.fullmatch(r"(\d{4})(?:[-/.]?(1[0-2]|0?[1-9])(?:[-/.]?([0-3]?\d))?)?", text.strip())
    if not date:
        raise InputError(
            f"{text!r} is no date; write as in date:1991, date:1991-04 or date:[1991-04-09 TO 1992]"
        )
    return int("".join((part or filler).zfill(2) for part in date.groups()))
