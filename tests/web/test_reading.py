"""A document, in a real browser."""

from playwright.sync_api import expect

from tests.readers.samples import column, pdf

GUIDE = """<h1>Ferry guide</h1><p>The 🦦 ferry sails daily.</p>
<h3>Fares</h3><table><caption>Prices</caption><tr><td></td><th>Summer</th><th>Winter</th></tr>
<tr><th>Adult 🦦</th><td>9; Winter included</td><td>7</td></tr><tr><th>Child</th><td></td><td>3</td></tr>
<tr><th>Dog</th><td colspan="2">free</td></tr></table>
<ul><li>No bicycles<ul><li>unless folded</li></ul></li></ul>
<h3>Booking</h3><pre>book --ferry\n    --seats 2</pre>"""


def test_a_document_has_its_structure_its_outline_and_the_search_words(build, serve, page, barriers):
    page.set_viewport_size({"width": 800, "height": 300})
    page.goto(f"{serve(build({'guide.html': GUIDE})).url}/#search?q=ferries sailing")
    page.locator("a.open").click()
    expect(page.locator("article h1")).to_have_text("Ferry guide")
    expect(page.locator(".text h2")).to_have_text(["Fares", "Booking"])
    assert [row.locator("th, td").all_inner_texts() for row in page.locator("tr").all()] == [
        ["", "Summer", "Winter"],
        ["Adult 🦦", "9; Winter included", "7"],
        ["Child", "", "3"],
        ["Dog", "free"],
    ]
    assert page.locator("pre").inner_text() == "book --ferry\n    --seats 2"
    expect(page.locator(".text li")).to_have_text(["No bicycles", "unless folded"])
    expect(page.locator("article mark:not(.cited)")).to_have_text(["Ferry", "ferry", "sails", "ferry"])
    page.get_by_text("Outline").click()
    assert barriers(page) == {}
    page.get_by_role("link", name="Booking").click()
    expect(page.get_by_role("heading", name="Booking")).to_be_focused()
    expect(page.get_by_role("heading", name="Booking")).to_be_in_viewport()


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
    expect(page.locator("mark.cited")).to_have_text(sentence)
    expect(page.locator("mark.cited")).to_be_in_viewport()
    expect(page.locator("mark.cited mark")).to_have_text(["otter", "drawn", "Voss"])
    whole = page.get_by_role("button", name="Show the whole document").last
    whole.scroll_into_view_if_needed()
    near = page.locator(".text p").last.element_handle()
    top = near.bounding_box()["y"]
    whole.click()
    assert abs(near.bounding_box()["y"] - top) < 2
    assert page.locator(".text").text_content().count("fill the page") == 6000


def test_a_bookmark_keeps_its_mark_only_while_the_passage_is_there(build, serve, page):
    page.goto(f"{serve(build({'fare.txt': 'The fare is 40 euros.'})).url}/#search?q=fare")
    page.locator("a.open").click()
    build({"fare.txt": "The fare is 40 euros. Dogs go free."})
    page.reload()
    expect(page.locator(".text")).to_contain_text("Dogs")
    expect(page.locator("mark.cited")).to_have_text("The fare is 40 euros.")
    build({"fare.txt": "Dogs go free on the boat. The fare is 40 euros."})
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("has changed since the link to it was made")
    expect(page.locator("mark.cited")).to_have_count(0)


def test_the_original_is_a_pdf_at_its_page_or_a_file_to_save(build, serve, page, tmp_path):
    script = "<p>Herons wade.</p><script>localStorage.clear()</script>"
    paper = pdf(column(["Trains haul coal."]), column(["Otters hunt fish."]))
    url = serve(build({"paper.pdf": paper, "héron #1.html": script})).url
    button = page.get_by_role("button", name="Open the original")
    page.goto(f"{url}/#sentences?q=otters")
    page.locator("a.open").click()
    with page.context.expect_page() as tab:
        button.click()
    tab.value.wait_for_url("**/original?*#page=2", wait_until="commit")
    tab.value.close()
    page.goto(f"{url}/#search?q=herons")
    page.get_by_role("link", name="héron").click()
    with page.expect_download() as download:
        button.click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("héron #1.html", script)
    (tmp_path / "docs" / "héron #1.html").unlink()
    button.click()
    expect(page.get_by_role("alert")).to_contain_text("has been moved or deleted")
