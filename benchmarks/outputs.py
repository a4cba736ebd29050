"""Every fold of a fit meets mostly the same texts, so each is given to a model once."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import astuple

import numpy as np

from trecqa.models import ranker, reader


def remember_outputs(file: str) -> None:
    db = sqlite3.connect(file, timeout=60, check_same_thread=False)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;")
    db.execute("CREATE TABLE IF NOT EXISTS outputs (input BLOB PRIMARY KEY, output TEXT) WITHOUT ROWID")

    def remembered(model: str, question: str, inputs: Sequence, run: Callable[[list], list]) -> list:
        keys = [hashlib.md5(repr((model, question, each)).encode()).digest() for each in inputs]
        rows = db.execute(f"SELECT * FROM outputs WHERE input IN ({','.join('?' * len(keys))})", keys)
        known = {key: json.loads(output) for key, output in rows}
        if new := {key: each for key, each in zip(keys, inputs, strict=True) if key not in known}:
            known.update(zip(new, run(list(new.values())), strict=True))
            with db:
                db.executemany(
                    "REPLACE INTO outputs VALUES (?, ?)", [(key, json.dumps(known[key])) for key in new]
                )
        return [known[key] for key in keys]

    scores, read = ranker.Ranker.scores, reader.Reader.read

    def known_scores(self: ranker.Ranker, query: str, passages: Sequence[str]) -> np.ndarray:
        return np.array(
            remembered(self._encoder.name, query, passages, lambda new: scores(self, query, new).tolist())
        )

    def known_guesses(
        self: reader.Reader, question: str, passages: Sequence[str], skip: Sequence[int]
    ) -> list:
        def run(new: list) -> list:
            return [list(map(astuple, some)) for some in read(self, question, *zip(*new, strict=True))]

        found = remembered(self._encoder.name, question, list(zip(passages, skip, strict=True)), run)
        return [[reader.Guess(*guess) for guess in some] for some in found]

    ranker.Ranker.scores, reader.Reader.read = known_scores, known_guesses
