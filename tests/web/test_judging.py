"""The inbox, the backlog and the past judgements, in a real browser."""

import csv
import json

import pytest
from playwright.sync_api import expect

PLACES = [
    "river",
    "lake",
    "marsh",
    "coast",
    "pond",
    "delta",
    "creek",
    "fjord",
    "canal",
    "weir",
    "bay",
    "reef",
]


@pytest.fixture
def pile(build, serve, page):
    """The topics of a collection of abstracts, with the backlog of `otters` open."""
    records = [
        {"id": f"{subject}-{place}", "title": f"{subject} of the {place}", "text": f"{words} by the {place}."}
        for subject, words in {"otters": "Otters hunt fish", "trains": "Trains haul coal"}.items()
        for place in PLACES
    ]
    topics = (collection := build({"pile.jsonl": "\n".join(map(json.dumps, records))})).topics
    topics.add("otters", "otters")
    page.goto(f"{serve(collection).url}/#backlog?topic=otters")
    expect(page.locator("li a:focus")).to_be_visible()
    return topics


def focused(page):
    return page.locator("li a:focus").inner_text()


def docno(title):
    return title.replace(" of the ", "-")


def test_judging_by_key_with_undo(inbox, page):
    first, second = (delivery.docno for delivery in inbox.inbox().deliveries)
    for key in "jyuny":  # yes to the second, taken back, no to it, and yes to the one that is left
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing to judge")
    page.keyboard.press("c")
    expect(page.locator(".message")).to_have_text("Nothing new has been indexed.")
    assert inbox.judgements()["bridges"].items() >= {first: 1, second: 0}.items()


def test_a_delivery_is_judged_from_its_document(inbox, page):
    first = inbox.inbox().deliveries[0].docno
    page.keyboard.press("Enter")
    expect(page.get_by_label("Relevant to")).to_have_value("bridges")
    page.keyboard.press("n")
    expect(page.get_by_role("status")).to_contain_text("Not relevant to bridges.")
    assert inbox.judgements()["bridges"][first] == 0
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 to judge")


def test_a_judgement_that_is_not_saved_comes_back(inbox, page):
    page.route("**/api/judge", lambda route: route.abort())
    page.reload()  # so that the route is surely in force
    expect(page.locator("li a:focus")).to_be_visible()
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
    expect(page.get_by_role("listitem")).to_have_count(2)


def test_removing_a_topic_asks_first(inbox, page):
    page.get_by_role("link", name="Topics", exact=True).click()
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name="Remove bridges").click()
    assert asked == ["Remove the topic bridges and its 1 judgement? This cannot be undone."]
    assert len(inbox.list().topics) == 1
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove bridges").click()
    expect(page.get_by_role("status")).to_have_text("Removed bridges.")
    assert inbox.list().topics == []


def test_a_check_counts_one_topic_and_leaves_the_focus_where_it_is(inbox, newsroom, page, hold):
    inbox.add("spans", "bridge", ["docs/golden-gate-bridge.md"], miss=2)
    page.goto(f"{page.url}?topic=bridges")
    expect(page.get_by_role("heading", level=1)).to_have_text("2 to judge in bridges")
    newsroom.receive_another()
    release = hold("/api/filter")
    page.keyboard.press("c")
    page.keyboard.press("j")
    reading = focused(page)
    release()
    expect(page.locator(".message")).to_have_text("1 new document, 1 delivered to bridges.")
    assert len(inbox.inbox("spans").deliveries) == 1
    expect(page.get_by_role("listitem")).to_have_count(3)
    assert focused(page) == reading


def test_the_backlog_is_ranked_again_plotted_and_exported(pile, page):
    titles = []
    for read, key in enumerate("yny", 1):
        titles.append(focused(page))
        page.keyboard.press(key)
        expect(page.get_by_role("img", name=f"found in {read} document")).to_be_visible()
    expect(page.get_by_role("img", name="2 relevant found in 3 documents read")).to_be_visible()
    backlog = pile.backlog("otters")
    expect(page.get_by_text(backlog.advice)).to_be_visible()
    ranked = [card.title for card in backlog.deliveries if card.title != focused(page)]
    expect(page.locator("a.open")).to_have_text([focused(page), *ranked])
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert download.value.suggested_filename == "otters.csv"
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert {row["title"] for row in csv.DictReader(file)} == set(titles)


def test_ten_quick_judgements_outlive_a_reload(pile, page):
    titles = page.locator("a.open").all_inner_texts()
    page.evaluate(
        "void (window.fetch = () => new Promise(() => {}))"
    )  # none gets out, even as the page is left
    for key in "ynynynynyn":
        page.keyboard.press(key)
    page.reload()
    expect(page.get_by_role("img", name="5 relevant found in 10 documents read")).to_be_visible()
    assert pile.judgements()["otters"] == {docno(title): 1 - n % 2 for n, title in enumerate(titles)}


def test_a_stale_card_is_refused_and_its_undo_erases_nothing(pile, page, hold):
    title = focused(page)
    pile.judge("otters", docno(title), True)  # as another tab would
    release = hold("/api/judge")
    page.keyboard.press("y")
    page.keyboard.press("u")
    release()
    expect(page.get_by_role("alert")).to_contain_text(f"“{title}” was judged yes in otters meanwhile")
    expect(page.locator("a.open").get_by_text(title)).to_have_count(0)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert pile.judgements()["otters"] == {docno(title): 1}


def test_one_history_undoes_to_the_earlier_value_and_only_within_its_topic(pile, page):
    first = focused(page)
    page.keyboard.press("n")
    second = focused(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(second)
    for key in "nyu":
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="No", exact=True)).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.get_by_role("img", name="0 relevant found in 2 documents")).to_be_visible()
    page.keyboard.press("u")
    expect(page.locator("li a:focus")).to_have_text(second)
    assert pile.judgements()["otters"] == {docno(first): 0}

    pile.add("trains", "trains")
    page.goto(page.url.replace("otters", "trains"))
    expect(page.get_by_role("heading", name="Backlog of trains")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    pile.remove("otters")
    pile.add("otters", "otters")
    page.get_by_role("link", name="Inbox").click()
    expect(page.get_by_role("heading", name="Nothing to judge")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_past_judgements_are_listed_and_changed(pile, page):
    pile.judge("otters", "otters-lake", True)
    pile.judge("otters", "trains-bay", True)
    page.get_by_role("link", name="Judged").click()
    expect(page.locator(".judged a")).to_have_text(["trains of the bay", "otters of the lake"])
    page.get_by_role("button", name="No", exact=True).first.click()
    page.get_by_role("button", name="Take back").last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 judgement in otters")
    assert pile.judgements()["otters"] == {"trains-bay": 0}
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Yes").last).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Not relevant").click()
    expect(page.locator(".judged a")).to_have_text(["trains of the bay"])
    page.locator(".judged a").click()
    expect(page.get_by_role("region", name="Judgements")).to_contain_text("Not relevant to otters")


def test_an_example_serves_one_topic_whose_preview_can_be_judged(pile, page):
    def add(name, words=""):
        page.get_by_label("Name").fill(name)
        page.get_by_label("A few words").fill(words)
        page.get_by_role("button", name="Add topic").click()

    url = page.url.partition("#")[0]
    page.goto(f"{url}#topics?example=otters-bay")
    page.get_by_role("button", name="Dismiss the example").click()
    add("bare")
    expect(page.get_by_role("alert")).to_contain_text("has nothing to learn from")
    page.goto(f"{url}#topics?example=trains-bay")
    expect(page.get_by_role("status")).to_contain_text("With trains of the bay as its example")
    add("trains")
    best = page.locator("a.open").first.inner_text()
    page.get_by_role("button", name="Yes").first.click()
    expect(page.get_by_role("link", name="2 yes, 0 no")).to_be_visible()
    add("oil", "oil")
    expect(page.get_by_role("status").last).to_contain_text("Added oil.")
    assert pile.judgements() == {"otters": {}, "trains": {"trains-bay": 1, docno(best): 1}, "oil": {}}
    add("oil ", "oil")
    expect(page.get_by_role("alert")).to_contain_text("already; choose another name, or press Remove")
