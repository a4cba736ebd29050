from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from trecqa.errors import InputError
from trecqa.filtering.cleaning import near_duplicates
from trecqa.filtering.training_set import TrainingSet, project
from trecqa.filtering.vectors import unit
from trecqa.report.classes import SECTIONS, classes_report
from trecqa.trec.qrels import read_qrels, write_qrels


@pytest.fixture
def examine(records):
    def run(texts, qrels):
        with records(texts).snapshot() as snapshot:
            examples = TrainingSet(snapshot, qrels)
        return classes_report(examples), examples.cleaned_qrels()

    return run


def test_a_sound_training_set_is_left_as_it_is_and_its_classes_lie_apart(examine, stories):
    report, cleaned = examine(*stories)
    assert report["summary"].rows == [[36, 3, 0, 0, 0, 0, 0]]
    assert cleaned == stories[1]
    assert tuple(section.name for section in report.sections) == SECTIONS
    classes = np.array([row[2] for row in report["projection"].rows])
    distances = squareform(pdist([row[3:] for row in report["projection"].rows]))
    assert (classes[distances.argsort(axis=1)[:, 1]] == classes).all()


def test_the_example_articles_lie_among_their_own_theme(examples):
    with examples.snapshot() as snapshot:
        training = TrainingSet(snapshot, read_qrels(Path(__file__).parents[2] / "examples/themes.qrels"), 0.9)
    themes = training.labels.argmax(axis=1)
    neighbours = squareform(pdist(project(training.vectors))).argsort(axis=1)[:, 1:4]
    assert (themes[neighbours] == themes[:, None]).mean() > 0.65  # the exact decomposition gives 0.68


def test_each_fault_is_found_and_mended(examine, stories):
    texts, qrels = stories
    texts |= {"copy": texts["birds0"], "void": "the of and", "headline": ("Heron nest wing", "")}
    qrels["trains"] |= {"copy": 1, "void": 1, "bread5": qrels["bread"].pop("bread5"), "elsewhere": 1}
    qrels["birds"]["headline"] = 1
    report, cleaned = examine(texts, qrels)
    assert [(row[0], row[3]) for row in report["empty"].rows] == [
        ("headline", "only a title"),
        ("void", "no words"),
    ]
    assert [(round(row[0], 4), row[1], row[4]) for row in report["duplicates"].rows] == [
        (1, "birds0", "copy")
    ]
    assert {(row[0], row[2], row[4]) for row in report["wrong-labels"].rows} == {
        ("bread5", "trains", "bread"),
        ("copy", "trains", "birds"),
    }
    sound = {f"trains{n}": 1 for n in range(12)}
    assert cleaned == {
        "birds": qrels["birds"] | {"copy": 1},
        "trains": sound | {"copy": 0, "bread5": 0, "elsewhere": 1},
        "bread": qrels["bread"] | {"bread5": 1},
    }
    assert [row[0] for row in report["changes"].rows] == ["bread5", "copy", "void"]
    assert "elsewhere" in report.notes[0]


def test_one_topic_is_checked_against_its_non_relevant_documents(examine, stories):
    texts, _ = stories
    truth = {docno: int(docno.startswith("birds")) for docno in texts if not docno.startswith("bread")}
    report, cleaned = examine(texts, {"birds": truth | {"birds1": 0, "trains1": 1}})
    assert {(row[0], row[4]) for row in report["wrong-labels"].rows} == {
        ("birds1", "birds"),
        ("trains1", "no class"),
    }
    assert cleaned == {"birds": truth}


def test_classes_overlap_by_shared_documents_or_by_their_words(examine, stories):
    texts, qrels = stories
    qrels["waders"] = {f"birds{n}": qrels["birds"].pop(f"birds{n}") for n in range(6)}
    qrels["rye"] = {"bread0": 1, "bread1": 1}
    pairs = {(row[0], row[2]): row[4:6] for row in examine(texts, qrels)[0]["overlaps"].rows}
    assert pairs == {("birds", "waders"): [0, 0], ("bread", "rye"): [2, 1]}


def test_labels_that_nothing_can_learn_are_not_doubted(examine, stories):
    texts, _ = stories
    qrels = {f"t{part}": dict.fromkeys(list(texts)[part::3], 1) for part in range(3)}
    report, cleaned = examine(texts, qrels)
    assert (report["wrong-labels"].rows, cleaned) == ([], qrels)
    [summary] = report["summary"].rows
    assert summary[report["summary"].header.index("probable wrong labels")] == "not checked"
    assert report.notes[0].startswith("Not checked") and report.notes[0].endswith(": t0, t1, t2.")


def test_the_legend_has_the_sizes_of_the_classes_and_a_small_class_is_named_as_unchecked(examine, stories):
    texts, qrels = stories
    qrels |= {"rye": {"bread0": 1, "bread1": 1}, "outdoors": qrels["birds"] | qrels["trains"]}
    report, _ = examine(texts, qrels)
    legend = [trace["name"] for trace in report["projection"].plot.traces]
    assert legend == ["outdoors (24)", "birds (12)", "bread (12)", "trains (12)", "rye (2)"]
    assert report["wrong-labels"].caption.endswith("to learn: rye.")
    assert not report["wrong-labels"].skipped


@pytest.mark.parametrize("texts", [{"a": "heron"}, {"a": "the"}, {"a": "heron", "b": "heron"}])
def test_the_smallest_sets_have_a_page_and_no_class_loses_its_last_example(examine, texts, tmp_path):
    qrels = {docno.upper(): {docno: 1} for docno in texts}
    report, cleaned = examine(texts, qrels)
    report.write(tmp_path / "page.html")
    assert np.isfinite([row[3:] for row in report["projection"].rows]).all()
    assert all(cleaned[docno.upper()][docno] == 1 for docno in texts)


def test_qrels_of_another_collection_are_refused(examine):
    with pytest.raises(InputError, match="holds none of the relevant examples"):
        examine({"a": "heron"}, {"birds": {"b": 1}})


@given(st.integers(0, 1000), st.sampled_from([0.5, 0.8, 0.95]))
def test_skipping_common_terms_loses_no_near_duplicate(seed, overlap):
    random = np.random.default_rng(seed)
    counts = random.random((12, 30)) * (random.random((12, 30)) < np.linspace(0.9, 0.05, 30))
    counts = np.vstack([counts, counts * random.random(counts.shape) ** 0.3])
    vectors, classes = unit(csr_array(counts)), random.integers(3, size=24)
    close = ((vectors @ vectors.T).toarray() > overlap) & (classes[:, None] != classes)
    twins = near_duplicates(vectors, np.eye(3, dtype=bool)[classes], overlap)
    assert {row for pair in twins for row in (pair.first, pair.second)} == set(
        np.flatnonzero(close.any(axis=1))
    )


def test_the_command_writes_cleaned_qrels_and_never_over_its_input(trecqa, records, stories, tmp_path):
    texts, qrels = stories
    qrels["birds"]["bread5"] = qrels["bread"].pop("bread5")
    write_qrels(tmp_path / "given", qrels)
    command = "report", "classes", "--examples", "given", "-i", records(texts).path, "-o", "page.html"
    assert "would replace the input given" in trecqa(*command, "--clean", "./given", status=1).stderr
    assert trecqa(*command, "--clean", "clean", "--json")["summary"][0]["changes"] == 1
    assert read_qrels(tmp_path / "clean")["bread"]["bread5"] == 1
    assert read_qrels(tmp_path / "given") == qrels
