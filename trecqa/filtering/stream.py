"""The stream loop. It alone sees the judgements, and passes one on only for a document that was delivered."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from trecqa.errors import InputError
from trecqa.filtering.method import Method, Reason
from trecqa.filtering.vectors import Chunk

Judge = Callable[[str, str], bool | None]  # of a topic and a docno; None when there is no judgement yet


@dataclass(frozen=True, slots=True)
class Delivery:
    topic: str
    docno: str
    score: float
    relevant: bool | None = None  # what the filter was told
    reason: Reason | None = None


@dataclass(frozen=True)
class Period:
    """What happened between two checkpoints."""

    seen: int  # documents of the stream up to its end
    day: str | None  # of its last document
    docnos: list[str]
    deliveries: list[Delivery]
    passed: dict[str, dict[str, list[str]]]  # stage, topic, docnos
    thresholds: dict[str, dict[str, float]]  # name, topic, value at the end, before any step


def follow(
    method: Method,
    topics: Sequence[str],
    chunks: Iterable[Chunk],
    judge: Judge,
    checkpoint_every: int,
    explain: bool = False,
) -> Iterator[Period]:
    """Filter the stream, giving a record at each checkpoint and one for what is left at the end."""
    rows = ((chunk, row) for chunk in _read(method, topics, chunks) for row in range(len(chunk)))
    while True:
        docnos, deliveries = [], []
        passed: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for chunk, row in rows:
            docnos.append(docno := chunk.docnos[row])
            seen, day = int(chunk.positions[row]) + 1, chunk.days[row]
            deliveries += _deliver(method, topics, row, docno, judge, explain)
            for stage, through in method.passed(row).items():
                for topic in through:
                    passed[stage].setdefault(topics[topic], []).append(docno)
            if seen % checkpoint_every == 0:
                break
        if not docnos:
            return
        levels = {name: dict(zip(topics, v.tolist(), strict=True)) for name, v in method.thresholds().items()}
        if seen % checkpoint_every == 0:
            method.checkpoint()
        yield Period(seen, day, docnos, deliveries, dict(passed), levels)


def _read(method: Method, topics: Sequence[str], chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Each chunk, once the method has read it. The method may be a user's own."""
    for chunk in chunks:
        method.read(chunk)
        scores, shape = getattr(method, "scores", None), (len(topics), len(chunk))
        if not isinstance(scores, np.ndarray) or scores.shape != shape:
            raise InputError(
                f"{type(method).__name__}.read must set `scores` to a NumPy array of topics by documents, {shape}"
            )
        if np.isnan(scores).any():
            raise InputError(f"{type(method).__name__}.read gave a score that is not a number")
        yield chunk


def _deliver(
    method: Method, topics: Sequence[str], row: int, docno: str, judge: Judge, explain: bool
) -> list[Delivery]:
    """Every topic decides before any learns, so that one topic's judgement cannot tip another's decision."""
    deliveries = {
        topic: Delivery(
            topics[topic],
            docno,
            float(method.scores[topic, row]),
            judge(topics[topic], docno),
            method.reason(row, topic) if explain else None,
        )
        for topic in _decided(method, row, len(topics))
    }
    for topic, delivery in deliveries.items():
        if delivery.relevant is not None:
            method.learn(row, topic, delivery.relevant)
    return list(deliveries.values())


def _decided(method: Method, row: int, topics: int) -> list[int]:
    """A user's method may give -1 or a mask, which would index the wrong topics without an error."""
    decided = method.decide(row)
    places = list(decided) if isinstance(decided, Iterable) else [None]
    if not all(np.issubdtype(type(place), np.integer) and 0 <= place < topics for place in places):
        raise InputError(
            f"{type(method).__name__}.decide must give a list of places in training.topics, from 0 to {topics - 1}"
        )
    return places


def route(method: Method, topics: Sequence[str], chunks: Iterable[Chunk], depth: int) -> list[Delivery]:
    """Each topic's best documents, best first. Of two with one score, the earlier comes first."""
    scores, docnos = np.zeros((len(topics), 0)), np.zeros((len(topics), 0), dtype=object)
    for chunk in _read(method, topics, chunks):
        scores = np.hstack([scores, method.scores])
        docnos = np.hstack(
            [docnos, np.broadcast_to(np.array(chunk.docnos, dtype=object), method.scores.shape)]
        )
        best = np.argsort(-scores, axis=1, kind="stable")[:, :depth]
        scores, docnos = np.take_along_axis(scores, best, 1), np.take_along_axis(docnos, best, 1)
    return [
        Delivery(topic, docno, score)
        for topic, ranked, values in zip(topics, docnos, scores.tolist(), strict=True)
        for docno, score in zip(ranked, values, strict=True)
    ]
