import math
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from trecqa import Collection
from trecqa.errors import InputError
from trecqa.topics import learning


def test_old_matches_are_shown_and_only_new_ones_delivered(desk, news):
    assert [match.docno for match in desk.added.matches] == ["old-volcano"]
    assert desk.topics.filter().delivered == {"volcanoes": 0}
    desk.arrive(news)
    done = desk.topics.filter()
    assert (done.documents, done.delivered) == (4, {"volcanoes": 2})
    assert desk.waiting() == {"ash", "crater"}
    assert desk.topics.filter().documents == 0
    for delivery in desk.topics.inbox().deliveries:
        assert "volcano" in delivery.terms and "volcano" in delivery.reason
        assert "lava" in [delivery.snippet[start:end] for start, end in delivery.highlights]


def test_a_topic_can_come_before_the_collection(tmp_path, news):
    (tmp_path / "example.txt").write_text("Lava poured from the volcano, and ash fell for days.")
    with Collection(tmp_path / "index") as collection:
        collection.topics.add("volcanoes", files=[tmp_path / "example.txt"])
        (tmp_path / "example.txt").unlink()
        for name, text in news.items():
            (tmp_path / f"{name}.txt").write_text(text)
        collection.index(*tmp_path.glob("*.txt"), defer_tags=True)
        collection.topics.filter()
        found = {(d.docno.split("/")[1], d.nearest) for d in collection.topics.inbox().deliveries}
    assert found == {("ash.txt", "example.txt"), ("crater.txt", "example.txt")}


@pytest.mark.parametrize("method", ["default", "associative", "margin", "clusters"])
@pytest.mark.parametrize("judged", [{}, {"old-bank": False, "old-match": False}, {"old-volcano": True}])
def test_each_method_works_from_what_it_has(desk, news, method, judged):
    desk.topics.add("lava", "volcano lava ash", method=method)
    for docno, relevant in judged.items():
        desk.topics.judge("lava", docno, relevant)
    desk.arrive({"clear": "Volcano ash and volcano lava.", "chess": news["chess"]})
    desk.topics.filter()
    [delivery] = desk.topics.inbox("lava").deliveries
    assert delivery.docno == "clear" and math.isfinite(delivery.score)
    desk.topics.judge("lava", "clear", True)
    desk.arrive({"again": "More lava, more ash: the volcano.", "rates": news["rates"]}, "later.jsonl")
    desk.topics.filter()
    assert desk.waiting("lava") == {"again"}


def test_judgements_can_be_changed_taken_back_and_given_for_anything(desk, news):
    desk.arrive(news)
    desk.topics.filter()
    for docno, relevant in [("ash", False), ("ash", True), ("crater", False), ("chess", False)]:
        desk.topics.judge("Volcanoes", docno, relevant)
    [topic] = desk.topics.list().topics
    assert (topic.delivered, topic.waiting, topic.yes, topic.no, topic.precision) == (2, 0, 1, 2, 0.5)
    assert "crater" not in topic.terms and {"volcano", "lava", "island"} <= set(topic.terms)
    steps = desk.topics.progress("volcanoes").steps
    assert [(s.docno, s.precision, s.utility) for s in steps] == [("ash", 1, 2), ("crater", 0.5, 1)]
    desk.topics.judge("volcanoes", "crater", None)
    desk.topics.judge("volcanoes", "chess", None)
    assert desk.waiting() == {"crater"}
    assert desk.topics.judgements() == {"volcanoes": {"ash": 1}}


@pytest.mark.parametrize("replayed", [1, learning.MAX_REPLAYED])
def test_a_yes_raises_the_score_a_no_lowers_it_and_silence_is_neither(desk, news, monkeypatch, replayed):
    monkeypatch.setattr(learning, "MAX_REPLAYED", replayed)
    verdicts = {"no": False, "silence": None, "yes": True}
    for name in verdicts:
        desk.topics.add(name, "volcano eruptions and lava", miss=20)
    desk.arrive({docno: news[docno] for docno in ("ash", "crater")})
    desk.topics.filter()
    for name, relevant in verdicts.items():
        desk.topics.judge(name, "ash", relevant)
        desk.topics.judge(name, "crater", True)
    desk.arrive({"more": "The airport stays closed by ash while the island's volcano erupts."}, "later.jsonl")
    desk.topics.filter()
    scores = {d.topic: d.score for d in desk.topics.inbox().deliveries if d.docno == "more"}
    assert scores["no"] < scores["silence"] < scores["yes"]


@pytest.mark.parametrize("method", ["default", "associative", "margin", "clusters"])
def test_a_topic_whose_only_example_was_taken_back_does_not_stop_the_others(desk, news, method):
    desk.topics.add("bare", examples=["old-bank"], method=method)
    desk.topics.judge("bare", "old-bank", None)
    desk.arrive(news)
    assert desk.topics.filter().delivered == {"bare": 0, "volcanoes": 2}


def test_a_costly_miss_delivers_more(desk):
    desk.topics.add("eager", "volcano eruptions and lava", miss=50)
    desk.arrive({"faint": "Hot springs and earthquakes draw tourists to the mountain."})
    assert desk.topics.filter().delivered == {"eager": 1, "volcanoes": 0}


def test_a_topic_watches_only_its_sources(desk, news, monkeypatch):
    monkeypatch.chdir(desk.folder)
    desk.topics.add("wire", "volcano eruptions and lava", sources=["./wire"])
    monkeypatch.chdir(desk.folder.parent)
    desk.arrive({"ash": news["ash"]})
    assert desk.topics.filter().delivered == {"volcanoes": 1, "wire": 0}
    desk.arrive({"crater": news["crater"]}, "wire/today.jsonl")
    desk.topics.filter()
    assert desk.waiting("wire") == {"crater"}


def test_one_story_under_two_ids_is_delivered_and_learned_once(desk, news):
    story = f"{news['ash']} {news['crater']}"
    desk.arrive({"first": story, "second": story})
    desk.topics.filter()
    desk.arrive({"third": f"{story} (Wire)"}, "later.jsonl")
    assert desk.topics.filter().delivered == {"volcanoes": 0}
    [delivery] = desk.topics.inbox().deliveries
    assert (delivery.docno, delivery.duplicates) == ("first", ["second", "third"])
    desk.topics.judge("volcanoes", "third", True)
    desk.topics.judge("volcanoes", "second", True)
    assert desk.topics.summary("volcanoes").yes == 1 and not desk.waiting()
    assert desk.topics.judgements() == {"volcanoes": {"first": 1, "second": 1, "third": 1}}


def test_a_moved_or_edited_file_is_not_delivered_again(desk, news):
    desk.write("a.txt", news["ash"])
    desk.topics.filter()
    (desk.folder / "a.txt").rename(desk.folder / "b.txt")
    desk.index()
    assert desk.waiting() == {"news/b.txt"}
    assert desk.topics.filter().delivered == {"volcanoes": 0}
    edited = news["ash"].replace("dawn", "noon")
    desk.write("b.txt", edited)
    assert desk.topics.filter().delivered == {"volcanoes": 0}
    [delivery] = desk.topics.inbox().deliveries
    assert (delivery.docno, delivery.snippet) == ("news/b.txt", edited)


def test_an_old_file_that_moves_is_not_news(desk, news):
    desk.write("a.txt", news["rates"])
    desk.topics.add("rates", "interest rates and inflation")
    (desk.folder / "a.txt").rename(desk.folder / "b.txt")
    desk.index()
    assert desk.topics.filter().delivered["rates"] == 0


def test_removed_text_leaves_the_inbox_at_once_and_the_disk_unless_judged(desk):
    desk.write("a.txt", "Lava from the volcano Zorrotz was erupting all night.")
    desk.write("b.txt", "The eruption of the volcano Quilpan sent lava to the sea.")
    desk.topics.filter()
    assert any("erupting" in delivery.terms for delivery in desk.topics.inbox().deliveries)
    desk.topics.judge("volcanoes", "news/b.txt", True)
    desk.collection.remove(desk.folder / "a.txt", desk.folder / "b.txt")
    assert not desk.waiting() and desk.topics.summary("volcanoes").waiting == 0
    assert not desk.on_disk("orrotz") and not desk.on_disk("erupting") and desk.on_disk("Quilpan")
    assert desk.topics.judge("volcanoes", "news/b.txt", False).relevant is False
    desk.topics.remove("volcanoes")
    assert not desk.on_disk("uilpan")


def test_judgements_outlive_the_file_and_the_index(desk, news):
    desk.write("a.txt", news["ash"])
    desk.topics.judge("volcanoes", "news/a.txt", True)
    (desk.folder / "a.txt").unlink()
    desk.index()
    desk.collection.close()
    shutil.rmtree(next(path for path in desk.collection.path.iterdir() if path.is_dir()))
    assert desk.collection.check(rebuild=True) == []
    desk.arrive({"crater": news["crater"]})
    desk.topics.filter()
    assert [delivery.nearest for delivery in desk.topics.inbox().deliveries] == ["news/a.txt"]
    assert desk.topics.judgements() == {"volcanoes": {"news/a.txt": 1}}


def test_a_filter_that_dies_loses_nothing(desk, news, monkeypatch):
    desk.arrive(news)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("trecqa.store.stories.Log._enter", lambda *_: 1 / 0)
        desk.topics.filter()
    assert desk.topics.filter().delivered == {"volcanoes": 2}


def test_filters_and_judges_work_at_once_while_index_holds_its_lock(desk, news):
    desk.arrive(news | {f"n{n}": f"Notice {n} of the parish council." for n in range(32)})
    with desk.collection.store.lock(), ThreadPoolExecutor(16) as pool:
        filters = [pool.submit(desk.topics.filter) for _ in range(3)]
        list(pool.map(lambda n: desk.topics.judge("volcanoes", f"n{n}", False), range(32)))
        assert sum(done.result().delivered["volcanoes"] for done in filters) == 2
    assert desk.topics.summary("volcanoes").no == 32


def test_with_nothing_new_no_model_is_loaded(desk):
    script = (
        f"import sys, trecqa; trecqa.Collection({str(desk.collection.path)!r}).topics.filter();"
        "print({'scipy', 'ctranslate2', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "VOLCANOES", "words": "lava"}, "already"),
        ({"name": "a\nb", "words": "lava"}, "one line"),
        ({"name": "\ud800", "words": "lava"}, "one line"),
        ({"name": "x", "words": "the and"}, "nothing to learn from"),
        ({"name": "x", "words": "lava " * 3000}, "limit"),
        ({"name": "x", "examples": [__file__]}, "no document"),
        ({"name": "x", "words": "lava", "method": "magic"}, "unknown method"),
        ({"name": "x", "words": "lava", "method": "margin", "miss": 1}, "only the default"),
        ({"name": "x", "words": "lava", "miss": math.nan}, "miss must be"),
    ],
)
def test_a_bad_topic_is_refused_and_leaves_nothing(desk, arguments, message):
    with pytest.raises(InputError, match=message):
        desk.topics.add(**arguments)
    assert [topic.name for topic in desk.topics.list().topics] == ["volcanoes"]


def test_judging_a_rewritten_file_keeps_the_old_judgement(desk, news):
    desk.write("a.txt", news["ash"])
    desk.write("b.txt", f"{news['ash']} More.")
    desk.topics.filter()
    desk.topics.judge("volcanoes", "news/a.txt", True)
    desk.write("b.txt", news["rates"])
    desk.topics.filter()
    desk.topics.judge("volcanoes", "news/b.txt", False)
    assert desk.topics.judgements() == {"volcanoes": {"news/a.txt": 1, "news/b.txt": 0}}


def test_a_new_story_under_a_name_that_was_given_up_is_delivered(desk, news):
    desk.write("a.txt", news["ash"])
    desk.topics.filter()
    desk.topics.judge("volcanoes", "news/a.txt", True)
    (desk.folder / "a.txt").rename(desk.folder / "old.txt")
    desk.write("a.txt", news["crater"])
    desk.topics.filter()
    assert (desk.waiting(), desk.topics.judgements()) == ({"news/a.txt"}, {"volcanoes": {"news/old.txt": 1}})


def test_a_docno_that_is_reused_does_not_inherit_a_judgement(desk, news):
    desk.arrive({"7": news["ash"]}, "a.jsonl")
    desk.topics.judge("volcanoes", "7", True)
    (desk.folder / "a.jsonl").unlink()
    desk.arrive({"7": news["chess"]}, "b.jsonl")
    assert desk.topics.judgements() == {"volcanoes": {}}


def test_names_ignore_the_case_of_any_letter(desk):
    desk.topics.add("Écran", "screens")
    assert desk.topics.summary("écran").name == "Écran"
