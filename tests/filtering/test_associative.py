"""With equal weights, a text that has n of a document's m words and no others scores (n / m) ** 0.25."""

import pytest

from trecqa.collection import Collection


def spell(prefix, count):
    return " ".join(f"{prefix}{n}" for n in range(count))


A, B = spell("a", 50), spell("b", 50)
FAINT, UNSURE, SURE = spell("a", 1), spell("a", 3), spell("a", 20)  # 0.38, 0.49 and 0.80


@pytest.fixture
def two(small):
    return lambda **options: small("associative", {"A": [A], "B": [B]}, **options)


def test_a_copy_scores_one_and_a_stranger_nothing(two):
    assert two().scores(A) == {"A": 1, "B": 0}
    assert two().scores(UNSURE)["A"] == pytest.approx((3 / 50) ** 0.25, abs=1e-5)


def test_scores_are_those_of_similar(world):
    query = "heron marsh heron railway today"
    stream = world.collection([{"id": "q", "text": query}])
    with Collection(world.train) as collection:
        [hit] = collection.similar(text=query, k=1).hits
    task = {"topics": world.topics[:1], "examples": {"birds": {hit.docno: 1}}}
    [found] = world.run("routing", stream, method="associative", settings={"titles": True}, **task).deliveries
    assert found.score == pytest.approx(hit.score, abs=0.01)  # `similar` also weighs stop words


def test_batch_takes_the_best_class_above_the_threshold(two):
    assert two(mode="batch").feed(FAINT, UNSURE, f"{SURE} {spell('b', 15)}") == ["", "A", "A"]


def test_batch_takes_up_to_two_more_classes_only_on_a_tie(small, two):
    assert two(mode="batch").feed(f"{SURE} {spell('b', 20)}") == ["A B"]
    assert small("associative", {name: [A] for name in "WXYZ"}, mode="batch").feed(A) == ["W X Y"]


def test_only_the_best_hits_count(two):
    assert two(mode="batch", hits=1).scores(f"{SURE} {spell('b', 15)}")["B"] == 0


def test_a_query_is_cut_after_its_stop_words_are_gone(two):
    assert two().feed("the " * 500 + A, "padding " * 128 + A) == ["A", ""]
    assert two(query_bytes=0).feed("padding " * 128 + A) == ["A"]


def test_adaptive_delivers_to_each_of_the_best_hits_that_is_high_enough(two):
    assert two().feed(FAINT, f"{SURE} {spell('b', 15)}") == ["", "A B"]


@pytest.mark.parametrize(
    ("text", "truth", "added"),
    [(UNSURE, "A", [False]), (UNSURE, "", []), (SURE, "A", []), (SURE, "", [True])],
)
def test_only_the_unsure_right_and_the_sure_wrong_are_stored(two, text, truth, added):
    run = two()
    run.feed((text, truth, "2001-01-01"), ("nothing", "", "2001-01-02"))
    assert [entry.anti_class for entry in run.method.entries[2:]] == added


def test_the_rule_is_applied_to_each_of_the_best_hits(small):
    run = small("associative", {"A": [A, B]})
    run.feed((f"{SURE} {spell('b', 8)}", "A", "2001-01-01"), ("nothing", "", "2001-01-02"))  # 0.73 and 0.46
    assert [entry.anti_class for entry in run.method.entries[2:]] == [False]


def test_an_anti_class_silences_from_the_next_day_on(two):
    days = ["2001-01-01T08:00", "2001-01-01T09:00", "2001-01-02"]
    assert two().feed(*[(SURE, "", day) for day in days], (A, "A", days[2])) == ["A", "A", "", "A"]


def test_without_dates_a_number_of_documents_makes_a_day(two):
    assert two(day_documents=3).feed(*[SURE] * 4) == ["A", "A", "A", ""]


def test_an_added_document_draws_others(two):
    run = two(day_documents=2)
    assert run.feed((f"{UNSURE} new", "A"), ("new", "A"), ("new", "A")) == ["A", "", "A"]
    assert (run.deliveries[-1].reason.terms, run.deliveries[-1].reason.nearest) == (("new",), "0")
