import numpy as np
import pytest

from trecqa.filtering.calibration import Calibrator, fit_weights
from trecqa.filtering.decision import DecisionRule
from trecqa.filtering.default_settings import DefaultSettings
from trecqa.filtering.profile import Profile
from trecqa.filtering.space import BACKGROUND_NOISE, EMBEDDING_SHARE, Space
from trecqa.filtering.vectoriser import Text, Vectoriser
from trecqa.filtering.vectors import TfIdf
from trecqa.trec.filter_measures import score_filter
from trecqa.trec.topics import Topic

NEWS = [
    "The council voted to raise the tax on parking.",
    "A new timetable brings faster trains to the coast.",
    "The bakery on the square won a prize for its rye bread.",
    "Schools will close early on Friday for the election.",
    "The museum opens a show of maritime paintings.",
]
BIRDS = "Herons and egrets are nesting in the marsh this spring."


def measures(world, run):
    return score_filter(run, world.judgements).mean


@pytest.fixture(scope="module")
def chunk(world):
    vectoriser = Vectoriser(DefaultSettings().representation())
    return vectoriser.training(
        vectoriser.unstored([Text(r["id"], r["text"]) for r in world.records[:60]]), [Text("t", "")]
    )[0]


def gram(space, points):
    return np.array([space.kernel(points[i : i + 1], np.ones(1), points) for i in range(len(points))])


def test_the_kernel_is_what_the_background_as_weak_negatives_would_leave(chunk):
    terms, space = TfIdf(chunk.counts)(chunk.counts), Space(chunk)
    plain = (1 - EMBEDDING_SHARE) * (
        terms @ terms.T
    ).toarray() + EMBEDDING_SHARE * chunk.embeddings @ chunk.embeddings.T
    left = plain - plain @ np.linalg.solve(plain + BACKGROUND_NOISE * np.eye(60), plain)
    assert gram(space, space.place(chunk)) == pytest.approx(left, abs=1e-4)


@pytest.mark.parametrize("capacity", [60, 20])
def test_a_profile_is_ridge_regression_on_the_documents_it_keeps(chunk, capacity):
    space = Space(chunk)
    points = space.place(chunk)
    kernel, relevant = gram(space, points), np.arange(60) % 3 == 0
    targets, profile, kept = np.where(relevant, 1, -0.1), Profile(space, capacity, points), []

    def mix():
        return np.linalg.solve(kernel[np.ix_(kept, kept)] + np.eye(len(kept)), targets[kept])

    for row in range(50):
        if len(kept) == capacity:
            del kept[np.argmin(mix() * np.sign(targets[kept]))]
        kept.append(row)
        profile.add(points[row : row + 1], relevant[row], str(row))
    assert profile.score(points) == pytest.approx(kernel[:, kept] @ mix(), abs=1e-4)


def test_both_calibrations_find_the_true_weights():
    random = np.random.default_rng(0)
    evidence = np.column_stack([np.ones(4000), random.normal(size=4000)])
    relevant = random.random(4000) < 1 / (1 + np.exp(1 - 2 * evidence[:, 1]))
    calibrator = Calibrator(np.zeros(2), np.ones(2), np.zeros(2))
    for row, label in zip(evidence, relevant, strict=True):
        calibrator.update(row, label)
    odds, doubt = calibrator.odds(np.eye(2))
    assert odds == pytest.approx([-1, 2], abs=0.15)
    assert doubt.max() < 0.1
    assert fit_weights(evidence, relevant, np.ones(4000), np.zeros(2), 1) == pytest.approx([-1, 2], abs=0.15)


@pytest.mark.parametrize(
    ("stakes", "even"),
    [({}, 1 / 3), ({"reward": 1, "penalty": 3}, 3 / 4), ({"miss": 7}, 1 / 10), ({"beta": 1}, 0.3)],
)
def test_a_delivery_must_pay(stakes, even):
    assert DecisionRule(2, DefaultSettings(**stakes)).decide(np.array([even - 0.01, even + 0.01])) == [1]


def test_a_label_can_be_worth_its_price_but_not_the_topic():
    rule, doubtful = DecisionRule(1, DefaultSettings(give_up=2)), np.array([0.3])
    assert (rule.decide(doubtful), rule.decide(doubtful, 0.1)) == ([], [0])
    rule.record(0, False)
    assert (rule.decide(doubtful, 0.1), rule.decide(np.array([0.4]))) == ([], [0])
    rule.record(0, False)
    assert rule.decide(np.array([1.0]), 0.1) == []


def test_a_topic_in_the_red_pays_less_for_labels():
    rule = DecisionRule(2, DefaultSettings())
    for _ in range(3):
        rule.record(0, False)
    assert [rule.decide(np.full(2, p), 0.1) for p in (0.23, 0.28, 0.29)] == [[], [1], [0, 1]]


def test_the_threshold_for_f_follows_the_f_reached():
    rule = DecisionRule(2, DefaultSettings(beta=1))
    for _ in range(1000):
        rule.decide(np.array([1.0, 0.05]))
    assert rule.thresholds == pytest.approx([0.5, 0.05], abs=0.01)


@pytest.mark.parametrize("mode", ["adaptive", "batch"])
@pytest.mark.parametrize("embeddings", [True, False])
def test_it_finds_the_topics(world, mode, embeddings):
    assert measures(world, world.run(mode, settings={"embeddings": embeddings}))["T11SU"] > 0.8


def test_the_stakes_move_the_deliveries(world):
    def delivered(**stakes):
        return len(world.run(settings=stakes).deliveries)

    assert delivered(penalty=30) < delivered() < delivered(miss=30)
    assert delivered(beta=0.2) < delivered(beta=5)
    assert delivered(curiosity=0) == delivered(length=1) < delivered(length=20_000)


def test_it_starts_from_words_alone(world):
    topics = [Topic("birds", "wading birds"), Topic("trains", "railways"), Topic("bread", "baking bread")]
    run = world.run(topics=topics, examples={"birds": {"d1": 0}})
    assert run.without_examples == ["birds", "trains", "bread"]
    # No story has the words "wading" or "birds", so that topic must try its luck before it can learn.
    assert min(sum(d.relevant for d in run.deliveries if d.topic == topic) for topic in run.topics) >= 10
    assert measures(world, run)["T11SU"] > 0.55


@pytest.mark.parametrize("mode", ["adaptive", "batch"])
def test_a_delivery_says_why(small, mode):
    run = small("default", {"birds": [BIRDS, "A flock of plovers landed on the shore."]}, mode, others=NEWS)
    assert run.feed(("Egrets and herons nest in the marsh again.", "birds"), "Parking tax rises.") == [
        "birds",
        "",
    ]
    reason = run.deliveries[0].reason
    assert (set(reason.terms), reason.nearest) == ({"egrets", "herons", "nest", "marsh"}, BIRDS)


def test_a_judgement_can_come_late(small):
    run, hotel = (
        small("default", {"birds": [BIRDS]}, others=NEWS),
        "The Heron hotel by the marsh opens this spring.",
    )
    first = run.chunk(hotel)
    before = run.scores(hotel)["birds"]
    run.feed(*NEWS)
    run.method.read(first)
    run.method.learn(0, 0, False)
    assert run.scores(hotel)["birds"] < before / 2


@pytest.mark.parametrize("mode", ["adaptive", "batch"])
def test_one_example_is_a_whole_training_set(small, mode):
    run = small("default", {"birds": [BIRDS]}, mode)
    assert run.scores(BIRDS)["birds"] > 0.5 > run.scores(NEWS[0])["birds"] > 0
    assert 0 < run.scores("")["birds"] < 0.5
