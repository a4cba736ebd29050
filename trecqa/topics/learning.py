"""Training a filtering method from topics' logs, and running it on the documents that are new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.filtering.method import Method, Settings, Training
from trecqa.filtering.methods import registry
from trecqa.filtering.space import BACKGROUND_DOCUMENTS
from trecqa.filtering.stream import Delivery, follow
from trecqa.filtering.vectoriser import CHUNK, Analysed, Text, Vectoriser
from trecqa.readers.document import Document
from trecqa.search.passages import best_sentences
from trecqa.snapshot import Snapshot
from trecqa.store import judgements
from trecqa.store.judgements import Example
from trecqa.store.stories import Delivered
from trecqa.store.topics import KeptText, StandingTopic
from trecqa.text.terms import stem

# So that learning a topic takes no longer as its log grows.
MAX_REPLAYED = 200  # its latest judged deliveries, which also correct its probabilities
MAX_EXAMPLES = 100  # of its other judgements, the latest of each kind
MAX_CHARACTERS = 100_000  # of each text
# Judgements that come a day late teach more slowly. Set by simulating that on Reuters-21578 and OHSUMED.
CURIOSITY = 1.5

_BLANK = KeptText.from_outside("", Document(""))  # a method needs some document to start from


def analysed(vectoriser: Vectoriser, folder: Path, texts: Sequence[KeptText]) -> Analysed:
    """Their embeddings are remembered in the collection's folder, as those of documents are."""
    with progress.task("Reading examples", len(texts), "documents") as advance:
        return vectoriser.kept(folder, texts, advance)


def settings_of(topic: StandingTopic) -> Settings:
    if topic.method == "default":
        return registry.settings_of("default", {"miss": topic.miss or 0, "curiosity": CURIOSITY})
    settings = registry.settings_of(topic.method, {"titles": True})  # Ruján regrets leaving them out
    if topic.miss is not None:
        raise InputError(f"only the default method weighs the cost of a miss, and {topic.method} does not")
    return settings


class Learner:
    """Topics that share a method and its settings, filtering together."""

    def __init__(
        self, snapshot: Snapshot, topics: Sequence[StandingTopic], ordinary: np.ndarray, device: str = "cpu"
    ) -> None:
        """`ordinary` are the numbers of the documents that show what is usual, as far as nobody has judged them."""
        self._snapshot, self._topics = snapshot, topics
        self._settings = settings_of(topics[0])
        self._vectoriser = Vectoriser(self._settings.representation(), device)
        self._seen = max(topic.seen for topic in topics)  # the oldest topic's count serves as the clock
        self._began = [self._seen - topic.seen for topic in topics]
        replayed = [
            judgements.delivered(snapshot.db, topic, MAX_REPLAYED, MAX_CHARACTERS) for topic in topics
        ]
        examples = [
            list(self._examples(topic, min((each.position or 0 for each in some), default=0)))
            for topic, some in zip(topics, replayed, strict=True)
        ]
        self._method = registry.start(self._training(examples, ordinary), self._settings)
        self._resume()
        self._replay(replayed)

    def deliveries(self, numbers: np.ndarray) -> dict[str, list[Delivered]]:
        """What each topic delivers of these documents, taken in order. Nobody has judged them yet."""
        found: dict[str, list[Delivered]] = {topic.name: [] for topic in self._topics}
        began = dict(zip(found, self._began, strict=True))
        chunks = self._vectoriser.stream(self._snapshot, numbers, self._seen)
        start = 0
        for period in follow(
            self._method, list(found), chunks, lambda *_: None, self._settings.snapshot_every, explain=True
        ):
            places = {docno: place for place, docno in enumerate(period.docnos, start)}
            start += len(period.docnos)
            for delivery in period.deliveries:
                place = places[delivery.docno]
                position = self._seen + place - began[delivery.topic]
                found[delivery.topic].append(self._delivered(numbers[place : place + 1], position, delivery))
        return found

    def _delivered(self, number: np.ndarray, position: int, delivery: Delivery) -> Delivered:
        assert delivery.reason
        terms, [document] = delivery.reason.terms, self._snapshot.documents(number)
        [sentence] = best_sentences(self._snapshot.index, number, dict.fromkeys(stem(terms), 1.0))
        return Delivered(
            document, position, delivery.score, "\n".join(terms), delivery.reason.nearest, sentence
        )

    def _examples(self, topic: StandingTopic, before: int) -> Iterator[Example]:
        """The judgements that are not replayed. Of two for one text, the later stands."""
        db = self._snapshot.db
        if topic.scheme:
            rivals = judgements.rivals(db, topic, MAX_EXAMPLES, MAX_CHARACTERS)
            yield from (replace(each, relevant=False) for each in rivals)
        for relevant in (True, False):
            yield from judgements.judged(db, topic, relevant, MAX_EXAMPLES, MAX_CHARACTERS, before)

    def _training(self, examples: Sequence[Sequence[Example]], ordinary: np.ndarray) -> Training:
        """The examples are by topic."""
        ids = self._snapshot.index.ids[ordinary].tolist()
        sample = judgements.unjudged_sample(self._snapshot.db, ids, BACKGROUND_DOCUMENTS, MAX_CHARACTERS)
        background = sample or [_BLANK]
        texts = {
            kept.digest: kept for kept in [*background, *(each.kept for some in examples for each in some)]
        }
        columns = {digest: column for column, digest in enumerate(texts)}
        labels = np.zeros((len(self._topics), len(texts)), dtype=np.int8)
        for place, some in enumerate(examples):
            for example in some:
                labels[place, columns[example.kept.digest]] = 1 if example.relevant else -1
        documents, words = self._vectoriser.training(
            analysed(self._vectoriser, self._snapshot.folder, list(texts.values())),
            [Text(topic.name, topic.words) for topic in self._topics],
        )
        return Training("adaptive", [topic.name for topic in self._topics], words, documents, labels)

    def _resume(self) -> None:
        for place, (topic, began) in enumerate(zip(self._topics, self._began, strict=True)):
            delivered = judgements.positions(self._snapshot.db, topic)
            self._method.resume(place, began, (began + position for position in delivered))

    def _replay(self, replayed: Sequence[Sequence[Example]]) -> None:
        """Read each judged delivery again at its old position, and learn from it."""
        by_place: dict[tuple[int, str], list[tuple[int, Example]]] = defaultdict(list)
        for topic, some in enumerate(replayed):
            for each in some:
                by_place[self._began[topic] + (each.position or 0), each.kept.digest].append((topic, each))
        places, method, every = sorted(by_place), self._method, self._settings.snapshot_every
        last = places[0][0] if places else self._seen
        for start in range(0, len(places), CHUNK):
            part = places[start : start + CHUNK]
            texts = analysed(
                self._vectoriser, self._snapshot.folder, [by_place[place][0][1].kept for place in part]
            )
            method.read(self._vectoriser.chunk(texts, np.array([position for position, _ in part])))
            for row, place in enumerate(part):
                _checkpoint_between(method, last, place[0], every)
                last = place[0]
                for topic, each in by_place[place]:
                    method.learn(row, topic, each.relevant)
        _checkpoint_between(method, last, self._seen, every)


def _checkpoint_between(method: Method, start: int, end: int, every: int) -> None:
    if start // every < end // every:
        method.checkpoint()
