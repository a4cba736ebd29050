import pytest


@pytest.fixture(autouse=True)
def files(tmp_path):
    texts = {
        "qrels": "1 0 a 1\n2 0 b 1\n",
        "poor": "1 Q0 b 1 1 t\n2 Q0 a 1 1 t\n",
        "half": "1 Q0 a 1 1 t\n",
        "other-docnos": "1 Q0 a.txt 1 1 t\n",
        "other-topics": "8 Q0 a 1 1 t\n",
        "silent": "",
        "silent.settings.json": '{"topics": "topics.txt", "mode": "adaptive"}',
        "patterns": "1 Voss\n2 Graz\n",
        "questions": "1\tWho built it?\n2\tWhere is it?\n",
        "answers": "1 Q0 a 1 1 t Hale\n2 Q0 NIL 1 1 t\n",
        "other-answers": "8 Q0 a 1 1 t Voss\n",
        "other-judgements": "8 a 1 Voss\n",
        "many-answers": "".join(f"{n} Q0 a 1 1 t Hale\n" for n in range(30)),
        "many-patterns": "".join(f"{n} Voss\n" for n in range(30)),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("search other-topics qrels", "other-topics does not fit qrels"),
        ("filter other-topics qrels", "other-topics does not fit qrels"),
        ("search answers qrels", "as in a QA run"),
        ("qa poor patterns", "poor is no QA run"),
        ("qa silent patterns", "silent is no QA run"),
        ("qa other-answers patterns", "other-answers does not fit patterns"),
        ("qa answers qrels", "qrels holds qrels or a run, not answer patterns"),
        ("qa answers poor", "poor holds qrels or a run, not answer patterns"),
        ("qa answers questions", "questions holds questions, not answer patterns"),
        ("qa answers patterns --judgements other-judgements", "answers does not fit other-judgements"),
    ],
)
def test_inputs_that_cannot_fit_get_one_line(in_process, command, message):
    done = in_process("eval", *command.split(), status=1)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert not done.stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "search half other-docnos qrels",
            "share no docno; the first has ids like 'a.txt', and the second like 'a'",
        ),
        ("filter half other-docnos qrels", "share no docno"),
        ("qa many-answers many-patterns", "for only 0 of 30 questions"),
    ],
)
def test_inputs_that_may_not_fit_are_said_first(in_process, command, message):
    assert message in in_process("eval", *command.split()).stderr.splitlines()[0]


@pytest.mark.parametrize(
    ("command", "measure"), [("search poor qrels", "AP"), ("qa answers patterns", "MRR")]
)
def test_a_poor_run_that_fits_is_scored_without_a_note(in_process, command, measure):
    scores = in_process("eval", *command.split(), "--json")
    assert (scores["mean"][measure], scores["notes"]) == (0, [])
