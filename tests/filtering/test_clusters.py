"""The topic has four words of equal weight, so a text with n of them and m others has a cosine of n / 2√(n + m)."""

import pytest

from trecqa.filtering.methods.registry import settings_of

TOPIC = "heron marsh nest wing"


@pytest.fixture
def one(small):
    def make(**settings):
        return small("clusters", {"birds": [TOPIC]}, **{"feedback": "none"} | settings)

    return make


def colours(run):
    return run.method.secondaries[0].colours


def test_the_primary_threshold_admits(one):
    run = one()
    assert run.feed(("heron b c", "birds"), ("heron b", "birds")) == ["", "birds"]  # 0.29, 0.35
    assert run.periods[0].passed == {"primary": {"birds": ["1"]}, "secondary": {"birds": ["1"]}}


def test_a_document_joins_the_nearest_cluster_or_starts_one(one):
    run = one(declaration_threshold=1)
    assert run.feed("heron b", "heron c", "marsh d") == ["", "", ""]
    assert colours(run) == [None, None]
    assert run.periods[0].passed["primary"] == {"birds": ["0", "1", "2"]}


def test_a_cluster_declares_its_newest_document_once_it_is_near_enough(one):
    # Each is 0.71 from the topic, and their sum is 0.82.
    assert one(declaration_threshold=0.8).feed("heron marsh", "heron nest") == ["", "birds"]


def test_a_green_cluster_delivers_all_that_join_it(one):
    run = one(declaration_threshold=0.6, primary_threshold=0.2)
    assert run.feed(("heron marsh b", "birds"), ("heron marsh nest", "birds"), ("heron b c d", "birds")) == [
        "",
        "birds",
        "birds",
    ]
    assert colours(run) == [True]


def test_a_red_cluster_delivers_nothing(one):
    run = one()
    assert run.feed("heron marsh", (TOPIC, "birds")) == ["birds", ""]
    assert colours(run) == [False]


def test_a_wrong_document_leaves_a_green_cluster_for_a_red_one(one):
    run = one()
    stream = (TOPIC, "birds"), "heron hotel", "heron hotel", (TOPIC, "birds")
    assert run.feed(*stream) == ["birds", "birds", "", "birds"]
    assert colours(run) == [True, False]
    assert run.method.secondaries[0].similarities(run.chunk("hotel").counts)[0] == 0


def test_rocchio_moves_the_primary_vector(one):
    run = one(feedback="rocchio")
    run.feed(("heron marsh egret flock", "birds"), "nest wing hotel room")
    weights = {"heron": 0.5 + 0.75 / 2, "nest": 0.5 - 0.15 / 2, "egret": 0.75 / 2}
    length = (2 * sum(weight**2 for weight in weights.values())) ** 0.5
    for word, weight in (weights | {"hotel": 0}).items():
        assert run.scores(word)["birds"] == pytest.approx(weight / length)


def test_differential_feedback_uses_only_terms_found_nowhere_else(one):
    run = one(feedback="differential", secondary_threshold=0.9)
    run.feed(("heron marsh egret today", "birds"), "nest wing hotel today")
    length = (1 + 0.375**2) ** 0.5
    for word, weight in {"heron": 0.5, "nest": 0.5, "egret": 0.375, "today": 0}.items():
        assert run.scores(word)["birds"] == pytest.approx(weight / length)


def test_vectors_keep_only_their_best_terms(one):
    assert one(document_terms=1).scores("heron heron b c")["birds"] == pytest.approx(1)
    assert one(cluster_terms=2).scores(TOPIC)["birds"] == pytest.approx(0.5**0.5)


def test_stems_are_porters(small):
    assert small("clusters", {"t": ["generous"]}).scores("generate")["t"] == pytest.approx(1)


@pytest.mark.parametrize("moving", ["primary", "secondary", "declaration"])
def test_a_threshold_steps_against_the_change_in_utility(one, moving):
    start = {"primary": 0.3, "secondary": 0.32, "declaration": 0.3}
    run = one(snapshot_every=1, **{f"adapt_{name}": name == moving for name in start})
    run.feed("heron", "nothing", ("marsh", "birds"), ("nest", "birds"), "nothing")
    for name, value in start.items():
        steps = [0, 0.02, 0.02, 0, -0.02] if name == moving else [0] * 5
        assert [period.thresholds[name]["birds"] - value for period in run.periods] == pytest.approx(steps)


def test_the_published_runs_go_by_name():
    def thresholds(**values):
        s = settings_of("clusters", values)
        return s.primary_threshold, s.secondary_threshold, s.declaration_threshold, s.feedback, s.mesh_field

    assert thresholds() == thresholds(preset="OHSU1") == (0.3, 0.32, 0.3, "rocchio", True)
    assert thresholds(preset="ohsu2") == (0.25, 0.27, 0.25, "rocchio", True)
    assert thresholds(declaration_threshold=0.3, preset="OHSU2")[:3] == (0.25, 0.27, 0.3)
