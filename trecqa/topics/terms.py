"""The words that set a topic apart: rare in the collection, usual in what was relevant, and not in what was not."""

from collections import Counter

import numpy as np

from trecqa.index.weighting import bm25_idf
from trecqa.snapshot import Snapshot
from trecqa.store import judgements
from trecqa.store.topics import StandingTopic
from trecqa.text.terms import STOP_WORDS, stem
from trecqa.text.tokens import decode, encode, tokenize

SHOWN = 8
_OWN_WORDS = 2  # they weigh so many times as much as all the examples
# Of each kind of judgement, only the start of the latest few is read, so that a list of topics comes at once.
_TEXTS, _CHARACTERS = 20, 1500


def strongest_terms(snapshot: Snapshot, topic: StandingTopic) -> list[str]:
    judged = (judgements.judged(snapshot.db, topic, side, _TEXTS, _CHARACTERS) for side in (True, False))
    yes, no = ([f"{each.kept.title} {each.kept.text}" for each in reversed(some)] for some in judged)
    weights = np.repeat([_OWN_WORDS, 1 / (len(yes) or 1), -1 / (len(no) + 1)], [1, len(yes), len(no)])
    tokens = tokenize([topic.words.replace("\0", " "), *yes, *no])
    texts, ids, counts = tokens.counts()
    words = decode(tokens.words)
    by_word = np.bincount(ids, weights[texts] * np.log1p(counts), len(words))

    by_stem: Counter[str] = Counter()
    spelling: dict[str, str] = {}  # each stem's strongest word
    for weight, word, term in sorted(zip(by_word.tolist(), words, stem(words), strict=True), reverse=True):
        if word not in STOP_WORDS and not word[0].isdigit():
            by_stem[term] += weight
            spelling.setdefault(term, word)
    terms, level = list(+by_stem), snapshot.index.texts
    rarity = bm25_idf(level.df(encode(terms)), level.count)
    best = np.argsort(-rarity * [by_stem[term] for term in terms], kind="stable")[:SHOWN]
    return [spelling[terms[place]] for place in best]
