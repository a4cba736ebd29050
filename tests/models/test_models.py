import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import snapshot_download

from trecqa import ModelError
from trecqa.models import ranker, reader, tagger
from trecqa.models.cache import cached
from trecqa.models.checkpoint import DESCRIPTION, WEIGHTS
from trecqa.models.names import RANKER, READER, REVISIONS, SCOUT


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRECQA_CACHE", str(tmp_path / "cache"))


def test_an_interrupted_fetch_leaves_nothing_broken(cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("model", interrupted)
    assert [file.name for file in cached("model", lambda folder: (folder / "whole").touch()).iterdir()] == [
        "whole"
    ]


def test_of_several_that_race_one_fetches(cache):
    made = []

    def make(folder):
        made.append(folder)
        time.sleep(0.2)
        (folder / "whole").touch()

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(lambda _: (cached("model", make) / "whole").exists(), range(4)))
    assert len(made) == 1


def test_a_model_in_a_folder_scores_as_the_named_one(monkeypatch, tmp_path):
    passages = ["Paris is the capital of France.", "Otters swim."]
    expected = ranker.load(RANKER, "cpu").scores("capital of France", passages)
    assert expected[0] > 5 > -5 > expected[1]
    folder = snapshot_download(RANKER, revision=REVISIONS[RANKER], allow_patterns=[*DESCRIPTION, WEIGHTS])
    monkeypatch.setenv("TRECQA_CACHE", str(tmp_path))
    assert ranker.Ranker(folder, "cpu").scores("capital of France", passages) == pytest.approx(expected)


def test_the_reader_skips_what_is_only_context():
    passage = "Tom Hale: The dam was designed by Mara Voss."
    [guesses] = reader.load(READER, "cpu").read("Who designed the dam?", [(passage, 10)])
    assert passage[guesses[0].start : guesses[0].end] == "Mara Voss"
    assert all(guess.start >= 10 for guess in guesses)


def test_wrong_models_are_named(tmp_path):
    with pytest.raises(ModelError, match="another job"):
        reader.load(RANKER, "cpu").read("Who?", [("Voss.", 0)])
    with pytest.raises(ModelError, match=r"lacks config\.json"):
        ranker.load(str(tmp_path), "cpu")
    with pytest.raises(ModelError, match="abacus"):
        ranker.load(RANKER, "abacus")
    with pytest.raises(ModelError, match="no_such_pipeline"):
        tagger.tag("no_such_pipeline", ["Voss."])


def test_offline_the_error_says_what_to_fetch(trecqa, tmp_path, monkeypatch, examples):
    for name, value in {
        "TRECQA_CACHE": tmp_path / "a",
        "HF_HOME": tmp_path / "b",
        "HF_HUB_OFFLINE": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    last = trecqa("ask", "Who discovered penicillin?", "-i", examples.path, status=1).stderr.splitlines()[-1]
    assert SCOUT in last
    assert "trecqa models" in last
