import numpy as np
import pytest

from trecqa.models import embedder

TEXTS = ["A heron stands in the marsh.", "A wading bird waits in the wetland.", "Taxes rise."]


@pytest.fixture
def model():
    return embedder.load("cpu")


def test_like_meanings_lie_close(model):
    heron, bird, taxes = model.embed(TEXTS)
    assert heron @ heron == pytest.approx(1)
    assert heron @ bird > 0.4 > 0.2 > heron @ taxes


def test_an_embedding_does_not_depend_on_its_company(model):
    texts = [*TEXTS, "A swan sleeps in the reeds.", "", "long " * 5000, "longer " * 5000]
    assert np.array_equal(model.embed(texts), np.concatenate([model.embed([text]) for text in texts]))


def test_bytes_keep_a_cosine_to_the_second_decimal(model):
    exact, rounded = model.embed(TEXTS), embedder.vectors(TEXTS, "cpu") / embedder.SCALE
    assert rounded @ rounded.T == pytest.approx(exact @ exact.T, abs=0.005)


def test_an_opening_is_128_tokens_with_the_two_that_the_model_adds(model):
    assert model.openings(["one\n two", "reed " * 126, "reed " * 125 + "antibiotic reed"]) == [
        "one two",
        " ".join(["reed"] * 126),
        "reed " * 125 + "anti",
    ]
