"""Which files are read, and what is said of those that are not."""

import pytest

from tests.readers.samples import zipped
from tests.readers.test_office import BOOK
from trecqa import Collection

PROJECT = {"a.txt": "An otter.", "src/b.py": "otter = 1", "src/c.wiki": "An otter too.", "src/d.png": "otter"}


def found(collection):
    return sorted(hit.docno for hit in collection.search("otter").hits)


def test_other_text_is_read_while_a_glob_names_it(build, tmp_path):
    collection, docs = build(PROJECT), tmp_path / "docs"
    assert found(collection) == ["docs/a.txt"]
    collection.index(docs, include=["src"], defer_tags=True)
    assert found(collection) == []
    assert not collection.index(docs, include=["*.txt", "src/*"], defer_tags=True).failed
    assert found(collection) == ["docs/a.txt", "src/b.py", "src/c.wiki"]
    collection.index(docs, include=[""], defer_tags=True)
    assert "src/b.py" not in found(collection)


def test_other_text_is_read_if_it_is_named_outright(build, tmp_path):
    collection = build(PROJECT)
    collection.index(tmp_path / "docs/src/b.py", tmp_path / "docs/src/c.wiki", defer_tags=True)
    assert not collection.index(defer_tags=True).failed
    assert found(collection) == ["docs/a.txt", "src/b.py", "src/c.wiki"]


@pytest.mark.parametrize(
    ("name", "content", "options", "advice"),
    [
        ("a.py", "otter = 1", [], "add --include '*.py'"),
        ("a.txt", "An otter.", ["--include", "*.pdf"], "add --include ''"),
        ("a.txt", "An otter.", ["--exclude", "*.txt"], "add --exclude ''"),
        ("a.png", "otter", [], "no file is of a type that holds text"),
        ("a.html", "<script>draw()</script>", [], "no file holds any text"),
        (".a.txt", "An otter.", [], "name one"),
    ],
)
def test_an_index_that_reads_nothing_says_why(in_process, tmp_path, name, content, options, advice):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / name).write_text(content)
    assert advice in in_process("index", "docs", "--defer-tags", *options).stderr


def test_an_unread_part_is_named_and_the_rest_is_kept(tmp_path):
    book = zipped({name: part for name, part in BOOK.items() if name != "a.html"})
    (tmp_path / "a.zip").write_bytes(zipped({"b.epub": book}))
    with Collection(tmp_path / "index") as collection:
        result = collection.index(tmp_path / "a.zip", defer_tags=True)
    assert result.added == 1
    assert [each.reason for each in result.failed] == [
        "b.epub: its chapter a.html is missing; the rest was read"
    ]


def test_mail_folders_give_their_live_messages(build):
    live = ["m/cur/1709632800.M1P2.a.org:2,S", "m/new/1709632801.M1P2.a.rs", "m/.Sent/cur/1:2,", "mh/1"]
    gone = ["m/cur/2:2,ST", "m/tmp/3", "m/.Trash/cur/4:2,", "m/dovecot-uidlist", "mh/,2", "mh/.mh_sequences"]
    collection = build(
        {name: f"From: ana@a.org\nSubject: Otter\n\nNumber {len(name)}." for name in live + gone}
    )
    assert found(collection) == sorted("/".join(name.split("/")[-2:]) for name in live)
