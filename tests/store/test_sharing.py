"""Who can read a collection, and what a process sees that keeps it open."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from trecqa import Collection, CollectionError

FOUND = "[hit.docno for hit in c.search('otter').hits]"


def share(folder):
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)


@pytest.mark.parametrize("existed", [False, True])
def test_a_new_collection_is_its_owners_alone(build, open_folder, existed):
    folder = open_folder if existed else open_folder / "new"
    build({"a.txt": "otter"}, folder).embed()
    modes = {path.name: path.stat().st_mode & 0o077 for path in open_folder.rglob("*")}
    assert {"trecqa.db-wal", "embeddings.db", "whoosh", "commit"} < modes.keys()
    assert set(modes.values()) == {0}


@pytest.mark.parametrize("beside", [[], ["notes.txt"]])
def test_check_says_how_to_make_a_collection_private(build, open_folder, trecqa, beside):
    build({"a.txt": "otter"}, open_folder).close()
    for name in beside:
        (open_folder / name).write_text("")
    share(open_folder)
    [warning] = trecqa("check", "-i", open_folder, "--json")["warnings"]
    subprocess.run(warning.partition("run: ")[2], shell=True, check=True)
    assert trecqa("check", "-i", open_folder, "--json") == {"ok": True, "problems": [], "warnings": []}
    assert all((open_folder / name).stat().st_mode & 0o004 for name in beside)


def test_a_reader_who_cannot_write_sees_each_commit(build, open_folder, stranger, tmp_path):
    build({"0.txt": "otter"}, open_folder).close()
    reader = stranger(open_folder, build({}).path, FOUND)
    assert "Permission denied" in reader(FOUND)
    share(open_folder)
    for n in range(1, 6):
        (tmp_path / f"docs/{n - 1}.txt").unlink()
        with build({f"{n}.txt": "otter " * 5000 * n}, open_folder) as owner:
            owner.compact()
            if n == 3:
                assert reader(FOUND) == "['docs/3.txt']"
        assert reader(FOUND) == f"['docs/{n}.txt']"
    assert "read-only" in reader("c.compact()")


def test_a_read_without_a_log_fails_if_the_file_changes_under_it(build, open_folder, stranger):
    build({"a.txt": "otter"}, open_folder).close()
    share(open_folder)
    reader = stranger(open_folder, build({}).path, FOUND)
    assert reader("(held := c.snapshot(), setattr(c, 'held', held), held.__enter__().folder)[2]") == str(
        open_folder
    )
    build({"b.txt": "otter"}, open_folder).close()
    assert "changed while it was read" in reader("c.held.__exit__(None, None, None)")
    assert reader(FOUND) == "['docs/a.txt', 'docs/b.txt']"


def test_an_open_collection_that_is_deleted_and_built_again_is_the_new_one(build, tmp_path):
    served = build({"a.txt": "An old otter."})
    assert served.search("otter").hits[0].snippet == "An old otter."
    shutil.rmtree(served.path)
    builder = build({"a.txt": "A new otter."})
    assert served.search("otter").hits[0].snippet == "A new otter."
    served.topics.add("otters", "otter")
    served.topics.judge("otters", "docs/a.txt", True)
    builder.close()
    with Collection(served.path) as later:
        assert later.topics.judgements("otters") == {"otters": {"docs/a.txt": 1}}
    with pytest.raises(CollectionError, match="deleted"), served.store.writing():
        shutil.rmtree(served.path)
    with pytest.raises(CollectionError, match="no collection"):
        served.search("otter")


def test_what_a_deleted_database_left_brings_nothing_back(build, tmp_path):
    old = build({"a.txt": "Zanzibarite is secret."})
    killed = shutil.copytree(old.path, tmp_path / "killed")  # with its log, as a kill leaves it
    assert b"anzibarit" in (killed / "trecqa.db-wal").read_bytes()
    (killed / "trecqa.db").unlink()
    (killed / "embeddings.db").write_text("Zanzibarite")
    new = build({"a.txt": "otter"}, "killed")
    assert (new.status().documents, new.check()) == (1, [])
    new.close()
    assert not [file for file in killed.rglob("*.*") if b"anzibarit" in file.read_bytes()]


def test_a_busy_reader_who_cannot_write_gets_only_whole_commits(build, open_folder, stranger):
    build({"0.txt": "otter"}, open_folder).close()
    share(open_folder)
    reader, seen = stranger(open_folder, build({}).path, FOUND), []

    def write():
        for n in range(1, 20):
            with build({f"{n}.txt": "otter"}, open_folder) as owner:
                owner.compact()

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        while not writing.done():
            seen.append(reader("len(c.search('otter', k=99).hits)"))
        writing.result()
    counts = [int(line) for line in seen if "try again" not in line]
    assert counts == sorted(counts)
    assert reader("len(c.search('otter', k=99).hits)") == "20"
