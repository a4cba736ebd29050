"""Readers and judges go ahead of long jobs."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from trecqa import BusyError, Collection
from trecqa.store.meta import set_setting, setting

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def test_a_long_transaction_gives_way_to_a_judge(build):
    collection = build({"a.txt": "otter"})
    collection.topics.add("otters", "otter")
    begun, tries = threading.Event(), itertools.count(1)

    def job(db):
        set_setting(db, "tries", (setting(db, "tries") or "") + str(number := next(tries)))
        if number == 1:
            begun.set()
            db.execute(ENDLESS)
        return setting(db, "tries")

    with ThreadPoolExecutor(1) as thread:
        long = thread.submit(collection.store.write_at_length, job)
        begun.wait()
        collection.topics.judge("otters", "docs/a.txt", True)
        assert long.result() == "2"
    assert collection.topics.judgements("otters") == {"otters": {"docs/a.txt": 1}}


def test_compact_behind_a_reader_lets_a_judge_in_and_names_the_cause(build, monkeypatch):
    monkeypatch.setattr("trecqa.store.database.WRITER_WAIT", 2)
    monkeypatch.setattr("trecqa.store.database.TRANSACTION_WAIT", 1.5)
    collection = build({"a.txt": "otter"})
    collection.topics.add("otters", "otter")
    with Collection(collection.path) as reader, reader.snapshot(), ThreadPoolExecutor(1) as thread:
        compacting = thread.submit(collection.compact)
        while not compacting.done():
            collection.topics.judge("otters", "docs/a.txt", True)
            compacting.done() or threading.Event().wait(0.2)
        with pytest.raises(BusyError, match="a reader keeps"):
            compacting.result()
    collection.compact()


def test_a_query_of_tags_does_not_wait_for_the_writers_lock(build, monkeypatch):
    collection, waits = build({"a.txt": "Mara Voss left Graz."}), []
    with Collection(collection.path) as writer, writer.store.lock():
        lock = collection.store.lock
        monkeypatch.setattr(collection.store, "lock", lambda wait=10: (waits.append(wait), lock(0))[1])
        assert len(collection.sentences("entities:PERSON").hits) == 1
    assert not any(waits)
