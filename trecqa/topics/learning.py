"""From topics' logs to a method that stands where they stand, and on through the documents that are new."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.filtering.method import Method, Settings, Training
from trecqa.filtering.methods import registry
from trecqa.filtering.reading import BLOCK, Analysed, Reader, Text
from trecqa.filtering.space import BACKGROUND_DOCUMENTS
from trecqa.filtering.stream import Delivery, follow
from trecqa.readers.document import Document
from trecqa.search.snippets import best_sentences
from trecqa.snapshot import Snapshot
from trecqa.text.terms import stem
from trecqa.topics.log import Copy, Telling, Topic

# So that learning a topic takes no longer as its log grows.
MAX_REPLAYED = 200  # its latest judged deliveries, which also correct its probabilities
MAX_EXAMPLES = 100  # of its other judgements, the latest of each kind
MAX_CHARACTERS = 100_000  # of each text
# Judgements that come a day late teach more slowly. Set by simulating that on Reuters-21578 and OHSUMED.
CURIOSITY = 1.5

_COLUMNS = f"docno, digest, title, date, extras, substr(text, 1, {MAX_CHARACTERS})"
_BLANK = Copy.from_outside("", Document(""))  # a method needs some document to start from


def analysed(
    reader: Reader, folder: Path, copies: Sequence[Copy], label: str = "Reading examples"
) -> Analysed:
    """Their embeddings are remembered in the collection's folder, as those of documents are."""
    with progress.task(label, len(copies), "documents") as advance:
        return reader.kept(folder, copies, advance)


@dataclass(frozen=True)
class Judgement:
    topic: int  # its place among those learned together
    copy: Copy
    relevant: bool
    position: int | None


def settings_of(topic: Topic) -> Settings:
    if topic.method == "default":
        return registry.settings_of("default", {"miss": topic.miss or 0, "curiosity": CURIOSITY})
    settings = registry.settings_of(topic.method, {})
    if topic.miss is not None:
        raise InputError(f"only the default method weighs the cost of a miss, and {topic.method} does not")
    return settings


class Learner:
    """Topics that share a method and its settings, filtering together."""

    def __init__(
        self, snapshot: Snapshot, topics: Sequence[Topic], ordinary: np.ndarray, device: str = "cpu"
    ) -> None:
        """`ordinary` are the numbers of the documents that show what is usual, as far as nobody has judged them."""
        self._snapshot, self._topics = snapshot, topics
        self._settings = settings_of(topics[0])
        self._reader = Reader(self._settings.representation(), device)
        self._seen = max(topic.seen for topic in topics)  # the oldest topic's count serves as the clock
        self._began = [self._seen - topic.seen for topic in topics]
        examples: list[Judgement] = []
        replayed: list[Judgement] = []
        for place, topic in enumerate(topics):
            judgements = self._judgements(place, "topic = ? AND position IS NOT NULL", topic.id, MAX_REPLAYED)
            replayed += judgements
            examples += self._examples(place, min((j.position or 0 for j in judgements), default=0))
        self._method = registry.start(self._training(examples, ordinary), self._settings)
        self._resume()
        self._replay(replayed)

    def deliveries(self, numbers: np.ndarray) -> dict[str, list[Telling]]:
        """What each topic delivers of these documents, taken in order. Nobody has judged them yet."""
        found: dict[str, list[Telling]] = {topic.name: [] for topic in self._topics}
        began = dict(zip(found, self._began, strict=True))
        blocks = self._reader.stream(self._snapshot, numbers, self._seen)
        start = 0
        for period in follow(
            self._method, list(found), blocks, lambda *_: None, self._settings.snapshot_every, explain=True
        ):
            places = {docno: place for place, docno in enumerate(period.docnos, start)}
            start += len(period.docnos)
            for delivery in period.deliveries:
                place = places[delivery.docno]
                position = self._seen + place - began[delivery.topic]
                found[delivery.topic].append(self._telling(numbers[place : place + 1], position, delivery))
        return found

    def _telling(self, number: np.ndarray, position: int, delivery: Delivery) -> Telling:
        assert delivery.reason
        terms, [document] = delivery.reason.terms, self._snapshot.documents(number)
        [sentence] = best_sentences(self._snapshot.index, number, dict.fromkeys(stem(terms), 1.0))
        return replace(
            Telling.of(document),
            position=position,
            score=delivery.score,
            terms="\n".join(terms),
            nearest=delivery.reason.nearest,
            sentence=sentence,
        )

    def _judgements(self, place: int, where: str, value: object, limit: int) -> list[Judgement]:
        """The latest that meet a condition, oldest first."""
        rows = self._snapshot.db.conn.execute(
            f"""SELECT relevant, position, {_COLUMNS} FROM stories JOIN copies USING (digest)
            WHERE relevant IS NOT NULL AND {where} ORDER BY id DESC LIMIT {limit}""",
            [value],
        ).fetchall()
        return [Judgement(place, Copy(*row[2:]), bool(row[0]), row[1]) for row in reversed(rows)]

    def _examples(self, place: int, before: int) -> Iterator[Judgement]:
        """The judgements that are not replayed. Of two for one text, the later stands."""
        topic = self._topics[place]
        if topic.scheme:
            rivals = f"""stories.id IN (
                SELECT stories.id FROM stories JOIN topics ON topic = topics.id WHERE scheme = ? AND sketch IS NULL
                AND relevant AND digest NOT IN (SELECT digest FROM stories WHERE topic = {topic.id})
                ORDER BY digest LIMIT {MAX_EXAMPLES})"""
            yield from (replace(j, relevant=False) for j in self._judgements(place, rivals, topic.scheme, -1))
        for relevant in (1, 0):
            where = f"topic = ? AND relevant = {relevant} AND ifnull(position, -1) < {before}"
            yield from self._judgements(place, where, topic.id, MAX_EXAMPLES)

    def _training(self, examples: Sequence[Judgement], ordinary: np.ndarray) -> Training:
        ids = json.dumps(self._snapshot.index.ids[ordinary].tolist())
        # The lowest digests are a fair sample, and one that changes little as documents come.
        rows = self._snapshot.db.conn.execute(
            f"""SELECT {_COLUMNS} FROM documents WHERE id IN (
                SELECT id FROM documents INDEXED BY documents_digest
                WHERE +id IN (SELECT value FROM json_each(?)) AND digest NOT IN (SELECT digest FROM copies)
                ORDER BY digest LIMIT {BACKGROUND_DOCUMENTS})""",
            [ids],
        )
        background = [Copy(*row) for row in rows] or [_BLANK]
        copies = {copy.digest: copy for copy in [*background, *(j.copy for j in examples)]}
        columns = {digest: column for column, digest in enumerate(copies)}
        labels = np.zeros((len(self._topics), len(copies)), dtype=np.int8)
        for example in examples:
            labels[example.topic, columns[example.copy.digest]] = 1 if example.relevant else -1
        documents, words = self._reader.training(
            analysed(self._reader, self._snapshot.folder, list(copies.values())),
            [Text(topic.name, topic.words) for topic in self._topics],
        )
        return Training("adaptive", [topic.name for topic in self._topics], words, documents, labels)

    def _resume(self) -> None:
        query = "SELECT position FROM stories WHERE topic = ? AND position IS NOT NULL ORDER BY position"
        for place, (topic, began) in enumerate(zip(self._topics, self._began, strict=True)):
            delivered = self._snapshot.db.conn.execute(query, [topic.id])
            self._method.resume(place, began, (began + position for (position,) in delivered))

    def _replay(self, judgements: Sequence[Judgement]) -> None:
        """Read each judged delivery again at its old position, and learn from it."""
        by_place: dict[tuple[int, str], list[Judgement]] = defaultdict(list)
        for j in judgements:
            by_place[self._began[j.topic] + (j.position or 0), j.copy.digest].append(j)
        places, method, every = sorted(by_place), self._method, self._settings.snapshot_every
        last = places[0][0] if places else self._seen
        for start in range(0, len(places), BLOCK):
            part = places[start : start + BLOCK]
            copies = analysed(
                self._reader, self._snapshot.folder, [by_place[place][0].copy for place in part]
            )
            method.read(self._reader.block(copies, np.array([position for position, _ in part])))
            for row, place in enumerate(part):
                _pass(method, last, last := place[0], every)
                for j in by_place[place]:
                    method.learn(row, j.topic, j.relevant)
        _pass(method, last, self._seen, every)


def _pass(method: Method, start: int, end: int, every: int) -> None:
    if start // every < end // every:
        method.snapshot()
