"""Committing batches to the store and the index. Each file goes into one commit, whole or not at all."""

import pickle
import tempfile
import time
from collections.abc import Iterator
from copy import deepcopy
from itertools import compress
from typing import IO

import numpy as np
from sqlite_utils import Database

from trecqa.index import commits
from trecqa.index.segment import NewDocument
from trecqa.ingest.parsing import ParsedBatch
from trecqa.ingest.reconcile import Reconciler, is_in
from trecqa.ingest.survey import Survey
from trecqa.store import segments, tagged
from trecqa.store.records import Record
from trecqa.text.runs import offsets
from trecqa.text.tokens import Tokens, join

_COMMIT_SECONDS = 30  # seconds of slow reading after which what has been read is committed
_RECORD_WEIGHT = 50  # a record takes about the memory of this many tokens
_FIELD_CHARACTERS = 4  # as many of a field take the memory of a token


class Committer:
    """Holds a segment's worth of batches in memory. More of one file waits on the disk until its end is read."""

    def __init__(self, survey: Survey, reconciler: Reconciler) -> None:
        self.survey, self.store, self.reconciler = survey, survey.store, reconciler
        self._unfinished: set[str] = set()
        self._reset()

    def _reset(self) -> None:
        self._batches: list[ParsedBatch] = []
        self._finished: dict[str, set[str]] = {}  # each source that was read to its end, with its bad members
        self._spool: IO[bytes] | None = None
        self._size = self._spooled = 0
        self._deadline = time.monotonic() + _COMMIT_SECONDS

    def add(self, batch: ParsedBatch) -> None:
        size = len(batch.tokens.ids) + sum(_weight(record) for part in batch.parts for record in part.records)
        full = self._size + size > commits.MAX_SEGMENT
        if not self._unfinished and (full or self._spooled or time.monotonic() > self._deadline):
            self.commit()
        elif full:
            self._spool_batches()
        self._batches.append(batch)
        self._size += size
        for part in batch.parts:
            if part.ended:
                self._unfinished.discard(part.source)
            else:
                self._unfinished.add(part.source)
            for reason in part.problems:
                self.survey.fail(part.source, reason)
            if part.finished:
                self._finished[part.source] = part.bad_members
            if part.failure:
                quietly = part.unsupported and not self.survey.changes[part.source].expected
                self.survey.fail(part.source, part.failure, quietly)

    def commit(self) -> None:
        try:
            if self._finished and self._spool:
                self._spool_batches()
                self.reconciler = self.store.write_at_length(
                    lambda db: self._apply(db, deepcopy(self.reconciler))
                )
            elif self._finished:
                with self.store.writing() as db:
                    self._apply(db, self.reconciler)
        finally:
            if self._spool:
                self._spool.close()
            self._reset()

    def _apply(self, db: Database, reconciler: Reconciler) -> Reconciler:
        for batches in self._segments():
            entries: list[NewDocument] = []
            kept = [self._hold(db, reconciler, batch, entries) for batch in batches]
            batches.clear()
            stays = np.array([entry.id not in reconciler.superseded for entry in entries], bool)
            if stays.any():
                tokens = join(kept).keep(np.repeat(stays, [entry.sentence_count + 1 for entry in entries]))
                entries = list(compress(entries, stays))
                words = np.diff(tokens.starts[offsets([entry.sentence_count + 1 for entry in entries])])
                words = np.maximum(words, 1)  # a document of bare marks must still count as waiting
                tagged.enqueue(db, dict(zip((entry.id for entry in entries), words.tolist(), strict=True)))
                commits.append(self.store, db, entries, tokens)
        segments.new_commit(db)
        return reconciler

    def _hold(
        self, db: Database, reconciler: Reconciler, batch: ParsedBatch, entries: list[NewDocument]
    ) -> Tokens:
        """Enter a batch's records. Those that are new join the entries, and their tokens are given back."""
        is_new, spans = [], []
        for part in batch.parts:
            change = self.survey.changes[part.source]
            for record in part.records:
                is_wanted = self._is_wanted(part.source, record.member)
                new = reconciler.hold(db, part.source, change.stamp, record) if is_wanted else None
                if new:
                    entries.append(
                        NewDocument(
                            *new,
                            record.date,
                            record.sentence_count,
                            record.path,
                            record.structure,
                            record.fields,
                        )
                    )
                is_new.append(bool(new))
                spans.append(record.sentence_count + 1)
            if part.finished:
                reconciler.finish(db, part.source, change.stamp, self._finished[part.source])
        return batch.tokens.keep(np.repeat(np.array(is_new, bool), np.array(spans, int)))

    def _is_wanted(self, source: str, member: str) -> bool:
        """Nothing is taken from a file, or from a member of an archive, that failed further on."""
        if source not in self._finished:
            return False
        if not member:
            return True
        excluded = any(globs.match(f"{source}/{member}") for globs in self.survey.changes[source].excluded)
        return not (excluded or is_in(member, self._finished[source]))

    def _spool_batches(self) -> None:
        # It has no name, so nothing else can read or change it, and a kill leaves nothing behind.
        self._spool = self._spool or tempfile.TemporaryFile(dir=self.store.folder)  # noqa: SIM115
        pickle.dump(self._batches, self._spool, pickle.HIGHEST_PROTOCOL)
        self._batches, self._size, self._spooled = [], 0, self._spooled + 1

    def _segments(self) -> Iterator[list[ParsedBatch]]:
        if self._spool:
            self._spool.seek(0)
            yield from (pickle.load(self._spool) for _ in range(self._spooled))
        yield self._batches


def _weight(record: Record) -> int:
    return _RECORD_WEIGHT + (len(record.extras) // _FIELD_CHARACTERS if record.fields else 0)
