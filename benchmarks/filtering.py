"""The default filter beside its baselines: how well it filters, how fast, and how it scales."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import Table
from benchmarks.filter_baselines import Baselines
from benchmarks.filter_tasks import (
    ADAPTIVE,
    ADAPTIVE_MEASURES,
    BATCH_MEASURES,
    Task,
    collection_of,
    records_in,
    task_in,
)
from trecqa.collection import Collection
from trecqa.trec.runs import Run

TIMED_DOCUMENTS = 3000
NO_EMBEDDINGS = {"embeddings": False}


def _timed(job: Callable[[], Run]) -> tuple[Run, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def _peak_megabytes(job: Callable[[], Run]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure_adaptive(data: Path) -> Table:
    table = [("Task", "Method", *ADAPTIVE_MEASURES)]
    for name in ADAPTIVE:
        task = task_in(data / name)
        runs = {
            "default": task.run("adaptive"),
            "default, no embeddings": task.run("adaptive", settings=NO_EMBEDDINGS),
            "default, from words alone": replace(task, examples={}).run("adaptive"),
            "delivering nothing": {},
        }
        table += [(name, label, *task.cells(run, ADAPTIVE_MEASURES)) for label, run in runs.items()]
    return table


def measure_rocchio(data: Path) -> Table:
    """With stems and the topic's words, and with the settings that do best on the stream itself."""
    table = [("Task", "Rocchio, best in hindsight", *ADAPTIVE_MEASURES)]
    for name in ADAPTIVE:
        task, baselines = task_in(data / name), Baselines(data / name, min_df=1)
        runs = {
            f"threshold {threshold}, topic's words {weight}": baselines.rocchio(threshold, weight)
            for threshold in (0.1, 0.15, 0.2, 0.25, 0.3)
            for weight in (0.25, 0.5, 1)
        }
        _, best = max((task.score(run)["T11SU"], label) for label, run in runs.items())
        table.append((name, best, *task.cells(runs[best], ADAPTIVE_MEASURES)))
    return table


def measure_vectors(data: Path) -> Table:
    """The topics of this task are branches of MeSH, which favours it."""
    task = task_in(data / "ohsumed-adaptive")
    with Collection(task.train) as train:
        train.add_vocabulary(data / "mesh" / "desc.xml.gz")
    runs = {
        "default, `words`": ("default", {}),
        "default, `words,mesh`": ("default", {"vectors": "words,mesh"}),
        "default, `mesh`": ("default", {"vectors": "mesh"}),
        "clusters, MESH": ("clusters", {"preset": "MESH"}),
    }
    return [("ohsumed-adaptive", "T11SU", "T11F")] + [
        (label, *task.cells(task.run("adaptive", *given), ("T11SU", "T11F"))) for label, given in runs.items()
    ]


def measure_batch(data: Path) -> Table:
    task, baselines = task_in(data / "reuters-batch"), Baselines(data / "reuters-batch")
    runs = {
        label: (task.run("batch", settings=settings), task.run("routing", settings=settings))
        for label, settings in {"default": {}, "default, no embeddings": NO_EMBEDDINGS}.items()
    }
    margins = baselines.linear_svc()
    runs["scikit-learn LinearSVC, with stems"] = baselines.as_run(margins), baselines.as_run(margins, -np.inf)
    return [("Method on reuters-batch", *BATCH_MEASURES, "routing MAP")] + [
        (label, *task.batch_cells(*both)) for label, both in runs.items()
    ]


def measure_speed(data: Path) -> Table:
    """On the start of each stream. Ours makes its vectors on the clock; the peer has them ready.

    The peer's time goes with how much it delivers, so it is timed at the threshold at which it filters best.
    """
    table = [
        ("Task, no embeddings", "trecqa, documents/s", "Refitting loop", "Ratio", "T11SU", "The loop's T11SU")
    ]
    for name in ADAPTIVE:
        task, records = task_in(data / name), records_in(data / name, "stream")[:TIMED_DOCUMENTS]
        relevant = {
            t: {r["id"]: 1 for r in records if r["id"] in docnos} for t, docnos in task.judgements.items()
        }
        task = replace(task, stream=collection_of(f"{name}-start", records), judgements=relevant)
        ours, seconds = _timed(partial(task.run, "adaptive", "default", NO_EMBEDDINGS))
        baselines = Baselines(data / name, TIMED_DOCUMENTS)
        peer_score = peer_seconds = 0.0
        for threshold in (1 / 3, 0.15, 0.08, 0.04):
            theirs, taken = _timed(partial(baselines.refitting, threshold))
            if (score := task.score(theirs)["T11SU"]) < peer_score:
                break
            peer_score, peer_seconds = score, taken
        rates = (f"{len(records) / taken:,.0f}" for taken in (seconds, peer_seconds))
        scores = f"{task.score(ours)['T11SU']:.3f}", f"{peer_score:.3f}"
        table.append((name, *rates, f"{peer_seconds / seconds:.1f}", *scores))
    return table


def measure_scaling(data: Path) -> Table:
    """The stream is repeated under new docnos and without dates; the topics are repeated under new ids."""
    folder = data / ADAPTIVE[0]
    task, records = task_in(folder), records_in(folder, "stream")[:TIMED_DOCUMENTS]

    def repeated(streams: int, topics: int) -> Task:
        copies = [{**r, "id": f"{r['id']}-{n}", "date": None} for n in range(streams) for r in records]
        renamed = {f"{topic.id}-{n}": topic for topic in task.topics for n in range(topics)}
        judged = {
            t: {f"{d}-{n}": 1 for d in docnos for n in range(streams)}
            for t, docnos in task.judgements.items()
        }
        return Task(
            task.train,
            collection_of(f"repeated-{streams}", copies),
            [replace(topic, id=id) for id, topic in renamed.items()],
            {id: task.examples[topic.id] for id, topic in renamed.items()},
            {id: judged[topic.id] for id, topic in renamed.items()},
        )

    table, times = [("Default, no embeddings", "Seconds", "Times the first", "Peak MB allocated")], []
    for streams, topics in ((1, 1), (10, 1), (1, 10)):
        job = partial(repeated(streams, topics).run, "adaptive", "default", NO_EMBEDDINGS)
        times.append(_timed(job)[1])
        peak = f"{_peak_megabytes(job):.0f}" if topics == 1 else ""
        label = f"{streams * len(records):,} documents, {topics * len(task.topics)} topics"
        table.append((label, f"{times[-1]:.1f}", f"{times[-1] / times[0]:.1f}", peak))
    return table
