import pytest

from trecqa.errors import InputError

FOOTER = " ".join(
    f"This mail is private, and rule {name} of our terms applies to all of it." for name in "abcdefghij"
)


def grades(desk):
    return desk.topics.judgements()["volcanoes"]


@pytest.fixture
def folded(desk, news):
    """One waiting story, told by `a`, its twin `b`, and `c`, which adds a credit."""
    story = f"{news['ash']} {news['crater']}"
    desk.arrive({"a": story, "b": story, "c": f"{story} (Wire)"})
    desk.topics.filter()
    return desk


def test_a_placeholder_or_a_footer_folds_nothing(desk):
    desk.topics.remove("volcanoes")
    desk.topics.add("volcanoes", "volcano eruptions and lava", miss=50)
    titles = {"etna": "Etna volcano erupts", "hekla": "Lava flows from Hekla volcano"}
    desk.records({"id": id, "title": title, "text": "Comments"} for id, title in titles.items())
    for id, title in titles.items():
        desk.write(f"{id}.eml", f"From: a@example.org\nSubject: Volcano eruption\n\n{title}.\n\n{FOOTER}")
    assert desk.topics.filter().delivered == {"volcanoes": 4}
    desk.topics.judge("volcanoes", "etna", True)
    desk.topics.judge("volcanoes", "news/etna.eml", False)
    assert (desk.waiting(), grades(desk)) == ({"hekla", "news/hekla.eml"}, {"etna": 1, "news/etna.eml": 0})


@pytest.mark.parametrize("copy", ["b", "c"])
def test_judging_one_never_flips_another(folded, copy):
    judge = folded.topics.judge
    judge("volcanoes", "a", True)
    judge("volcanoes", copy, False)
    assert grades(folded) == {"a": 1, "b": 1, "c": 1, copy: 0}
    judge("volcanoes", copy, None)
    assert (folded.waiting(), grades(folded)["a"]) == ({copy}, 1)


def test_a_change_of_mind_takes_along_only_the_copies_that_were_not_judged(folded):
    judge = folded.topics.judge
    judge("volcanoes", "a", True)
    judge("volcanoes", "a", False)
    assert grades(folded) == {"a": 0, "b": 0, "c": 0}
    judge("volcanoes", "c", False)
    judge("volcanoes", "a", True)
    assert grades(folded) == {"a": 1, "b": 0, "c": 0}


@pytest.mark.parametrize("docno", ["a", "b", "c"])
def test_any_document_can_be_split_off_a_card_for_good(folded, docno):
    folded.topics.split("volcanoes", docno)
    folded.arrive({"later": "A chess match."}, "later.jsonl")
    folded.topics.filter()
    cards = [[card.docno, *card.duplicates] for card in folded.topics.inbox().deliveries]
    assert cards == [sorted({"a", "b", "c"} - {docno}), [docno]]
    folded.topics.judge("volcanoes", docno, True)
    assert grades(folded) == {docno: 1}


@pytest.mark.parametrize(("docno", "waiting", "judged"), [("a", "b", "a"), ("c", "c", "ab")])
def test_a_split_leaves_the_judgement_with_what_was_judged(folded, docno, waiting, judged):
    folded.topics.judge("volcanoes", "a", True)
    folded.topics.split("volcanoes", docno)
    assert (folded.waiting(), grades(folded)) == ({waiting}, dict.fromkeys(judged, 1))


def test_a_copy_of_an_example_reaches_the_inbox_when_that_is_taken_back(desk):
    desk.topics.judge("volcanoes", "old-volcano", True)
    desk.arrive({"copy": desk.collection.show("old-volcano").text + " (Wire)"})
    assert desk.topics.filter().delivered == {"volcanoes": 0}
    desk.topics.judge("volcanoes", "old-volcano", None)
    assert [card.duplicates for card in desk.topics.inbox().deliveries] == [["copy"]]


def test_taking_back_a_deleted_document_leaves_its_judged_copy(desk, news):
    for name in ("zorrotz.txt", "b.txt"):
        desk.write(name, news["ash"])
        desk.topics.judge("volcanoes", f"news/{name}", True)
    desk.collection.remove(desk.folder / "zorrotz.txt")
    desk.topics.judge("volcanoes", "news/zorrotz.txt", None)
    assert grades(desk) == {"news/b.txt": 1}


def test_a_rewritten_file_is_news_and_a_small_edit_is_not(desk, news):
    desk.write("latest.txt", news["ash"])
    desk.topics.filter()
    desk.topics.judge("volcanoes", "news/latest.txt", True)
    for edited in (news["ash"].replace("dawn", "noon"), f"{news['ash']} Nobody was hurt."):
        desk.write("latest.txt", edited)
        assert grades(desk) == {"news/latest.txt": 1}
        assert desk.topics.filter().delivered == {"volcanoes": 0}
    desk.write("latest.txt", news["crater"])
    assert grades(desk) == {}
    assert desk.topics.filter().delivered == {"volcanoes": 1}
    assert (desk.waiting(), grades(desk), desk.topics.summary("volcanoes").yes) == (
        {"news/latest.txt"},
        {},
        1,
    )


def test_a_file_that_changed_after_it_was_shown_is_not_judged(desk, news):
    desk.write("latest.txt", news["ash"])
    desk.topics.filter()
    [card] = desk.topics.inbox().deliveries
    desk.write("latest.txt", news["chess"])
    with pytest.raises(InputError, match="has changed"):
        desk.topics.judge("volcanoes", card.docno, True, digest=card.digest)
    assert (desk.waiting(), grades(desk)) == (set(), {})


@pytest.mark.parametrize(("rewritten", "left"), [(True, {"news/latest.txt": 0}), (False, {})])
def test_an_undo_takes_back_the_judgement_of_the_text_that_was_shown(desk, news, rewritten, left):
    desk.write("latest.txt", news["ash"])
    shown = desk.collection.show("news/latest.txt")
    desk.topics.judge("volcanoes", shown.docno, True)
    desk.write("latest.txt", news["crater"] if rewritten else f"{news['ash']} Nobody was hurt.")
    if rewritten:
        desk.topics.judge("volcanoes", shown.docno, False)
    desk.topics.judge("volcanoes", shown.docno, None, digest=shown.digest)
    assert (grades(desk), desk.topics.summary("volcanoes").yes) == (left, 0)


def test_the_card_of_a_deleted_file_does_not_flip_the_judgement_of_its_earlier_text(desk, news):
    desk.write("latest.txt", news["ash"])
    desk.topics.judge("volcanoes", "news/latest.txt", True)
    desk.write("latest.txt", news["crater"])
    desk.topics.filter()
    [card] = desk.topics.inbox().deliveries
    desk.collection.remove(desk.folder / "latest.txt")
    with pytest.raises(InputError, match="no document"):
        desk.topics.judge("volcanoes", card.docno, False, digest=card.digest)
    assert grades(desk) == {"news/latest.txt": 1}


def test_an_edited_row_without_an_id_keeps_its_judgement_or_its_card(desk, news):
    desk.records({"text": news[name]} for name in ("ash", "crater"))
    desk.topics.filter()
    [ash] = (card.docno for card in desk.topics.inbox().deliveries if "airport" in card.snippet)
    desk.topics.judge("volcanoes", ash, True)
    desk.records({"text": f"{news[name]} More to follow."} for name in ("crater", "chess", "ash"))
    for _ in ("before", "after the filter"):
        [card], [judged] = desk.topics.inbox().deliveries, grades(desk)
        assert "crater" in card.snippet and "airport" in desk.collection.show(judged).text
        assert desk.topics.filter().delivered == {"volcanoes": 0}


@pytest.mark.parametrize(
    "steps", ["delete", "judge undo delete", "judge delete undo", "judge move undo delete"]
)
def test_a_deleted_file_that_is_not_judged_leaves_no_name(desk, news, steps):
    file = desk.folder / "zorrotz.txt"
    desk.write(file.name, news["ash"])
    desk.topics.filter()
    for step in steps.split():
        if step == "judge":
            desk.topics.judge("volcanoes", f"news/{file.name}", True)
            desk.arrive({"crater": news["crater"]})
            desk.topics.filter()
            assert [card.nearest for card in desk.topics.inbox().deliveries] == ["news/zorrotz.txt"]
        elif step == "undo":
            desk.topics.judge("volcanoes", f"news/{file.name}", None)
        elif step == "move":
            file = file.rename(desk.folder / "zorrotz-2.txt")
        else:
            file.unlink()
        desk.index()
    assert not any("zorrotz" in card.reason for card in desk.topics.inbox().deliveries)
    assert not desk.on_disk("zorrotz")
