import pytest

from trecqa.errors import InputError
from trecqa.filtering.record import recording
from trecqa.filtering.stream import Period
from trecqa.report.filtering import SECTIONS, filter_report
from trecqa.trec.runs import write_settings

MESH = """<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D1</DescriptorUI><DescriptorName><String>Heart Diseases</String></DescriptorName>
<TreeNumberList><TreeNumber>C14.280</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D2</DescriptorUI><DescriptorName><String>Aspirin</String></DescriptorName>
<TreeNumberList><TreeNumber>D02.455.426.559</TreeNumber></TreeNumberList></DescriptorRecord>
</DescriptorRecordSet>"""


@pytest.fixture
def qrels(write):
    return write("qrels", "A 0 d1 1\nA 0 d3 1\nB 0 d4 1\nB 0 d2 0\n")


@pytest.fixture
def run(write):
    def make(name, **delivered):
        lines = [
            f"{topic} Q0 {docno} {rank} {-rank} t\n"
            for topic, docnos in delivered.items()
            for rank, docno in enumerate(docnos.split(), 1)
        ]
        return write(name, "".join(lines))

    return make


def names(report):
    found = {section.name for section in report.sections}
    assert found <= set(SECTIONS)
    return found


def test_topics_stand_against_the_median_of_the_runs_given(run, qrels):
    runs = [run("good", A="d1 d3", B="d4"), run("fair", A="d1 d2", B="d4"), run("poor", A="d2")]
    report = filter_report(runs, qrels, measure="T9U")
    assert report["by-topic"].rows == [["B", 2, 2, 0, 2], ["A", 4, 1, -1, 1]]
    assert [row[-4:] for row in report["summary"].rows] == [[1, 0, 1, 0], [0, 0, 0, 0], [0, 2, 0, 2]]
    assert "leads" in names(report)
    assert report["leads"].rows[:2] == [["good", "A", 3], ["good", "B", 0]]
    assert report["relevant"].rows[:2] == [["good", "A", 2, 4], ["good", "B", 1, 2]]
    assert ["fair", "A", 0.5, 0.5] in report["precision-recall"].rows
    assert [row[2] for row in report["curves"].rows if row[0] == "fair"] == [1] * 6 + [0.5] * 5


def test_the_record_gives_the_stages_the_utility_and_the_thresholds(run, qrels):
    path = run("clusters", A="d1 d2", B="d4")
    first = {"primary": {"A": ["d1", "d2"], "B": ["d1"]}, "secondary": {"A": ["d1", "d2"]}}
    second = {"primary": {"B": ["d4"]}, "secondary": {"B": ["d4"]}}
    with recording(path) as record:
        record(Period(2, None, ["d1", "d2"], [], first, {"declaration": {"A": 0.25, "B": 0.25}}))
        record(Period(4, None, ["d3", "d4"], [], second, {"declaration": {"A": 0.5, "B": 0.25}}))
    report = filter_report([path, run("other", A="d3")], qrels)
    assert [row[1:] for row in report["primary"].rows] == [
        ["relevant", 2, 1, 1, 1],
        ["relevant", 4, 2, 1, 0.5],
        ["not relevant", 2, 3, 2, 2 / 3],
        ["not relevant", 4, 2, 0, 0],
    ]
    assert [row[-1] for row in report["secondary"].rows] == [1, 1, 0.5, None]
    assert report["utility"].rows == [
        ["clusters", 2, 0.5],
        ["clusters", 4, 1.5],
        ["other", 2, 0],
        ["other", 4, 1],
    ]
    assert [row[2] for row in report["gains"].rows] == [0.5, 1, 0, 1]
    assert report["thresholds"].rows[1] == ["clusters", "declaration", 4, 0.25, 0.375, 0.5]


def test_figures_that_do_not_apply_are_left_out(run, qrels, records):
    path = run("other", A="d1 d2")
    always = {"summary", "by-topic", "relevant", "precision-recall", "curves", "topics"}
    assert names(filter_report([path], qrels)) == always
    stream = records({f"d{n}": f"story {n}" for n in range(1, 5)}).path
    assert filter_report([path], qrels, stream=stream)["utility"].rows == [["other", 4, 0.5]]
    write_settings(path, {"mode": "routing"})
    routed = filter_report([path], qrels, stream=stream)
    assert (names(routed), routed["by-topic"].title) == (always, "AP by topic")


def test_a_topics_mesh_terms_and_entities_come_from_the_training_collection(run, qrels, records, write):
    train, path = records({"t": "A story."}), run("a", A="d1 d3")
    topics = write("topics.tsv", "A\taspirin for heart diseases, as Dr. Mara Voss gave it\nB\twet weather\n")
    write_settings(path, {"train": train.path, "topics": topics})
    assert not {"deepest", "shallowest"} & names(filter_report([path], qrels))
    train.add_vocabulary(write("mesh.xml", MESH))
    report = filter_report([path], qrels)
    assert (report["deepest"].rows, report["shallowest"].rows) == ([["a", "A", 4, 1]], [["a", "A", 2, 1]])
    assert "entities" in names(report)
    assert [row[2] for row in report["entities"].rows] == [3, 0]


def test_runs_of_one_name_stay_apart_and_an_empty_run_scores_a_third(run, qrels, tmp_path):
    (tmp_path / "old").mkdir()
    runs = [run("a", A="d1 d3", B="d4"), run("old/a")]
    rows = filter_report(runs, qrels)["summary"].rows
    assert [(row[0], row[2]) for row in rows] == [(str(runs[0]), 1), (str(runs[1]), pytest.approx(1 / 3))]


def test_qrels_for_other_topics_are_refused(run, qrels):
    with pytest.raises(InputError, match="judges none of the topics"):
        filter_report([run("a", Z="d1")], qrels)


def test_a_real_run_gives_its_figures(trecqa, write, stories, tmp_path):
    texts, labels = stories
    for name, numbers in ("train", range(3)), ("stream", range(3, 12)):
        pairs = [(topic, f"{topic}{n}") for n in numbers for topic in labels]
        trecqa(
            "index",
            write(f"{name}.csv", "id,text\n" + "".join(f"{d},{texts[d]}\n" for _, d in pairs)),
            "-i",
            name,
            "--defer-tags",
        )
        write(f"{name}.qrels", "".join(f"{topic} 0 {docno} 1\n" for topic, docno in pairs))
    write("topics.tsv", "".join(f"{topic}\t{topic}\n" for topic in labels))
    task = "topics.tsv -i stream --train train --examples train.qrels --feedback stream.qrels --mode adaptive"
    trecqa(
        "run", "filter", *task.split(), "--method", "clusters", "--set", "snapshot_every=10", "-o", "a.run"
    )
    made = trecqa(
        "report", "filter", "a.run", "--qrels", "stream.qrels", "-o", "a.html", "--csv", "csv", "--json"
    )
    mean = trecqa("eval", "filter", "a.run", "stream.qrels", "--json")["mean"]
    assert made["summary"][0]["T11SU"] == mean["T11SU"] > 0.5
    assert {"primary", "secondary", "thresholds"} <= set(made["sections"]) <= set(SECTIONS)
    assert (tmp_path / "csv/utility.csv").read_text().split()[-1] == f"a.run,27,{round(mean['T9U'], 6)}"
