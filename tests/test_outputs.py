import os
import stat
from pathlib import Path

import pytest

from trecqa.errors import InputError
from trecqa.outputs import Guard, whole_file


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("kept")


def write(name, text="new"):
    with whole_file(Path(name)) as file:
        file.write(text)


def spellings(name):
    os.symlink(name, "link")
    os.link(name, "hard")
    os.symlink(".", "linked-folder")
    return map(
        Path, [name, os.path.abspath(name), "link", "hard", f"linked-folder/{name}", f"absent/../{name}"]
    )


def test_an_input_is_kept_however_it_is_spelt():
    for path in spellings("in.txt"):
        with pytest.raises(InputError, match=r"would replace the input in\.txt"):
            Guard("in.txt").check(path)
    Guard("in.txt", None).check(Path("out.txt"))


def test_side_files_and_the_files_of_a_folder_are_inputs():
    os.symlink("in.txt", "latest")
    for name in "latest.settings.json", "in.txt.snapshots.jsonl":
        with pytest.raises(InputError, match="a side file of the input latest"):
            Guard("latest").check(Path(name))
    with pytest.raises(InputError, match="would replace the input"):
        Guard(".").check(Path("in.txt"))
    Guard(".").check(Path("new.txt"))


def test_no_two_outputs_share_a_place():
    os.symlink("a", "link")
    for outputs in ["a", "link"], ["a", "a/b.csv"]:
        with pytest.raises(InputError, match="another output"):
            Guard().check(*map(Path, outputs), new_folder=Path("a"))


def test_an_indexed_file_is_kept_also_behind_a_link(build):
    Path("docs").mkdir()
    os.symlink("../in.txt", "docs/linked.txt")
    guard = Guard(build({"a.txt": "An otter."}).path)
    for path in [*spellings("docs/a.txt"), Path("in.txt")]:
        with pytest.raises(InputError, match="has indexed"):
            guard.check(path)
    guard.check(Path("docs/new.txt"))


def test_no_collection_is_written_to_even_without_a_guard(build):
    collection = build({"a.txt": "An otter."})
    os.symlink("index/trecqa.db", "link")
    for name in "index/trecqa.db", "index/trecqa.db-wal", "index/whoosh/commit", "link":
        with pytest.raises(InputError, match="a part of a collection"):
            write(name)
    assert collection.check() == []


def test_a_guard_in_force_stops_a_write_that_was_never_checked():
    with Guard("in.txt").in_force(), pytest.raises(InputError, match="would replace"):
        write("in.txt")
    assert Path("in.txt").read_text() == "kept"
    write("in.txt")
    assert Path("in.txt").read_text() == "new"


@pytest.mark.parametrize(
    ("name", "cause"), [("absent/a", "no folder"), ("in.txt/a", "no folder"), (".", "it is a folder")]
)
def test_a_place_that_cannot_be_written_is_known_beforehand(name, cause):
    with pytest.raises(InputError, match=cause):
        Guard().check(Path(name))


@pytest.mark.parametrize("mode", [0o600, 0o400, 0o640, 0o666])
def test_an_output_keeps_the_mode_and_its_draft_is_no_more_open(mode):
    os.chmod("in.txt", mode)
    os.utime("in.txt", (0, 0))
    with whole_file(Path("in.txt")):
        (draft,) = Path().glob(".*")
        assert stat.S_IMODE(draft.stat().st_mode) & ~mode == 0
    assert stat.S_IMODE(os.stat("in.txt").st_mode) == mode
    assert os.stat("in.txt").st_mtime > 0
    assert os.listdir() == ["in.txt"]


def test_a_new_output_is_made_as_any_file_is_and_may_have_the_longest_name():
    write(name := "x" * 255)
    assert os.stat(name).st_mode == os.stat("in.txt").st_mode


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_an_output_keeps_its_owner_and_group():
    os.chown("in.txt", 1234, 5678)
    write("in.txt")
    assert (os.stat("in.txt").st_uid, os.stat("in.txt").st_gid) == (1234, 5678)
