import pytest

from trecqa.errors import InputError
from trecqa.options import AskOptions
from trecqa.qa.runs import write_answers
from trecqa.report.qa import SECTIONS, qa_report
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import score_qa
from trecqa.trec.runs import read_qa_run, write_settings

TEXTS = {
    "dam": "The dam was designed by Mara\nVoss, long before the floods. The dam opened in 1902.",
    "mill": "The mill grinds rye. The mill is very old.",
    "far": "Tarnished spoons lie about. A stream called the Tarn runs south.",
    "near": "Only tarnish and Grazing are here.",
}
QUESTIONS = """1\tWhen did the dam open?
2\tWho designed the dam?
3\tWhat does the mill grind?
4\tWhich river turns the mill?
5\tWhere was the miller born?
6\tWho built the airport?
"""
PATTERNS = "1 1902\n2 Mara Voss\n3 rye\n4 Tarn\n5 Graz\n6 NIL\n"
RUN = """1 Q0 mill 1 2 t The mill is very old.
1 Q0 dam 2 1 t opened in 1902.
2 Q0 dam 1 1 t Voss, long before
3 Q0 mill 1 1 t The mill is very old.
4 Q0 mill 1 1 t The mill grinds rye.
5 Q0 mill 1 1 t The mill grinds rye.
6 Q0 NIL 1 1 t
"""


@pytest.fixture
def task(records, write):
    index, questions, run = records(TEXTS).path, write("q.tsv", QUESTIONS), write("a.run", RUN)
    return run, write("patterns", PATTERNS), {"index": index, "questions": questions}


def outcomes(report):
    return [row[5] for row in report["questions"].rows]


def test_each_miss_is_traced_to_its_stage_with_the_sentence(task):
    run, patterns, inputs = task
    write_settings(run, inputs)
    report = qa_report([run], patterns)
    assert [row[4:] for row in report["questions"].rows] == [
        [2, "answered", "", "", ""],
        [None, "cut out of the window", "Around response 1", "dam", " ".join(TEXTS["dam"].split()[:11])],
        [None, "ranked too low", "Candidate 1 of 2", "mill", "The mill grinds rye."],
        [None, "not retrieved", "In the collection", "far", "A stream called the Tarn runs south."],
        [None, "not in the collection", "", "", ""],
        [1, "answered", "", "", ""],
    ]
    assert report["summary"].rows == [["a.run", 6, 1.5 / 6, 2 / 6]]
    assert [row[2] for row in report["ranks"].rows] == [1, 1, 0, 0, 0, 4]
    assert [row[2] for row in report["losses"].rows] == [1, 1, 1, 1]
    assert ["a.run", "person", 2, 0.5] in report["focus"].rows
    assert report.notes == []
    assert tuple(section.name for section in report.sections) == tuple(
        s for s in SECTIONS if s != "reliability"
    )


def test_confidences_are_set_against_the_share_right(task, write):
    lines = ["1 Q0 dam 1 0.9 t 1902", "2 Q0 dam 1 0.8 t Hale", "3 Q0 NIL 1 0.9 t", "3 Q0 mill 2 0.1 t oats"]
    report = qa_report([write("sure.run", "\n".join(lines)), task[0]], task[1])
    assert report["reliability"].rows == [["sure.run", 1, 0.1, 0], ["sure.run", 2, pytest.approx(0.85), 0.5]]
    assert f"sure.run {(0.1 + 2 * 0.35) / 3:.3f}." in report["reliability"].caption


def test_paths_may_be_strings(task, tmp_path):
    run, patterns, inputs = task
    report = qa_report(str(run), str(patterns), **{name: str(path) for name, path in inputs.items()})
    assert outcomes(report) == outcomes(qa_report([run], patterns, **inputs))
    report.write_numbers(str(tmp_path / "numbers"))
    assert "cut out of the window" in (tmp_path / "numbers" / "questions.csv").read_text()


def test_a_run_within_lists_retrieved_only_from_them(task, write):
    run, patterns, inputs = task
    write_settings(run, inputs | {"within": write("lists", "3 Q0 dam 1 1 t\n")})
    assert outcomes(qa_report([run], patterns))[2] == "not retrieved"


def test_another_systems_run_is_traced_as_far_as_its_inputs_allow(task):
    run, patterns, inputs = task
    bare = qa_report([run], patterns)
    assert outcomes(bare) == ["answered", *["not traced"] * 4, "answered"]
    assert "focus" not in [section.name for section in bare.sections]
    assert "--questions" in bare.notes[0] and "-i" in bare.notes[1]
    assert outcomes(qa_report([run], patterns, **inputs))[1:5] == [
        "cut out of the window",
        *["not retrieved or ranked too low"] * 2,
        "not in the collection",
    ]


def test_a_right_response_that_is_too_long_or_sixth_is_a_miss(write):
    sixth = "".join(f"2 Q0 d {rank} 1 t {'Voss' if rank == 6 else 'nobody'}\n" for rank in range(1, 7))
    run = write("a.run", f"1 Q0 d 1 1 t it opened in 1902\n{sixth}")
    report = qa_report([run], write("patterns", "1 1902\n2 Voss\n"), limit=10)
    assert outcomes(report) == ["over the byte limit", "ranked too low"]


def test_an_input_that_moved_is_a_note_unless_the_user_named_it(task, tmp_path):
    run, patterns, inputs = task
    write_settings(run, inputs | {"index": tmp_path / "gone"})
    assert "no collection at" in qa_report([run], patterns).notes[0]
    write_settings(run, inputs | {"within": tmp_path / "gone"})
    assert "cannot be repeated" in qa_report([run], patterns).notes[0]
    with pytest.raises(InputError, match="cannot read"):
        qa_report([run], patterns, questions=tmp_path / "gone")


def test_the_wrong_collection_is_noticed(task, examples):
    run, patterns, _ = task
    with pytest.raises(InputError, match="holds none of its documents, such as mill"):
        qa_report([run], patterns, index=examples.path)
    write_settings(run, {"index": examples.path})
    assert "not in the collection" not in outcomes(qa_report([run], patterns))


def test_a_real_run_needs_only_its_patterns_and_scores_as_eval_does(examples, tmp_path, pytestconfig):
    folder, run = pytestconfig.rootpath / "examples", tmp_path / "a.run"
    with examples.snapshot() as snapshot:
        options = AskOptions(method="focus", bytes=20, k=1)
        write_answers(snapshot, examples.models, folder / "questions.txt", run, options)
    report = qa_report([run], folder / "patterns.txt")
    mean = score_qa(read_qa_run(run), read_patterns(folder / "patterns.txt")).mean
    assert report["summary"].rows == [["a.run", 20, mean["MRR"], mean["answered"]]]
    assert {"answered", "ranked too low"} <= set(outcomes(report))
    assert not {"not in the collection", "not traced"} & set(outcomes(report))
