"""Long jobs say how far they are; whoever listens decides how to show it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], object]
Listener = Callable[[str, int | None, str], AbstractContextManager[Advance]]


@contextmanager
def _silent(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    yield lambda done: None


listener: ContextVar[Listener] = ContextVar("listener", default=_silent)


def task(label: str, total: int | None, unit: str) -> AbstractContextManager[Advance]:
    """Open a job of `total` units. Call what it yields with each amount done."""
    return listener.get()(label, total, unit)
