import json
import threading
from urllib.parse import quote

from playwright.sync_api import expect


def enter(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def test_from_a_question_to_a_judgement(newsroom, serve, page):
    page.goto(serve(newsroom.collection).url)
    enter(page, "Who was the chief engineer of the Golden Gate Bridge?")
    expect(page.locator(".best mark")).to_have_text("Joseph Strauss")
    window = page.locator(".best .passage").inner_text().removesuffix(" …")
    page.get_by_role("link", name="Joseph Strauss").click()
    expect(page.locator("article mark")).to_have_text(window)
    expect(page.locator("article mark strong")).to_have_text("Joseph Strauss")

    page.get_by_role("link", name="Start a topic from this").click()
    page.get_by_label("Name").fill("bridges")
    page.get_by_label("A few words").fill("suspension bridges")
    page.get_by_role("button", name="Add topic").click()
    expect(page.get_by_role("status").last).to_contain_text("Added bridges.")

    page.get_by_role("link", name="Inbox").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing to judge")
    newsroom.receive()
    page.get_by_role("button", name="Check for new").click()
    card = page.get_by_role("listitem").filter(has_text="The Brooklyn Bridge")
    reason = card.get_by_role("link", name="The Golden Gate Bridge")
    assert quote(newsroom.example, safe="") in reason.get_attribute("href")
    card.get_by_role("button", name="Yes").click()
    expect(page.locator(".message")).to_have_text("Relevant to bridges: The Brooklyn Bridge")
    assert newsroom.collection.topics.judgements() == {
        "bridges": {newsroom.example: 1, "docs/brooklyn-bridge.md": 1}
    }

    page.get_by_role("link", name="Topics", exact=True).click()
    expect(page.get_by_role("img", name="Precision over 1 judgement, now 100%")).to_be_visible()


def test_search_goes_on_to_more_hits_keeps_its_place_respells_and_finds_the_like(site, page):
    page.goto(f"{site.url}/#search")
    enter(page, "first")
    expect(page.get_by_role("listitem")).to_have_count(10)
    page.get_by_role("button", name="More").click()
    found = site.get("search", q="first", k=20)
    expect(page.get_by_role("listitem")).to_have_count(len(found["hits"]))
    expect(page.locator(".total")).to_contain_text(f"{found['total']} documents match")

    page.locator("a.open").nth(14).scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator("a.open").nth(14).click()
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(page.locator("a.open").nth(14)).to_be_focused()
    assert page.evaluate("scrollY") == place > 0

    enter(page, "Brookyln")
    page.get_by_role("link", name="brooklyn", exact=True).click()
    page.get_by_role("link", name="More like this").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("More like The Brooklyn Bridge")
    expect(page.get_by_role("listitem").first).to_contain_text("Bridge")


def test_controls_narrow_a_search_and_the_address_holds_them(build, serve, page):
    def rows(*records):
        return "id,text,author,date\n" + "".join(f"{id},Otters at {id}.,{rest}\n" for id, rest in records)

    field = rows(("a", "Mara Voss,1990-03-01"), ("b", "Mara Voss,1991-04-09"), ("c", "Ana Ruiz,1991-05-01"))
    collection = build({"field/notes.csv": field, "zoo/notes.csv": rows(("d", "Mara Voss,1991-06-01"))})
    page.goto(f"{serve(collection).url}/#search?q=otters")
    expect(page.locator(".total")).to_have_text("4 documents match.")
    page.get_by_text("Narrow by").click()
    page.get_by_role("combobox", name="Field").select_option("author")
    steps = {"Value": ("Voss Mara", 3), "From": ("April 1991", 2), "Source": ("field", 1)}
    for label, (value, total) in steps.items():
        page.get_by_label(label, exact=True).first.fill(value)
        page.keyboard.press("Enter")
        expect(page.locator(".total")).to_contain_text(f"{total} document")
    page.reload()
    expect(page.locator(".passage")).to_have_text("Otters at b.")
    expect(page.get_by_label("From")).to_have_value("April 1991")
    enter(page, "ottres")
    page.get_by_role("link", name="otters", exact=True).click()
    expect(page.get_by_role("searchbox")).to_have_value("otters")
    expect(page.locator(".passage")).to_have_text("Otters at b.")
    page.get_by_label("To", exact=True).fill("1991-04-02")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches.")).to_be_visible()
    enter(page, "entities:PERSON")
    expect(page.get_by_role("alert")).to_contain_text("choose Sentences above")


def test_sentences_require_several_entities_and_line_up(site, page):
    page.goto(f"{site.url}/#sentences?q=bridge&entities=PERSON")
    page.get_by_label("a date").check()
    page.get_by_label("Concordance").check()
    page.get_by_role("button", name="Search").click()
    both = site.get("sentences", q="bridge", entities=["PERSON", "DATE"], concordance=True, k=50)
    assert 0 < both["total"] < site.get("sentences", q="bridge", entities="PERSON")["total"]
    matches = page.locator(".concordance mark")
    expect(matches).to_have_text([line["match"] for line in both["concordance"]])
    assert len({match.bounding_box()["x"] for match in matches.all()}) == 1
    page.locator("a.open").last.click()
    expect(page.locator("mark.cited")).to_have_text(both["concordance"][-1]["match"])


def test_doubt_and_errors_are_said(site, page):
    page.goto(site.url)
    enter(page, "Who composed the first opera?")
    expect(page.get_by_role("status")).to_contain_text("No confident answer.")
    enter(page, "Who discovered radium?")
    expect(page.get_by_role("status")).to_contain_text("No document mentions radium.")
    expect(page.get_by_role("listitem").first).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)
    enter(page, "When did the Brooklyn Bridge open?")
    expect(page.locator("mark").first).to_contain_text("1883")
    expect(page.locator("details li").last).to_be_hidden()
    page.get_by_text("near 0%").click()
    expect(page.locator("details li").last).to_be_visible()
    enter(page, "Who is it?")
    expect(page.get_by_role("alert")).to_contain_text("has no words to search for")
    page.goto(f"{site.url}/#backlog?topic=none")
    expect(page.get_by_role("alert")).to_contain_text("Topics lists those that there are")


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
    page.get_by_text("Require names").click()
    page.get_by_label("a person").check()
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("status")).to_contain_text("0 of 2 sentences are tagged")
    seen.set()
    expect(page.locator("[data-type=PERSON]")).to_have_text("Mara Voss")
    expect(page.get_by_role("status")).to_have_count(0)


def test_the_openapi_page_tries_an_operation(site, page, hold):
    page.goto(f"{site.url}/docs")
    search = page.locator("details").filter(has_text="GET /api/search")
    search.locator("summary").click()
    search.locator("[name=q]").fill("dam")
    search.locator("[name=k]").fill("1")
    search.get_by_role("button", name="Send").click()
    expect(search.locator("pre")).to_have_count(2)
    assert json.loads(search.locator("pre").first.inner_text()) == site.get("search", q="dam", k=1)
    expect(search.locator("pre").last).to_contain_text("highlights: [integer, integer][]")

    release = hold("q=older")
    for word in "older", "bridge":
        search.locator("[name=q]").fill(word)
        search.get_by_role("button", name="Send").click()
    expect(search.locator("pre").first).to_contain_text('"query": "bridge"')
    with page.expect_request_finished():
        release()

    judge = page.locator("details").filter(has_text="POST /api/judge")
    judge.locator("summary").click()
    for name in "topic", "docno", "relevant":
        judge.locator(f"[name={name}]").fill("yes")
    judge.get_by_role("button", name="Send").click()
    expect(judge.get_by_role("alert")).to_contain_text("relevant takes true or false, or null")
    expect(search.locator("pre").first).to_contain_text('"query": "bridge"')
    search.locator("[name=k]").fill("ten")
    search.get_by_role("button", name="Send").click()
    expect(search.get_by_role("alert")).to_contain_text("k takes a whole number")


def test_every_view_is_accessible_and_fits_a_phone(inbox, newsroom, page, barriers):
    name = "w" * 63
    inbox.add(name, "bridge", ["docs/golden-gate-bridge.md"], miss=2)
    newsroom.receive_another()
    assert inbox.filter().delivered[name] == 1
    inbox.judge("bridges", inbox.inbox("bridges").deliveries[0].docno, True)
    page.set_viewport_size({"width": 320, "height": 640})
    url = page.url.partition("#")[0]
    views = {
        "#ask?q=How high is Hoover Dam?": ".best",
        "#search?q=Hoover&field=type&value=md": ".total",
        "#sentences?q=Strauss": ".entity",
        "#sentences?q=Strauss&concordance=true&entities=PERSON": ".concordance",
        "#similar?docno=docs/hoover-dam.md": "li",
        f"#show?docno=docs/hoover-dam.md&topic={name}": ".pinned",
        "#topics?example=docs/hoover-dam.md": "figure svg",
        "#inbox": "li",
        f"#backlog?topic={name}": "li",
        "#judgements?topic=bridges": "li",
        "docs": "details",
    }
    for number, (view, content) in enumerate(views.items()):
        page.emulate_media(color_scheme=["light", "dark"][number % 2])
        page.evaluate("document.querySelector('main').replaceChildren()")
        page.goto(url + view)
        expect(page.locator(f"main {content}").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view
        assert barriers(page) == {}, view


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
