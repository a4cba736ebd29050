"""`serve`."""

import signal
import sys
import threading
from contextvars import copy_context
from importlib.util import find_spec
from typing import Annotated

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
    from trecqa.web.server import Server, warm

    def load_models() -> None:
        try:
            warm(collection.models)
        except ModelError as error:
            note(f"Serving without a model for now: {error}")

    with open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection:
        collection.status()  # a missing collection is refused here, not on the page
        server = Server(collection, port)
        say(f"Serving {collection.path} at {server.url}")
        if not server.token.stored():
            note(f"{server.token.file} cannot be written, so this token lasts until the server stops.")
        note("Press Ctrl-C to stop.")
        # With this context, a model that has to be fetched says so.
        threading.Thread(target=copy_context().run, args=[load_models], daemon=True).start()
        # Uvicorn raises the signal again once it has stopped, and the embedding process must be ended after that.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        with collection.embedding_meanwhile(lambda reason: note(f"Embedding has stopped: {reason}")):
            server.run()
