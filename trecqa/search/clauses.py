"""What a clause of a query matches, and what of it is scored and marked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from trecqa.search.marks import Mark


@dataclass
class ClauseMatch:
    """Masks by unit. They differ only where tags are asked of sentences whose tags are not indexed."""

    sure: np.ndarray
    possible: np.ndarray
    terms: Counter[str] = field(default_factory=Counter)  # the stems that a match is ranked by
    tag_matches: list[tuple[str, list[str], np.ndarray]] = field(default_factory=list)  # field, stems, mask
    has_words: bool = False  # else it only narrows, as a filter or a bare tag does
    singles: set[str] = field(default_factory=set)  # the stems that count wherever they stand
    marks: Sequence[Mark] = ()  # of its other clauses
    spans: Sequence[np.ndarray] = ()  # for each phrase or pattern of words, those in which it ends

    @classmethod
    def of_all(cls, sure: np.ndarray, possible: np.ndarray, parts: Sequence["ClauseMatch"]) -> "ClauseMatch":
        """The parts as one clause, with these masks."""
        terms: Counter[str] = Counter()
        for part in parts:
            terms.update(part.terms)
        return cls(
            sure,
            possible,
            terms,
            [found for part in parts for found in part.tag_matches],
            any(part.has_words for part in parts),
            {stem for part in parts for stem in part.singles},
            [mark for part in parts for mark in part.marks],
            [spans for part in parts for spans in part.spans],
        )
