import pytest


@pytest.fixture(autouse=True)
def files(tmp_path):
    texts = {
        "qrels": "1 0 a 1\n2 0 b 1\n",
        "half": "1 Q0 x 1 2 t\n1 Q0 a 2 1 t\n9 Q0 a 1 1 t\n",
        "whole": "1 Q0 a 1 1 t\n2 Q0 b 1 1 t\n",
        "empty": "",
        "patterns": "1 Voss\n2 Graz\n",
        "answers": "1 Q0 a 1 2 t Dr. Mara Voss\n1 Q0 b 2 1 t Voss\n2 Q0 a 1 1 t Graz\n",
        "judgements": "1 b 1 Voss\n2 a 2 Graz\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)


def test_qa_is_scored_leniently_and_strictly(in_process):
    scores = in_process("eval", "qa", "answers", "patterns", "--judgements", "judgements", "--json")
    assert scores["mean"] == {"MRR": 1, "answered": 1, "strict-MRR": 0.25, "strict-answered": 0.5}
    assert scores["topics"]["1"]["strict-MRR"] == 0.5


def test_long_responses_are_counted_and_wrong(in_process):
    done = in_process("eval", "qa", "answers", "patterns", "--bytes", 5, "--by-topic")
    assert "1 response over 5 bytes" in done.stderr
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["1", "0.5000", "1.0000"] in rows
    assert ["MRR", "0.7500"] in rows


def test_runs_are_compared_with_the_first(in_process):
    done = in_process("eval", "search", "half", "whole", "qrels", "-m", "P@1")
    assert "half lacks 1 of 2 judged topics (2)" in done.stderr
    assert "half has 1 unjudged topic (9)" in done.stderr
    assert ["P@1", "0.0000", "1.0000", "(p<0.001)"] in [line.split() for line in done.stdout.splitlines()]
    half, whole = in_process("eval", "search", "half", "whole", "qrels", "--json")["runs"]
    assert (half["mean"]["AP"], half["missing"], whole["mean"]["AP"]) == (0.25, ["2"], 1)
    assert whole["p"]["AP"] == pytest.approx(0.2048, abs=1e-4)  # t = 3, with one degree of freedom


def test_missing_topics_can_be_skipped(in_process):
    scores = in_process("eval", "filter", "half", "qrels", "--skip-missing", "--json")
    assert list(scores["topics"]) == ["1"]
    assert scores["mean"]["T11SU"] == pytest.approx(2 / 3)


def test_delivering_nothing_scores_a_third(in_process):
    assert in_process("eval", "filter", "empty", "qrels", "--json")["mean"]["T11SU"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "qrels", "whole"], "whole, line 1: expected"),
        (["search", "absent", "qrels"], "cannot read absent"),
        (["filter", "empty", "qrels", "--skip-missing"], "cannot score empty: the run has none"),
    ],
)
def test_bad_input_gets_one_line(trecqa, arguments, message):
    (line,) = trecqa("eval", *arguments, status=1).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("kind", ["search", "filter"])
@pytest.mark.parametrize("grade", [-1, -2])
def test_a_topic_with_only_negative_grades_is_scored(trecqa, tmp_path, kind, grade):
    (tmp_path / "qrels").write_text(f"1 0 a 1\n2 0 b {grade}\n")
    topics = trecqa("eval", kind, "whole", "qrels", "--json")["topics"]
    assert (topics["1"]["AP"], topics["2"]["AP"]) == (1, 0)
