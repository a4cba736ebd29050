"""Which documents a topic watches, and which of them are new to it."""

from typing import NamedTuple

import numpy as np

from trecqa.errors import InputError
from trecqa.search.filters import matching
from trecqa.snapshot import Snapshot
from trecqa.store import topics
from trecqa.store.topics import StandingTopic


class Arrivals(NamedTuple):
    """The numbers of documents, in the stream's order."""

    past: np.ndarray  # those that it watches, and has been past
    new: np.ndarray
    ordinary: (
        np.ndarray
    )  # the past of its sources, which shows what is usual however few its filters let through


def split(snapshot: Snapshot, topic: StandingTopic) -> Arrivals:
    numbers = snapshot.stream_order()
    if topic.sources:
        try:
            numbers = numbers[snapshot.from_sources(topic.sources)[numbers]]
        except InputError:  # its sources are yet to be indexed
            numbers = numbers[:0]
    ids = snapshot.index.ids[numbers]
    old = (ids <= topic.watermark) | np.isin(ids, topics.returned(snapshot.db, topic))
    passes = matching(snapshot, topic.filters)[numbers] if topic.filters else True
    return Arrivals(numbers[old & passes], numbers[~old & passes], numbers[old])
