import numpy as np
import pytest

from trecqa import Collection
from trecqa.errors import InputError
from trecqa.filtering import vectoriser
from trecqa.filtering.method import Method
from trecqa.filtering.methods.registry import METHODS
from trecqa.filtering.record import read_record
from trecqa.trec.qrels import write_qrels
from trecqa.trec.runs import read_run, read_settings
from trecqa.trec.topics import Topic

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_the_label_of_an_undelivered_document_changes_nothing(world, method):
    run = world.run(method=method)
    assert {delivery.relevant for delivery in run.deliveries} == {True, False}
    delivered = {(delivery.topic, delivery.docno) for delivery in run.deliveries}

    def flipped(which):
        return {
            topic: {
                r["id"]: (r["id"] in grades) != (((topic, r["id"]) in delivered) == which)
                for r in world.records
            }
            for topic, grades in world.judgements.items()
        }

    assert world.run(method=method, feedback=flipped(False)) == run
    assert world.run(method=method, feedback=flipped(True)).rankings() != run.rankings()


@every_method
@pytest.mark.parametrize("length", [41, 299])
def test_a_stream_cut_short_gives_a_prefix_of_the_run(world, method, length):
    whole = world.run(method=method, explain=True).deliveries
    part = world.run(stream=world.collection(world.records[80 : 80 + length]), method=method, explain=True)
    assert part.deliveries == [delivery for delivery in whole if int(delivery.docno[1:]) < 80 + length] != []


@every_method
def test_a_document_is_judged_as_if_it_had_come_alone(world, method, monkeypatch):
    together = world.run(method=method)
    monkeypatch.setattr(vectoriser, "CHUNK", 1)
    assert world.run(method=method) == together


@every_method
def test_routing_ranks_the_relevant_first(world, method):
    run = world.run("routing", method=method, settings={"titles": True}, depth=30)
    for topic, ranking in run.rankings().items():
        assert len(ranking) == 30
        assert sum(docno in world.judgements[topic] for docno, _ in ranking) >= 18  # by chance, 5


@every_method
@pytest.mark.parametrize("mode", ["adaptive", "batch", "routing"])
def test_documents_and_topics_with_next_to_no_words(world, method, mode):
    train = world.collection([{"id": "t", "text": "It is."}])
    stream = world.collection([{"id": "x", "text": "And so on?"}, {"id": "y", "text": "Herons."}])
    run = world.run(mode, stream, train, topics=[Topic("birds", "heron")], examples={}, method=method)
    assert run.rankings()["birds"][0][0] == "y"


@every_method
def test_only_rujans_methods_leave_out_titles(world, method):
    records = [
        {"id": "plain", "text": "Flour and dough."},
        {"id": "titled", "title": "Heron marsh nest", "text": "Flour and dough."},
        {"id": "repeated", "title": "Heron marsh nest", "text": "Heron marsh nest\n\nFlour and dough."},
    ]
    stream = world.collection(records)

    def distinct_scores(**settings):
        ranking = world.run("routing", stream, method=method, settings=settings).rankings()["birds"]
        return len({round(score, 4) for _, score in ranking})

    assert distinct_scores(titles=False) == 1 < distinct_scores(titles=True)
    assert (distinct_scores() == 1) == (method in ("associative", "margin"))


@pytest.mark.parametrize(
    ("method", "setting"),
    [
        ("associative", "threshold"),
        ("margin", "best_threshold"),
        ("clusters", "primary_threshold"),
        ("clusters", "declaration_threshold"),
    ],
)
def test_a_topic_that_gets_nothing_is_told_which_threshold_stopped_it(world, method, setting):
    stream = world.collection([{"id": "x", "text": "A heron, a nest and a wing, and much else besides."}])

    def run(threshold):
        return world.run(stream=stream, method=method, settings=opened | {setting: threshold})

    opened = {"primary_threshold": 0.01} if method == "clusters" else {}
    shortfall = run(0.99).shortfalls["birds"]
    assert shortfall.setting == setting
    assert not run(shortfall.highest + 0.001).deliveries
    below = run(shortfall.highest - 0.001)
    assert "birds" not in below.shortfalls or below.shortfalls["birds"].setting != setting


class Unfinished(Method):
    def __init__(self, training, settings): ...

    def read(self, chunk): ...


class Scoreless(Unfinished):
    def decide(self, row):
        return []


class Undefined(Scoreless):
    def read(self, chunk):
        self.scores = np.full((3, len(chunk)), np.nan)


@pytest.mark.parametrize("decision", [[-1], [3], ["birds"], [False, True, False], None])
def test_a_decision_must_be_places_of_topics(world, decision):
    class Mine(Unfinished):
        def read(self, chunk):
            self.scores = np.zeros((3, len(chunk)))

        def decide(self, row):
            return decision

    with pytest.raises(InputError, match=r"Mine.decide must give a list of places .* from 0 to 2"):
        world.run(method=Mine)


def test_a_task_may_be_given_as_files(world, tmp_path):
    (tmp_path / "topics").write_text("".join(f"{topic.id}\t{topic.title}\n" for topic in world.topics))
    write_qrels(tmp_path / "examples", world.examples)
    write_qrels(tmp_path / "feedback", world.judgements)
    topics, examples, feedback = (str(tmp_path / name) for name in ("topics", "examples", "feedback"))
    with Collection(world.stream) as stream, Collection(world.train) as train:
        run = stream.filter_run(train, topics, examples, "adaptive", feedback, method="associative")
    assert run.deliveries == world.run(method="associative").deliveries != []


@every_method
def test_the_mesh_field_joins_the_words_when_asked(world, method, tmp_path):
    def ohsumed(name, *records):
        (tmp_path / name).write_text(
            "".join(f".I {n}\n.U\n{n}\n.M\n{mesh}\n.T\n{title}\n.W\n{title}\n" for n, mesh, title in records)
        )
        with Collection(tmp_path / f"{name}-index") as collection:
            collection.index(tmp_path / name, defer_tags=True)
        return collection.path

    train = ohsumed("ohsumed.87", (1, "Asthma/*DT; Bronchi.", "Wheezing."), (2, "Femur.", "Fractures."))
    stream = ohsumed("ohsumed.88", (3, "Skin.", "Inhalers."), (4, "Asthma/*DT; Bronchi.", "Inhalers."))
    task = {"topics": [Topic("t", "")], "examples": {"t": {"1": 1}}, "method": method}
    best = [
        world.run("routing", stream, train, settings={"mesh_field": on}, **task).deliveries[0]
        for on in (0, 1)
    ]
    assert [delivery.docno for delivery in best] == ["3", "4"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"examples": {"birds": {"d400": 1}}},
            "example d400 of topic birds is not in the training collection",
        ),
        ({"topics": [Topic("void", "the")]}, "topic void has nothing to learn from"),
        ({"feedback": None}, "give them with --feedback"),
        ({"method": "svm"}, "the known ones are default, associative, margin, clusters"),
        (
            {"method": "margin", "settings": {"step": 1}},
            "unknown setting 'step'; the known ones are .*queue_length",
        ),
        ({"method": "margin", "settings": {"overlap": 90}}, "overlap must be a number, from 0 to 1"),
        ({"method": Scoreless(None, None)}, r"a subclass of Method \(the class itself\)"),
        ({"method": Unfinished}, "Unfinished must define decide"),
        ({"method": Scoreless}, r"Scoreless.read must set `scores` .* \(3, 256\)"),
        ({"method": Undefined}, "Undefined.read gave a score that is not a number"),
        ({"settings": {"reward": 0}}, "no delivery can pay"),
        ({"settings": {"snapshot_every": 0}}, "snapshot_every must be a number, 1 or more"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(world, changes, message):
    with pytest.raises(InputError, match=message):
        world.run(**changes)


def test_a_training_document_must_not_be_in_the_stream_but_its_docno_may(world):
    with pytest.raises(InputError, match="training document d78 is also in the stream, and so are 1 more"):
        world.run(stream=world.collection(world.records[78:90]))
    renumbered = [record | {"id": f"d{n}"} for n, record in enumerate(world.records[80:100])]
    assert world.run(stream=world.collection(renumbered)).deliveries


def test_the_command_writes_the_run_its_settings_and_its_record(world, trecqa, tmp_path):
    (tmp_path / "topics.tsv").write_text("".join(f"{topic.id}\t{topic.title}\n" for topic in world.topics))
    write_qrels(tmp_path / "examples", world.examples)
    write_qrels(tmp_path / "feedback", world.judgements)
    command = ["run", "filter", "topics.tsv", "-o", "run", "-i", world.stream, "--train", world.train]
    command += [
        "--examples",
        "examples",
        "--feedback",
        "feedback",
        "--mode",
        "adaptive",
        "--method",
        "clusters",
    ]
    printed = trecqa(*command, "--set", "preset=OHSU2", "--set", "snapshot_every=100", "--explain", "--json")

    expected = world.run(method="clusters", settings={"preset": "OHSU2", "snapshot_every": 100}, explain=True)
    assert printed["delivered"] == len(expected.deliveries)
    assert {topic: list(scores) for topic, scores in read_run(tmp_path / "run").items()} == {
        topic: [docno for docno, _ in ranking] for topic, ranking in expected.rankings().items()
    }
    assert read_settings(tmp_path / "run")["settings"]["secondary_threshold"] == 0.27
    periods = read_record(tmp_path / "run")
    assert [(period.seen, len(period.docnos)) for period in periods] == [
        (100, 100),
        (200, 100),
        (300, 100),
        (340, 40),
    ]
    assert [delivery for period in periods for delivery in period.deliveries] == expected.deliveries

    (tmp_path / "feedback").write_text("birds 0 d90 1\nbirds 0 d91 perhaps\n")
    assert "line 2" in trecqa(*command, status=1).stderr
    assert read_record(tmp_path / "run") == periods
