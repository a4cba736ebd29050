"""A finished run along its stream: whether the two fit its qrels, and what each period brought."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from trecqa.filtering.method import Settings
from trecqa.filtering.record import read_record
from trecqa.filtering.stream import Period
from trecqa.outputs import record_path
from trecqa.snapshot import Snapshot
from trecqa.trec.mismatches import check_feedback, check_run, check_stream, docnos_of
from trecqa.trec.qrels import Qrels
from trecqa.trec.runs import Run
from trecqa.trec.scores import align


def check_filter_run(path: Path, run: Run, key: Path, qrels: Qrels) -> tuple[list[str], list[Period]]:
    """The notes on how a run and its record may not fit the qrels in `key`; and that record, if it is the run's."""
    notes = check_run(path, run, key, qrels)
    if not (periods := read_record(path)):
        return notes, []
    order, deliveries = order_of(periods), [delivery for period in periods for delivery in period.deliveries]
    if not docnos_of(run).keys() <= set([delivery.docno for delivery in deliveries] or order):
        return [*notes, f"{record_path(path)} is the record of another run, and is not used."], []
    told: dict[str, dict[str, bool]] = defaultdict(dict)
    for delivery in deliveries:
        if delivery.relevant is not None:
            told[delivery.topic][delivery.docno] = delivery.relevant
    notes += check_stream(key, qrels, f"the stream of {path}", order)
    return notes + check_feedback(path, told, key, qrels), periods


def order_of(periods: Sequence[Period]) -> list[str]:
    return [docno for period in periods for docno in period.docnos]


def periods_of(snapshot: Snapshot) -> list[Period]:
    """The stream in stretches, as a run of ours would have taken its snapshots."""
    order, step = snapshot.stream_order(), Settings().snapshot_every
    periods = []
    for at in range(0, len(order), step):
        part = snapshot.documents(order[at : at + step])
        day = part[-1].date and part[-1].date[:10]
        periods.append(Period(at + len(part), day, [document.docno for document in part], [], {}, {}))
    return periods


@dataclass(frozen=True)
class Timeline:
    """A run along its stream. Counts are periods by two: pairs of topic and document that are relevant, and not."""

    name: str
    place: int  # among all the report's runs, for its colour
    run: Run
    periods: Sequence[Period]
    recorded: bool  # if not, the periods only give the stream's order
    qrels: Qrels

    @cached_property
    def seen(self) -> list[int]:
        return [period.seen for period in self.periods]

    @cached_property
    def _period_of(self) -> dict[str, int]:
        return {docno: place for place, period in enumerate(self.periods) for docno in period.docnos}

    def _count(self, chosen: Iterable[Mapping[str, Iterable[str]]]) -> np.ndarray:
        cells = Counter(
            (self._period_of[docno], int(self.qrels[topic].get(docno, 0) <= 0))
            for by_topic in chosen
            for topic, docnos in by_topic.items()
            if topic in self.qrels
            for docno in docnos
            if docno in self._period_of
        )
        return np.array([[cells[place, 0], cells[place, 1]] for place in range(len(self.periods))])

    def gains(self) -> np.ndarray:
        """By period: the utility earned, as a mean over the topics."""
        return self._count([self.run]) @ [2, -1] / len(self.qrels)

    def arrived(self) -> np.ndarray:
        """For the judged topics that the run followed, which are those that have thresholds."""
        followed = next(iter(self.periods[0].thresholds.values()), self.qrels)
        topics = self.qrels.keys() & align(followed, self.qrels)
        relevant = self._count([{topic: self.qrels[topic] for topic in topics}])[:, 0]
        sizes = np.array([len(period.docnos) for period in self.periods])
        return np.column_stack([relevant, sizes * len(topics) - relevant])

    def passed(self, stage: str) -> np.ndarray:
        return self._count(align(period.passed.get(stage, {}), self.qrels) for period in self.periods)
