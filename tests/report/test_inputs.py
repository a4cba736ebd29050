"""A report keeps its inputs, and says first where they do not fit each other."""

import pytest

from trecqa.errors import InputError
from trecqa.filtering.record import recording
from trecqa.filtering.stream import Delivery, Period
from trecqa.report.filtering import filter_report
from trecqa.report.qa import qa_report
from trecqa.trec.runs import write_settings

TOPICS = "id,title\nA,otters\n"
STREAM = [f"d{n}" for n in range(200)]


@pytest.fixture
def run(write):
    return write("a.run", "A Q0 d1 1 1 t\n")


@pytest.fixture
def qrels(write):
    return write("qrels", "A 0 d1 1\n")


def record(run, deliveries=()):
    with recording(run) as add:
        add(Period(len(STREAM), None, STREAM, list(deliveries), {}, {}))


@pytest.mark.parametrize("named", [["--topics", "topics.csv"], []])
def test_no_file_is_written_if_one_would_replace_an_input(trecqa, write, run, qrels, tmp_path, named):
    topics = write("topics.csv", TOPICS)
    write_settings(run, {} if named else {"topics": topics})
    before = sorted(tmp_path.iterdir())
    done = trecqa("report", "filter", run, "--qrels", qrels, *named, "-o", "a.html", "--csv", ".", status=1)
    assert "cannot write topics.csv: it would replace the input" in done.stderr
    assert (sorted(tmp_path.iterdir()), topics.read_text()) == (before, TOPICS)


def test_a_report_keeps_its_inputs_from_python_too(write, run, qrels, tmp_path):
    report = filter_report([run], qrels, topics=write("topics.csv", TOPICS))
    with pytest.raises(InputError, match="would replace the input"):
        report.write(qrels)
    with pytest.raises(InputError, match="would replace the input"):
        report.write_numbers(tmp_path)
    assert not (tmp_path / "summary.csv").exists()


def test_qrels_of_another_stream_are_refused_however_the_stream_is_known(write, run, records):
    other, stream = write("other", "A 0 x1 1\n"), records({"d1": "An otter."}).path
    refusal = pytest.raises(InputError, match=r"other does not fit the stream .*, such as x1")
    with refusal:
        filter_report([run], other, stream=stream)
    write_settings(run, {"index": stream, "mode": "routing"})
    with refusal:
        filter_report([run], other)
    write_settings(run, {})
    record(run)
    with refusal:
        filter_report([run], other)


@pytest.mark.parametrize(
    ("judged", "note"),
    [
        (["d1", "x1"], "lacks 1 of its 2 documents"),
        (["d1", *STREAM[2:60]], "only between documents 2 and 60 of 200"),
    ],
)
def test_qrels_of_a_longer_or_shorter_stream_are_said_first(trecqa, write, run, judged, note):
    qrels = write("other", "".join(f"{topic} 0 {docno} 1\n" for topic in "ABC" for docno in judged))
    record(run)
    assert note in filter_report([run], qrels).notes[0]
    assert note in trecqa("eval", "filter", run, qrels).stderr.splitlines()[0]


def test_feedback_that_the_qrels_contradict_is_said_first(run, qrels):
    record(run, [Delivery("A", "d1", 1, relevant=False)])
    assert "judged 1 of 1 deliveries otherwise" in filter_report([run], qrels).notes[0]


def test_the_record_of_an_earlier_run_is_not_used(run, qrels):
    record(run, [Delivery("A", "d2", 1)])
    report = filter_report([run], qrels)
    assert "the record of another run" in report.notes[0]
    assert "utility" not in [section.name for section in report.sections]


def test_a_run_of_another_stream_and_topics_of_another_task_are_refused(write, run, qrels, records):
    with pytest.raises(InputError, match=r"a\.run does not fit the stream"):
        filter_report([run], qrels, stream=records({"x1": "An otter."}).path)
    with pytest.raises(InputError, match=r"topics\.tsv does not fit"):
        filter_report([run], qrels, topics=write("topics.tsv", "Z\totters\n"))


def test_a_qa_report_needs_a_qa_run_and_its_own_questions(write, run):
    patterns, answers = write("patterns", "A Voss\n"), write("qa.run", "A Q0 d1 1 1 t Voss\n")
    with pytest.raises(InputError, match="is no QA run"):
        qa_report([run], patterns)
    with pytest.raises(InputError, match=r"q\.tsv does not fit"):
        qa_report([answers], patterns, questions=write("q.tsv", "Z\tWho?\n"))
