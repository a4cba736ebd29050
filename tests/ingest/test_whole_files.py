import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from trecqa import BusyError, Collection
from trecqa.index import commits


def rows(word):
    return "\n".join(json.dumps({"id": n, "text": f"{word} number{n} " * 9}) for n in range(100))


def count(collection, word):
    return len(collection.search(word, k=999).hits)


@pytest.fixture
def large(build, monkeypatch):
    """A collection of a file that takes many batches and segments."""
    monkeypatch.setattr("trecqa.ingest.parsing._BATCH_CHARACTERS", 1000)
    monkeypatch.setattr("trecqa.index.commits.MAX_SEGMENT", 700)
    return build({"b.jsonl": rows("otter")})


def test_a_large_file_that_fails_at_its_end_keeps_its_earlier_documents(large, tmp_path):
    for name, text in {"a.txt": "eel", "b.jsonl": rows("heron")[:-9], "c.txt": "eel"}.items():
        (tmp_path / "docs" / name).write_text(text)
    result = large.index(defer_tags=True)
    assert (len(result.failed), result.added, result.updated, large.check()) == (1, 2, 0, [])
    assert [count(large, word) for word in ("otter", "heron", "eel")] == [100, 0, 2]


def test_a_reader_never_sees_part_of_a_file(large, tmp_path, monkeypatch):
    (tmp_path / "docs/b.jsonl").write_text(rows("heron"))
    seen, append = [], commits.append
    with Collection(large.path) as reader:
        monkeypatch.setattr(commits, "append", lambda *a: (append(*a), seen.append(count(reader, "otter"))))
        assert large.index(defer_tags=True).updated == 100
        assert (len(seen) > 2, set(seen), count(reader, "heron")) == (True, {100}, 100)


def test_a_large_file_that_gave_way_is_counted_once(large, tmp_path, monkeypatch):
    (tmp_path / "docs/b.jsonl").write_text(rows("heron"))
    awaited = iter([False, True])
    monkeypatch.setattr(large.store, "_is_awaited", lambda: next(awaited, False))
    monkeypatch.setattr("trecqa.store.database._STEPS", 1000)
    result = large.index(defer_tags=True)
    assert (list(awaited), result.added, result.updated, result.removed) == ([], 0, 100, 0)
    assert (count(large, "heron"), large.check()) == (100, [])


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="needs to know which files are mapped")
def test_a_mapped_file_need_not_be_deletable(build, tmp_path, monkeypatch):
    def as_on_windows(path, missing_ok=False, unlink=Path.unlink):
        if str(path) in Path("/proc/self/maps").read_text():
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    reader = build({"a.txt": "otter"})
    with reader.snapshot() as held:
        owner = build({"a.txt": "heron"})
        with pytest.raises(BusyError, match="a reader keeps"):
            owner.compact()
    del held
    assert count(reader, "heron") == count(owner, "heron") == 1
    owner.compact()
    assert len(list(owner.path.glob("whoosh/*.arrays"))) == 1


@pytest.mark.skipif(not hasattr(signal, "pthread_sigmask"), reason="needs POSIX signals")
def test_ctrl_c_as_a_worker_starts_gives_no_traceback(tmp_path):
    (tmp_path / "a.html").write_text("<p>otter</p>")
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal, sys\nif 'popen_loky' in str(sys.orig_argv): os.killpg(0, signal.SIGINT)"
    )
    command = [sys.executable, "-m", "trecqa", "index", tmp_path / "a.html", "-i", tmp_path / "index"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        command,
        env=environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job inherits it ignored
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.strip()) == (130, "")
