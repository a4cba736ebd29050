"""Cheap signs that a candidate holds the answer. A fitted sum of them chooses what the models get to read."""

import re

import numpy as np

from trecqa.index.field import find
from trecqa.index.levels import Index
from trecqa.index.weighting import bm25_idf
from trecqa.qa import focus
from trecqa.qa.candidates import Candidates
from trecqa.qa.fitted import Clues
from trecqa.qa.question import Question
from trecqa.qa.shapes import DATE_SHAPE, NUMBER_SHAPE, UNITS
from trecqa.text.terms import STOP_STEMS, STOP_WORDS
from trecqa.text.tokens import Tokens, encode

_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_DEFINES = r"\w*(?: ?\(|,? (?:is|are|was|were|or)\b|(?:,| --?| ?—) ?(?:an?|the|which|who)\b)"
_STOP_TERMS = encode(sorted(STOP_STEMS))


def clues(index: Index, question: Question, found: Candidates) -> Clues:
    """Each clue, by candidate. None depends on the size of the collection or on what is tagged."""
    terms, share = list(question.terms), found.idf / found.idf.sum()
    numbers = np.array([sentence.number for sentence in found.sentences])
    last = np.array([len(sentence.document.bounds) - 1 for sentence in found.sentences])
    here, before, after, title = np.split(
        index.holding(
            np.concatenate([found.spans + step for step in (0, -1, numbers < last, -numbers - 1)]), terms
        ),
        4,
        axis=1,
    )
    tokens = index.stems(found.spans)
    length = np.diff(tokens.starts)
    coverage = share @ here
    return {
        "sentence": _relative(found.sentence_scores),
        "document": _relative(found.document_scores),
        "coverage": coverage,
        "terms": here.mean(axis=0),
        "all_terms": here.all(axis=0),
        "worst_gap": (share[:, None] * ~here).max(axis=0) / share.max(),
        "with_before": share @ (here | before),
        "with_around": share @ (here | before | after),
        "with_title": share @ (here | before | title),
        "with_document": found.in_document @ share,
        "before": share @ before,
        "length": np.log1p(length),
        "long": np.maximum(np.log1p(length) - np.log(40), 0),
        "opening": numbers == 0,
        **_word_order(question, tokens, share),
        **_echoes(index, question, found, tokens, coverage),
        **_shapes(question, found.texts),
    }


def _relative(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.max() or 1)


def _word_order(question: Question, tokens: Tokens, share: np.ndarray) -> Clues:
    """How closely each candidate keeps the question's words together."""
    count, owners, ids = len(tokens.starts) - 1, tokens.text_of(), tokens.ids
    asked = find(tokens.words, encode(question.stems)).tolist()
    pairs, term_pairs = np.zeros(count), np.zeros(count)
    for i in range(len(asked) - 1):
        places = np.flatnonzero(ids[:-1] == asked[i])
        holds = np.bincount(owners[places[ids[places + 1] == asked[i + 1]]], minlength=count) > 0
        pairs += holds / (len(asked) - 1)
        term_pairs += holds * all(stem in question.terms for stem in question.stems[i : i + 2])
    weights = np.zeros(len(tokens.words) + 1)
    weights[find(tokens.words, encode(question.terms))] = share
    places = np.flatnonzero(weights[ids])
    left, right = places[:-1], places[1:]
    near = (owners[left] == owners[right]) & (ids[left] != ids[right])
    closeness = np.bincount(
        owners[left], near * (weights[ids[left]] + weights[ids[right]]) / (right - left), count
    )
    return {"pairs": pairs, "term_pairs": term_pairs / len(share), "closeness": np.sqrt(closeness)}


def _echoes(
    index: Index, question: Question, found: Candidates, tokens: Tokens, coverage: np.ndarray
) -> Clues:
    """An answer tends to be a rare word that recurs in the good candidates of other documents."""
    count, size = len(found.spans), len(tokens.words)
    if not size:
        return {"echo": np.zeros(count), "echoes": np.zeros(count)}
    owners, ids, _ = tokens.counts()
    trust = (_relative(coverage) * _relative(found.scores)) ** 2
    # A document speaks once for each word, through its best candidate.
    documents = np.unique([sentence.document.docno for sentence in found.sentences], return_inverse=True)[1]
    voices = np.zeros((documents.max() + 1, size))
    np.maximum.at(voices, (documents[owners], ids), trust[owners])
    rarity = bm25_idf(index.documents.df(tokens.words), index.documents.count) / np.log(
        2 * index.documents.count + 2
    )
    rarity[(find(_STOP_TERMS, tokens.words) >= 0) | np.isin(tokens.words, encode(question.stems))] = 0
    echo = np.log1p(np.maximum(voices.sum(axis=0)[ids] - voices[documents[owners], ids], 0)) * rarity[ids]
    strongest = np.zeros(count)
    np.maximum.at(strongest, owners, echo)
    return {"echo": strongest, "echoes": np.log1p(np.bincount(owners, echo**2, count))}


def _shapes(question: Question, texts: list[str]) -> Clues:
    """Whether each candidate has words of the shape that the focus calls for."""
    wanted, asked = question.focus, set(re.findall(r"\w+", question.text))

    def having(pattern: re.Pattern[str] | None, applies: bool) -> np.ndarray:
        if not (pattern and applies):
            return np.zeros(len(texts))
        found = np.array([not asked.issuperset(pattern.findall(text)) for text in texts], float)
        return found - 1  # zero for a candidate that fits, as for every one when the clue does not apply

    subject = re.escape(list(question.terms)[-1].rstrip("i"))
    defined = re.compile(rf"(?i)\b{subject}{_DEFINES}|\({subject}\w*\)")
    spelt = re.compile(
        rf"\b(?:{'|'.join(sorted(word for word in asked if word.lower() not in STOP_WORDS))})\b"
    )
    is_definition = wanted in (focus.DEFINITION, focus.ABBREVIATION)
    return {
        "date": having(DATE_SHAPE, wanted is focus.DATE),
        "number": having(NUMBER_SHAPE, wanted in focus.NUMBERS),
        "unit": having(UNITS.get(wanted), True),
        "name": having(_CAPITALISED, wanted in focus.NAMES),
        "place": having(
            re.compile(r"\b(?:in|at|near|from|of) (?:the )?([A-Z][a-z]+)"), wanted is focus.PLACE
        ),
        "defines": having(defined, is_definition),
        "spelt": np.array([len(set(spelt.findall(text))) for text in texts]) / len(question.terms),
    }
