import numpy as np
import pytest

from trecqa.qa import fitted


@pytest.fixture(autouse=True)
def model(monkeypatch):
    monkeypatch.setitem(fitted.WEIGHTS, "trial", {"near": 2.0, "long": -1.0, "bias": 0.5})


def test_a_score_is_the_weighted_sum():
    assert fitted.score("trial", {"near": np.array([1, 3]), "long": np.array([0, 2])}).tolist() == [2.5, 4.5]


@pytest.mark.parametrize(("names", "odd"), [(["near", "long", "rare"], "rare"), (["near"], "long")])
def test_a_feature_without_a_weight_or_the_reverse_is_an_error(names, odd):
    with pytest.raises(KeyError, match=odd):
        fitted.score("trial", dict.fromkeys(names, np.ones(2)))
