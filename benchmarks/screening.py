"""A topic's backlog beside ASReview's default model: how much is read, when it says to stop, and its speed."""

import csv
import gzip
import json
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.common import TRECQA, Table, peer, scratch, timed
from benchmarks.web import Client, served
from trecqa import Collection
from trecqa.topics.records import Backlog
from trecqa.topics.stopping import RECALL
from trecqa.trec.qrels import read_qrels

SEEDS = range(5)
TIMED_RECORDS, TIMED_TOPIC, TIMED_STEPS = 10_000, "C14", 100


@dataclass(frozen=True)
class Review:
    """Records by their row, which is also their docno."""

    name: str
    records: list[tuple[str, str]]  # the title and the abstract
    included: list[bool]

    @classmethod
    def read(cls, path: Path) -> "Review":
        with gzip.open(path, "rt") as file:
            rows = list(csv.DictReader(file))
        records = [(row["title"], row["abstract"]) for row in rows]
        return cls(path.name.partition(".")[0], records, [row["included"] == "1" for row in rows])

    def priors(self, seed: int) -> list[int]:
        """One included record and one excluded."""
        choose = random.Random(seed).choice
        return [choose([r for r, each in enumerate(self.included) if each == wanted]) for wanted in (1, 0)]

    def collection(self) -> Collection:
        """It is not told which records were included."""
        collection = Collection(scratch(self.name))
        collection.index(self._write("pile", "id", range(len(self.records))), defer_tags=True)
        return collection

    def by_asreview(self, priors: list[list[int]], steps: int = 0) -> list[dict]:
        labelled = self._write("labelled", "included", [*map(int, self.included)])
        printed = timed(peer("asreview_screen", labelled, json.dumps(priors), steps))[1]
        return [json.loads(line) for line in printed.splitlines()]

    def share_read(self, found_at: Sequence[int]) -> float:
        """To reach RECALL."""
        return found_at[int(np.ceil(RECALL * sum(self.included))) - 1] / len(self.records)

    def _write(self, kind: str, column: str, values: Sequence[int]) -> Path:
        with (path := scratch(f"{self.name}-{kind}.csv")).open("w", newline="") as file:
            rows = ([value, *record] for value, record in zip(values, self.records, strict=True))
            csv.writer(file).writerows([[column, "title", "abstract"], *rows])
        return path


def start(collection: Collection, review: Review, rows: Sequence[int]) -> str:
    """A new topic with no words, for which these records are judged."""
    topic = f"topic{len(collection.topics.list().topics)}"
    collection.topics.add(topic, examples=[str(rows[0])])
    for row in rows[1:]:
        collection.topics.judge(topic, str(row), review.included[row])
    return topic


def screen(collection: Collection, review: Review, topic: str) -> Iterator[Backlog]:
    """The backlog before each judgement, and after the last."""
    while (backlog := collection.topics.backlog(topic, 1)).deliveries:
        yield backlog
        docno = backlog.deliveries[0].docno
        collection.topics.judge(topic, docno, review.included[int(docno)])
    yield backlog


def outcome(collection: Collection, review: Review, seed: int) -> tuple[float, float, float]:
    """The share read to reach RECALL; then the recall and the share read when stopping is first suggested."""
    total, stopped = sum(review.included), None
    for backlog in screen(collection, review, start(collection, review, review.priors(seed))):
        stopped = stopped or (backlog if backlog.stop else None)
        if stopped and backlog.found >= RECALL * total:
            break
    assert stopped
    return review.share_read(backlog.found_at), stopped.found / total, stopped.read / len(review.records)


def measure_reading(data: Path) -> Table:
    """Means over the seeds, each of which gives both tools the same two records to start from."""
    figures = {}
    for review in map(Review.read, sorted((data / "screening").glob("*.csv.gz"))):
        runs = review.by_asreview([review.priors(seed) for seed in SEEDS])
        found_at = (np.flatnonzero(np.take(review.included, run["read"])) + 1 for run in runs)
        figures[review.name] = [mean(review.share_read(each.tolist()) for each in found_at)]
        with review.collection() as collection:
            figures[review.name] += np.mean([outcome(collection, review, s) for s in SEEDS], axis=0).tolist()
            collection.embed()
            figures[review.name] += np.mean([outcome(collection, review, s) for s in SEEDS], axis=0).tolist()
    figures["Mean"] = np.mean(list(figures.values()), axis=0).tolist()
    ours = "read for 95%", "recall at stop", "read at stop"
    header = (
        "Review",
        "ASReview: read for 95%",
        *(f"{how}: {c}" for how in ("Words", "Embedded") for c in ours),
    )
    return [header, *((name, *(f"{x:.3f}" for x in row)) for name, row in figures.items())]


def measure_speed(data: Path) -> Table:
    """Median milliseconds from a judgement to the next document.

    Ours saves the judgement, and gives a card and the estimate. ASReview only fits its model and ranks.
    """
    folder = data / "ohsumed-adaptive"
    with gzip.open(folder / "stream.jsonl.gz", "rt") as file:
        rows = [json.loads(line) for line in file][:TIMED_RECORDS]
    grades = read_qrels(folder / "stream.qrels")[TIMED_TOPIC]
    records = [(row.get("title", ""), row["text"]) for row in rows]
    review = Review("timed", records, [grades.get(row["id"], 0) > 0 for row in rows])
    table: Table = [("Judged before", "ASReview", "Python, and `review`", "Web", "`judge`, then `inbox`")]
    with review.collection() as collection:
        collection.embed()  # or `serve` would, while it is timed
    with Collection(collection.path) as collection, served(collection) as url:
        for count in (0, 1000):
            judged = list(dict.fromkeys([*review.priors(0), *range(count)]))
            [run] = review.by_asreview([judged], TIMED_STEPS)
            ours = [
                _cycle(review, start(collection, review, judged), face, steps)
                for face, steps in [
                    (_in_python(collection), TIMED_STEPS),
                    (_on_the_web(Client(url)), TIMED_STEPS),
                    (_by_commands(collection), 5),
                ]
            ]
            table.append((f"{len(judged):,}", *(f"{1000 * s:.1f}" for s in [median(run["seconds"]), *ours])))
    return table


Face = Callable[[str, str, bool], str]  # judges a topic's docno, and gives the next


def _cycle(review: Review, topic: str, face: Face, steps: int) -> float:
    docno, seconds = str(review.priors(0)[0]), []
    for _ in range(1 + steps):
        began = time.perf_counter()
        docno = face(topic, docno, review.included[int(docno)])
        seconds.append(time.perf_counter() - began)
    return median(seconds[1:])


def _in_python(collection: Collection) -> Face:
    def face(topic: str, docno: str, relevant: bool) -> str:
        collection.topics.judge(topic, docno, relevant)
        return collection.topics.backlog(topic, 1).deliveries[0].docno

    return face


def _on_the_web(client: Client) -> Face:
    def face(topic: str, docno: str, relevant: bool) -> str:
        verdict = json.dumps({"topic": topic, "docno": docno, "relevant": relevant})
        client.request("POST", "/api/judge", verdict, client.headers)
        client.getresponse().read()
        client.request("GET", f"/api/backlog?topic={topic}&k=1", headers=client.headers)
        return json.load(client.getresponse())["deliveries"][0]["docno"]

    return face


def _by_commands(collection: Collection) -> Face:
    def face(topic: str, docno: str, relevant: bool) -> str:
        timed([TRECQA, "judge", topic, docno, "yes" if relevant else "no", "-i", collection.path])
        printed = timed([TRECQA, "inbox", topic, "--backlog", "-k", 1, "--json", "-i", collection.path])[1]
        return json.loads(printed)["deliveries"][0]["docno"]

    return face
