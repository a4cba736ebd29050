"""Committing batches to the store and the index, a bounded number at a time."""

import time

import numpy as np
from sqlite_utils import Database

from trecqa.index import commits
from trecqa.index.segment import Entry
from trecqa.ingest.parsing import ParsedBatch
from trecqa.ingest.reconcile import Reconciler
from trecqa.ingest.survey import Survey
from trecqa.store import segments, tagged
from trecqa.text.runs import offsets
from trecqa.text.tokens import Tokens, join

_PATIENCE = 30  # seconds of slow reading after which what has been read is committed
_RECORD_WEIGHT = 50  # a record takes about the memory of this many tokens


class Committer:
    def __init__(self, survey: Survey, reconciler: Reconciler) -> None:
        self.survey, self.store, self.reconciler = survey, survey.store, reconciler
        self._reset()

    def add(self, batch: ParsedBatch) -> None:
        size = len(batch.tokens.ids) + _RECORD_WEIGHT * sum(len(part.records) for part in batch.parts)
        if self._size + size > commits.MAX_SEGMENT or time.monotonic() > self._deadline:
            self.commit()
        self._batches.append(batch)
        self._size += size
        for part in batch.parts:
            change = self.survey.changes[part.source]
            for reason in part.skipped:
                self.survey.fail(part.source, reason)
            if part.failure:
                self.survey.fail(part.source, part.failure, quietly=part.unsupported and not change.expected)

    def commit(self) -> None:
        batches = self._batches
        self._reset()
        parts = [part for batch in batches for part in batch.parts]
        failed = {part.source for part in parts if part.failure}
        if all(part.source in failed for part in parts):
            return
        entries: list[Entry] = []
        with self.store.writing() as db:
            kept = [self._hold(db, batch, failed, entries) for batch in batches]
            if entries:
                tokens = join(kept)
                words = np.diff(tokens.starts[offsets([entry.sentence_count + 1 for entry in entries])])
                words = np.maximum(words, 1)  # a document of bare marks must still count as waiting
                tagged.enqueue(db, dict(zip((entry.id for entry in entries), words.tolist(), strict=True)))
                commits.append(self.store, db, entries, tokens)
            segments.new_commit(db)

    def _hold(self, db: Database, batch: ParsedBatch, failed: set[str], entries: list[Entry]) -> Tokens:
        """Enter a batch's records. Those that are new join the entries, and their tokens are given back."""
        is_new, spans = [], []
        for part in batch.parts:
            change = self.survey.changes[part.source]
            for record in part.records:
                excluded = record.member and change.excluded.match(f"{part.source}/{record.member}")
                new = (
                    None
                    if part.source in failed or excluded
                    else self.reconciler.hold(db, part.source, record)
                )
                if new:
                    entries.append(Entry(*new, record.date, record.sentence_count))
                is_new.append(bool(new))
                spans.append(record.sentence_count + 1)
            if part.finished:
                self.reconciler.finish(db, part.source, change.stamp, part.skipped)
        return batch.tokens.keep(np.repeat(np.array(is_new, bool), np.array(spans, int)))

    def _reset(self) -> None:
        self._batches: list[ParsedBatch] = []
        self._size = 0
        self._deadline = time.monotonic() + _PATIENCE
