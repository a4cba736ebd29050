import numpy as np
import pytest

from trecqa.collection import Collection
from trecqa.filtering.game import DefaultSettings
from trecqa.filtering.reading import Text, Vectoriser
from trecqa.models.embedder import Embedder
from trecqa.store.embeddings import FILE_NAME, forget_embeddings, remembered

TEXTS = {
    "one": "A heron stands in the marsh.",
    "two": "A wading bird waits in the wetland.",
    "three": "Taxes rise.",
}


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture
def embedded(embedder):
    """Ask a folder for some embeddings, and give the texts that the model had to see."""

    def ask(folder, texts):
        seen = []
        found = remembered(folder, texts, lambda missing: seen.extend(missing) or embedder.embed(missing))
        assert np.array([found[key] for key in texts]) == pytest.approx(
            embedder.embed([*texts.values()]), abs=1e-3
        )
        return seen

    return ask


def test_like_meanings_lie_close(embedder):
    heron, bird, taxes = embedder.embed(list(TEXTS.values()))
    assert heron @ heron == pytest.approx(1)
    assert heron @ bird > 0.4 > 0.2 > heron @ taxes


def test_an_embedding_does_not_depend_on_its_company(embedder):
    texts = [*TEXTS.values(), "A swan sleeps in the reeds.", "", "long " * 5000, "longer " * 5000]
    assert np.array_equal(embedder.embed(texts), np.concatenate([embedder.embed([text]) for text in texts]))


def test_each_text_is_embedded_once_until_it_is_forgotten(embedded, tmp_path):
    assert embedded(tmp_path, {"one": TEXTS["one"]}) == [TEXTS["one"]]
    assert embedded(tmp_path, TEXTS) == [TEXTS["two"], TEXTS["three"]]
    forget_embeddings(tmp_path, ["one", "two"])
    assert b"three" not in (tmp_path / FILE_NAME).read_bytes()
    assert embedded(tmp_path, TEXTS) == [TEXTS["three"]]


def test_a_file_that_cannot_be_used_only_costs_time(embedded, tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database" * 100)
    for folder in (tmp_path, tmp_path / "nowhere to write"):
        assert embedded(folder, TEXTS) == embedded(folder, TEXTS) == list(TEXTS.values())
    forget_embeddings(tmp_path, TEXTS)
    assert not (tmp_path / FILE_NAME).exists()


def test_a_loose_copy_reads_as_the_stored_document(world):
    vectoriser = Vectoriser(DefaultSettings().representation())
    with Collection(world.train).snapshot() as snapshot:
        stored, _ = vectoriser.training(vectoriser.stored(snapshot, snapshot.stream_order()), [Text("t", "")])
    copies = vectoriser.loose([Text(r["id"], r["text"], r["title"]) for r in world.records[:80]])
    loose = vectoriser.chunk(copies, stored.positions)
    assert (loose.counts != stored.counts).nnz == 0
    assert stored.counts.sum(axis=1).tolist() == [3 + 12] * 80
    assert np.array_equal(loose.embeddings, stored.embeddings)
