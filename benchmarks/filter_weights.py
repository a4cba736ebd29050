"""Fit the weights of the default filter's evidence, and check them on each collection when it is left out.

    python -m benchmarks.filter_weights DATA

The weights decide what is delivered, and so what is there to fit: paste the result into
trecqa/filtering/methods/default.py, run again, and keep it if the scores rise. The other constants there were chosen
on all four collections, so the last column is a check of the weights alone.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.filter_tasks import Task, indexed, published_task
from trecqa.collection import Collection
from trecqa.filtering.calibration import fit_weights
from trecqa.filtering.default_settings import DefaultSettings
from trecqa.filtering.experiment import prepare
from trecqa.filtering.methods.default import EVIDENCE, WEIGHTS, DefaultFilter
from trecqa.filtering.stream import follow
from trecqa.trec.filter_measures import Outcome
from trecqa.trec.qrels import read_qrels
from trecqa.trec.topics import read_topics

Cases = tuple[np.ndarray, np.ndarray, np.ndarray]  # evidence, whether relevant, importance
LEAST_PROBABILITY = 0.03  # less probable documents are many, and never delivered


class Recording(DefaultFilter):
    """Notes the evidence on which it decides."""

    cases: list[tuple[int, str, np.ndarray]]

    def decide(self, row: int) -> Sequence[int]:
        for topic in np.flatnonzero(self.scores[:, row] > LEAST_PROBABILITY).tolist():
            self.cases.append((topic, self.chunk.docnos[row], self.evidence[topic, row].copy()))
        return super().decide(row)


def run(task: Task, settings: DefaultSettings, weights: np.ndarray) -> tuple[float, Cases]:
    """The mean T11SU, and the cases met on the way."""
    ids = [topic.id for topic in task.topics]
    truth = [task.judgements[topic] for topic in ids]
    with Collection(task.train).snapshot() as train, Collection(task.stream).snapshot() as stream:
        vectoriser, training = prepare(train, task.topics, task.examples, "adaptive", settings)
        method = Recording(training, settings, weights)
        method.cases = []
        chunks = vectoriser.stream(stream, stream.stream_order())
        periods = follow(method, ids, chunks, lambda topic, docno: docno in task.judgements[topic], 1000)
        delivered = [delivery for period in periods for delivery in period.deliveries]
    outcomes = [Outcome.of([d.docno for d in delivered if d.topic == t], task.judgements[t]) for t in ids]
    topics, docnos, evidence = zip(*method.cases, strict=True)
    relevant = np.array([docno in truth[topic] for topic, docno in zip(topics, docnos, strict=True)])
    # T11SU counts every topic alike, so a document of a small topic matters more.
    importance = np.array([len(truth[topic]) for topic in topics]) ** -0.75 / len(ids)
    score = float(np.mean([outcome.t11su() for outcome in outcomes]))
    return score, (np.array(evidence), relevant, importance)


def variants(task: Task) -> Iterator[tuple[Task, DefaultSettings]]:
    """The task as it is; then, on half its topics, without embeddings, without examples and without words."""
    half = replace(task, topics=task.topics[::2])
    yield task, DefaultSettings()
    yield half, DefaultSettings(embeddings=False)
    yield replace(half, examples={}), DefaultSettings()
    wordless = [replace(topic, title="") for topic in half.topics if task.examples.get(topic.id)]
    yield replace(half, topics=wordless), DefaultSettings()


def search_task(folder: Path, scratch: Path, training: int) -> Task:
    """A search collection, shuffled and cut in two. Its topics are narrow, as a user's often are."""
    with Collection(indexed(scratch / folder.name, folder / "docs")).snapshot() as snapshot:
        documents = snapshot.documents(np.random.default_rng(0).permutation(snapshot.stream_order()))
    records = [{"id": d.docno, "title": d.title, "text": d.text} for d in documents]
    early = {document.docno for document in documents[:training]}
    qrels = {
        topic: [d for d in grades if grades[d] > 0] for topic, grades in read_qrels(folder / "qrels").items()
    }
    later = {topic: {d: 1 for d in docnos if d not in early} for topic, docnos in qrels.items()}
    return Task(
        indexed(scratch / f"{folder.name}-train", records[:training]),
        indexed(scratch / f"{folder.name}-stream", records[training:]),
        [topic for topic in read_topics(folder / "topics.tsv") if len(later.get(topic.id, ())) >= 8],
        {topic: dict.fromkeys([d for d in docnos if d in early][:3], 1) for topic, docnos in qrels.items()},
        later,
    )


def fit(cases: list[Cases]) -> np.ndarray:
    evidence, relevant, importance = map(np.concatenate, zip(*cases, strict=True))
    return fit_weights(evidence, relevant, importance / importance.mean(), np.zeros(len(WEIGHTS)), 0.1)


def main(data: Path, scratch: Path) -> None:
    tasks = {name: published_task(data / name, scratch) for name in ("reuters-adaptive", "ohsumed-adaptive")}
    tasks |= {
        name: search_task(data / name, scratch, size) for name, size in (("vaswani", 2000), ("cacm", 800))
    }
    runs_of = {name: [run(*variant, WEIGHTS) for variant in variants(task)] for name, task in tasks.items()}
    print(
        "T11SU as given, without embeddings, without examples, without words; as given, left out of the fit"
    )
    for name, task in tasks.items():
        others = fit([cases for other in tasks if other != name for _, cases in runs_of[other]])
        scores = [score for score, _ in runs_of[name]] + [run(task, DefaultSettings(), others)[0]]
        print(f"{name:18}", *(f"{score:.3f}" for score in scores))
    weights = fit([cases for runs in runs_of.values() for _, cases in runs])
    for kind, weight in zip(EVIDENCE, weights, strict=True):
        print(f"{kind}: {weight:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
