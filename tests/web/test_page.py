import json
import threading
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def enter(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


@pytest.fixture
def inbox(newsroom, serve, page):
    """The topics of a collection whose inbox, with two deliveries, is open."""
    topics = newsroom.collection.topics
    topics.add("bridges", "bridge", [newsroom.example], miss=2)
    newsroom.receive()
    topics.filter()
    page.goto(f"{serve(newsroom.collection).url}/#inbox")
    expect(page.get_by_role("heading", level=1)).to_have_text("2 to judge")
    return topics


def test_from_a_question_to_a_judgement(newsroom, serve, page):
    page.goto(serve(newsroom.collection).url)
    enter(page, "Who was the chief engineer of the Golden Gate Bridge?")
    expect(page.locator(".best mark")).to_have_text("Joseph Strauss")
    window = page.locator(".best .passage").inner_text().removesuffix(" …")
    page.get_by_role("link", name="Joseph Strauss").click()
    expect(page.locator("article mark")).to_have_text(window)

    page.get_by_role("link", name="Start a topic from this").click()
    page.get_by_label("Name").fill("bridges")
    page.get_by_label("A few words").fill("suspension bridges")
    page.get_by_role("button", name="Add topic").click()
    expect(page.get_by_role("status").last).to_contain_text("Added bridges.")

    page.get_by_role("link", name="Inbox").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing to judge")
    newsroom.receive()
    page.get_by_role("button", name="Check for new").click()
    page.get_by_role("listitem").filter(has_text="The Brooklyn Bridge").get_by_role(
        "button", name="Yes"
    ).click()
    expect(page.locator(".message")).to_have_text("Relevant to bridges: The Brooklyn Bridge")
    assert newsroom.collection.topics.judgements() == {
        "bridges": {newsroom.example: 1, "docs/brooklyn-bridge.md": 1}
    }

    page.get_by_role("link", name="Topics", exact=True).click()
    expect(page.get_by_role("img", name="Precision over 1 judgement, now 100%")).to_be_visible()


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


def test_search_goes_on_to_more_hits_a_respelling_and_like_documents(site, page):
    page.goto(f"{site.url}/#search")
    enter(page, "first")
    expect(page.get_by_role("listitem")).to_have_count(10)
    page.get_by_role("button", name="More").click()
    expect(page.get_by_role("listitem")).to_have_count(len(site.get("search", q="first", k=20)["hits"]))
    enter(page, "Brookyln")
    page.get_by_role("link", name="brooklyn", exact=True).click()
    page.get_by_role("link", name="More like this").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("More like The Brooklyn Bridge")
    expect(page.get_by_role("listitem").first).to_contain_text("Bridge")


def test_back_returns_to_the_result_that_was_opened(site, page):
    page.goto(f"{site.url}/#search?q=bridge")
    page.locator("a.open").nth(2).click()
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(page.locator("a.open").nth(2)).to_be_focused()


def test_doubt_and_errors_are_said(site, page):
    page.goto(site.url)
    enter(page, "Who composed the first opera?")
    expect(page.get_by_role("status")).to_contain_text("No confident answer.")
    enter(page, "Who discovered radium?")
    expect(page.get_by_role("status")).to_contain_text("No document mentions radium.")
    expect(page.get_by_role("listitem").first).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)
    enter(page, "Who discovered penicillin?")
    expect(page.locator("mark").first).to_contain_text("Fleming")
    expect(page.locator("details li").last).to_be_hidden()
    page.get_by_text("near 0%").click()
    expect(page.locator("details li").last).to_be_visible()
    enter(page, "Who is it?")
    expect(page.get_by_role("alert")).to_contain_text("has no words to search for")


def test_marks_stay_in_place_after_emoji_and_far_into_a_document(build, serve, page):
    sentence = "The 🦦🦦 otter was drawn by Mara Voss in Paris in 1902."
    filler = "Some 🦦 words fill the page here.\r\n\r\n" * 3000
    page.goto(
        f"{serve(build({'long.txt': f'{filler}{sentence}  {filler}'})).url}/#sentences?q=otter drawn Voss"
    )
    hit = page.get_by_role("listitem").first
    expect(hit.locator("mark")).to_have_text(["otter", "drawn", "Voss"])
    expect(hit.locator(".passage")).to_have_text(sentence)
    entities = [hit.locator(f"[data-type={kind}]").last for kind in ["PERSON", "GPE", "DATE"]]
    assert [entity.inner_text() for entity in entities] == ["Mara Voss", "Paris", "1902"]
    assert len({entity.evaluate("e => getComputedStyle(e).backgroundColor") for entity in entities}) == 3
    hit.locator("a.open").click()
    expect(page.locator("article mark")).to_have_text(sentence)
    expect(page.locator("article mark")).to_be_in_viewport()
    page.get_by_role("button", name="Show the whole document").first.click()
    assert page.locator(".text").text_content().count("fill the page") == 6000


def test_text_stays_text(build, serve, page):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    collection = build(
        {"otters.jsonl": json.dumps({"id": "a&b#<i>?", "title": markup, "text": f"Otters {markup}"})}
    )
    [stored] = collection.search("otters").hits
    collection.topics.add(markup, f"otters {markup}")
    url = serve(collection).url
    for view in ["topics", f"search?q={quote(f'otters {markup}')}", f"show?docno={quote(stored.docno)}"]:
        page.goto(f"{url}/#{view}")
        expect(page.get_by_role("heading", name=markup)).to_be_visible()
        assert page.locator("main :is(img, script, i)").count() == 0


def test_the_page_says_why_a_wordless_query_is_slow(build, serve, page, monkeypatch):
    collection = build({"voss.txt": "Mara Voss was born in Graz. It rained."})
    seen, tag = threading.Event(), collection.tag
    monkeypatch.setattr(collection, "tag", lambda: seen.wait(60) and tag())
    page.goto(f"{serve(collection).url}/#sentences")
    page.get_by_label("Required entity").select_option("PERSON")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("status")).to_contain_text("0 of 2 sentences are tagged")
    seen.set()
    expect(page.locator("[data-type=PERSON]")).to_have_text("Mara Voss")
    expect(page.get_by_role("status")).to_have_count(0)


def test_the_openapi_page_tries_an_operation(site, page):
    page.goto(f"{site.url}/docs")
    search = page.locator("details").filter(has_text="GET /api/search")
    search.locator("summary").click()
    search.locator("[name=q]").fill("dam")
    search.locator("[name=k]").fill("1")
    search.get_by_role("button", name="Send").click()
    expect(search.locator("pre")).to_have_count(2)
    assert json.loads(search.locator("pre").first.inner_text()) == site.get("search", q="dam", k=1)
    expect(search.locator("pre").last).to_contain_text("highlights: [integer, integer][]")


def test_nothing_is_wider_than_a_phone(inbox, page):
    page.set_viewport_size({"width": 320, "height": 640})
    url = page.url.partition("#")[0]
    for view in ["#sentences?q=bridge", "#topics", "#show?docno=docs/hoover-dam.md", "#inbox", "docs"]:
        page.goto(url + view)
        expect(page.locator("main :is(li, article, details)").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view


def test_another_origin_in_the_same_browser_is_refused(site, browser):
    with browser.new_page() as tab:
        other = site.url.replace("127.0.0.1", "localhost") + "/elsewhere"
        tab.route(
            other,
            lambda route: route.fulfill(
                content_type="text/html", body=f'<a href="{site.url}/api/status">go</a>'
            ),
        )
        tab.goto(other)
        with tab.expect_response("**/api/status") as sent:
            tab.get_by_role("link").click()
        assert sent.value.status == 403
