"""Standing topics beside `run filter`: the same stream, indexed, filtered and judged a day at a time."""

import gzip
import json
import shutil
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import TRECQA, Table, scratch, timed
from benchmarks.filter_tasks import Task, published_task
from trecqa import Collection
from trecqa.store.paths import EMBEDDINGS
from trecqa.trec.runs import Run

MEASURES = ("T11SU", "T11F", "precision", "recall")


def replay(folder: Path, task: Task, home: Path) -> tuple[Run, Run, list[float]]:
    """What the inbox named; that with the later copies of judged stories; and the seconds of each `filter`."""
    days = defaultdict(list)
    with gzip.open(folder / "stream.jsonl.gz", "rt") as file:
        for line in file:
            days[json.loads(line)["date"]].append(line)
    named: Run = {}
    seconds = []
    with Collection(home) as collection:
        collection.index(folder / "train.jsonl.gz", defer_tags=True)
        # Embedding the stream again would take most of the time, and change nothing.
        shutil.copy(task.stream / EMBEDDINGS, home)
        topics = collection.topics
        for topic in task.topics:
            topics.add(topic.id, topic.text(("title", "description")), list(task.examples[topic.id]))
        for day, lines in sorted(days.items()):
            (home / f"{day}.jsonl").write_text("".join(lines))
            collection.index(home / f"{day}.jsonl", defer_tags=True)
            start = time.perf_counter()
            topics.filter()
            seconds.append(time.perf_counter() - start)
            for delivery in topics.inbox().deliveries:
                named.setdefault(delivery.topic, {}).update(
                    dict.fromkeys([delivery.docno, *delivery.duplicates], 1)
                )
                grades = task.judgements.get(delivery.topic, {})
                topics.judge(delivery.topic, delivery.docno, grades.get(delivery.docno, 0) > 0)
        folded = {
            name: dict.fromkeys(judged.keys() - task.examples[name].keys(), 1.0)
            for name, judged in topics.judgements().items()
        }
    return named, folded, seconds


def measure(data: Path) -> Table:
    folder, home = data / "reuters-adaptive", scratch("standing-topics")
    task = published_task(folder, scratch(""))
    at_once = task.run("adaptive")
    named, folded, seconds = replay(folder, task, home)
    idle = min(timed([TRECQA, "filter", "-i", home])[0] for _ in range(3))
    pace = f"{sum(seconds) / len(seconds):.1f} s a day, {max(seconds):.1f} s at most, {idle:.2f} s with nothing new"

    def row(name: str, run: Run, time: str = "") -> tuple[str, ...]:
        mean = task.score(run)
        return name, *(f"{mean[measure]:.3f}" for measure in MEASURES), time

    return [
        (f"`reuters-adaptive`, {len(task.topics)} topics", *MEASURES, "`filter`, apart from embedding"),
        row("`run filter`, each delivery judged at once", at_once),
        row(f"Standing topics, judged once on each of {len(seconds)} days", named, pace),
        row("The same, with the later copies of judged stories, which are never shown", folded),
    ]
