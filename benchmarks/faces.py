"""Each feature through Python, the command, the web API and MCP, on the example articles and on the TREC-9 pool.

A figure is the median over nine questions, which also serve as queries. Python and the servers have answered another
one before; a command starts afresh. Only the articles are tagged and embedded. A server embeds the pool in the
background, at the lowest priority, so each gets a copy of its own.
"""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import mcp

from benchmarks.common import ROOT, TRECQA, Table, indexed, scratch, timed
from benchmarks.web import Client, served
from trecqa import Collection
from trecqa.trec.topics import read_questions

SAMPLE = 9
ARGUMENT = {"ask": "question", "search": "query", "sentences": "query", "similar": "docno", "show": "docno"}
K = {"ask": 5, "search": 10, "sentences": 10, "similar": 10}  # MCP's own defaults are lower
LOADING = 10  # seconds that a server is given to load its models, which would slow the calls

Calls = dict[str, list[dict[str, object]]]  # by feature, the arguments of each call; the first is not timed
Medians = dict[str, float]  # seconds, by feature and for the "start"


def measure(data: Path) -> Table:
    """Each cell has the articles' figure, and then the pool's."""
    small = Collection(scratch("articles"))
    small.index(ROOT / "examples" / "articles")
    faces = {"Python": _in_python, "Command": _as_commands, "Web": _on_the_web, "MCP": _over_mcp}
    medians: dict[str, list[Medians]] = {name: [] for name in faces}
    for collection, folder in [(small, ROOT / "examples"), (indexed(data / "trec9-qa"), data / "trec9-qa")]:
        calls = _calls(collection, folder / "questions.txt")
        for name, face in faces.items():
            medians[name].append(face(collection, calls))

    def cell(face: str, row: str) -> str:
        return "; ".join(f"{own[row] * 1e3:,.1f}" for own in medians[face] if row in own)

    rows = [(row, *(cell(face, row) for face in faces)) for row in [*ARGUMENT, "start"]]
    return [("Milliseconds", *faces), *rows]


def _calls(collection: Collection, file: Path) -> Calls:
    questions = [question.text for question in read_questions(file)]
    texts = questions[:: len(questions) // (SAMPLE + 1)][: SAMPLE + 1]
    docnos = [ranking[0][0] for ranking in collection.rank(texts, k=1)]
    calls = {}
    for feature, name in ARGUMENT.items():
        count = {"k": K[feature]} if feature in K else {}
        calls[feature] = [{name: value, **count} for value in (docnos if name == "docno" else texts)]
    return calls


def _medians(call: Callable[[str, dict], object], calls: Calls) -> Medians:
    medians = {}
    for feature, made in calls.items():
        seconds = []
        for arguments in made:
            start = time.perf_counter()
            call(feature, arguments)
            seconds.append(time.perf_counter() - start)
        medians[feature] = median(seconds[1:])
    return medians


def _in_python(collection: Collection, calls: Calls) -> Medians:
    def call(feature: str, arguments: dict) -> None:
        untagged = {"fields": False} if feature == "sentences" else {}  # as the command and MCP are
        getattr(collection, feature)(**arguments, **untagged)

    return _medians(call, calls)


def _as_commands(collection: Collection, calls: Calls) -> Medians:
    """To start is to print the version."""

    def call(feature: str, arguments: dict) -> None:
        timed([TRECQA, feature, arguments[ARGUMENT[feature]], "-i", collection.path])

    return _medians(call, calls) | {"start": median(timed([TRECQA, "--version"])[0] for _ in range(SAMPLE))}


def _on_the_web(collection: Collection, calls: Calls) -> Medians:
    """Over one open connection. To start is to give the status. Sentences come with their tags, made if need be."""

    def call(feature: str, arguments: dict) -> None:
        names = {"question": "q", "query": "q"}
        client.call(feature, {names.get(name, name): value for name, value in arguments.items()})

    with _copy_of(collection) as copy:
        start = time.perf_counter()
        with served(copy) as url, closing(Client(url)) as client:
            client.call("status", {})
            started = time.perf_counter() - start
            client.close()  # the server would drop it while it is idle
            time.sleep(LOADING)
            return _medians(call, calls) | {"start": started}


def _over_mcp(collection: Collection, calls: Calls) -> Medians:
    """To start is to list the tools."""

    async def talk(folder: Path) -> Medians:
        command = mcp.StdioServerParameters(
            command=str(TRECQA), args=["mcp", "-i", str(folder)], env=dict(os.environ)
        )
        start, loop = time.perf_counter(), asyncio.get_running_loop()
        async with mcp.Client(command) as client:

            def call(feature: str, arguments: dict) -> None:
                reply = asyncio.run_coroutine_threadsafe(client.call_tool(feature, arguments), loop).result()
                if reply.is_error:
                    raise RuntimeError(f"{feature} failed: {reply.content}")

            await client.list_tools()
            started = time.perf_counter() - start
            await asyncio.sleep(LOADING)
            return await asyncio.to_thread(_medians, call, calls) | {"start": started}

    with _copy_of(collection) as copy:
        return asyncio.run(talk(copy.path))


@contextmanager
def _copy_of(collection: Collection) -> Iterator[Collection]:
    with tempfile.TemporaryDirectory(dir=scratch("")) as folder:
        shutil.copytree(collection.path, folder, dirs_exist_ok=True)
        with Collection(folder) as copy:
            yield copy
