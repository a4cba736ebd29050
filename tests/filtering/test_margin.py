import numpy as np
import pytest
from scipy.sparse import csr_array

from trecqa.errors import InputError
from trecqa.filtering.methods.margin import disjoint

EXAMPLES = {
    "birds": ["heron marsh nest wing", "egret flock beak feather"],
    "trains": ["railway signal track tunnel", "freight carriage platform station"],
    "bread": ["flour yeast dough oven", "crust loaf rye baker"],
}


@pytest.fixture
def three(small):
    return lambda **options: small("margin", EXAMPLES, **options)


def marks(run, topic):
    return [queued.good for queued in run.method.queues[run.topics.index(topic)]]


@pytest.mark.parametrize("multiclass", [True, False])
def test_a_learned_document_has_confidence_one(three, multiclass):
    run = three(multiclass=multiclass)
    for topic, texts in EXAMPLES.items():
        scores = run.scores(texts[0])
        assert scores.pop(topic) == 1
        assert max(scores.values()) < 0.5


def test_the_multiclass_model_is_the_maximal_margin_one(three):
    # On orthogonal examples of four classes, with that of none, an example scores 3/4 for its own and -1/4 for
    # each other. Half of one's words, at equal weights, have 1/√2 of its margin.
    assert three(confidence_power=1).scores("heron marsh")["birds"] == pytest.approx(
        0.5**0.5 / 0.95, abs=0.02
    )


def test_overlapping_examples_stay_only_in_the_rarest_class():
    vectors = csr_array(np.array([[1, 0, 0], [0.95, 0.31, 0], [0, 0, 1], [0, 0, 1], [0.8, 0, 0.6]]))
    assert disjoint(vectors, np.array([0, 1, 0, 0, 0]), 0.9).tolist() == [False, True, True, True, True]


def test_a_document_with_two_labels_teaches_the_rarer(small):
    run = small("margin", {"common": ["heron marsh", "egret flock"], "rare": ["heron marsh"]}, mode="batch")
    assert run.feed("heron marsh", "egret flock") == ["rare", "common"]


@pytest.mark.parametrize(
    ("confidences", "taken"),
    [
        ([0.79, 0, 0], []),
        ([0.8, 0, 0], [0]),
        ([0.89, 0.95, 0], [1]),
        ([0.9, 0.95, 0.84], [1, 0]),
        ([0.9, 0.95, 0.86], [1]),
    ],
)
def test_the_batch_rule(three, confidences, taken):
    method = three(mode="batch").method
    method.scores = method.margins = np.array(confidences)[:, None]
    assert method.decide(0) == taken


def test_a_right_answer_is_queued_only_when_it_was_unsure(three):
    run, unsure = three(), "heron marsh pond reed mud frog"
    assert 0.8 <= run.scores(unsure)["birds"] < 0.85
    assert run.feed(("heron marsh nest", "birds"), ("pond reed mud frog", "birds")) == ["birds", ""]
    assert marks(run, "birds") == [True, True]
    assert run.feed((unsure, "birds"), ("pond reed mud frog", "birds")) == ["birds", "birds"]
    assert marks(run, "birds")[:3] == [True, True, True]


def test_a_wrong_answer_is_queued_as_bad_in_the_worst_class(three):
    run = three()
    assert run.feed("heron marsh nest railway", "heron marsh nest railway") == ["birds", "bread"]
    assert marks(run, "bread") == [True, True, False]


def test_a_full_queue_drops_a_bad_document_first_and_else_its_oldest(three):
    run = three(queue_length=3, queue_below=1)
    run.feed("heron marsh nest railway", ("flour yeast dough bun", "bread"))
    assert marks(run, "bread") == [True, True, True]
    assert run.scores("oven")["bread"] > 0.5
    run.feed(("crust loaf rye roll", "bread"))
    assert marks(run, "bread") == [True, True, True]
    assert run.scores("oven")["bread"] == 0


def test_a_lone_topic_learns_from_its_mistakes(small):
    run = small("margin", {"birds": EXAMPLES["birds"]})
    assert run.feed("heron marsh hotel", "heron marsh hotel", ("egret flock", "birds")) == [
        "birds",
        "",
        "birds",
    ]


def test_transduction_learns_new_words_from_the_confident_documents(three):
    run = three(mode="batch", transduction_rounds=1, transduction_threshold=0.85, transduction_documents=1)
    assert run.scores("plover")["birds"] == 0
    run.method.preview(lambda: [run.chunk("heron marsh nest plover", "flour yeast dough bun roll")])
    assert run.scores("plover")["birds"] > 0.5
    assert run.scores("bun")["bread"] == 0


def test_transduction_would_be_peeking_in_an_adaptive_run(three):
    with pytest.raises(InputError, match="transduction reads the whole stream"):
        three(transduction_rounds=1)
