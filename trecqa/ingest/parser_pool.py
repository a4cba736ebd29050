"""Reading files on every core, in processes that a parser can hang or crash without harming the rest."""

import contextlib
import os
import sys
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from trecqa.errors import InputError
from trecqa.ingest.parsing import ParsedBatch, Part, read_files
from trecqa.parallel import WORKER_ENVIRONMENT, cores, interrupts_deferred, serve_parent
from trecqa.readers.document import Columns
from trecqa.text.tokens import tokenize

MAX_SECONDS = 120  # without a sign of life from a parser; TRECQA_PARSE_SECONDS changes it
MAX_MEMORY = 4 << 30  # bytes a process, where the system can enforce it
_GROUP_BYTES = 2_000_000
_SMALL_JOB = 1_000_000  # bytes of plain text that take less time to read than a process takes to start
_HUGE = 50_000_000  # bytes of one text, which would be held four times over while it crossed a pipe


def read_all(
    sizes: Mapping[str, int], columns: Columns, named: Set[str] = frozenset()
) -> Generator[ParsedBatch, None, None]:
    """The batches of these files. Those that the user `named` may be text of any type."""
    from trecqa.readers.formats import is_plain

    plain = [path for path in sizes if is_plain(Path(path))]
    if len(plain) == len(sizes) and sum(sizes.values()) < _SMALL_JOB:
        here = plain
    else:
        # A worker gains nothing on one core, or for one huge text. Markdown's HTML may hang, so it needs one.
        here = [path for path in plain if not path.lower().endswith(".md")]
        if len(here) < len(sizes) or cores() > 1:
            here = [path for path in here if sizes[path] > _HUGE and not path.lower().endswith(".jsonl")]
    taken = set(here)
    if elsewhere := {path: size for path, size in sizes.items() if path not in taken}:
        yield from _read_in_workers(elsewhere, columns, named)
    if here:
        yield from read_files(here, columns, named)


def _read_in_workers(sizes: Mapping[str, int], columns: Columns, named: Set[str]) -> Iterator[ParsedBatch]:
    groups = _groups(sizes)
    workers = deque(_Worker(columns, named) for _ in range(min(cores(), len(groups))))
    try:
        for worker in workers:
            worker.give(groups.popleft())
        while workers:
            batch = workers[0].receive()
            if not workers[0].unread:
                if groups:
                    workers[0].give(groups.popleft())
                    workers.rotate(-1)
                else:
                    workers.popleft().stop()
            yield batch
    finally:
        for worker in workers:
            worker.stop()


def _timeout() -> int:
    given = os.environ.get("TRECQA_PARSE_SECONDS") or str(MAX_SECONDS)
    if not given.isdecimal():
        raise InputError(f"TRECQA_PARSE_SECONDS must be a whole number, not {given!r}")
    return int(given)


def _groups(sizes: Mapping[str, int]) -> deque[list[str]]:
    """Runs of files of about equal size, as many as keep every core busy to the end."""
    total = sum(sizes.values())
    rounds = total // (_GROUP_BYTES * cores()) + 1
    share = (total + 1) / (rounds * cores())
    groups: dict[float, list[str]] = {}
    before = 0
    for path, size in sizes.items():
        groups.setdefault(before // share, []).append(path)
        before += size
    return deque(groups.values())


class _Worker:
    jobs: Any
    results: Any

    def __init__(self, columns: Columns, named: Set[str]) -> None:
        self.columns, self.named = columns, named
        self.unread: list[str] = []
        self._start()

    def give(self, paths: list[str]) -> None:
        self.unread, self.unbegun, self.reading = paths, iter(paths), ""
        with contextlib.suppress(OSError):  # `receive` deals with a process that has died
            self.jobs.send((paths, self.named & set(paths)))

    def receive(self) -> ParsedBatch:
        seconds = _timeout()
        try:
            while self.results.poll(seconds):
                if batch := self.results.recv():
                    ended = {part.source for part in batch.parts if part.ended}
                    self.unread = [path for path in self.unread if path not in ended]
                    return batch
                self.reading = next(self.unbegun)  # it sends None as it begins each file
            reason = f"its parser gave no result in {seconds:g} seconds"
        except (EOFError, OSError):
            reason = "its parser crashed"
        culprit = self.reading if self.reading in self.unread else self.unread[0]
        self.stop()
        self._start()
        if others := [path for path in self.unread if path != culprit]:
            self.give(others)
        self.unread = others
        return ParsedBatch([Part(culprit, failure=reason)], tokenize([]))

    def stop(self) -> None:
        self.process.terminate()
        self.jobs.close()
        self.results.close()
        self.process.join()

    def _start(self) -> None:
        # Unlike the standard library's, loky's processes do not run the user's script again.
        from loky.backend import get_context

        context = get_context("loky")
        # A two-way pipe is a socket, which holds under 300 messages. A worker would stall there until its turn.
        (jobs, self.jobs), (self.results, results) = context.Pipe(False), context.Pipe(False)
        self.process = context.Process(
            target=_serve,
            args=(jobs, results, self.columns, os.getpid()),
            env=WORKER_ENVIRONMENT,
            daemon=True,
        )
        with interrupts_deferred():
            self.process.start()
        jobs.close()
        results.close()


def _serve(jobs: Any, results: Any, columns: Columns, parent: int) -> None:
    serve_parent(parent)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # a parser's complaints could hold a document's text
    with contextlib.suppress(EOFError, OSError):
        while True:
            paths, named = jobs.recv()
            for batch in read_files(paths, columns, named, announce=lambda: results.send(None)):
                results.send(batch)
