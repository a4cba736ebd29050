"""What a new topic would have delivered of the documents that were there before it."""

from collections import Counter

import numpy as np

from trecqa.index.associative import associate
from trecqa.snapshot import Snapshot
from trecqa.store import judgements
from trecqa.store.topics import StandingTopic
from trecqa.text.terms import keywords, stem
from trecqa.topics import arrivals, views
from trecqa.topics.learning import MAX_CHARACTERS, Learner
from trecqa.topics.records import Card

SHOWN = 10
# Embedding a document takes about 10 ms, so the filter sees only the likeliest ones and a small sample of others.
CANDIDATES = 40
ORDINARY = 120


def matches(snapshot: Snapshot, topic: StandingTopic, device: str) -> list[Card]:
    watched, _, ordinary = arrivals.split(snapshot, topic)
    examples = [each.copy for each in judgements.judged(snapshot.db, topic, True, characters=MAX_CHARACTERS)]
    texts = [topic.words, *(f"{copy.title} {copy.text}" for copy in examples)]
    scores, _ = associate(snapshot.index, Counter(stem(keywords(" ".join(texts)))))
    scores = scores * snapshot.mask(watched)
    scores[[number for copy in examples if (number := snapshot.number(copy.docno)) is not None]] = 0
    if not len(candidates := snapshot.index.documents.top(scores, CANDIDATES)):
        return []
    # The likeliest few stay out of the sample, or in a small collection they would pass for ordinary.
    others = np.setdiff1d(ordinary, candidates[: min(SHOWN, 1 + len(ordinary) // 5)])
    sample = np.random.default_rng(0).permutation(others)[:ORDINARY]
    found = Learner(snapshot, [topic], sample, device).deliveries(candidates)[topic.name]
    best = sorted(found, key=lambda match: -(match.score or 0))[:SHOWN]
    return [views.card(topic, match) for match in best]
