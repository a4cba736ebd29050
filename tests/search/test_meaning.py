import json
import random
import string
import subprocess
import sys

import pytest

from trecqa.index.passages import SentenceGroups
from trecqa.search.meaning import Meaning

FILES = {
    "town.md": "# Town\n\n## Roads\n\nThe bridge was painted in May.\n\n"
    "## Hospital\n\nTwo physicians examined the patient. They prescribed rest.\n",
    "ward.txt": "The physicians at the clinic treated the wounded all night.",
    "garage.txt": "She bought a new automobile last week.",
    "river.txt": "The river rose after the storm and flooded the lower fields.",
    "bank.txt": "Quarterly revenue grew by four percent.",
    "note.txt": "Notes",
}


@pytest.fixture
def town(build):
    collection = build(FILES)
    collection.embed()
    return collection


def names(results):
    return [hit.docno.removeprefix("docs/") for hit in results.hits]


@pytest.mark.parametrize("options", [{}, {"expand": True}, {"rerank": True}])
def test_a_word_finds_its_synonym(town, options):
    found = town.search("doctors", **options)
    assert (set(names(found)), found.meaning) == ({"town.md", "ward.txt"}, True)
    assert names(town.search("car", **options)) == ["garage.txt"]


def test_a_hit_by_meaning_alone_says_so_and_shows_its_nearest_passage(town):
    found = town.search("doctors treated", explain=True)
    worded, meant = found.hits
    assert (names(found), found.total) == (["ward.txt", "town.md"], 1)
    assert (worded.by_meaning, meant.by_meaning) == (False, True)
    assert (meant.section[-1], meant.highlights) == ("Hospital", [])
    assert meant.snippet.startswith("Two physicians examined the patient.")
    assert (list(worded.explanation), list(meant.explanation)) == (["treat", "meaning:"], ["meaning:"])
    assert sum(worded.explanation.values()) == pytest.approx(worded.score)


def test_meaning_orders_what_matches_equally_by_words(build):
    collection = build({"a.txt": "The bank raised its rates.", "b.txt": "The bank of muddy reeds."})
    collection.embed()
    assert names(collection.search("river bank", meaning=False)) == ["a.txt", "b.txt"]
    assert names(collection.search("river bank")) == ["b.txt", "a.txt"]


def test_nonsense_matches_nothing(town, examples):
    chance = random.Random(1)
    letters = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 10))) for _ in range(30)]
    queries = [*letters, "zzyzx", "zzzzqqq", "blorft snarg", "фывапролд", "医生", "12345", "???", "xylophone"]
    for collection in (town, examples):
        for expand in (False, True):
            assert collection.rank(queries, expand=expand) == [[]] * len(queries)
        assert collection.rank(["mortgage", "divorce lawyer", "shoes"]) == [[]] * 3


def test_the_examples_are_found_by_words_that_they_lack(examples):
    wanted = {"immunisation": "smallpox.md", "spaceship": "voyager.md", "medicine": "penicillin.md"}
    for query, name in wanted.items():
        assert f"articles/{name}" in dict(examples.rank([query], 3)[0])
    assert "articles/first-heart-transplant.txt" in dict(examples.rank(["physicians"])[0])


def test_a_fresh_document_is_found_by_its_words_and_switches_nothing_off(town, build):
    build({"new.txt": "Doctors went on strike."})
    found = town.search("doctors")
    assert (names(found)[0], len(found.hits), found.meaning) == ("new.txt", 3, True)
    assert set(names(town.search("doctors", expand=True))) == set(names(found))
    build({f"{n}.txt": f"Otter {n}." for n in range(6)})
    found = town.search("doctors")
    assert (names(found), found.meaning) == (["new.txt"], False)


def test_meaning_finds_nothing_removed_or_filtered_out(town, tmp_path):
    for expand in (False, True):
        assert names(town.search("doctors", sources=["*.md"], expand=expand)) == ["town.md"]
    town.remove(tmp_path / "docs" / "ward.txt")
    assert names(town.search("doctors")) == ["town.md"]


@pytest.mark.parametrize("expand", [False, True])
def test_scores_do_not_depend_on_how_a_collection_was_built(town, build, tmp_path, expand):
    queries = ["doctors treated", "flood"]
    expected = town.rank(queries, expand=expand)
    assert expected[0] == [(hit.docno, hit.score) for hit in town.search(queries[0], expand=expand).hits]
    for file in (tmp_path / "docs").iterdir():
        file.unlink()
    for name, text in [("ward.txt", "A surgeon."), *reversed(FILES.items())]:
        (stepwise := build({name: text}, "stepwise")).embed()
    assert stepwise.rank(queries, expand=expand) == expected


def test_the_nearest_passage_has_the_highest_cosine(town):
    with town.snapshot() as snapshot:
        near = Meaning.of(snapshot, "cpu").near("a car")
        passage = near.embeddable.units[near.cosines.argmax()]
        [nearest] = snapshot.sentences(SentenceGroups.of(snapshot.index, "passages").first_spans[[passage]])
    assert nearest.raw == FILES["garage.txt"]


def test_exact_searches_load_no_model(town):
    script = f"""import json, sys, trecqa
c = trecqa.Collection({str(town.path)!r})
found = [
    c.search("river AND storm"), c.search('"lower fields"'), c.search("river", meaning=False),
    c.search("river", weighting="bm25"), c.similar("docs/river.txt"), c.sentences("river", fields=False),
]
c.index(defer_tags=True), c.status()
print(json.dumps([[results.meaning for results in found], "ctranslate2" in sys.modules]))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert json.loads(done.stdout) == [[False] * 6, False]


def test_words_do_without_a_model_that_cannot_be_fetched(town, trecqa, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for cache in ["TRECQA_CACHE", "HF_HUB_CACHE"]:
        monkeypatch.setenv(cache, str(tmp_path / "empty"))
    found = trecqa("search", "river", "-i", town.path, "--json")
    assert (len(found["hits"]), found["meaning"]) == (1, False)
