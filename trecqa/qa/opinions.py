"""The models' outputs for one question. A text is read once, however many looks ask for it."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from trecqa.models import ranker, reader
from trecqa.models.names import Models


class Opinions:
    def __init__(self, models: Models) -> None:
        self.models = models
        self._known: dict[tuple[str, Hashable], Any] = {}

    def scores(self, name: str, prompt: str, texts: Sequence[str]) -> np.ndarray:
        model = ranker.load(name, self.models.device)
        return np.array(self._once(name, texts, lambda new: model.scores(prompt, new).tolist()))

    def guesses(self, prompt: str, passages: Sequence[tuple[str, int]]) -> list[list[reader.Guess]]:
        """Each passage comes with the number of its first characters that are only context."""
        model = reader.load(self.models.reader, self.models.device)
        return self._once(
            self.models.reader, passages, lambda new: model.read(prompt, *zip(*new, strict=True))
        )

    def _once(self, name: str, inputs: Sequence[Hashable], run: Callable[[list], list]) -> list:
        if new := [each for each in dict.fromkeys(inputs) if (name, each) not in self._known]:
            self._known.update(((name, each), output) for each, output in zip(new, run(new), strict=True))
        return [self._known[name, each] for each in inputs]
