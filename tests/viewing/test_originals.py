import os

import pytest

from tests.viewing.conftest import mbox, message
from trecqa import InputError
from trecqa.viewing.originals import is_feed_item, link, original


def taken(collection, docno):
    found = collection.original(docno)
    with found.file:
        return found.name, found.file.read(), found.path


@pytest.mark.parametrize(("docno", "name"), [("docs/paper%20#1.pdf", "paper #1.pdf"), ("r2", "table.csv")])
def test_a_file_is_its_own_original_and_that_of_its_rows(pile, files, docno, name):
    assert taken(pile, docno) == (name, files[name], pile.show(docno).source)


@pytest.mark.parametrize(
    ("docno", "name", "data"),
    [
        ("docs/packed.md.gz", "packed.md", b"# Packed\n\nIt was compressed."),
        ("docs/bundle.zip/a/first.txt", "first.txt", b"First member."),
        ("docs/bundle.zip/b/mail.eml/deep.txt", "deep.txt", b"Deep."),
        ("docs/bundle.tar.gz/two.txt.gz", "two.txt", b"Two."),
        ("rent@example.org", "message.eml", message("rent") + b"\n"),
        ("docs/inbox.mbox/lease@example.org/terms.txt", "terms.txt", b"The lease runs a year."),
    ],
)
def test_what_lies_within_a_file_is_taken_out(pile, docno, name, data):
    assert taken(pile, docno) == (name, data, None)


def test_only_web_addresses_are_links(pile):
    shown = [pile.show(docno) for docno in ("wire-1", "wire-2", "wire-3", "r1", "r2")]
    assert list(map(link, shown)) == [
        None,
        "https://news.example/storm",
        None,
        "https://doi.org/10.1000/a%3C1%3E",
        None,
    ]
    assert list(map(is_feed_item, shown)) == [True, True, True, False, False]


def test_a_file_that_has_changed_or_gone(build, tmp_path):
    collection = build({"inbox.mbox": mbox(message("rent"), message("keys"))})
    file = tmp_path / "docs/inbox.mbox"
    file.write_bytes(mbox(message("rent"), message("bill"), message("keys")))
    assert b"About rent." in taken(collection, "rent@example.org")[1]
    with pytest.raises(InputError, match="no longer at its place"):
        collection.original("keys@example.org")
    with collection.snapshot() as snapshot, pytest.raises(InputError, match="has changed"):
        original(snapshot.documents([0])[0])
    file.unlink()
    with pytest.raises(InputError, match="moved or deleted"):
        collection.original("rent@example.org")
    os.mkfifo(file)
    with pytest.raises(InputError, match="no longer a file"):
        collection.original("rent@example.org")
