import pytest
from pytest import approx
from scipy.stats import ttest_rel

from trecqa.errors import InputError
from trecqa.trec.filter_measures import score_filter
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import read_judgements, score_qa
from trecqa.trec.runs import NIL, Response
from trecqa.trec.scores import paired_test, summarise
from trecqa.trec.search_measures import score_search


def responses(*texts):
    return [Response(f"d{rank}", 0, text) for rank, text in enumerate(texts, 1)]


def test_qa_counts_the_first_correct_response_among_five(saved):
    patterns = read_patterns(saved("1 Voss\n2 Graz\n3 1902\n4 otter\n"))
    run = {
        "1": responses("Hale", "Voss", "Voss"),
        "2": responses("Graz " + "x" * 50, "", "", "Graz"),
        "3": responses(*"abcde", "1902"),
        "9": responses("otter"),
    }
    scores = score_qa(run, patterns, limit=50)
    assert scores.mean == {"MRR": (1 / 2 + 1 / 4) / 4, "answered": 2 / 4}
    assert (scores.missing, scores.unjudged) == (("4",), ("9",))
    assert score_qa(run, patterns, skip_missing=True).mean["MRR"] == (1 / 2 + 1) / 3


@pytest.mark.parametrize("lines", ["1 d1 2 Voss\n1 d2 -1 Hale\n1 d2 1 1902 Voss\n", "1 0 d1 2\n1 0 d2 1\n"])
def test_strict_scores_need_a_supporting_document(saved, lines):
    run = {"1": responses("Voss", "Voss"), "2": responses("Graz"), "3": [Response(NIL, 0, "")]}
    patterns = read_patterns(saved("1 Voss\n2 Graz\n3 NIL\n"))
    scores = score_qa(run, patterns, judgements=read_judgements(saved(lines)))
    assert scores.mean == {"MRR": 1, "answered": 1, "strict-MRR": 1.5 / 3, "strict-answered": 2 / 3}


@pytest.mark.parametrize("spelling", ["051", "51.0"])
def test_search_scores_a_missing_topic_as_empty(spelling):
    qrels = {"51": {"a": 1, "c": 2, "z": 1}, "52": {"a": 1}}
    run = {spelling: {"a": 3.0, "b": 2.0, "c": 1.0}}
    scores = score_search(run, qrels, measures=["AP", "p@2", "RR(rel=2)"])
    assert scores.topics["51"] == approx({"AP": (1 + 2 / 3) / 3, "p@2": 1 / 2, "RR(rel=2)": 1 / 3})
    assert scores.mean["AP"] == approx(5 / 18)
    assert score_search(run, qrels, skip_missing=True).mean["AP"] == approx(5 / 9)


@pytest.mark.parametrize(("score", "expected"), [(0.999999991, 1), (0.999999981, 0.5)])
def test_scores_are_compared_as_doubles_and_ties_go_to_the_later_docno(score, expected):
    scores = score_search({"1": {"a": score, "b": 0.999999981}}, {"1": {"a": 1}}, measures=["RR", "RR@10"])
    assert scores.mean == {"RR": expected, "RR@10": expected}


@pytest.mark.parametrize(
    "name",
    [
        "Best",
        "P",
        "P@0",
        "P@x",
        "AP(rel=0)",
        "AP(",
        "alpha_nDCG@5",
        "",
        "Bpref(rel=2000000000)",
        "nDCG(gains={1:2000000000})",
    ],
)
def test_an_unusable_measure_is_refused(name):
    with pytest.raises(InputError):
        score_search({"1": {"a": 1.0}}, {"1": {"a": 1}}, measures=[name])


def test_filter_measures_on_two_right_and_one_wrong_of_four():
    qrels = {"1": dict.fromkeys("abcd", 1) | {"x": 0}, "2": {"a": 1}}
    scores = score_filter({"1": {"a": 3, "x": 2, "b": 1}}, qrels, beta=2)
    assert scores.topics["1"] == approx(
        {
            "T11SU": (3 / 8 + 0.5) / 1.5,
            "T10SU": 103 / 108,
            "T9U": 3,
            "T9P": 2 / 50,
            "T11F": 2.5 / 4,
            "F-beta": 10 / 19,
            "precision": 2 / 3,
            "recall": 1 / 2,
            "F1": 4 / 7,
            "AP": (1 + 2 / 3) / 4,
            "delivered": 3,
            "relevant": 4,
        }
    )
    assert scores.topics["2"]["T11SU"] == approx(1 / 3)
    assert (scores.mean["macro-F1"], scores.mean["micro-F1"]) == approx((2 / 7, 4 / 8))


def test_utilities_have_floors_and_routing_stops_at_a_thousand():
    flood = {f"x{place}": 2.0 for place in range(1000)} | {"a": 1.0}
    topics = score_filter({"1": flood, "MSH1": flood}, {"1": {"a": 1}, "MSH1": {"a": 1}}).topics
    assert [topics["1"][name] for name in ("T11SU", "T10SU", "T9U", "AP", "recall")] == [0, 0, -100, 0, 1]
    assert topics["MSH1"]["T9U"] == -400


def test_a_topic_with_nothing_relevant_rewards_silence():
    topics = score_filter({"2": {"a": 1.0}}, {"1": {"a": 0}, "2": {"a": 0}}).topics
    assert [topics[topic]["T11SU"] for topic in "12"] == approx([1 / 3, 0])


def test_the_paired_test_agrees_with_scipy():
    def scores(values):
        topics = {str(topic): {"AP": value} for topic, value in enumerate(values)}
        return summarise(topics, topics, skip_missing=False)

    before, after = [0.1, 0.5, 0.3, 0.9], [0.3, 0.6, 0.2, 1.0]
    assert paired_test(scores(before), scores(after)) == {"AP": approx(ttest_rel(before, after).pvalue)}
    assert paired_test(scores(before), scores(before)) == {"AP": 1}
    assert paired_test(scores(before), scores([0.5])) == {}
