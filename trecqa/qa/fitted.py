"""The linear models that weigh features. `benchmarks/fit_answers.py` fits them and writes weights.json."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

Features = Mapping[str, np.ndarray]
Item = TypeVar("Item")

FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(FILE.read_bytes())


def score(model: str, features: Features) -> np.ndarray:
    weights = WEIGHTS[model]
    if odd := features.keys() ^ weights.keys() - {"bias"}:
        raise KeyError(
            f"the {model} weights and their features differ in {', '.join(sorted(odd))}; fit them again"
        )
    total = np.full(len(next(iter(features.values()))), weights.get("bias", 0.0))
    for name, values in features.items():
        total += weights[name] * values
    return total


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")


def sort(items: Sequence[Item], features: Features, scores: np.ndarray) -> tuple[list[Item], Features]:
    """Some items and their features, best first."""
    order = best_first(scores)
    return [items[i] for i in order], select(features, order)


def select(features: Features, places: np.ndarray) -> dict[str, np.ndarray]:
    return {name: values[places] for name, values in features.items()}


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(scores / 2)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()
