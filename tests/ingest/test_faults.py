import errno
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from trecqa import BusyError, Collection, CollectionError, ModelError, Models
from trecqa.index import arrayfile

FILES = {"a.txt": "An otter swims.", "b.txt": "A heron waits for the otter."}

# Indexes and tags in tiny batches, and kills itself at the given step: a statement of SQL, a sync or a delete.
VICTIM = """
import os, signal, sqlite3, sys
from trecqa import Collection
from trecqa.index import commits
from trecqa.ingest import parsing
from trecqa.ingest import tagging

parsing._BATCH_CHARACTERS, commits.MAX_SEGMENT, tagging._BATCH_CHARACTERS = 600, 400, 60
steps = 0

def step(*_):
    global steps
    steps += 1
    if steps == fatal:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.set_trace_callback(step)
    return connection

sqlite3.connect = connect
for name in ("fsync", "unlink", "rename", "replace"):
    setattr(os, name, lambda *a, real=getattr(os, name), **k: (step(), real(*a, **k))[1])

from trecqa.models import tagger
tagger.tag("en_core_web_sm", ["Loaded once, before the forks."])
for job in sys.stdin:
    folder, docs, fatal = job.split()
    fatal = int(fatal)
    if not (child := os.fork()):
        Collection(folder).index(docs)
        print(steps, flush=True)
        os._exit(0)
    if os.waitpid(child, 0)[1]:
        print("killed", flush=True)
"""


def contents(collection):
    with closing(sqlite3.connect(collection.path / "trecqa.db")) as db:
        sentences = db.execute(
            "SELECT docno, raw, tagged, entities FROM sentences ORDER BY docno, number"
        ).fetchall()
    return (
        sentences,
        collection.search("otter number3").hits,
        collection.sentences("entities:PERSON", k=99).hits,
    )


def write_records(path, numbers, verb):
    texts = {n: f"Mara Voss {verb if n % 2 else 'saw'} otter number{n}. It swam." for n in numbers}
    path.write_text("\n".join(json.dumps({"id": n, "text": text}) for n, text in texts.items()))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("fresh", [True, False])
def test_a_kill_at_any_moment_leaves_a_whole_commit(tmp_path, fresh):
    (docs := tmp_path / "docs").mkdir()
    (start := tmp_path / "start").mkdir()
    write_records(docs / "a.jsonl", range(12), "fed")
    write_records(docs / "b.jsonl", range(12, 18), "fed")
    if not fresh:
        with Collection(start) as collection:
            collection.index(docs)
        write_records(docs / "a.jsonl", range(3, 15), "lost")
        (docs / "b.jsonl").rename(docs / "c.jsonl")
        write_records(docs / "c.jsonl", range(15, 24), "lost")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", VICTIM], **pipes) as victim:

        def run(fatal):
            folder = shutil.copytree(start, tmp_path / f"killed-{fatal}")
            print(folder, docs, fatal, file=victim.stdin, flush=True)
            return Collection(folder), victim.stdout.readline().strip()

        undisturbed, steps = run(0)
        expected = contents(undisturbed)
        for fatal in random.Random(1).sample(range(1, int(steps)), 40):
            collection, outcome = run(fatal)
            assert outcome == "killed"
            with collection:
                if collection.store.file.exists():
                    assert collection.check() == []
                    assert len(collection.search("otter", k=99).hits) == collection.status().documents
                    if not fresh:  # a.jsonl has six odd rows, and all of them are old or all new
                        assert len(collection.search("fed", sources=["a.jsonl"], k=99).hits) in (0, 6)
                collection.index(docs)
                assert contents(collection) == expected
                with collection.snapshot() as snapshot:
                    assert len(list(collection.path.glob("whoosh/*.arrays"))) == 2 * len(
                        snapshot.index.segments
                    )
        undisturbed.close()


@pytest.mark.parametrize("limit", [20_000, 150_000, 400_000])
def test_a_full_disk_leaves_the_last_commit(build, tmp_path, limit):
    resource = pytest.importorskip("resource")
    collection = build(FILES)
    (tmp_path / "docs/c.txt").write_text(" ".join(f"word{n}" for n in range(20_000)))

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [sys.executable, "-m", "trecqa", "index", "--defer-tags", "-i", collection.path]
    done = subprocess.run(command, preexec_fn=fill_disk, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert os.strerror(errno.EFBIG) in done.stderr
    assert (collection.status().documents, collection.check()) == (2, [])
    assert collection.index(defer_tags=True).added == 1


def test_a_failed_write_of_the_index_commits_nothing(build, tmp_path, monkeypatch):
    collection = build(FILES)
    (tmp_path / "docs/a.txt").write_text("A pike.")

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(arrayfile.os, "fsync", full)
    with pytest.raises(CollectionError, match="No space left"):
        collection.index(defer_tags=True)
    assert collection.show("docs/a.txt").text == FILES["a.txt"]


def scramble(folder):
    [file] = folder.glob("*.arrays")
    file.write_bytes(file.read_bytes().replace(b"otter", b"ottxr"))


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, scramble, lambda folder: next(folder.glob("*.arrays")).write_text("")]
)
@pytest.mark.parametrize("busy", [False, True])
def test_a_damaged_index_gives_no_wrong_result(build, damage, busy):
    with build(FILES) as first:
        expected = first.search("otter")
    damage(first.path / "whoosh")
    with Collection(first.path) as collection:
        assert len(collection.check()) == 1
        if busy:
            with first.store.lock():
                assert collection.search("otter") == expected
        else:
            assert collection.search("otter") == expected
        assert collection.check(rebuild=busy) == []


def test_check_notices_an_edit_behind_the_indexs_back(build):
    collection = build(FILES)
    with collection.store.writing() as db:
        db.execute("UPDATE documents SET text = 'An eagle swims.' WHERE id = 1")
    assert "does not match" in collection.check()[0]
    assert collection.check(rebuild=True) == []
    assert len(collection.search("eagle").hits) == 1


def test_a_copied_collection_works(build, tmp_path):
    with build(FILES) as original:
        expected = original.search("otter")
    shutil.copytree(original.path, tmp_path / "copy", copy_function=shutil.copy)
    shutil.rmtree(original.path)
    with Collection(tmp_path / "copy") as copy:
        assert (copy.search("otter"), copy.index(defer_tags=True).unchanged) == (expected, 2)


def test_a_newer_collection_is_refused_untouched(build):
    with build(FILES) as collection, collection.store.writing() as db:
        db.execute("PRAGMA user_version = 99")
    before = {file: file.read_bytes() for file in collection.path.rglob("*") if file.is_file()}
    for action in (
        collection.index,
        collection.status,
        collection.compact,
        lambda: collection.search("otter"),
    ):
        with pytest.raises(CollectionError, match="newer release"):
            action()
    assert {file: file.read_bytes() for file in collection.path.rglob("*") if file.is_file()} == before


def test_a_second_writer_is_told_who_holds_the_collection(build):
    collection = build(FILES)
    with collection.store.lock():
        assert len(collection.search("otter").hits) == 2
        with (
            pytest.raises(BusyError, match=str(os.getpid())),
            Collection(collection.path).store.lock(wait=0.1),
        ):
            pass


def test_readers_see_whole_commits_beside_a_writer(build, tmp_path):
    collection = build({"a.jsonl": '{"id": 0, "text": "otter"}\n{"id": 1, "text": "otter"}'})

    def write():
        with Collection(collection.path) as writer:
            for size in range(4, 44, 2):
                write_records(tmp_path / "docs/a.jsonl", range(size), f"fed{size}")
                writer.index(defer_tags=True)

    with ThreadPoolExecutor(1) as thread:
        writing, seen = thread.submit(write), [2]
        while not writing.done():
            seen.append(len(collection.search("otter", k=99).hits))
        writing.result()
    assert seen == sorted(seen)
    assert all(count % 2 == 0 for count in seen)


@pytest.mark.parametrize(
    ("fault", "reason"), [("os.abort()", "crashed"), ("time.sleep(600)", "no result in")]
)
def test_a_file_that_hangs_or_crashes_its_parser_fails_alone(build, tmp_path, monkeypatch, fault, reason):
    (tmp_path / "office_oxide.py").write_text(f"import os, time\n{fault}")  # stands in for the converter
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("TRECQA_PARSE_SECONDS", "8" if reason == "no result in" else "100")
    collection = build({"first.txt": "heron"})
    for name in ("a.txt", "b.docx", "c.txt", "d.txt"):
        (tmp_path / "docs" / name).write_text("otter")
    result = collection.index(defer_tags=True)
    assert (result.added, [failure.source[-6:] for failure in result.failed]) == (3, ["b.docx"])
    assert reason in result.failed[0].reason


def test_tags_of_two_pipelines_are_never_mixed(build, tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    path = build(FILES, tag=True).path
    (tmp_path / "docs/c.txt").write_text("A pike.")
    with Collection(path, Models(pipeline=str(tmp_path / "blank"))) as collection:
        with pytest.raises(CollectionError, match="--again"):
            collection.index()
        with pytest.raises(ModelError):
            Collection(path, Models(pipeline="absent")).tag(again=True)
        assert collection.status().tagged == 2
        assert collection.tag(again=True) == 3
        assert collection.sentences("pike").hits[0].tagged == "A/X pike/X ./X"


def test_tagging_on_several_processes_gives_the_same_tags(build, monkeypatch):
    files = {f"{n}.txt": f"Mara Voss fed otter number{n} in Graz. It swam." for n in range(20)}
    expected = contents(build(files, "one", tag=True))
    monkeypatch.setattr("trecqa.ingest.tagging._FEW_WORDS", 0)
    monkeypatch.setattr("trecqa.ingest.tagging._BATCH_CHARACTERS", 100)
    assert contents(build({}, "several", tag=True)) == expected
