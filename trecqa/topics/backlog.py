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
    0.02  # once a greater share of the documents came after a judgement, it says nothing of the rest
)
# A backlog that is too large for one pool gets a new one from time to time, chosen by its latest yeses.
_RENEWAL = 100  # judgements
_LATEST_YESES = 50
_OPENING = 2000  # characters of each


def backlog(snapshot: Snapshot, topic: StandingTopic, k: int, without: Sequence[str], device: str) -> Backlog:
    screening = _Screening(snapshot, topic)
    skipped = snapshot.listed(without).tolist()
    found_at = np.flatnonzero(screening.relevant[screening.inside]) + 1
    unread = int(np.count_nonzero(screening.unread))
    left = estimate(screening.best_first(), len(found_at), unread)
    return Backlog(
        topic.name,
        screening.cards(k, skipped, device) if unread else [],
        left.remaining,
        (left.low, left.high),
        int(np.count_nonzero(screening.inside)),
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
        rows = judgements.verdicts(snapshot.db, topic)
        self.stories, ids, verdicts = np.array(rows, np.int64).reshape(-1, 3).T
        self.numbers, self.relevant = find(snapshot.index.ids, ids), verdicts > 0
        self.inside = np.append(self.watched, False)[self.numbers]  # else its text is gone, or never was here
        self.unread = self.watched.copy()
        self.unread[self.numbers[self.inside]] = False

    def best_first(self) -> np.ndarray:
        """The verdicts that were given best first, on nearly all of today's documents. Only they tell what is left."""
        ids = self._snapshot.index.ids[self.watched]
        for story, document in rounds.load(self._snapshot.db, self._topic):
            if len(ids) - ids.searchsorted(document, "right") <= _LATECOMERS * len(ids):
                return self.relevant[self.inside & (self.stories > story)]
        return self.relevant[:0]

    def cards(self, k: int, skipped: Sequence[int], device: str) -> list[Card]:
        snapshot, chosen = self._snapshot, Pool.of(self._snapshot.index, self._pooled(k + len(skipped)))
        vectors, rows, words = chosen.vectors(snapshot), find(chosen.numbers, self.numbers), self._words()
        outsiders = judgements.texts(snapshot.db, self.stories[rows < 0].tolist(), _CHARACTERS)
        placed = chosen.place(snapshot.folder, [*outsiders, *words], vectors.embeddings.shape[1], device)
        examples = vectors[rows[rows >= 0]].joined(placed)
        order = np.argsort(rows < 0, kind="stable")  # puts the judgements in the order of the examples
        model = learn(examples, np.append(self.relevant[order], np.ones(len(words), bool)))

        scores, offered = vectors.scores(model), self.unread.copy()
        offered[list(skipped)] = False
        best = np.flatnonzero(offered[chosen.numbers])
        best = best[snapshot.index.documents.top(np.exp(scores[best]), k, chosen.numbers[best])]
        yeses = np.flatnonzero(self.relevant[order])
        relevant, stories = examples[yeses], self.stories[order[yeses]]
        cards = []
        for row in best.tolist():
            nearest = self._nearest(stories, relevant.scores(vectors.like(row)))
            cards.append(self._card(chosen, row, scores[row], model, nearest))
        return cards

    def _card(self, chosen: Pool, row: int, score: np.floating, model: Model, nearest: str | None) -> Card:
        number = chosen.numbers[row : row + 1]
        [document] = self._snapshot.documents(number)
        terms = chosen.terms.strongest(row, f"{document.title}\n{document.text[:_CHARACTERS]}", model.words)
        [sentence] = best_sentences(self._snapshot.index, number, dict.fromkeys(stem(terms), 1.0))
        delivered = Delivered(document, None, float(score.clip(0, 1)), "\n".join(terms), nearest, sentence)
        return views.card(self._snapshot.db, self._topic, delivered)

    def _nearest(self, stories: np.ndarray, likeness: np.ndarray) -> str | None:
        if likeness.max(initial=0) <= 0:
            return None
        return judgements.texts(self._snapshot.db, [int(stories[likeness.argmax()])], 0)[0].docno

    def _words(self) -> list[KeptText]:
        """The topic's words count as one more relevant example."""
        own = " ".join(keywords(self._topic.words))
        return [KeptText.from_outside("", Document(own))] if own else []

    def _pooled(self, wanted: int) -> np.ndarray:
        """The numbers of the documents to rank, ascending."""
        db, index, numbers = self._snapshot.db, self._snapshot.index, np.flatnonzero(self.watched)
        if pool.fits(index, numbers):
            return numbers
        # The pool must stay the same from one judgement to the next, so the latest ones do not shape it.
        count = len(self.stories)
        power_of_two = 2 ** count.bit_length() // 2  # so that a young topic's pool is renewed sooner
        settled = count - count % _RENEWAL or power_of_two
        yeses = self.stories[:settled][self.relevant[:settled]][-_LATEST_YESES:].tolist()
        texts = [f"{kept.title} {kept.text}" for kept in judgements.texts(db, yeses, _OPENING)]
        read = self.numbers[:settled][self.inside[:settled]]
        unread = np.setdiff1d(numbers, read, assume_unique=True)
        return np.union1d(read, pool.likeliest(index, unread, [self._topic.words, *texts], wanted + _RENEWAL))
