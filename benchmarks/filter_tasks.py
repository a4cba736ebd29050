"""A filtering task: its two collections, its topics and its judgements."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.common import scratch
from trecqa.collection import Collection
from trecqa.filtering.method import Mode
from trecqa.trec.filter_measures import score_filter
from trecqa.trec.qrels import Qrels, read_qrels
from trecqa.trec.runs import Run, as_run
from trecqa.trec.topics import Topic, read_topics

Records = list[dict[str, Any]]

ADAPTIVE = ("reuters-adaptive", "ohsumed-adaptive")
ADAPTIVE_MEASURES = ("T11SU", "T11F", "precision", "recall")
BATCH_MEASURES = ("micro-F1", "macro-F1", "T11SU")


@dataclass(frozen=True)
class Task:
    train: Path
    stream: Path
    topics: list[Topic]
    examples: Qrels
    judgements: Qrels

    def run(self, mode: Mode, method: str = "default", settings: Mapping[str, object] | None = None) -> Run:
        with Collection(self.stream) as stream, Collection(self.train) as train:
            run = stream.filter_run(
                train, self.topics, self.examples, mode, self.judgements, method=method, settings=settings
            )
        return as_run(run)

    def score(self, run: Run) -> Mapping[str, float]:
        return score_filter(run, self.judgements).mean

    def cells(self, run: Run, measures: Sequence[str]) -> list[str]:
        scores = self.score(run)
        return [f"{scores[measure]:.3f}" for measure in measures]

    def batch_cells(self, decided: Run, ranked: Run) -> list[str]:
        return self.cells(decided, BATCH_MEASURES) + self.cells(ranked, ["AP"])


def indexed(folder: Path, source: Path | Records) -> Path:
    if not folder.exists():
        if isinstance(source, list):
            lines, source = map(json.dumps, source), folder.with_name(f"{folder.name}.jsonl")
            source.write_text("\n".join(lines))
        with Collection(folder) as collection:
            collection.index(source, defer_tags=True)
    return folder


def published_task(folder: Path, home: Path) -> Task:
    train, stream = (
        indexed(home / f"{folder.name}-{part}", folder / f"{part}.jsonl.gz") for part in ("train", "stream")
    )
    qrels = (read_qrels(folder / f"{part}.qrels") for part in ("examples", "stream"))
    return Task(train, stream, read_topics(folder / "topics.txt"), *qrels)


def task_in(folder: Path) -> Task:
    return published_task(folder, scratch(""))


def records_in(folder: Path, part: str) -> Records:
    with gzip.open(folder / f"{part}.jsonl.gz") as file:
        return list(map(json.loads, file))


def collection_of(name: str, records: Records) -> Path:
    return indexed(scratch(name), records)
