"""Cheap signs that a candidate holds the answer. A fitted sum of them chooses what the models get to read."""

import re

import numpy as np

from trecqa.index.field import find
from trecqa.index.levels import Index
from trecqa.index.structure import Role
from trecqa.index.weighting import bm25_idf
from trecqa.qa import focus
from trecqa.qa.candidates import Candidates
from trecqa.qa.fitted import Features
from trecqa.qa.question import Question
from trecqa.qa.retrieval import relative
from trecqa.qa.shapes import DATE_SHAPE, DEFAULT_SHAPE, NUMBER_SHAPE, UNITS
from trecqa.store.documents import Sentence
from trecqa.text.terms import STOP_STEMS, STOP_WORDS
from trecqa.text.tokens import Tokens, encode

_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_AT_A_PLACE = re.compile(r"\b(?:in|at|near|from|of) (?:the )?([A-Z][a-z]+)")
_DEFINES = r"\w*(?: ?\(|,? (?:is|are|was|were|or)\b|(?:,| --?| ?—) ?(?:an?|the|which|who)\b)"
_STOP_TERMS = encode(sorted(STOP_STEMS))
_SHORT = 8  # words; a sentence of fewer seldom answers


def features(index: Index, found: Candidates) -> Features:
    """Each feature, by candidate. None depends on the size of the collection or on what is tagged."""
    question, spans, tokens = found.question, found.spans, index.stems(found.spans)
    covered, roles = _coverage(index, found), index.roles[spans]
    return {
        **{name: found.scores[name] for name in ("sentence", "passage", "section", "meaning")},
        **covered,
        "heading": _heading_match(index, found),
        "pairs": _pairs(question, tokens),
        "spelt": _spelt(question, found.texts),
        **_redundancy(index, found, tokens, covered["with_context"]),
        **_shapes(question, _with_terms(index, found)),
        "short": np.maximum(np.log(_SHORT) - np.log1p(np.diff(tokens.starts)), 0),
        "opening": spans - found.sections[:, 0] <= 1,
        "row": roles == Role.ROW,
    }


def _coverage(index: Index, found: Candidates) -> Features:
    """The share of the question, by rarity, that stands in the sentence and in ever wider stretches around it."""
    spans, share = found.spans, found.idf / found.idf.sum()

    def holding(first: np.ndarray, last: np.ndarray, lent: bool = False) -> np.ndarray:
        return found.occurrences.holding(len(share), first, last, lent)

    here, context = holding(spans, spans), holding(spans, spans, lent=True)
    first, last = found.sections.T
    owners = index.document_of(spans)
    whole = index.first_spans[owners], index.first_spans[owners + 1] - 1
    lacking = ~(holding(*whole) | holding(*whole, lent=True))
    return {
        "coverage": share @ here,
        "with_context": share @ (context | here),
        "with_neighbours": share
        @ (context | holding(np.maximum(spans - 1, first), np.minimum(spans + 1, last))),
        "with_passage": share @ (context | holding(*found.passages.T)),
        "with_section": share @ (context | holding(first, last)),
        "lacking": (share[:, None] * lacking).max(axis=0) / share.max(),  # the rarest that its document lacks
    }


def _heading_match(index: Index, found: Candidates) -> np.ndarray:
    """The share of the nearest heading, term or title that is the question's, which tells `delay` from `max_delay`."""
    headings, places = np.unique(found.sections[:, 0], return_inverse=True)
    tokens = index.stems(headings)
    telling = (find(_STOP_TERMS, tokens.words) < 0) & ~np.strings.isdigit(tokens.words.astype("S1"))
    asked = telling & np.isin(tokens.words, encode(found.question.stems))
    matched, total = (
        np.bincount(tokens.text_of(), mask[tokens.ids], len(headings)) for mask in (asked, telling)
    )
    return (matched / np.maximum(total, 1) * (index.roles[headings] >= Role.TERM))[places]


def _pairs(question: Question, tokens: Tokens) -> np.ndarray:
    """The share of the question's pairs of neighbouring words that each candidate has."""
    count, owners, ids = len(tokens.starts) - 1, tokens.text_of(), tokens.ids
    asked, pairs = find(tokens.words, encode(question.stems)).tolist(), np.zeros(count)
    for i in range(len(asked) - 1):
        places = np.flatnonzero(ids[:-1] == asked[i])
        pairs += np.bincount(owners[places[ids[places + 1] == asked[i + 1]]], minlength=count) > 0
    return pairs / max(len(asked) - 1, 1)


def _spelt(question: Question, texts: list[str]) -> np.ndarray:
    """The share of the question's words that each has as written: in the same form and, if it minds case, that too."""
    asked = {word for word in re.findall(r"\w+", question.text) if word.lower() not in STOP_WORDS}
    minds_case = not (question.text.islower() or question.text.isupper())
    spelt = re.compile(rf"\b(?:{'|'.join(sorted(asked))})\b", 0 if minds_case else re.IGNORECASE)
    return np.array([len(set(map(str.lower, spelt.findall(text)))) for text in texts]) / max(len(asked), 1)


def _redundancy(index: Index, found: Candidates, tokens: Tokens, coverage: np.ndarray) -> Features:
    """An answer tends to be a rare word that recurs in the good candidates of other sections."""
    count, size = len(found.spans), len(tokens.words)
    strongest = np.zeros(count)
    if not size:
        return {"redundancy": strongest, "redundancies": strongest}
    owners, ids, _ = tokens.counts()
    trust = (relative(coverage) * found.scores["retrieval"]) ** 2
    # A section votes once for each word, through its best candidate.
    sections = np.unique(found.sections[:, 0], return_inverse=True)[1]
    keys, places = np.unique(sections[owners] * size + ids, return_inverse=True)
    votes = np.zeros(len(keys))
    np.maximum.at(votes, places, trust[owners])
    rarity = bm25_idf(index.sentences.df(tokens.words), index.sentences.count) / np.log(
        2 * index.sentences.count + 2
    )
    rarity[(find(_STOP_TERMS, tokens.words) >= 0) | np.isin(tokens.words, encode(found.question.stems))] = 0
    others = np.bincount(keys % size, votes, size)[ids] - votes[places]
    support = np.log1p(np.maximum(others, 0)) * rarity[ids]
    np.maximum.at(strongest, owners, support)
    return {"redundancy": strongest, "redundancies": np.log1p(np.bincount(owners, support**2, count))}


def _with_terms(index: Index, found: Candidates) -> list[str]:
    """The first sentence of a definition is shown with its term, where a default or a limit often stands."""
    return [
        f"{Sentence(sentence.document, sentence.number - 1).raw} {text}" if role == Role.TERM else text
        for sentence, text, role in zip(
            found.sentences, found.texts, index.roles[found.spans - 1].tolist(), strict=True
        )
    ]


def _shapes(question: Question, texts: list[str]) -> Features:
    """Zero for a candidate that has new words of the shapes that the focus calls for, and less for each it lacks."""
    wanted, asked = question.focus, set(re.findall(r"\w+", question.text.lower()))

    def lacks(*patterns: re.Pattern[str] | bool | None) -> np.ndarray:
        lacking = np.zeros(len(texts))
        for pattern in patterns:
            if isinstance(pattern, re.Pattern):
                lacking += [asked.issuperset(map(str.lower, pattern.findall(text))) for text in texts]
        return lacking

    subject = re.escape(sorted(question.terms, key=lambda term: " " not in term)[-1].rstrip("i"))
    defines = wanted in (focus.DEFINITION, focus.ABBREVIATION) and re.compile(
        rf"(?i)\b{subject}{_DEFINES}|\({subject}\w*\)"
    )
    date, number = wanted is focus.DATE and DATE_SHAPE, wanted in focus.NUMBERS and NUMBER_SHAPE
    name, place = wanted in focus.NAMES and _CAPITALISED, wanted is focus.PLACE and _AT_A_PLACE
    return {
        "no_value": lacks(date, number, UNITS.get(wanted), "default" in asked and DEFAULT_SHAPE),
        "no_name": lacks(name, place, defines),
    }
