import gzip
from importlib.metadata import version
from pathlib import Path

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa.errors import InputError
from trecqa.trec import runs
from trecqa.trec.runs import NIL, Response
from trecqa.trec.scores import align

SCORES = st.lists(st.floats() | st.sampled_from([0.0, 1.0, 1 + 1e-12, -2.0]), min_size=1, max_size=12)


@given(SCORES)
def test_trec_eval_keeps_the_written_order(saved, scores):
    # Ascending docnos are the reverse of its way of breaking ties.
    ranking = [(f"d{place:02}", score) for place, score in enumerate(scores)]
    runs.write_run(path := saved(""), [("1", ranking)], "tag")
    assert runs.ranked(runs.read_run(path)["1"]) == [docno for docno, _ in ranking]  # as doubles
    for rank, (docno, _) in enumerate(ranking, 1):
        scored = ir_measures.calc_aggregate(
            [ir_measures.RR], {"1": {docno: 1}}, ir_measures.read_trec_run(str(path))
        )
        assert scored[ir_measures.RR] == pytest.approx(1 / rank)


def test_only_tied_scores_are_changed(tmp_path):
    runs.write_run(tmp_path / "run", [("1", [("a", 2.5), ("b", 2.5), ("c", -1)]), ("2", [])], "t")
    assert (tmp_path / "run").read_text() == "1 Q0 a 1 2.5 t\n1 Q0 b 2 2.49999976 t\n1 Q0 c 3 -1 t\n"


def test_a_failed_run_leaves_the_earlier_file(tmp_path):
    def rankings():
        yield "1", [("a", 1.0)]
        raise KeyboardInterrupt

    (tmp_path / "run").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        runs.write_run(tmp_path / "run", rankings(), "t")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_tag_is_one_word(tmp_path):
    with pytest.raises(InputError, match="one word"):
        runs.write_run(tmp_path / "run", [], "my run")


@pytest.mark.parametrize(
    "text",
    [
        "1 Q0 a 1 2.5 t\n1 Q0 b 2 -1e-2 t\n",
        "1;Q0;a;1;2,5;t\r\n;;;;;\r\n1;Q0;b;2;-0,01;t\r\n",
        "My run\n\nqid,Q0,docno,rank,score,tag\n1,Q0,a,1,2.5,t\n1,Q0,b,2,-.01,t\n",
        "Score\tDocno\tQid\n2.5\ta\t1\n-0.01\tb\t1\n",
        "#score\tdocno\tqid\n2.5\ta\t1\n-0.01\tb\t1\n",
        "#qid\tQ0\tdocno\trank\tscore\ttag\n1 Q0 a 1 2.5 t\n1 Q0 b 2 -0.01 t\n",
        "#bm25\n1 Q0 a 1 2.5 t # the best\n  #1 Q0 c 2 1 t\n####\n1 Q0 b 2 -0.01 t\t#last\n",
    ],
)
def test_every_layout_gives_the_same_run(saved, text):
    assert runs.read_run(saved(text)) == {"1": {"a": 2.5, "b": -0.01}}


@pytest.mark.parametrize(
    ("read", "line", "message"),
    [
        (runs.read_run, "1 Q0 a 2 1 t", "document a is listed twice for topic 1"),
        (runs.read_run, "1 Q0 b 2 nan t", "the score must be a number"),
        (runs.read_run, "1 Q0 b 2 1", "expected"),
        (runs.read_run, "1 Q0 b 2 1 t Voss", "text follows the tag, as in a QA run"),
        (runs.read_qa_run, "1 Q0 b 1 1 t Voss", "question 1 has two responses at rank 1"),
        (runs.read_qa_run, "1 Q0 b Voss", "expected"),
    ],
)
def test_a_bad_line_is_named(saved, read, line, message):
    with pytest.raises(InputError, match=f"input.txt, line 2: {message}"):
        read(saved(f"1 Q0 a 1 2 t\n{line}\n"))


@given(st.lists(st.text('ab é",;|#\t\n\u2028'), min_size=1, max_size=5))
def test_responses_read_back(saved, texts):
    responses = [Response("d", float(-place), text) for place, text in enumerate(texts)]
    runs.write_qa_run(path := saved(""), [("1", responses), ("2", [Response(NIL, 0, "")])], "t")
    assert runs.read_qa_run(path) == {
        "1": [Response("d", response.score, " ".join(response.text.split())) for response in responses],
        "2": [Response(NIL, 0, "")],
    }


def test_responses_are_ordered_by_rank(saved):
    run = runs.read_qa_run(saved("1 Q0 a 10 9 t later\n1 Q0 a 2 1 t sooner\n"))
    assert [response.text for response in run["1"]] == ["sooner", "later"]


def test_ranked_lists_come_from_runs_and_top_docs(tmp_path):
    listed = "Qid: 4\tRank: {}\tScore: 1.5\n<DOC>\n<DOCNO> {} </DOCNO>\n<TEXT>Words.</TEXT>\n</DOC>\n"
    text = listed.format(10, "X-1") + listed.format(9, "X-2")
    (tmp_path / "top_docs.4.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "run").write_text("5 Q0 a 1 1 t\n5 Q0 b 2 1 t\n5 Q0 c 3 7 t\n")
    runs.write_settings(tmp_path / "run", {"k": 3})
    (tmp_path / "run.snapshots.jsonl").write_text('{"seen": 1}\n')
    assert runs.read_ranked_lists(tmp_path) == {"4": ["X-2", "X-1"], "5": ["c", "b", "a"]}


def test_documents_without_ranks_are_no_ranked_list(saved):
    with pytest.raises(InputError, match="line 2: expected one `Qid"):
        runs.read_ranked_lists(saved("<DOC>\n<DOCNO>X-1</DOCNO></DOC>"))


def test_nist_lists_fifty_documents(data):
    assert len(runs.read_ranked_lists(data / "trec9-qa/docs/top_docs.201.gz")["201"]) == 50


def test_settings_lie_beside_the_run(tmp_path):
    assert runs.read_settings(tmp_path / "a.run") == {}
    runs.write_settings(tmp_path / "a.run", {"k": 5, "topics": Path("t.txt")})
    assert (tmp_path / "a.run.settings.json").exists()
    assert runs.read_settings(tmp_path / "a.run") == {
        "version": version("trecqa"),
        "k": 5,
        "topics": str(Path.cwd() / "t.txt"),
    }


def test_a_hash_in_an_id_makes_no_comment(tmp_path):
    runs.write_run(tmp_path / "run", [("#ai", [("#7", 2), ("doc#3", 1)])], "t")
    assert align(runs.read_run(tmp_path / "run"), ["#ai"]) == {"#ai": {"#7": 2, "doc#3": 1}}
