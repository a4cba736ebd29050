"""The pages, in a real browser."""

import csv

import pytest

from trecqa.filtering.training_set import TrainingSet
from trecqa.report.classes import classes_report
from trecqa.report.filtering import filter_report
from trecqa.report.qa import qa_report

MARKUP = '=1+1 </script><b id="x">&amp;<a href="y">bold</a>'


@pytest.fixture
def show(browser, tmp_path):
    """Open a report offline. It must ask for nothing, log no error and draw each of its plots."""
    context, trouble = browser.new_context(offline=True), []

    def run(report):
        report.write(path := tmp_path / "page.html")
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        assert page.locator(".plot .plot-container").count() == sum(bool(s.plot) for s in report.sections)
        assert page.locator("#x, svg a, [data-title*=Share]").count() == 0
        return page

    yield run
    context.close()
    assert trouble == []


def numbers(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_questions_open_to_their_marked_windows_and_text_stays_text(show, write, tmp_path):
    run = write("a.run", f"1 Q0 d 1 2 t {MARKUP}\n1 Q0 d 2 1 t Voss\n2 Q0 d 1 1 t nothing\n")
    questions = write("q.tsv", f"1\t{MARKUP}\n2\tWhen did it open?\n")
    report = qa_report([run], write("patterns", "1 Voss\n2 1902\n"), questions=questions)
    page = show(report)
    page.locator("summary").first.click()
    assert page.locator("li:visible").all_inner_texts() == [f"wrong {MARKUP} d", "right Voss d"]
    page.select_option(".outcome", "not traced")
    assert page.locator("summary:visible b").all_inner_texts() == ["2"]
    with page.expect_download() as download:
        page.click("#questions header a")
    report.write_numbers(tmp_path / "csv")
    assert numbers(download.value.path()) == numbers(tmp_path / "csv/questions.csv")
    assert numbers(download.value.path())[0]["question"] == f"'{MARKUP}"


def test_five_hundred_topics_fit_and_their_titles_stay_text(show, write):
    qrels = write("qrels", "".join(f"T{t} 0 d{d} 1\n" for t in range(500) for d in range(1 + t % 9)))
    lines = [f"T{t} Q0 d{d} {d} {-d} t\n" for t in range(500) for d in range(1 + t % 7)]
    runs = [write("<i>a", "".join(lines)), write("b", "".join(lines[::2]))]
    page = show(filter_report(runs, qrels, topics=write("topics.tsv", f"T0\t{MARKUP}\n")))
    assert page.locator("#by-topic .scatterlayer .point").count() == 1000
    assert page.locator("#by-topic .xtick").count() < 20
    assert page.locator("#by-topic .legendtext").all_text_contents() == ["<i>a", "b", "median"]
    page.evaluate(
        "Plotly.Fx.hover(document.querySelector('#by-topic .plot'), [{curveNumber: 0, pointNumber: 0}])"
    )
    assert page.locator("#by-topic .hovertext .line").first.text_content() == f"T0 {MARKUP}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_projection_turns_and_shows_titles(show, records, stories):
    texts, qrels = stories
    with records({docno: (MARKUP, text) for docno, text in texts.items()}).snapshot() as snapshot:
        page = show(classes_report(TrainingSet(snapshot, qrels)))
    plot, eye = page.locator("#projection .plot"), "plot => plot.layout.scene.camera.eye.x"
    page.select_option(".pick", label="bread")
    assert plot.evaluate("plot => plot.data.map(trace => trace.x.length)") == [12, 24]

    # Points as large as the plot lie under the pointer wherever it is.
    plot.evaluate("plot => Plotly.restyle(plot, {'marker.size': 150, x: [[0]], y: [[0]], z: [[0]]})")
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    x, y = box["x"] + box["width"] / 2 - 60, box["y"] + box["height"] / 2 - 30
    page.mouse.move(x, y, steps=5)
    assert plot.locator(".hovertext .line").first.text_content() == MARKUP

    # The camera follows the pointer frame by frame, and frames are slow without a GPU.
    frame = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
    before = plot.evaluate(eye)
    page.mouse.down()
    for step in range(1, 11):
        page.mouse.move(x + 20 * step, y)
        page.evaluate(frame)
    page.mouse.up()
    page.wait_for_function(f"plot => Math.abs(({eye})(plot) - {before}) > 0.05", arg=plot.element_handle())
