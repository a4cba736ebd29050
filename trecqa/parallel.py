"""Using every core."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from trecqa.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

# The environment of a worker process: with one on each core, threads would only compete.
WORKER_ENVIRONMENT = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"], "1")
# And glibc should keep the memory of one batch for the next, rather than ask the system for it again.
WORKER_ENVIRONMENT |= dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(256 << 20))
CLUSTER_AHEAD = 256  # batches in the hands of a cluster, and so the most workers that it can keep busy


@cache
def cores() -> int:
    from loky import cpu_count  # which knows a container's quota

    return cpu_count()


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """For starting workers, which inherit this and so cannot get Ctrl-C before they have chosen to ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker as standard

    from loky.backend import resource_tracker

    for tracker in (resource_tracker, standard):  # starting one would let the signal through again
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """Worker processes; for a count of one, this process itself."""
    if count > 1:
        with separate_processes(count) as executor:
            yield executor
        return
    thread = ThreadPoolExecutor(1)
    try:
        yield thread
    finally:
        thread.shutdown(cancel_futures=True)


@contextmanager
def separate_processes(count: int) -> Iterator[Executor]:
    # Unlike the standard library's, loky's processes do not run the user's script again.
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        count, initializer=serve_parent, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
    )
    try:
        with interrupts_deferred():
            executor.submit(int)  # the first job starts the workers
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The workers of a Dask scheduler, if an address is given."""
    if not address:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("a cluster needs Dask: install trecqa with its `cluster` extra") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}") from error
    try:
        with client:
            yield client.get_executor(pure=False)
    except (KilledWorker, CancelledError, ImportError) as error:
        raise InputError(
            f"the cluster at {address} failed ({type(error).__name__}); its workers need trecqa installed, "
            "and the same command resumes"
        ) from error


def relax_collector() -> None:
    """For a process of our own. Imports and batches make many objects and few cycles, so look for cycles seldom."""
    gc.set_threshold(100_000)


def serve_parent(parent: int) -> None:
    """Make this worker leave Ctrl-C to its parent, and end when its parent does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    relax_collector()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def in_order(
    executor: Executor,
    function: Callable[[Any], Result],
    items: Iterable[Item],
    ahead: int,
    argument: Callable[[Item], Any] = lambda item: item,
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result. Unlike `Executor.map`, it holds only a few items at a time."""
    running: deque[tuple[Item, Future[Result]]] = deque()
    for item in items:
        running.append((item, executor.submit(function, argument(item))))
        if len(running) > ahead:
            item, future = running.popleft()
            yield item, future.result()
    for item, future in running:
        yield item, future.result()
