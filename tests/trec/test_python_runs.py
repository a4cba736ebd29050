"""Runs from Python and from the commands: what one step gives, the next takes."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from trecqa import InputError
from trecqa.cli.answering import run_qa
from trecqa.cli.search_runs import run_search
from trecqa.trec.filter_measures import score_filter
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import score_qa
from trecqa.trec.qrels import read_qrels
from trecqa.trec.runs import read_qa_run, read_run, write_qa_run, write_run
from trecqa.trec.search_measures import score_search
from trecqa.trec.topics import read_topics

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def command(examples, tmp_path, monkeypatch):
    """Runs `run search` or `run qa` in this process, and gives the run's docnos and its settings."""
    monkeypatch.chdir(tmp_path)

    def run(kind, *arguments):
        app = typer.Typer()
        app.command()({"search": run_search, "qa": run_qa}[kind])
        CliRunner().invoke(app, [*arguments, "-o", "run", "-i", str(examples.path)], catch_exceptions=False)
        docnos = [Path(line.split()[2]).stem for line in Path("run").read_text().splitlines()]
        return docnos, json.loads(Path("run.settings.json").read_text())

    return run


@pytest.fixture
def listed(examples, tmp_path):
    """Another system's run, in which the answer comes third."""
    names = ["platypus", "honey-bee", "penicillin", "insulin"]
    docnos = [examples.show(EXAMPLES / "articles" / f"{name}.md").docno for name in names]
    write_run(tmp_path / "other", {"07": [(docno, 1.0) for docno in [*docnos, "absent"]]})
    (tmp_path / "topics").write_text("7\tWho discovered penicillin?\n8\tvolcano\n")
    return names


def test_a_ranking_scores_as_its_file_does(examples, tmp_path):
    topics = {topic.id: topic.text() for topic in read_topics(str(EXAMPLES / "topics.txt"))}
    qrels, run = read_qrels(str(EXAMPLES / "themes.qrels")), examples.rank(topics, weighting="bnn.bnn")
    assert list(run.values()) == examples.rank(topics.values(), weighting="bnn.bnn")  # with many ties
    write_run(str(tmp_path / "run"), run)
    assert score_search(run, qrels) == score_search(read_run(str(tmp_path / "run")), qrels)
    assert score_search(run, qrels).mean["AP"] > 0.3
    with pytest.raises(InputError, match="a run goes by topic"):
        score_search(list(run.values()), qrels)


def test_answers_score_as_their_file_does(examples, tmp_path):
    (tmp_path / "patterns").write_text("1 Fleming\n2 Nobody\n")
    patterns = read_patterns(str(tmp_path / "patterns"))
    run = examples.ask_many({1: "Who discovered penicillin?", 2: "Who found insulin?"}, method="focus")
    write_qa_run(str(tmp_path / "run"), run)
    assert score_qa(run, patterns) == score_qa(read_qa_run(str(tmp_path / "run")), patterns)
    assert score_qa(run, patterns).mean["answered"] == 0.5
    assert score_qa(tmp_path / "run", str(tmp_path / "patterns")) == score_qa(run, patterns)
    with pytest.raises(InputError, match="question 1 of the run needs answers"):
        score_qa({1: [("d1", 1.0)]}, patterns)
    with pytest.raises(InputError, match=r"topic 1 of the run needs \(docno, score\) pairs"):
        score_search(run, {"1": {"d1": 1}})


@pytest.mark.parametrize("score", [score_search, score_filter])
def test_files_and_ids_that_are_numbers_score_as_strings_do(score, tmp_path):
    (tmp_path / "run").write_text("1 Q0 1410 1 2 x\n1 Q0 7 2 1 x\n")
    (tmp_path / "qrels").write_text("1 0 7 1\n")
    from_files = score(str(tmp_path / "run"), tmp_path / "qrels")
    assert from_files.mean["AP"] == 0.5
    assert score({1: [(1410, 2), (7, 1)]}, {"1": {"7": 1}}) == from_files
    assert score({"1": {"1410": 2, "7": 1}}, {1: {7: 1.0}}) == from_files
    with pytest.raises(InputError, match="grades of qrels must be whole numbers"):
        score(tmp_path / "run", {1: {7: 0.5}})


def test_one_measure_stands_for_a_list():
    assert score_search({"1": {"a": 1}}, {"1": {"a": 1, "b": 1}}, measures="Rprec").mean == {"Rprec": 0.5}


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ({"folic acid": [("d1", 1)]}, "must be one word, not 'folic acid'"),
        ({"1": {"d 1": 1}}, "must be one word, not 'd 1'"),
        ({"1": [("d1", 2), ("d2", 1), ("d2", 0)]}, "d2 is listed twice"),
    ],
)
def test_a_run_that_could_not_be_read_back_is_not_written(run, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        write_run(tmp_path / "run", run)
    assert not (tmp_path / "run").exists()


def test_a_run_on_other_documents_is_refused_and_the_last_run_stays(examples, command, listed):
    write_run("foreign", {"7": [("DOC-1", 1.0)]})
    Path("run").write_text("the last run")
    cause = "has none of the listed documents, such as DOC-1"
    for kind in "search", "qa":
        with pytest.raises(InputError, match=cause):
            command(kind, "topics", "--within", "foreign")
    assert Path("run").read_text() == "the last run"
    for method in examples.rank, examples.ask_many:
        with pytest.raises(InputError, match=cause):
            method({7: "penicillin"}, within=read_run("foreign"))


def test_another_systems_run_is_reordered_and_keeps_its_documents(command, listed):
    docnos, _ = command("search", "topics", "--within", "other", "--no-meaning", "--depth", "3")
    assert docnos == ["penicillin", "platypus", "honey-bee"]  # the last two have none of the words
    docnos, saved = command("search", "topics", "--within", "other", "--rerank", "--tag", "mine")
    assert (docnos[:2], set(docnos)) == (["penicillin", "insulin"], set(listed))
    assert (saved["version"], saved["tag"], saved["within"]) == (
        version("trecqa"),
        "mine",
        str(Path.cwd() / "other"),
    )
    assert (saved["settings"]["rerank_depth"], saved["settings"]["feedback_terms"]) == (5, 100)
    assert "MiniLM" in saved["models"]["ranker"]
    with pytest.raises(InputError, match="--depth cuts the lists of --within"):
        command("search", "topics", "--depth", "3")


def test_the_ranker_lifts_a_listed_document_that_has_none_of_the_words(examples, listed, tmp_path):
    run = examples.rank(
        {7: "antibacterial medication"}, within=read_run(tmp_path / "other"), rerank=True, meaning=False
    )
    assert Path(run[7][0][0]).stem == "penicillin"


def test_a_depth_confines_answers_too(command, listed):
    arguments = "qa", "topics", "--method", "focus", "--within", "other"
    assert "penicillin" not in command(*arguments, "--depth", "2")[0]
    docnos, saved = command(*arguments, "--depth", "3")
    assert (docnos[0], saved["depth"], saved["settings"]["candidates"] > 0) == ("penicillin", 3, True)
