"""The documents that a topic watches and nobody has judged, best first."""

import numpy as np
from scipy.sparse import vstack

from trecqa.search.passages import best_sentences
from trecqa.snapshot import Snapshot
from trecqa.store import judgements
from trecqa.store.stories import Delivered
from trecqa.store.topics import StandingTopic
from trecqa.text.terms import stem
from trecqa.topics import arrivals, ranking, stopping, views
from trecqa.topics.pile import Pile
from trecqa.topics.records import Backlog


def backlog(snapshot: Snapshot, topic: StandingTopic, k: int) -> Backlog:
    index = snapshot.index
    numbers = np.flatnonzero(arrivals.watched(snapshot, topic))
    pile = index.documents.derived((Pile, numbers.tobytes()), lambda: Pile(index, numbers))
    judged = [each for each in judgements.history(snapshot.db, topic) if each.own]
    rows = dict(zip(index.ids[numbers].tolist(), range(len(numbers)), strict=True))
    inside = [each for each in judged if each.document in rows]
    outside = [each for each in judged if each.document not in rows]
    read = [rows[each.document] for each in inside]
    texts = [f"{copy.title}\n{copy.text}" for copy in judgements.copies(snapshot.db, outside)]
    examples = vstack([pile.vectors[read], pile.place([*texts, topic.words])], format="csr")
    known = [*inside, *outside]
    relevant = np.array([each.relevant for each in known] + [True])
    weights = ranking.learn(examples, relevant)
    scores = pile.vectors @ weights
    unread = np.setdiff1d(np.arange(len(numbers)), read)
    best = unread[np.lexsort((index.docnos[numbers[unread]], -scores[unread]))[:k]]
    found = []
    for row, document in zip(best.tolist(), snapshot.documents(numbers[best]), strict=True):
        terms = pile.strongest(row, f"{document.title}\n{document.text}", weights)
        [sentence] = best_sentences(index, numbers[[row]], dict.fromkeys(stem(terms), 1.0))
        likeness = (examples @ pile.vectors[[row]].T).toarray().ravel()[:-1] * relevant[:-1]
        nearest = known[likeness.argmax()].docno if likeness.any() else None
        score = float(scores[row].clip(0, 1))
        found.append(Delivered(document, None, score, "\n".join(terms), nearest, sentence))
    verdicts = relevant[: len(read)]
    left = stopping.estimate(verdicts, len(unread))
    return Backlog(
        topic.name,
        [views.card(snapshot.db, topic, match) for match in found],
        left.remaining,
        (left.low, left.high),
        len(read),
        int(verdicts.sum()),
        len(unread),
        (np.flatnonzero(verdicts) + 1).tolist(),
        bool(left.stop),
        "You can stop." if left.stop else "Read on.",
    )
