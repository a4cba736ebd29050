"""Retrieving the passages that match a question in their context, and the sentences within them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from trecqa.index.levels import Index
from trecqa.index.passages import Occurrences, SentenceGroups, occurrences
from trecqa.index.ranking import Scorer, Weights
from trecqa.index.structure import Role
from trecqa.index.weighting import BM25, Weighting, bm25_idf
from trecqa.search.meaning import Nearness
from trecqa.snapshot import Snapshot
from trecqa.text.terms import STOP_WORDS, stem, words
from trecqa.text.tokens import encode

_GROUPS = BM25(k1=1.2, b=0.5)  # for passages and sections
_SENTENCES = BM25(k1=0.6, b=0.3)  # a long sentence is as likely as a short one to hold an answer
_SENTENCE_WEIGHT = 0.6  # against its passage's score
_MEANING_WEIGHT = 3  # likewise, for a cosine of 1
IDENTIFIER = re.compile(r"(?<![^\W_])[^\W_]++(?:(?:[_.-]++|::)[^\W_]++)+")
_MAX_JOINED = 4  # words that may be written as one, as in KeepAliveTimeout


def identifiers(text: str) -> Counter[str]:
    """Those such as `max_size` and `net.core.limit`, each as one term: its stems, with spaces between."""
    parts = (stem(words(identifier)) for identifier in IDENTIFIER.findall(text))
    return Counter(" ".join(stems) for stems in parts if len(stems) > 1)


def joined_words(index: Index, text: str, terms: Weights) -> dict[str, list[str]]:
    """The words of the collection that are several of the text's in one, each with those of them that are terms."""
    found = words(text)
    runs = [found[at : at + n] for n in range(2, _MAX_JOINED + 1) for at in range(len(found) - n + 1)]
    parts = {
        stem(["".join(run)])[0]: [term for term in dict.fromkeys(stem(run)) if term in terms]
        for run in runs
        if run[0] not in STOP_WORDS
    }
    known = index.documents.df(encode(parts)).tolist()
    return {whole: parts[whole] for whole, df in zip(parts, known, strict=True) if df and whole not in terms}


@dataclass(frozen=True)
class Retrieved:
    """Sentences, best first. Each score is a share of the best of its kind."""

    spans: np.ndarray
    passages: np.ndarray  # sentences by 2: the first and last span of the passage that each lies in
    sections: np.ndarray  # likewise
    # `sentence`, `passage`, `section`, their weighted sum `retrieval`, and `meaning`, which is less its best
    scores: dict[str, np.ndarray]
    idf: np.ndarray  # by term
    occurrences: Occurrences

    def only(self, places: np.ndarray) -> Self:
        return replace(
            self,
            spans=self.spans[places],
            passages=self.passages[places],
            sections=self.sections[places],
            scores={name: values[places] for name, values in self.scores.items()},
        )


def retrieve(
    snapshot: Snapshot,
    text: str,
    terms: Weights,
    count: int,
    weighting: Weighting,
    section_weight: float,
    allowed: np.ndarray | None,
    nearness: Nearness | None,
) -> Retrieved:
    """The best sentences of the best passages. `allowed` is a mask of documents."""
    index = snapshot.index
    passages, sections = SentenceGroups.of(index, "passages"), SentenceGroups.of(index, "sections")
    found = occurrences(index, list(terms), snapshot.shared_stems, joined_words(index, text, terms))
    (by_passage, idf), (by_section, _) = (_scores(level, found, terms) for level in (passages, sections))
    by_meaning = _MEANING_WEIGHT * nearness.passages(by_passage) if nearness else np.zeros(len(by_passage))
    units = np.flatnonzero(by_passage + by_meaning if nearness else by_passage)
    if allowed is not None:
        units = units[allowed[passages.documents_of(units)]]
    in_section = by_section[sections.unit_of(passages.first_spans[units])]
    total = relative(by_passage[units]) + section_weight * relative(in_section) + by_meaning[units]
    spans = passages.spans_of(np.sort(units[passages.top(total, count, units)]))
    spans = spans[_can_answer(index, spans)]
    scorer = Scorer(index.sentences, _SENTENCES if weighting == BM25() else weighting)
    passage, section = passages.unit_of(spans), sections.unit_of(spans)
    scores = {
        "sentence": relative(scorer.shares(scorer.weigh(terms), spans).sum(axis=1)),
        "passage": relative(by_passage[passage]),
        "section": relative(by_section[section]),
    }
    total = scores["passage"] + section_weight * scores["section"] + _SENTENCE_WEIGHT * scores["sentence"]
    scores["retrieval"] = relative(total)
    scores["meaning"] = by_meaning[passage] - by_meaning[passage].max(initial=0)
    every = Retrieved(spans, passages.edges(passage), sections.edges(section), scores, idf, found)
    return every.only(index.sentences.top(total + by_meaning[passage], count, spans))


def relative(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.max(initial=0) or 1)


def _scores(level: SentenceGroups, found: Occurrences, terms: Weights) -> tuple[np.ndarray, np.ndarray]:
    """BM25 by unit, and each term's IDF."""
    holders = level.holders(found, len(terms))
    idf = bm25_idf(holders.df, level.count)
    shares = _GROUPS.unit_weights(level, holders) * np.repeat(idf * list(terms.values()), holders.df)
    return np.bincount(holders.units, shares, level.size), idf


def _can_answer(index: Index, spans: np.ndarray) -> np.ndarray:
    """A term that is defined answers through its definition, whose window begins with it."""
    return (index.roles[spans] != Role.TERM) | (index.scopes[spans] == 0)
