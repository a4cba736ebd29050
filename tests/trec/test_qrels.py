import pytest

from trecqa.errors import InputError
from trecqa.trec.qrels import read_qrels, write_qrels

QRELS = {"1": {"d,1": 2, "d2": 0}, "2": {"d2": 1}}


@pytest.mark.parametrize(
    "text",
    [
        "1 0 d,1 2\n1 0 d2 0\n2 0 d2 1\n",
        "# pooled in May\n1\tQ0  d,1 2\n\n 1 0 d2 0 \n2 0 d2 1\n2 0 d2 1",
        "1 d,1 2\n1 d2 0\n2 d2 1\n",
        "query-id\tcorpus-id\tscore\n1\td,1\t2\n1\td2\t0\n2\td2\t1\n",
        "Judgements for the pilot\n1 0 d,1 2\n1 0 d2 0\n2 0 d2 1\n",
        '1,0,"d,1",2.0\n,,,\n1, 0, d2, 0\n2,0,d2,1,,\n',
        "Pilot 2;;;\n;;;\nDoc ID;Note;TOPIC;Relevance\nd,1;a good one;1;2,0\nd2;;1;0\nd2;;2;1\n",
        "topic iteration docno relevance\n1 0 d,1 2\n1 0 d2 0\n2 0 d2 1\n",
    ],
)
def test_every_layout_gives_the_same_qrels(saved, text):
    assert read_qrels(saved(text)) == QRELS


@pytest.mark.parametrize("text", ["1\t7\n1\t9\n", "01 0007  0 0\n01 0009  0 0.000000\n"])
def test_two_columns_and_smart_list_the_relevant(saved, text):
    assert read_qrels(saved(text)) == {"1": {"7": 1, "9": 1}}


def test_a_named_topic_among_numbered_ones_is_no_title(saved):
    assert list(read_qrels(saved("oil 0 a 1\n1 0 a 1\n2 0 a 1\n"))) == ["oil", "1", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no judgements"),
        ("1 0 a 1\n1 0 b\n1 0 c 1\n", "line 2: expected `topic _ docno grade`, found '1 0 b'"),
        ("1 0 a\n1 0 b 1\n1 0 c 1\n", "line 1: expected"),
        ("oil 0 a\noil 0 b 1\noil 0 c 1\n", "line 1: expected"),
        ("1 0 a yes\n1 0 b 1\n", "line 1: the grade must be a number, not 'yes'"),
        ("1 0 a yes\n", "line 1: expected `topic _ docno grade`"),
        ("topic,docno,grade\n1,a,\n", "line 2: the grade must be a number, not ''"),
        ("1 0 a 1\n1 0 b 0.5\n", "line 2: the grade must be a whole number"),
        ("1 0 a 1\n1 0 b 9999999999\n", "line 2: the grade must be a whole number"),
        ("1 0 a 1\n1 0 a 0\n", "line 2: document a has two different grades"),
        ("query-id\tscore\n1\t2\n2\t1\n", "line 1: this header lacks a column"),
        ("1 0 a 1\n1 0 b\x00 1\n", "line 2: this line holds a NUL"),
        ("topic,docno,grade\n1,my file,1\n", "line 2: expected `topic docno grade` with ids of one word"),
        ("1 Q0 a 1 0.5 run\n", "line 1: expected"),
    ],
)
def test_a_bad_line_is_named(saved, text, message):
    with pytest.raises(InputError, match=f"input.txt.*{message}"):
        read_qrels(saved(text))


def test_written_qrels_read_back(tmp_path):
    write_qrels(tmp_path / "qrels", QRELS)
    assert read_qrels(tmp_path / "qrels") == QRELS
