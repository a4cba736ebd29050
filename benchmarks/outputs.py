"""Every fold of a fit meets mostly the same texts, so each is given to a model once."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import astuple

import numpy as np

from trecqa.models import ranker, reader
from trecqa.qa.opinions import once


def remember_outputs(file: str) -> None:
    db = sqlite3.connect(file, timeout=60, check_same_thread=False)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;")
    db.execute("CREATE TABLE IF NOT EXISTS outputs (input BLOB PRIMARY KEY, output TEXT) WITHOUT ROWID")

    def remembered(model: str, question: str, inputs: Sequence, run: Callable[[list], list]) -> list:
        by_key = {hashlib.md5(repr((model, question, each)).encode()).digest(): each for each in inputs}
        marks = ",".join("?" * len(by_key))
        rows = db.execute(f"SELECT * FROM outputs WHERE input IN ({marks})", list(by_key))
        stored = {by_key[key]: json.loads(output) for key, output in rows}
        outputs = once(known := dict(stored), inputs, run)
        with db:
            new = [(key, json.dumps(known[each])) for key, each in by_key.items() if each not in stored]
            db.executemany("REPLACE INTO outputs VALUES (?, ?)", new)
        return outputs

    scores, read = ranker.Ranker.scores, reader.Reader.read

    def known_scores(self: ranker.Ranker, query: str, passages: Sequence[str]) -> np.ndarray:
        return np.array(
            remembered(self._encoder.name, query, passages, lambda new: scores(self, query, new).tolist())
        )

    def known_guesses(self: reader.Reader, question: str, passages: Sequence[tuple[str, int]]) -> list:
        def run(new: list) -> list:
            return [list(map(astuple, some)) for some in read(self, question, new)]

        found = remembered(self._encoder.name, question, passages, run)
        return [[reader.Guess(*guess) for guess in some] for some in found]

    ranker.Ranker.scores, reader.Reader.read = known_scores, known_guesses
