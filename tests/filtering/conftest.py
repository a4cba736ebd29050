import json
from itertools import count

import numpy as np
import pytest

from trecqa.collection import Collection
from trecqa.filtering.experiment import run_filter
from trecqa.filtering.method import Training
from trecqa.filtering.methods import registry
from trecqa.filtering.stream import follow
from trecqa.filtering.vectoriser import Text, Vectoriser
from trecqa.trec.topics import Topic


class Small:
    """A method on a few loose texts. A document of the stream is its text, or (text, the topics it belongs to, day)."""

    def __init__(self, method, examples, mode="adaptive", words=None, others=(), **settings):
        self.settings = registry.settings_of(method, settings)
        self.topics = list(examples)
        texts = [*dict.fromkeys(text for group in examples.values() for text in group), *others]
        rest = 0 if mode == "adaptive" else -1
        labels = np.array([[1 if text in group else rest for text in texts] for group in examples.values()])
        self.vectoriser = Vectoriser(self.settings.representation())
        documents, own = self.vectoriser.training(
            self.vectoriser.unstored([Text(text, text) for text in texts]),
            [Text(topic, (words or {}).get(topic, "")) for topic in self.topics],
        )
        self.method = registry.start(Training(mode, self.topics, own, documents, labels), self.settings)
        self.mode, self.seen = mode, 0

    def chunk(self, *texts, days=None):
        loose = [Text(str(self.seen + i), text, date=days and days[i]) for i, text in enumerate(texts)]
        return self.vectoriser.chunk(self.vectoriser.unstored(loose), self.seen + np.arange(len(texts)))

    def scores(self, text):
        self.method.read(self.chunk(text))
        return dict(zip(self.topics, self.method.scores[:, 0].tolist(), strict=True))

    def feed(self, *documents):
        """For each document, the topics that it was delivered to."""
        rows = [(*((d,) if isinstance(d, str) else d), "", None)[:3] for d in documents]
        chunk = self.chunk(*(row[0] for row in rows), days=[row[2] or None for row in rows])
        truth = {docno: row[1].split() for docno, row in zip(chunk.docnos, rows, strict=True)}

        def judge(topic, docno):
            return topic in truth[docno] if self.mode == "adaptive" else None

        self.periods = list(
            follow(self.method, self.topics, [chunk], judge, self.settings.snapshot_every, True)
        )
        self.deliveries = [delivery for period in self.periods for delivery in period.deliveries]
        self.seen += len(documents)
        return [" ".join(d.topic for d in self.deliveries if d.docno == docno) for docno in chunk.docnos]


@pytest.fixture
def small():
    return Small


SUBJECTS = {
    "birds": "heron egret nest wing feather marsh flock beak plover migration",
    "trains": "railway locomotive platform signal carriage track timetable freight tunnel station",
    "bread": "flour yeast dough oven crust loaf rye baker knead sourdough",
    "other": "council budget vote mayor tax school hospital museum festival election",
}
FILLER = [
    "today",
    "report",
    "local",
    "new",
    "week",
    "people",
    "said",
    "town",
    "year",
    "plan",
    "early",
    "late",
    "small",
    "large",
    "north",
    "south",
]


class World:
    """Made-up stories with stray words. A tenth of the stream is relevant to nothing, whatever its words."""

    def __init__(self, folder):
        self.folder, self._names = folder, count()
        random = np.random.default_rng(5)
        everything = " ".join(SUBJECTS.values()).split()
        self.records, self.truth = [], {topic: {} for topic in SUBJECTS}
        for number in range(420):
            subject = list(SUBJECTS)[min(random.integers(6), 3)]
            words = [*random.choice(SUBJECTS[subject].split(), 5), *random.choice(everything, 3)]
            words += [*random.choice(FILLER, 4), f"name{random.integers(300)}"]
            date = f"2001-{1 + number // 200:02}-{1 + number % 200 // 20:02}"
            self.records.append(
                {"id": f"d{number}", "date": date, "title": words[0], "text": " ".join(words[1:])}
            )
            if number < 80 or random.random() > 0.1:
                self.truth[subject][f"d{number}"] = 1
        self.topics = [Topic(topic, topic) for topic in list(SUBJECTS)[:3]]
        self.labels = {t.id: {d: 1 for d in self.truth[t.id] if int(d[1:]) < 80} for t in self.topics}
        self.examples = {topic: dict.fromkeys(list(docnos)[:3], 1) for topic, docnos in self.labels.items()}
        self.judgements = {t.id: {d: 1 for d in self.truth[t.id] if int(d[1:]) >= 80} for t in self.topics}
        self.train, self.stream = self.collection(self.records[:80]), self.collection(self.records[80:])

    def collection(self, records):
        folder = self.folder / f"collection{next(self._names)}"
        folder.with_suffix(".jsonl").write_text("\n".join(map(json.dumps, records)))
        with Collection(folder) as collection:
            collection.index(folder.with_suffix(".jsonl"), defer_tags=True)
        return folder

    def run(self, mode="adaptive", stream=None, train=None, **changes):
        examples = self.examples if mode == "adaptive" else self.labels
        task = {"topics": self.topics, "examples": examples, "feedback": self.judgements} | changes
        with (
            Collection(stream or self.stream).snapshot() as ahead,
            Collection(train or self.train).snapshot() as known,
        ):
            return run_filter(ahead, known, mode=mode, **task)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))
