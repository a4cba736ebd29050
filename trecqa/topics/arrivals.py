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

    new: np.ndarray
    ordinary: np.ndarray  # its sources' past, which shows what is usual however few pass its filters


def watched(snapshot: Snapshot, topic: StandingTopic) -> np.ndarray:
    """By document: whether it is from the topic's sources and passes its filters."""
    sourced = _sourced(snapshot, topic)
    return sourced & matching(snapshot, topic.filters) if topic.filters else sourced


def split(snapshot: Snapshot, topic: StandingTopic) -> Arrivals:
    numbers = snapshot.stream_order()
    numbers = numbers[_sourced(snapshot, topic)[numbers]]
    ids = snapshot.index.ids[numbers]
    old = (ids <= topic.watermark) | np.isin(ids, topics.returned(snapshot.db, topic))
    passes = matching(snapshot, topic.filters)[numbers] if topic.filters else True
    return Arrivals(numbers[~old & passes], numbers[old])


def _sourced(snapshot: Snapshot, topic: StandingTopic) -> np.ndarray:
    try:
        return snapshot.from_sources(topic.sources) if topic.sources else snapshot.index.documents.live
    except InputError:  # its sources are yet to be indexed
        return snapshot.mask([])
