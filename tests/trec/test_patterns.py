import pytest

from trecqa.errors import InputError
from trecqa.trec import patterns
from trecqa.trec.patterns import is_correct, read_patterns
from trecqa.trec.runs import NIL, Response


@pytest.mark.parametrize(
    ("text", "correct"),
    [("by MARA  voss.", True), ("Vossberg", False), ("in 1902", True), ("in 19025", False), ("", False)],
)
def test_a_pattern_matches_whole_words_in_any_case(saved, text, correct):
    answers = read_patterns(saved("1 (Mara\\s+)?Voss\n1\t19\\d{1,2}\n"))["1"]
    assert is_correct(Response("d", 0, text), answers) is correct


@pytest.mark.parametrize(
    ("text", "correct"), [("cattle", True), ("bulldog", True), ("bobcat", False), ("dogma", False)]
)
def test_alternatives_are_not_grouped_as_nists_are_not(saved, text, correct):
    assert is_correct(Response("d", 0, text), read_patterns(saved("1 cat|dog"))["1"]) is correct


def test_the_limit_counts_bytes(saved):
    answers = read_patterns(saved("1 café"))["1"]
    assert [is_correct(Response("d", 0, "café"), answers, limit) for limit in (4, 5)] == [False, True]


def test_nil_is_right_only_where_there_is_no_answer(saved):
    answers = read_patterns(saved("1 NIL\n2 .*\n"))
    assert is_correct(Response(NIL, 0, ""), answers["1"])
    assert not is_correct(Response("d", 0, "won three nil"), answers["1"])
    assert not is_correct(Response(NIL, 0, ""), answers["2"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2 (Voss", "not a regular expression"),
        ("2 a)(b", "not a regular expression"),
        ("2 *a", "not a regular expression"),
        ("2 (?x)(a{9999}) {9999}", "this pattern repeats something over 10,000 times"),
        ("2", "expected a question's id and a pattern"),
        ("2 (a{9999}){9999}", "this pattern repeats something over 10,000 times"),
    ],
)
def test_a_bad_pattern_is_named(saved, line, message):
    with pytest.raises(InputError, match=f"input.txt, line 2: {message}"):
        read_patterns(saved(f"1 Voss\n{line}\n3 Graz\n"))


def test_endless_backtracking_is_cut_short(saved, monkeypatch):
    monkeypatch.setattr(patterns, "TIMEOUT", 0.05)
    answers = read_patterns(saved("1 Voss\n1 (a|aa)+\n"))["1"]
    with pytest.raises(InputError, match="line 2: this pattern backtracks"):
        is_correct(Response("d", 0, "a" * 200 + "b"), answers)
