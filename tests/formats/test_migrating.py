import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from whoosh.index import open_dir

from trecqa import Collection

# Opens a collection once it is told to, and kills itself at the given statement of SQL.
OPENER = """
import itertools, os, sqlite3, sys
from trecqa import Collection

def connect(*arguments, real=sqlite3.connect, steps=itertools.count(1), **options):
    connection = real(*arguments, **options)
    connection.set_trace_callback(lambda _: next(steps) == int(sys.argv[2]) and os._exit(9))
    return connection

sqlite3.connect = connect
print(flush=True)
sys.stdin.read()
Collection(sys.argv[1]).status()
"""
SEEN = """(
    [hit.docno for hit in c.search("Pinatubo").hits], [hit.docno for hit in c.sentences("entities:SHIP").hits],
    c.show("old-ferry").text, c.topics.inbox().deliveries, c.topics.judgements(), c.status().documents, c.check()
)"""


def opener(folder, fatal=0):
    command = [sys.executable, "-c", OPENER, folder, str(fatal)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def seen(folder):
    with Collection(folder) as collection:
        return eval(SEEN, {"c": collection})


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "trecqa.db")) as db, db:
        return db.execute(statement).fetchall()


@pytest.fixture
def expected(format_1, tmp_path):
    return seen(shutil.copytree(format_1.path, tmp_path / "undisturbed"))


@pytest.mark.parametrize("fatal", [8, 30, 60])
def test_a_kill_during_the_migration_leaves_format_1(format_1, expected, fatal):
    killed = opener(format_1.path, fatal)
    killed.communicate()
    assert (killed.returncode, sql(format_1.path, "PRAGMA user_version")) == (9, [(1,)])
    assert seen(format_1.path) == expected


def test_processes_may_migrate_at_once(format_1, expected):
    racers = [opener(format_1.path) for _ in range(3)]
    for step in (lambda p: p.stdout.readline(), lambda p: p.stdin.close(), lambda p: p.stdout.close()):
        list(map(step, racers))
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert seen(format_1.path) == expected


@pytest.mark.parametrize("outdated", [False, True])
def test_it_opens_whole_and_stays_untouched_when_read_only(format_1, expected, monkeypatch, outdated):
    if outdated:
        sql(format_1.path, "UPDATE segments SET raw = '', tags = NULL")
    files = [format_1.path / "trecqa.db", *format_1.path.glob("whoosh/*")]
    before = [file.read_bytes() for file in files]
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)  # permissions would not bind root
        assert seen(format_1.path) == expected
        with Collection(format_1.path) as collection:
            assert collection.ask("Which volcano is due to erupt?").answers
    assert [file.read_bytes() for file in files] == before
    assert seen(format_1.path) == expected


def test_whoosh_opens_it_once_it_is_migrated(format_1):
    with Collection(format_1.path) as collection:
        collection.status()
    with open_dir(str(format_1.path / "whoosh")).searcher() as searcher:
        assert searcher.doc_count() == 21


def test_a_path_that_was_removed_stays_out(format_1):
    format_1.restore_sources()
    (secret := format_1.files / "secret.txt").write_text("otter")
    sql(format_1.path, f"INSERT INTO roots VALUES ('{secret}', NULL)")
    with Collection(format_1.path) as collection:
        assert collection.index(format_1.files, defer_tags=True).kept_out == [str(secret)]


def test_an_unchanged_file_that_is_read_again_is_no_news(build, monkeypatch):
    files = {"a.txt": "Otters swim.", "b.jsonl": '{"text": "Otters dive."}'}
    collection = build(files)
    collection.topics.add("otters", "otters")
    collection.topics.filter()
    [(seen_before,)] = sql(collection.path, "SELECT seen FROM topics")
    sql(collection.path, "UPDATE sources SET ctime = NULL")
    monkeypatch.setattr("trecqa.files.decode", lambda data, *_: data.decode().replace("Otters", "Sea otters"))
    monkeypatch.setattr("trecqa.readers.source.decode", sys.modules["trecqa.files"].decode, raising=False)
    build({"c.txt": "A heron waits."})
    assert len(collection.search("sea").hits) == 2
    collection.topics.filter()
    assert sql(collection.path, "SELECT seen FROM topics") == [(seen_before + 1,)]


def test_headings_are_cited_and_are_context_before_the_files_are_read_again(format_1):
    with Collection(format_1.path) as collection:
        [hit] = collection.search("measurements Voragine").hits
        assert (hit.docno, hit.section) == ("news/etna.md", ["Measurements"])
        assert "Voragine" in hit.snippet and "Measurements" not in hit.snippet
