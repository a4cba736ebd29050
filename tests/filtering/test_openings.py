from unittest import mock

import numpy as np
import pytest

from trecqa.collection import Collection
from trecqa.filtering.default_settings import DefaultSettings
from trecqa.filtering.openings import cached
from trecqa.filtering.vectoriser import Text, Vectoriser
from trecqa.models import embedder
from trecqa.store.embeddings import forget_embeddings

ONE, TWO, THREE = "1" * 32, "2" * 32, "3" * 32
TEXTS = {ONE: "A heron stands in the marsh.", TWO: "A wading bird waits.", THREE: "Taxes rise."}


@pytest.fixture
def embedded():
    """Ask a folder for some vectors, and give the texts that the model had to read."""
    model = embedder.load("cpu")

    def ask(folder, texts):
        with mock.patch.object(model, "embed", wraps=model.embed) as embed:
            found = cached(folder, texts, "cpu")
        assert np.array([found[key] for key in texts]) == pytest.approx(
            model.embed([*texts.values()]), abs=2e-3
        )
        return embed.call_args.args[0]

    return ask


def test_each_text_is_embedded_once_until_it_is_forgotten(embedded, tmp_path):
    assert embedded(tmp_path, {THREE: TEXTS[THREE]}) == [TEXTS[THREE]]
    assert embedded(tmp_path, TEXTS) == [TEXTS[ONE], TEXTS[TWO]]
    forget_embeddings(tmp_path, [ONE, TWO])
    assert embedded(tmp_path, TEXTS) == [TEXTS[THREE]]


def test_a_file_that_cannot_be_used_only_costs_time(embedded, tmp_path):
    (tmp_path / "embeddings.db").write_text("not a database" * 100)
    for folder in (tmp_path, tmp_path / "nowhere to write"):
        assert embedded(folder, TEXTS) == embedded(folder, TEXTS) == list(TEXTS.values())
    forget_embeddings(tmp_path, TEXTS)
    assert not (tmp_path / "embeddings.db").exists()


def test_a_loose_copy_reads_as_the_stored_document(world):
    vectoriser = Vectoriser(DefaultSettings().representation())
    with Collection(world.train).snapshot() as snapshot:
        stored, _ = vectoriser.training(vectoriser.stored(snapshot, snapshot.stream_order()), [Text("t", "")])
    copies = vectoriser.unstored([Text(r["id"], r["text"], r["title"]) for r in world.records[:80]])
    loose = vectoriser.chunk(copies, stored.positions)
    assert (loose.counts != stored.counts).nnz == 0
    assert stored.counts.sum(axis=1).tolist() == [3 + 12] * 80
    assert np.array_equal(loose.embeddings, stored.embeddings)
