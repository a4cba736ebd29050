"""The batch classifier over the classes of a labelled table: how well it does, and what it says of new rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from trecqa import progress
from trecqa.filtering.method import Method, Training
from trecqa.filtering.methods import registry
from trecqa.filtering.vectoriser import CHUNK, Text, Vectoriser
from trecqa.filtering.vectors import Chunk
from trecqa.readers.document import Document
from trecqa.store.topics import KeptText
from trecqa.topics.learning import analysed
from trecqa.topics.records import ClassFigures, Validation
from trecqa.trec.filter_measures import Outcome

FOLDS = 5

Choice = dict[str, float]  # a row's topics, likeliest first, and their probabilities


class Classes:
    """An example of one class counts against each class that it is not an example of."""

    def __init__(
        self, folder: Path, examples: Mapping[str, Sequence[KeptText]], exclusive: bool, device: str
    ) -> None:
        self._names, self._exclusive = list(examples), exclusive
        self._settings = registry.settings_of("default", {})
        self._vectoriser = Vectoriser(self._settings.representation(), device)
        # In order of their digests, so that nothing depends on how the file was sorted.
        texts = dict(
            sorted({example.digest: example for some in examples.values() for example in some}.items())
        )
        rows = {digest: row for row, digest in enumerate(texts)}
        self._truth = np.zeros((len(examples), len(texts)), dtype=bool)  # classes by rows
        for place, some in enumerate(examples.values()):
            self._truth[place, [rows[example.digest] for example in some]] = True
        self._documents, self._words = self._vectoriser.training(
            analysed(self._vectoriser, folder, list(texts.values())), [Text(name, "") for name in examples]
        )

    def __len__(self) -> int:
        return len(self._documents)

    def validate(self) -> Validation:
        """Each fold has its share of each class. A text that is in the table twice counts once."""
        count = min(FOLDS, len(self))
        folds = np.argsort(np.argsort(self._truth.argmax(axis=0), kind="stable")) % count
        said = np.zeros_like(self._truth)
        with progress.task("Cross-validating", count, "folds") as advance:
            for fold in range(count):
                held_out = np.flatnonzero(folds == fold)
                choices = self._choices(self._trained(np.flatnonzero(folds != fold)), self._part(held_out))
                said[:, held_out] = np.transpose([[name in c for name in self._names] for c in choices])
                advance(1)
        counts = np.array([said & self._truth, said & ~self._truth, self._truth]).sum(axis=2)
        outcomes = [Outcome(*column) for column in counts.T.tolist()]
        return Validation(
            count,
            accuracy=float((said == self._truth).all(axis=0).mean()),
            micro_f1=Outcome(*counts.sum(axis=1).tolist()).f(1),
            macro_f1=sum(outcome.f(1) for outcome in outcomes) / len(outcomes),
            classes=[
                ClassFigures(name, o.relevant, o.precision(), o.recall(), o.f(1))
                for name, o in zip(self._names, outcomes, strict=True)
            ],
        )

    def classify(self, documents: Sequence[Document]) -> list[Choice]:
        method = self._trained(np.arange(len(self)))
        choices: list[Choice] = []
        with progress.task("Classifying", len(documents), "rows") as advance:
            for start in range(0, len(documents), CHUNK):
                texts = [
                    Text("", document.text, document.title) for document in documents[start : start + CHUNK]
                ]
                chunk = self._vectoriser.chunk(
                    self._vectoriser.unstored(texts), start + np.arange(len(texts))
                )
                choices += self._choices(method, chunk)
                advance(len(texts))
        return choices

    def _trained(self, rows: np.ndarray) -> Method:
        labels = np.where(self._truth[:, rows], 1, -1).astype(np.int8)
        return registry.start(
            Training("batch", self._names, self._words, self._part(rows), labels), self._settings
        )

    def _part(self, rows: np.ndarray) -> Chunk:
        whole = self._documents
        return replace(
            whole,
            docnos=[whole.docnos[row] for row in rows],
            days=[None] * len(rows),
            positions=whole.positions[rows],
            counts=whole.counts[rows],
            names=lambda row: whole.names(rows[row]),
            embeddings=whole.embeddings[rows],
        )

    def _choices(self, method: Method, chunk: Chunk) -> Iterator[Choice]:
        method.read(chunk)
        for row, scores in enumerate(method.scores.T):
            if self._exclusive:
                yield {self._names[scores.argmax()]: float(scores.max() / scores.sum())}
            else:
                chosen = sorted(method.decide(row), key=(-scores).__getitem__)
                yield {self._names[place]: float(scores[place]) for place in chosen}
