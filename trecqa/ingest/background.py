"""Keeping a collection embedded for as long as a server runs."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

from trecqa.errors import CollectionError, TrecqaError
from trecqa.ingest import embedding
from trecqa.parallel import separate_processes
from trecqa.store import segments
from trecqa.store.database import Store

_NICENESS = 19
_COMMIT_POLL = 1.0  # seconds between looks for a new commit
_STOP_POLL = 0.1  # seconds between looks for a request to stop


@contextmanager
def embedding_meanwhile(store: Store, device: str, failed: Callable[[str], object]) -> Iterator[None]:
    """`failed` is told why the work stopped. It starts again with the next commit."""
    ending = threading.Event()

    def follow() -> None:
        seen = None
        while not ending.wait(_COMMIT_POLL if seen else _STOP_POLL):
            with suppress(CollectionError):  # the collection is being replaced, and requests say so
                with store.reading() as db:
                    before, seen = seen, segments.commit(db)
                if seen != before and store.writable and len(embedding.queue(store).numbers):
                    try:
                        _embed_in_worker(store.folder, device, ending)
                    except TrecqaError as error:
                        failed(str(error))
                    except BrokenExecutor:
                        failed("its process was killed, perhaps for memory")

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join()


def _embed_in_worker(folder: Path, device: str, ending: threading.Event) -> None:
    """In a process of the lowest priority, which takes neither a core nor the interpreter from a request."""
    with separate_processes(1) as worker:
        if os.name == "posix":
            worker.submit(os.nice, _NICENESS)
        job = worker.submit(embedding.embed, Store(folder), device)
        while not ending.is_set():
            if wait([job], _STOP_POLL).done:
                job.result()
                return
