import numpy as np
import pytest

from trecqa.errors import InputError
from trecqa.topics import pool
from trecqa.topics.stopping import estimate

FILLER = "bank match bread rail opera chess harbour museum garden school market bridge".split()  # noqa: SIM905


def offered(desk, k=100, topic="volcanoes", **options):
    return [card.docno for card in desk.topics.backlog(topic, k, **options).deliveries]


def notes(count, start=0):
    """Every tenth is about glaciers."""
    random = np.random.default_rng(start)
    return {
        f"n{n}": " ".join([*random.choice(FILLER, 8), f"w{n}", "glacier ice" if n % 10 == 0 else "town"])
        for n in range(start, start + count)
    }


def read_until_told_to_stop(desk, topic):
    while not (backlog := desk.topics.backlog(topic, 1)).stop:
        docno = backlog.deliveries[0].docno
        desk.topics.judge(topic, docno, docno[0] == "n" and docno.endswith("0"))
    return backlog


def test_it_offers_every_document_and_learns_from_each_judgement(desk, news):
    desk.arrive(news)
    assert set(offered(desk, 3)) == {"old-volcano", "ash", "crater"} and len(offered(desk)) == 10
    assert offered(desk, 2, without=offered(desk, 1)) == offered(desk, 3)[1:]
    desk.topics.judge("volcanoes", "old-volcano", False)
    desk.topics.judge("volcanoes", "old-bank", True)
    backlog = desk.topics.backlog("volcanoes", 100)
    assert (backlog.read, backlog.found, backlog.unread, backlog.found_at) == (2, 1, 8, [2])
    assert "rates" in offered(desk, 2) and "too early" in backlog.advice and not backlog.stop
    desk.topics.judge("volcanoes", "old-bank", None)
    assert "old-bank" in offered(desk)


def test_examples_teach_though_they_are_outside_or_gone(desk, tmp_path):
    (tmp_path / "loaf.md").write_text("# A plain loaf\n\nBake the dough in an oven.")
    desk.topics.add("baking", files=[tmp_path / "loaf.md"])
    [card] = desk.topics.backlog("baking", 1).deliveries
    assert (card.docno, card.nearest, card.nearest_present) == ("old-bread", "loaf.md", False)
    assert card.reason.endswith("is like “A plain loaf”") and "dough" in card.terms
    desk.arrive({"cup": "A late goal won the football cup."})
    desk.topics.add("sport", examples=["cup"])
    desk.arrive({"chess": "A schoolgirl beat the champion."})
    assert offered(desk, 1, "sport") == ["old-match"]
    assert [(j.docno, j.present) for j in desk.topics.history("sport").judgements] == [("cup", False)]


def test_a_copy_is_offered_until_it_is_judged_itself(desk, news):
    desk.arrive({"a": news["ash"], "b": news["ash"]})
    desk.topics.judge("volcanoes", "a", True)
    assert offered(desk, 1) == ["b"]
    assert desk.topics.judge("volcanoes", "b", False, expected="none").before is None
    assert desk.topics.judgements() == {"volcanoes": {"a": 1, "b": 0}} and not {"a", "b"} & {*offered(desk)}
    with pytest.raises(InputError, match="b was judged no in volcanoes meanwhile"):
        desk.topics.judge("volcanoes", "b", True, expected="none")


def test_a_judged_document_that_moves_or_is_edited_stays_read(desk, news):
    desk.write("a/ash.txt", f"{news['ash']} {news['crater']}")
    desk.topics.judge("volcanoes", "a/ash.txt", True)
    (desk.folder / "a/ash.txt").unlink()
    desk.write("b/ash.txt", f"{news['ash']} {news['crater']}")
    assert desk.topics.backlog("volcanoes").found == 1
    desk.topics.judge("volcanoes", "old-bank", False)
    desk.write("b/ash.txt", f"{news['ash']} {news['crater']} Flights resume soon.")
    assert desk.topics.backlog("volcanoes").found == 1 and "b/ash.txt" not in offered(desk)


def test_the_oldest_of_many_judgements_still_counts(desk, tmp_path):
    desk.arrive(
        {"ice": "glacier ice", "more-ice": "ice on a glacier", **{f"n{n}": f"w{n}" for n in range(300)}}
    )
    (tmp_path / "old.csv").write_text("id,included\nice,1\n" + "".join(f"n{n},1\n" for n in range(300)))
    desk.topics.import_judgements("volcanoes", tmp_path / "old.csv")
    assert set(offered(desk, 2)) == {"old-volcano", "more-ice"}


def test_stopping_is_suggested_until_more_documents_come(desk):
    desk.arrive(notes(200))
    desk.topics.add("ice", "glaciers")
    backlog = read_until_told_to_stop(desk, "ice")
    assert backlog.found_at == list(range(1, 21)) and backlog.read < 120 and backlog.remaining <= 1
    desk.arrive(notes(100, 200), "later.jsonl")
    assert not desk.topics.backlog("ice").stop
    assert read_until_told_to_stop(desk, "ice").found == 30


def test_imported_noes_are_no_sign_that_nothing_is_left(desk, tmp_path):
    desk.arrive(notes(200))
    rows = [f"n{n},1\n" for n in range(0, 100, 10)] + [f"n{n},0\n" for n in range(200) if n % 10]
    (tmp_path / "old.csv").write_text("".join(["id,included\n", *rows]))
    desk.topics.import_judgements("volcanoes", tmp_path / "old.csv")
    assert not desk.topics.backlog("volcanoes").stop


def test_a_backlog_too_large_for_one_pool_is_still_read_whole(desk, monkeypatch):
    monkeypatch.setattr(pool, "TOKENS", 1)
    monkeypatch.setattr("trecqa.topics.backlog._RENEWAL", 4)
    desk.arrive(notes(30))
    desk.topics.add("ice", "glaciers")
    while docnos := offered(desk, 1, "ice"):
        desk.topics.judge("ice", docnos[0], docnos[0].endswith("0"))
    backlog = desk.topics.backlog("ice")
    assert (backlog.read, backlog.found, backlog.remaining, backlog.stop) == (36, 3, 0, True)
    assert backlog.found_at[-1] <= 4


def test_once_embedded_it_finds_what_has_none_of_the_words(desk):
    desk.topics.add("singing", "vocalist")
    assert offered(desk, 1, "singing") != ["old-opera"]
    desk.collection.embed()
    assert offered(desk, 1, "singing") == ["old-opera"]


def test_a_topic_with_nothing_to_watch_has_an_empty_backlog(desk):
    assert not desk.topics.add("later", "lava", sources=["nowhere/*"]).matches
    backlog = desk.topics.backlog("later")
    assert (backlog.deliveries, backlog.unread, backlog.remaining) == ([], 0, 0)


def test_the_estimate_follows_the_rate_of_finding():
    steady = estimate(np.arange(400) % 10 == 0, 40, 600)
    assert steady.low <= 60 <= steady.high and not steady.stop
    dried_up = estimate(np.arange(400) < 40, 40, 600)
    assert dried_up.stop and dried_up.remaining <= 1
    fresh = estimate(np.array([True, False]), 1, 2000)
    assert fresh.low < 10 and fresh.high > 100 and not fresh.stop
    assert not estimate(np.zeros(900, bool), 0, 100).stop


def test_a_small_chance_that_many_are_left_widens_only_the_range():
    thinning = np.isin(np.arange(60), [0, 1, 2, 4, 5, 8, 12, 19, 31])
    guess = estimate(thinning, 9, 3000)
    assert guess.remaining < 10 and guess.high > 50 and not guess.stop
