"""The commands, as a user runs them."""

import json
import shutil
from pathlib import Path

import pytest

from trecqa.cli import answering

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def on_examples(in_process, examples, monkeypatch):
    monkeypatch.setenv("TRECQA_INDEX", str(examples.path))
    return in_process


def test_a_folder_from_index_to_remove(trecqa, tmp_path):
    Path("docs").mkdir()
    Path("docs/dam.txt").write_text("The dam was designed by Mara Voss \x1b[2J alone.\n\nIt opened in 1902.")
    Path("docs/bad.jsonl").write_text("{")
    indexed = trecqa("index", "docs", "--defer-tags", "--json", status=1)
    assert (indexed["added"], Path(indexed["failed"][0]["source"]).name) == (1, "bad.jsonl")
    assert indexed["path"] == str(tmp_path / "home/indexes/default")
    assert trecqa("status", "--json").items() >= {"documents": 1, "sentences": 2, "tagged": 0}.items()
    assert trecqa("tag").stdout == "Tagged 2 sentences.\n"
    answer = trecqa("ask", "When did the dam open?", "--bytes", "18", "--json")["answers"][0]
    assert (
        answer.items() >= {"answer": "1902", "window": "It opened in 1902.", "line": 3, "page": None}.items()
    )
    assert (
        trecqa("show", answer["docno"], "--json")["text"][answer["start"] : answer["end"]] == answer["window"]
    )
    for command in (["show", "docs/dam.txt"], ["search", "dam"], ["ask", "Who designed the dam?"]):
        printed = trecqa(*command).stdout
        assert "Mara Voss" in printed
        assert "[2J" not in printed.replace("\ufffd[2J", "")
    assert trecqa("check", "--json")["ok"]
    assert trecqa("remove", "docs", "--json") == {"removed": 1}
    assert trecqa("search", "dam", "--json")["hits"] == []
    assert trecqa("ask", "Who designed the dam?", "--json")["answers"] == []
    trecqa("compact")


def test_a_name_lives_in_a_local_indexes_folder(trecqa, monkeypatch, tmp_path):
    monkeypatch.delenv("TRECQA_HOME")
    Path("indexes").mkdir()
    Path("a.txt").write_text("otter")
    assert trecqa("index", "a.txt", "-i", "zoo", "--defer-tags", "--json")["path"] == str(
        tmp_path / "indexes/zoo"
    )


def test_ask_says_first_that_it_has_no_answer(on_examples):
    printed = on_examples(
        "ask", "Who composed the first opera about a bridge?", "--explain"
    ).stdout.splitlines()
    assert printed[0] == "Focus:    person"
    assert printed[5].startswith("No confident answer")


def test_nothing_is_marked_without_a_confident_answer(examples, capsys, monkeypatch):
    monkeypatch.setattr("typer.echo", print)  # which keeps the colours
    for question, is_marked in (("Who discovered penicillin?", True), ("Who discovered radium?", False)):
        result = examples.ask(question)
        answering._show(result, result.shown)
        assert ("\x1b[33m" in capsys.readouterr().out) == is_marked


def test_guesses_near_zero_are_folded_away(on_examples):
    question = ["Who", "designed", "the", "Brooklyn", "Bridge", "-k", 15]
    short, whole = on_examples("ask", *question).stdout, on_examples("ask", *question, "--all").stdout
    assert "near 0%; --all shows" in short.splitlines()[-1]
    assert "near 0%" not in whole
    assert whole.count("%\n") > short.count("%\n") > 0


def test_search_sentences_and_similar(on_examples):
    best = on_examples("search", "golden gate", "--json")["hits"][0]
    assert best.keys() >= {"docno", "score", "title", "source", "snippet"}
    hit = on_examples("sentences", "penicillin", "--entity", "PERSON", "--json")["hits"][0]
    assert "PERSON" in [entity["type"] for entity in hit["entities"]]
    assert "/VERB" in hit["tagged"]
    assert "entities: " in on_examples("sentences", "penicillin", "--fields").stdout
    assert "Did you mean: penicillin" in on_examples("search", "penicilin").stdout
    copy = shutil.copy(best["source"], ".")
    for found in (
        on_examples("similar", copy, "--json"),
        on_examples("similar", "-", "--json", stdin=on_examples("show", best["docno"], "--json")["text"]),
    ):
        assert (found["hits"][0]["docno"], found["hits"][0]["score"]) == (best["docno"], 1)
    assert best["docno"] not in [
        hit["docno"] for hit in on_examples("similar", best["docno"], "--json")["hits"]
    ]


@pytest.mark.parametrize(("flags", "limit"), [([], 250), (["--bytes", "50"], 50), (["--exact"], 50)])
def test_a_qa_run_scores(on_examples, flags, limit):
    on_examples("run", "qa", EXAMPLES / "questions.txt", "-o", "run.txt", *flags)
    assert (
        on_examples("eval", "qa", "run.txt", EXAMPLES / "patterns.txt", "--bytes", limit, "--json")["mean"][
            "MRR"
        ]
        > 0.8
    )
    assert json.loads(Path("run.txt.settings.json").read_text())["method"] == "neural"


def test_a_qa_run_with_nil_a_bad_question_and_lists(on_examples):
    docno = on_examples("search", "penicillin", "--json")["hits"][0]["docno"]
    Path("questions.tsv").write_text(
        "1\tWho discovered penicillin?\n2\tWho is it?\n3\tWho first walked on the Moon?\n"
        "4\tWho built it?\n5\tWho won?\n"
    )
    Path("lists").write_text("".join(f"{q} Q0 {docno} 1 2 x\n{q} Q0 absent 2 1 x\n" for q in "123"))
    notes = on_examples("run", "qa", "questions.tsv", "-o", "run.txt", "--nil", "--within", "lists").stderr
    assert "lacks 1 listed document: absent" in notes
    assert "Question 2" in notes
    assert "Question 3 has no answers: no passage matches it" in notes
    assert "Question 4 has no answers: lists has no list for it (the same for 1 more: 5)" in notes
    first = [line.split() for line in Path("run.txt").read_text().splitlines() if line.split()[3] == "1"]
    assert [line[2] for line in first] == [docno, "NIL", "NIL", "NIL", "NIL"]


def test_an_ad_hoc_run_scores(on_examples):
    on_examples(
        "run", "search", EXAMPLES / "topics.txt", "-o", "run.txt", "--fields", "title,description", "--expand"
    )
    assert on_examples("eval", "search", "run.txt", EXAMPLES / "themes.qrels", "--json")["mean"]["AP"] > 0.6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "Who?", "-i", "nowhere"], "no collection"),
        (["index", "-i", "nowhere"], "no collection"),
        (["index", "absent", "-i", "nowhere"], "no such file"),
        (["index", ""], "empty"),
        (["run", "search", EXAMPLES / "topics.txt", "-o", "."], "folder"),
        (["run", "qa", "q.txt", "-o", "q.txt"], "would replace the input"),
        (["ask", "Who built it?", "--ranker", "./absent"], "no folder"),
        (["status", "-i", "x" * 300], "no collection"),
        (["ask", " "], "empty"),
        (["show", "absent"], "no document 'absent'"),
        (["similar", "absent"], "no document 'absent'"),
        (["search", "dam", "--source", "*.xyz"], "no source"),
        (["search", "dam", "--set", "x=1"], "feedback_terms"),
        (["run", "qa", "absent.txt", "-o", "run.txt"], "absent.txt"),
        (["run", "qa", EXAMPLES / "questions.txt", "-o", "absent/run.txt"], "cannot write"),
    ],
)
def test_bad_input_gets_one_line(trecqa, examples, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.setenv("TRECQA_INDEX", str(examples.path))
    [line] = trecqa(*arguments, status=1).stderr.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_bad_usage(trecqa):
    assert "--method" in trecqa("ask", "Who?", "--method", "magic", status=2).stderr
