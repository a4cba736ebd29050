"""Which sentences match a pattern or name an entity: by the index, or by tags that were made for this query."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from trecqa.errors import InputError
from trecqa.index import segment
from trecqa.index.field import Field
from trecqa.search import marks
from trecqa.search.clauses import ClauseMatch
from trecqa.search.concepts import units_naming
from trecqa.search.patterns import TagPattern
from trecqa.search.scanning import could_hold
from trecqa.snapshot import Snapshot
from trecqa.store import tagged
from trecqa.text.tags import UNTAGGED, Tags, asked_entities, asked_entity
from trecqa.text.terms import stem, words
from trecqa.text.tokens import encode

TagFields = dict[str, Field]  # of some sentences


@dataclass
class _Clause:
    match: ClauseMatch  # what is `possible` has the words for it; what is `sure` grows with each part that is read
    find: Callable[[TagFields, np.ndarray], np.ndarray] | None = None  # which of a part's spans match
    parts_read: int = 0


class TagMatcher:
    def __init__(self, snapshot: Snapshot, pipeline: str, descendants: bool) -> None:
        self.snapshot, self.level = snapshot, snapshot.index.sentences
        self._concept = partial(units_naming, snapshot, self.level, pipeline, descendants)
        self.untagged = np.zeros(self.level.size, bool)  # by span: its tags are neither indexed nor added
        self.added: dict[int, Tags] = {}
        self._parts: list[tuple[TagFields, np.ndarray]] = []  # each with the spans of its sentences
        self._clauses: dict[tuple[str, str, int], _Clause] = {}
        for part, base in self.level.parts:
            spans = np.arange(base, base + part.first_spans[-1])
            self.untagged[spans] = not part.tags
            if part.tags:
                self._parts.append((part.tags, spans))

    @property
    def reads_tags(self) -> bool:
        """Whether any clause needs them. A concept does not: it is found by its names."""
        return any(clause.find for clause in self._clauses.values())

    def add(self, spans: np.ndarray, tags: Sequence[Tags]) -> None:
        """Tags that the index lacks, for this query only."""
        self._parts.append((segment.tag_fields(segment.build_tags(tags)), spans))
        self.added.update(zip(spans.tolist(), tags, strict=True))
        self.untagged[spans] = False

    def match(self, field: str, text: str, slop: int) -> ClauseMatch:
        if (key := (field, text, slop)) not in self._clauses:
            self._clauses[key] = (self._pattern if field == "tagged" else self._entity)(text, slop)
        clause = self._clauses[key]
        match, find = clause.match, clause.find
        if not find:
            return match
        for fields, spans in self._parts[clause.parts_read :]:
            match.sure[find(fields, spans)] = True
        clause.parts_read = len(self._parts)
        possible = (match.sure | self.untagged) & match.possible
        scored = [(field, stems, possible) for _, stems, _ in match.tag_matches]
        return replace(match, sure=match.sure & match.possible, possible=possible, tag_matches=scored)

    def _pattern(self, text: str, slop: int) -> _Clause:
        pattern = TagPattern.read(text, slop)
        within, stems = self.level.live.copy(), []
        for element in pattern.elements:
            own = sorted({term for word in element.spellings for term in stem(words(word))})
            if element.is_content_word:
                within &= self.level.holding(own)
            elif element.wild:
                within &= could_hold(self.level, element.word.replace("?", "*"))
            if element.is_content_word or (element.forms and element.tag):
                stems += [term for term, df in zip(own, self.level.df(encode(own)), strict=True) if df]

        def find(fields: TagFields, spans: np.ndarray) -> np.ndarray:
            found = spans[pattern.candidates(fields["tagged"], np.flatnonzero(within[spans]))]
            if not any(element.word for element in pattern.elements):
                return found
            return found[np.fromiter((bool(pattern.places(tags.tagged)) for tags in self._tags(found)), bool)]

        has_words = bool(stems) or any(element.is_content_word for element in pattern.elements)
        return _Clause(_unread("tagged", stems, within, pattern, has_words), find)

    def _entity(self, text: str, slop: int) -> _Clause:
        kind, name = asked_entity(text)
        if not kind:
            raise InputError("`entities:` needs something to look for")
        if concept := self._concept(kind, name):
            units, synonyms = concept
            mask, names = self.level.mask(units), list(map(marks.Phrase, synonyms))
            return _Clause(
                ClauseMatch(mask, mask, tag_matches=[("entities", [], mask)], has_words=True, marks=names)
            )
        stems, within = stem(words(name)), self.level.live.copy()
        for term in stems:
            within &= self.level.holding([term])

        def find(fields: TagFields, spans: np.ndarray) -> np.ndarray:
            return spans[fields["entities"].sequence(asked_entities(text), slop)]

        return _Clause(
            _unread("entities", stems, within, marks.Entities(kind, stems, slop), bool(stems)), find
        )

    def _tags(self, spans: np.ndarray) -> Iterator[Tags]:
        documents, numbers = self.snapshot.index.locate(spans)
        ids = self.snapshot.index.ids[documents]
        for span, id, number in zip(spans.tolist(), ids.tolist(), numbers.tolist(), strict=True):
            yield self.added.get(span) or tagged.of_sentence(self.snapshot.db, id, number) or UNTAGGED


def _unread(
    field: str, stems: list[str], within: np.ndarray, mark: marks.Mark, has_words: bool
) -> ClauseMatch:
    """A clause before any tags are read: every sentence `within` is possible, and none is sure."""
    sure, scored = np.zeros_like(within), [(field, stems, within)]
    return ClauseMatch(sure, within, tag_matches=scored, has_words=has_words, marks=[mark])
