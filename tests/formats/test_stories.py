import os
import sqlite3
from contextlib import closing

import pytest

from trecqa import Collection

WAITING = {
    "Hekla is due to erupt",
    "Volcano tours stop",
    "Fuego volcano erupts",
    "Taal volcano eruption warning",
    "Ruapehu volcano eruption closes ski fields",
    "Lava dome grows in Sakurajima volcano",
}
JUDGED = {
    "old-volcano": 1,
    "news/etna.md": 1,
    "news/merapi.txt": 0,
    "dropped": 0,
    "kilauea": 1,
    "wire-1": 1,
    "wire-2": 1,
}


def restore(format_1, touched=False):
    format_1.restore_sources()
    with closing(sqlite3.connect(format_1.path / "trecqa.db")) as db:
        for path, mtime in [] if touched else db.execute("SELECT path, mtime FROM sources WHERE size"):
            os.utime(path, ns=(mtime, mtime))


def assert_as_the_user_left_it(collection):
    cards = collection.topics.inbox().deliveries
    assert sorted(card.title for card in cards) == sorted(WAITING) and not any(card.folded for card in cards)
    grades = collection.topics.judgements()["volcanoes"]
    [row] = grades.keys() - JUDGED.keys()
    assert grades == JUDGED | {row: 1} and collection.show(row).title == "Lava lake drains"


def test_wrong_folds_come_apart_and_real_judgements_stay(format_1):
    with Collection(format_1.path) as collection:
        assert_as_the_user_left_it(collection)
        collection.topics.judge("volcanoes", "ruapehu", False)
        collection.topics.judge("volcanoes", "wire-1", False)
        grades = collection.topics.judgements()["volcanoes"]
        assert [grades[docno] for docno in ("kilauea", "ruapehu", "wire-2")] == [1, 0, 0]


@pytest.mark.parametrize("touched", [False, True])
def test_files_that_are_read_again_keep_their_judgements_and_cards(format_1, touched):
    restore(format_1, touched)
    with Collection(format_1.path) as collection:
        assert collection.index(defer_tags=True).updated
        assert_as_the_user_left_it(collection)
        assert collection.topics.filter().delivered == {"money": 0, "volcanoes": 0}
        assert_as_the_user_left_it(collection)


def test_files_that_are_read_again_are_not_news_to_a_topic_that_watches_them(format_1):
    restore(format_1)
    with Collection(format_1.path) as collection:
        collection.topics.add("late", "volcano eruptions and lava", sources=["news"])
        assert collection.index(defer_tags=True).updated
        assert collection.topics.filter().delivered["late"] == 0


def test_a_file_that_was_rewritten_in_format_1_loses_the_old_judgement(format_1):
    with closing(sqlite3.connect(format_1.path / "trecqa.db")) as db, db:
        # As format 1 left it if the file was judged when it held the text of `dropped`.
        [(story,)] = db.execute("SELECT id FROM stories WHERE docno = 'dropped'")
        db.execute("DELETE FROM tellings WHERE story = ?", [story])
        db.execute("UPDATE tellings SET story = ? WHERE docno = 'news/hekla.html'", [story])
        db.execute("DELETE FROM stories WHERE docno = 'news/hekla.html'")
        db.execute("UPDATE stories SET docno = 'news/hekla.html' WHERE id = ?", [story])
    with Collection(format_1.path) as collection:
        assert "news/hekla.html" in {card.docno for card in collection.topics.inbox().deliveries}
        assert "news/hekla.html" not in collection.topics.judgements()["volcanoes"]
        assert collection.topics.summary("volcanoes").no == 2


def test_a_waiting_file_that_is_removed_leaves_no_name(format_1):
    with Collection(format_1.path) as collection:
        format_1.restore_sources()
        (format_1.files / "mail" / "fuego.eml").unlink()
        collection.index(defer_tags=True)
        collection.compact()
    assert b"fuego.eml" not in (format_1.path / "trecqa.db").read_bytes()
