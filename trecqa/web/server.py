"""Serving on loopback."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

import uvicorn

from trecqa import progress
from trecqa.collection import Collection
from trecqa.errors import BusyError, InputError
from trecqa.web.app import application
from trecqa.web.token import Token

MAX_HEAD = 128 * 1024  # bytes of address and headers: room for the longest query, percent-encoded


class Server(uvicorn.Server):
    """It holds its port from the start, so `url` can be given out before `run` is called."""

    def __init__(self, collection: Collection, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(f"cannot listen on port {port}: {cause}; choose another with --port") from error
        # asyncio sets this only on sockets of its own. Without it, a reply waits 40 ms between head and body.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.token = Token(collection.path)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/?token={self.token.value}"
        config = uvicorn.Config(
            application(collection, self.token),
            http="h11",
            ws="none",
            lifespan="off",
            log_level="error",
            proxy_headers=False,
            h11_max_incomplete_event_size=MAX_HEAD,
        )
        super().__init__(config)
        self._turns: dict[str, threading.RLock] = {}

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        context = copy_context()  # which every request inherits
        context.run(progress.listener.set, self._long_job)
        context.run(super().run, [self._socket])

    @contextmanager
    def _long_job(self, label: str, total: int | None, unit: str) -> Iterator[progress.Advance]:
        """Jobs of one kind take turns, so that a second query does not tag it all again, and end with the server."""

        def advance(done: int) -> None:
            if self.should_exit:
                raise BusyError("the server is stopping")

        with self._turns.setdefault(label, threading.RLock()):
            yield advance
