"""Each feature through Python, MCP and the command line, on the example articles and on the TREC-9 pool.

A figure is the median over nine questions, which also serve as queries. Python and MCP have answered another one
before; a command starts afresh. Only the articles are tagged and embedded. While the MCP server runs it embeds the
pool at the lowest priority, so it comes last. `benchmarks/web.py` times the web.
"""

import asyncio
import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from benchmarks.common import ROOT, TRECQA, Table, indexed, scratch, timed
from trecqa import Collection
from trecqa.trec.topics import read_questions

SAMPLE = 9
ARGUMENT = {
    "ask": "question",
    "search": "query",
    "sentences": "query",
    "similar": "docno",
    "show": "docno",
    "status": None,
}
K = {"ask": 5, "search": 10, "sentences": 10, "similar": 10}  # MCP's own defaults are lower

Calls = dict[str, list[dict[str, object]]]  # by feature, the arguments of each call; the first is not timed


def measure(data: Path) -> Table:
    small = Collection(scratch("articles"))
    small.index(ROOT / "examples" / "articles")
    columns = {}
    for size, collection, folder in [
        ("small", small, ROOT / "examples"),
        ("large", indexed(data / "trec9-qa"), data / "trec9-qa"),
    ]:
        calls = _calls(collection, folder / "questions.txt")
        columns[f"Python, {size}"] = dict(_in_python(collection, calls))
        columns[f"Command, {size}"] = dict(_as_commands(collection, calls))
        columns[f"MCP, {size}"] = asyncio.run(_over_mcp(collection, calls))
    rows = [*ARGUMENT, "start"]
    return [
        ("Milliseconds", *columns),
        *(
            (row, *(f"{each[row] * 1e3:,.1f}" if row in each else "" for each in columns.values()))
            for row in rows
        ),
    ]


def _calls(collection: Collection, file: Path) -> Calls:
    questions = [question.text for question in read_questions(file)]
    texts = questions[:: len(questions) // (SAMPLE + 1)][: SAMPLE + 1]
    docnos = [ranking[0][0] for ranking in collection.rank(texts, k=1)]
    return {
        feature: [
            ({name: value} if name else {}) | ({"k": K[feature]} if feature in K else {})
            for value in (docnos if name == "docno" else texts)
        ]
        for feature, name in ARGUMENT.items()
    }


def _in_python(collection: Collection, calls: Calls) -> Iterator[tuple[str, float]]:
    for feature, made in calls.items():
        seconds = []
        alike = {"fields": False} if feature == "sentences" else {}  # only Python gives the tags unasked
        for arguments in made:
            start = time.perf_counter()
            getattr(collection, feature)(**arguments, **alike)
            seconds.append(time.perf_counter() - start)
        yield feature, median(seconds[1:])


def _as_commands(collection: Collection, calls: Calls) -> Iterator[tuple[str, float]]:
    """To start is to print the version."""
    yield "start", median(timed([TRECQA, "--version"])[0] for _ in range(SAMPLE))
    for feature, made in calls.items():
        words = [[value for name, value in arguments.items() if name != "k"] for arguments in made[1:]]
        yield feature, median(timed([TRECQA, feature, *each, "-i", collection.path])[0] for each in words)


async def _over_mcp(collection: Collection, calls: Calls) -> dict[str, float]:
    """To start is to list the tools."""
    command = StdioServerParameters(
        command=str(TRECQA), args=["mcp", "-i", str(collection.path)], env=dict(os.environ)
    )
    start = time.perf_counter()
    async with Client(command) as client:
        await client.list_tools()
        medians = {"start": time.perf_counter() - start}
        for feature, made in calls.items():
            seconds = []
            for arguments in made:
                start = time.perf_counter()
                if (reply := await client.call_tool(feature, arguments)).is_error:
                    raise RuntimeError(f"{feature} failed: {reply.content}")
                seconds.append(time.perf_counter() - start)
            medians[feature] = median(seconds[1:])
    return medians
