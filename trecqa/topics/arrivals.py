"""Which documents a topic watches, and which of them are new to it."""

import numpy as np

from trecqa.errors import InputError
from trecqa.snapshot import Snapshot
from trecqa.store import topics
from trecqa.store.topics import StandingTopic


def split(snapshot: Snapshot, topic: StandingTopic) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the documents that it has been past, and of the others, each in the stream's order."""
    numbers = snapshot.stream_order()
    if topic.sources:
        try:
            numbers = numbers[snapshot.from_sources(topic.sources)[numbers]]
        except InputError:  # its sources are yet to be indexed
            numbers = numbers[:0]
    ids = snapshot.index.ids[numbers]
    old = (ids <= topic.watermark) | np.isin(ids, topics.returned(snapshot.db, topic))
    return numbers[old], numbers[~old]
