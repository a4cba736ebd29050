"""The documents that a topic watches and nobody has judged, best first."""

from collections.abc import Sequence

import numpy as np

from trecqa.index.field import find
from trecqa.readers.document import Document
from trecqa.search.passages import best_sentences
from trecqa.snapshot import Snapshot
from trecqa.store import judgements, rounds
from trecqa.store.stories import Delivered
from trecqa.store.topics import KeptText, StandingTopic
from trecqa.text.terms import keywords, stem
from trecqa.topics import arrivals, pool, views
from trecqa.topics.pool import Pool
from trecqa.topics.ranking import Model, learn
from trecqa.topics.records import Backlog, Card
from trecqa.topics.stopping import estimate
from trecqa.topics.term_vectors import MAX_TOKENS

_CHARACTERS = 6 * MAX_TOKENS  # of a text
_LATECOMERS = (
    0.02  # the share of a pile that may have come since a judgement, if that is to tell what is left
)
# A pile that is too large for one pool gets a new one after so many judgements, from the openings of its last yeses.
_RENEWAL, _OPENINGS, _OPENING = 100, 50, 2000


def backlog(snapshot: Snapshot, topic: StandingTopic, k: int, without: Sequence[str], device: str) -> Backlog:
    reading = _Screening(snapshot, topic)
    skipped = [number for docno in without if (number := snapshot.number(docno)) is not None]
    found_at = np.flatnonzero(reading.relevant[reading.inside]) + 1
    unread = int(np.count_nonzero(reading.unread))
    left = estimate(reading.best_first(), len(found_at), unread)
    return Backlog(
        topic.name,
        reading.cards(k, skipped, device) if unread else [],
        left.remaining,
        (left.low, left.high),
        int(np.count_nonzero(reading.inside)),
        len(found_at),
        unread,
        found_at.tolist(),
        left.stop,
        left.advice,
    )


class _Screening:
    """How far a topic has come. `stories`, `numbers`, `relevant` and `inside` are by judgement, oldest first."""

    def __init__(self, snapshot: Snapshot, topic: StandingTopic) -> None:
        self._snapshot, self._topic = snapshot, topic
        self.watched = arrivals.watched(snapshot, topic)
        self.stories, ids, verdicts = (
            np.array(judgements.verdicts(snapshot.db, topic), np.int64).reshape(-1, 3).T
        )
        self.numbers, self.relevant = find(snapshot.index.ids, ids), verdicts > 0
        self.inside = np.append(self.watched, False)[self.numbers]  # else its text is gone, or never was here
        self.unread = self.watched.copy()
        self.unread[self.numbers[self.inside]] = False

    def best_first(self) -> np.ndarray:
        """The verdicts that tell what is left."""
        ids = self._snapshot.index.ids[self.watched]
        for story, document in rounds.load(self._snapshot.db, self._topic):
            if len(ids) - ids.searchsorted(document, "right") <= _LATECOMERS * len(ids):
                return self.relevant[self.inside & (self.stories > story)]
        return self.relevant[:0]

    def cards(self, k: int, skipped: Sequence[int], device: str) -> list[Card]:
        snapshot, chosen = self._snapshot, Pool.of(self._snapshot.index, self._pooled(k + len(skipped)))
        rows, words = find(chosen.numbers, self.numbers), self._words()
        outsiders = judgements.texts(snapshot.db, self.stories[rows < 0].tolist(), _CHARACTERS)
        points, placed = chosen.points(snapshot, [*outsiders, *words], device)
        examples = points[rows[rows >= 0]].joined(placed)
        order = np.argsort(rows < 0, kind="stable")  # of the judgements, as the examples are
        model = learn(examples, np.append(self.relevant[order], np.ones(len(words), bool)))

        scores, offered = points.scores(model), self.unread.copy()
        offered[list(skipped)] = False
        best = np.flatnonzero(offered[chosen.numbers])
        best = best[snapshot.index.documents.top(np.exp(scores[best]), k, chosen.numbers[best])]
        yeses = np.flatnonzero(self.relevant[order])
        liked, stories = examples[yeses], self.stories[order[yeses]]
        return [
            self._card(
                chosen, row, scores[row], model, self._nearest(stories, liked.scores(points.like(row)))
            )
            for row in best.tolist()
        ]

    def _card(self, chosen: Pool, row: int, score: np.floating, model: Model, nearest: str | None) -> Card:
        number = chosen.numbers[row : row + 1]
        [document] = self._snapshot.documents(number)
        terms = chosen.terms.strongest(row, f"{document.title}\n{document.text[:_CHARACTERS]}", model.words)
        [sentence] = best_sentences(self._snapshot.index, number, dict.fromkeys(stem(terms), 1.0))
        match = Delivered(document, None, float(score.clip(0, 1)), "\n".join(terms), nearest, sentence)
        return views.card(self._snapshot.db, self._topic, match)

    def _nearest(self, stories: np.ndarray, likeness: np.ndarray) -> str | None:
        if likeness.max(initial=0) <= 0:
            return None
        return judgements.texts(self._snapshot.db, [int(stories[likeness.argmax()])], 0)[0].docno

    def _words(self) -> list[KeptText]:
        """They count as one more relevant example."""
        own = " ".join(keywords(self._topic.words))
        return [KeptText.from_outside("", Document(own))] if own else []

    def _pooled(self, wanted: int) -> np.ndarray:
        """The numbers of the documents to rank, ascending."""
        db, index, numbers = self._snapshot.db, self._snapshot.index, np.flatnonzero(self.watched)
        if pool.fits(index, numbers):
            return numbers
        # The pool must stay the same from one judgement to the next, so the latest ones do not shape it.
        count = len(self.stories)
        settled = count if count < 2 else min(1 << count.bit_length() - 1, _RENEWAL)
        settled = max(settled, count - count % _RENEWAL)
        yeses = self.stories[:settled][self.relevant[:settled]][-_OPENINGS:].tolist()
        texts = [f"{kept.title} {kept.text}" for kept in judgements.texts(db, yeses, _OPENING)]
        read = self.numbers[:settled][self.inside[:settled]]
        unread = np.setdiff1d(numbers, read, assume_unique=True)
        return np.union1d(read, pool.likeliest(index, unread, [self._topic.words, *texts], wanted + _RENEWAL))
