"""The models' outputs for one question. A text is read once, however many looks ask for it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from trecqa.models import ranker, reader
from trecqa.models.names import Models

Input = TypeVar("Input", bound=Hashable)


class Opinions:
    def __init__(self, models: Models) -> None:
        self.models = models
        self._known: defaultdict[str, dict] = defaultdict(dict)  # by model, then by input

    def scores(self, name: str, prompt: str, texts: Sequence[str]) -> np.ndarray:
        model = ranker.load(name, self.models.device)
        return np.array(once(self._known[name], texts, lambda new: model.scores(prompt, new).tolist()))

    def guesses(self, prompt: str, passages: Sequence[tuple[str, int]]) -> list[list[reader.Guess]]:
        model = reader.load(self.models.reader, self.models.device)
        return once(self._known[self.models.reader], passages, lambda new: model.read(prompt, new))


def once(known: dict[Input, Any], inputs: Sequence[Input], run: Callable[[list[Input]], list]) -> list:
    """Each input's output. Only those that are not yet `known` are run, and then they are."""
    if new := [each for each in dict.fromkeys(inputs) if each not in known]:
        known.update(zip(new, run(new), strict=True))
    return [known[each] for each in inputs]
