"""A filtering run from end to end: check the task, train the method, and filter the stream."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from trecqa import progress
from trecqa.errors import InputError
from trecqa.filtering.method import Method, Mode, Settings, Shortfall, Training
from trecqa.filtering.methods import registry
from trecqa.filtering.stream import Delivery, Period, follow, route
from trecqa.filtering.vectoriser import Text, Vectoriser
from trecqa.snapshot import Snapshot
from trecqa.store.documents import digests
from trecqa.trec.qrels import Qrels
from trecqa.trec.scores import align
from trecqa.trec.topics import Topic


@dataclass(frozen=True)
class FilterRun:
    settings: dict[str, Any]  # every parameter of the method, as it ran
    topics: list[str]
    deliveries: list[Delivery]  # in the stream's order; in a routing run, by topic and rank
    without_examples: list[str]  # topics that started from their words alone
    shortfalls: dict[str, Shortfall]  # of the topics that got no document, where a threshold is the cause

    def rankings(self) -> dict[str, list[tuple[str, float]]]:
        """Each topic's docnos and scores, best first."""
        rankings: dict[str, list[tuple[str, float]]] = {topic: [] for topic in self.topics}
        for delivery in sorted(self.deliveries, key=lambda delivery: -delivery.score):
            rankings[delivery.topic].append((delivery.docno, delivery.score))
        return rankings


def run_filter(
    stream: Snapshot,
    train: Snapshot,
    topics: Sequence[Topic],
    examples: Qrels,
    mode: Mode,
    feedback: Qrels | None = None,
    *,
    method: str | type[Method] = "default",
    settings: Mapping[str, object] | None = None,
    depth: int = 1000,
    explain: bool = False,
    record: Callable[[Period], object] = lambda period: None,
    device: str = "cpu",
) -> FilterRun:
    """`record` is called at each checkpoint. `depth` is the length of a routing run's rankings."""
    if mode not in get_args(Mode):
        raise InputError(f"the mode must be one of {', '.join(get_args(Mode))}, not {mode!r}")
    if mode == "adaptive" and feedback is None:
        raise InputError(
            "adaptive mode learns from judgements of what it delivers; give them with --feedback"
        )
    chosen = registry.settings_of(method, settings or {})
    _check_apart(stream, train)
    vectoriser, training = prepare(train, topics, examples, mode, chosen, device)
    learner, ids = registry.start(training, chosen, method), list(training.topics)

    order = stream.stream_order()
    if mode != "adaptive":
        learner.preview(lambda: vectoriser.stream(stream, order))
    if mode == "routing":
        deliveries = route(learner, ids, vectoriser.stream(stream, order), depth)
    else:
        grades = align(feedback or {}, ids)

        def judge(topic: str, docno: str) -> bool | None:
            return grades.get(topic, {}).get(docno, 0) > 0 if mode == "adaptive" else None

        deliveries, chunks = [], vectoriser.stream(stream, order)
        for period in follow(learner, ids, chunks, judge, chosen.snapshot_every, explain):
            deliveries += period.deliveries
            record(period)
    bare = [topic for place, topic in enumerate(ids) if not len(training.examples(place))]
    served = {delivery.topic for delivery in deliveries}
    shortfalls = {
        topic: shortfall
        for place, topic in enumerate(ids)
        if mode != "routing" and topic not in served and (shortfall := learner.shortfall(place))
    }
    return FilterRun(dataclasses.asdict(chosen), ids, deliveries, bare, shortfalls)


def prepare(
    train: Snapshot,
    topics: Sequence[Topic],
    examples: Qrels,
    mode: Mode,
    settings: Settings,
    device: str = "cpu",
) -> tuple[Vectoriser, Training]:
    """What a method starts from, and a vectoriser that counts the stream in the same way."""
    ids = [topic.id for topic in topics]
    if not ids or len(set(ids)) < len(ids):
        raise InputError("a run needs at least one topic, and no two with one id")
    wanted = settings.representation()
    numbers, labels = _labelled(train, ids, align(examples, ids), mode, wanted.unlabelled)
    vectoriser = Vectoriser(wanted, device, train)
    words = [Text(topic.id, topic.text(("title", "description"))) for topic in topics]
    with progress.task("Reading the training set", len(numbers), "documents") as advance:
        documents, topic_words = vectoriser.training(vectoriser.stored(train, numbers, advance), words)
    bare = ~(labels > 0).any(axis=1)
    if len(empty := np.flatnonzero(bare & (np.diff(topic_words.counts.indptr) == 0))):
        lacking = "words but stop words" if "words" in wanted.vectors else f"{settings.vectors} in its words"
        raise InputError(
            f"topic {ids[empty[0]]} has nothing to learn from: no relevant example, and no {lacking}"
        )
    return vectoriser, Training(mode, ids, topic_words, documents, labels)


def _check_apart(stream: Snapshot, train: Snapshot) -> None:
    """One docno for two texts is no overlap: two files may both count from 1."""
    training = set(digests(train.db))
    if not training:
        raise InputError(f"the training collection {train.folder} is empty; add to it with `trecqa index`")
    if shared := [docno for docno, digest in digests(stream.db) if (docno, digest) in training]:
        more = f", and so are {len(shared) - 1:,} more" if len(shared) > 1 else ""
        raise InputError(
            f"training document {shared[0]} is also in the stream{more}; index the two sets apart"
        )


def _labelled(
    train: Snapshot, topics: Sequence[str], examples: Qrels, mode: Mode, unlabelled: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the training documents to use, and their labels, topics by documents."""
    order = train.stream_order()
    labels = np.full((len(topics), order.max() + 1), 0 if mode == "adaptive" else -1, dtype=np.int8)
    for row, topic in enumerate(topics):
        for docno, grade in examples.get(topic, {}).items():
            if (number := train.number(docno)) is None:
                raise InputError(
                    f"example {docno} of topic {topic} is not in the training collection {train.folder}"
                )
            labels[row, number] = 1 if grade > 0 else -1
    spare = np.flatnonzero(~labels[:, order].any(axis=0))
    if unlabelled is not None:
        order = np.delete(order, np.random.default_rng(0).permutation(spare)[unlabelled:])
    return order, labels[:, order]
