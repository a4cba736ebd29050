"""The pages, in a real browser."""

import csv

import pytest

from trecqa.filtering.record import recording
from trecqa.filtering.stream import Period
from trecqa.filtering.training_set import TrainingSet
from trecqa.report.classes import classes_report
from trecqa.report.filtering import filter_report
from trecqa.report.qa import qa_report

MARKUP = '=1+1 </script><b id="x">&amp;<a href="y">bold</a>'


@pytest.fixture
def show(browser, barriers, tmp_path):
    """Open a report offline. It must ask for nothing, log no error, draw each of its plots and be accessible."""
    context, trouble = browser.new_context(offline=True), []

    def run(report, audit=True):
        report.write(path := tmp_path / "page.html")
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        assert page.locator(".plot .plot-container").count() == sum(bool(s.plot) for s in report.sections)
        assert page.locator("#x, svg a, [data-title*=Share]").count() == 0
        assert not audit or barriers(page) == {}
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
    page = show(filter_report(runs, qrels, topics=write("topics.tsv", f"T0\t{MARKUP}\n")), audit=False)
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
        page = show(
            classes_report(TrainingSet(snapshot, qrels | {"outdoors": qrels["birds"] | qrels["trains"]}))
        )
    assert page.locator("#projection .legendtext").all_text_contents()[:2] == ["outdoors (24)", "birds (12)"]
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


def test_equal_runs_earn_equally_whatever_their_snapshots_on_a_dated_axis_from_zero(show, write):
    qrels = write("qrels", "".join(f"A 0 d{n} 1\n" for n in range(8)))
    runs = [write(name, "".join(f"A Q0 d{n} {n} {-n} t\n" for n in range(8))) for name in ("often", "seldom")]
    for path, step in zip(runs, (2, 4), strict=True):
        with recording(path) as record:
            for end in range(step, 9, step):
                record(Period(end, f"1987-03-0{end}", [f"d{n}" for n in range(end - step, end)], [], {}, {}))
    report = filter_report(runs, qrels)
    assert [row[1:] for row in report["gains"].rows] == [[2, 4], [4, 4], [6, 4], [8, 4]] * 2
    page = show(report)
    for figure in "#utility", "#gains":
        assert page.locator(f"{figure} .xtick").all_text_contents()[:2] == ["0", "21987-03-02"]
        assert page.locator(f"{figure} .ytick").first.text_content() == "0"
    heights = page.locator("#gains .point path").evaluate_all("bars => bars.map(bar => bar.getBBox().height)")
    assert len(heights) == 8 and min(heights) == max(heights) > 0


def test_the_mesh_figures_are_drawn_from_the_real_vocabulary(show, records, write, data):
    train = records({"t": "A story."})
    train.add_vocabulary(data / "mesh" / "desc.xml.gz")
    topics = write("topics.tsv", "A\tneoplasms\nB\taspirin for myocardial infarction\nC\tasthma\n")
    qrels = write("qrels", "A 0 d1 1\nB 0 d2 1\nC 0 d3 1\n")
    report = filter_report([write("a.run", "A Q0 d1 1 1 t\n")], qrels, topics=topics, train=train.path)
    page = show(report, audit=False)
    for name, values in {"deepest": [1, 9, 5], "shallowest": [1, 4, 3], "entities": [1, 2, 1]}.items():
        assert [row[2] for row in report[name].rows] == values
        assert page.locator(f"#{name} .scatterlayer .point").count() == 3
