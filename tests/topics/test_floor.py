"""The defaults on a fixed sample of Reuters-21578, so that a change which makes filtering worse is seen."""

import gzip
import json
from itertools import islice

import pytest

from trecqa.trec.filter_measures import score_filter
from trecqa.trec.qrels import read_qrels
from trecqa.trec.topics import read_topics

TOPICS, ORDINARY, STREAM, ROUND = 4, 40, 180, 60


@pytest.fixture
def reuters(data):
    return data / "reuters-adaptive"


def records(path):
    with gzip.open(path, "rt") as file:
        yield from map(json.loads, file)


def lines(some):
    return "\n".join(map(json.dumps, some))


def test_standing_topics_stay_above_a_floor(reuters, build):
    stream = list(islice(records(reuters / "stream.jsonl.gz"), STREAM))
    examples, truth = (read_qrels(reuters / f"{part}.qrels") for part in ("examples", "stream"))
    truth = {topic: {r["id"]: 1 for r in stream if grades.get(r["id"])} for topic, grades in truth.items()}
    truth = dict(sorted(truth.items(), key=lambda item: (-len(item[1]), item[0]))[:TOPICS])
    known = {docno for topic in truth for docno in examples[topic]}
    train = (r for n, r in enumerate(records(reuters / "train.jsonl.gz")) if n < ORDINARY or r["id"] in known)
    topics = build({"train.jsonl": lines(train)}).topics
    for topic in read_topics(reuters / "topics.txt"):
        if topic.id in truth:
            topics.add(topic.id, topic.text(("title", "description")), list(examples[topic.id]))
    shown = {topic: {} for topic in truth}
    for start in range(0, STREAM, ROUND):
        build({f"{start}.jsonl": lines(stream[start : start + ROUND])})
        topics.filter()
        for card in topics.inbox().deliveries:
            shown[card.topic][card.docno] = card.score
            topics.judge(card.topic, card.docno, card.docno in truth[card.topic])
    assert score_filter(shown, truth).mean["T11SU"] > 0.55  # it is 0.63, and delivering nothing gives 0.33
