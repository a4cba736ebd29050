"""`serve` and `mcp`: the commands that stay running, with the models loaded."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from trecqa.cli.options import (
    DeviceOption,
    IndexOption,
    PipelineOption,
    RankerOption,
    ReaderOption,
    open_collection,
)
from trecqa.cli.output import note, say
from trecqa.errors import ModelError, TrecqaError

if TYPE_CHECKING:
    from trecqa.collection import Collection


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    reader: ReaderOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
) -> None:
    """Serve the web page and its JSON API to this machine, with the models kept loaded.

    Open the address that it prints. Its token, which keeps other accounts out, lies in the collection's folder.
    Passages that have no vector yet are embedded in the background.
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise TrecqaError("serving needs FastAPI: install trecqa with its `web` extra")
    from trecqa.web.server import Server

    with open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection:
        collection.status()  # a missing collection is refused here, not on the page
        server = Server(collection, port)
        say(f"Serving {collection.path} at {server.url}")
        if not server.token.stored():
            note(f"{server.token.file} cannot be written, so this token lasts until the server stops.")
        note("Press Ctrl-C to stop.")
        # Uvicorn raises the signal again once it has stopped, and the embedding process must be ended after that.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        with _kept_ready(collection):
            server.run()


def mcp(
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    reader: ReaderOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
) -> None:
    """Serve an agent by the Model Context Protocol, over standard input and output.

    Its tools are ask, search, sentences, similar, show and status. None of them changes the collection.
    """
    if not find_spec("mcp"):
        raise TrecqaError("serving an agent needs the MCP SDK: install trecqa with its `mcp` extra")
    with open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection:
        with collection.snapshot():  # a missing collection is refused here, not at every call
            from trecqa.mcp.server import server
        if sys.stdin.isatty():
            note("This waits for an MCP client, which usually starts it itself. Press Ctrl-D to stop.")
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or the SDK would wait for one more line
        server(collection, _kept_ready(collection)).run()


@contextmanager
def _kept_ready(collection: "Collection") -> Iterator[None]:
    """Load the models, and embed whatever lacks vectors, in the background."""

    def load_models() -> None:
        from trecqa.models.warming import warm

        try:
            warm(collection.models)
        except ModelError as error:
            note(f"Serving without a model for now: {error}")

    # With this context, a model that has to be fetched says so.
    threading.Thread(target=copy_context().run, args=[load_models], daemon=True).start()
    with collection.embedding_meanwhile(lambda reason: note(f"Embedding has stopped: {reason}")):
        yield
