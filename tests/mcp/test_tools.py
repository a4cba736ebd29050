"""The tools, through the SDK's own client."""

import ast
import asyncio
import os
import re
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from trecqa.mcp.replies import MAX_TEXT
from trecqa.mcp.server import server


def calls(collection, *made):
    """The reply to each tool and its arguments. An error's begins with `Error`."""

    async def talk():
        async with Client(server(collection)) as client:
            return [await client.call_tool(*call) for call in made]

    results = asyncio.run(talk())
    assert all(result.is_error == result.content[0].text.startswith("Error") for result in results)
    return [result.content[0].text for result in results]


def follow(reply):
    """The first call of `show` that a reply spells out."""
    written = re.search(r'show\(docno=".*?"(?:, \w+=\w+)*\)', reply)[0].replace("=true", "=True")
    return "show", {each.arg: each.value.value for each in ast.parse(written, mode="eval").body.keywords}


def test_results_are_cited_and_lead_on_to_show(examples):
    replies = calls(
        examples,
        ("ask", {"question": "Who discovered penicillin?"}),
        ("search", {"query": "mould that kills bacteria", "k": 2}),
        ("sentences", {"query": "penicillin entities:PERSON", "sources": ["*.md"], "k": 2}),
        ("similar", {"text": "Fleming found penicillin in a mould", "k": 2}),
    )
    assert "answer: Alexander Fleming" in replies[0].splitlines()[0]
    path = examples.show("articles/penicillin.md").source
    for reply, more in zip(replies, calls(examples, *map(follow, replies)), strict=True):
        passage = re.search(r"(?m)^> (.{30})", reply)[1]
        assert f"Source: {path}:" in reply and len(reply) < 2000
        assert f"``` {passage}" in " ".join(more.split())


def test_no_answer_is_said_and_bad_calls_are_explained(examples):
    none, empty, status, outside, both, untold = calls(
        examples,
        ("ask", {"question": "Who composed the first opera?"}),
        ("search", {"query": '"penicilin mould"'}),
        ("status", {}),
        ("show", {"docno": __file__}),
        ("similar", {"docno": "a", "text": "b"}),
        ("show", {"docno": "x" * 100_000}),
    )
    assert none.startswith("No confident answer.")
    assert empty.startswith("Nothing matches.") and "Did you mean" in empty
    assert status.startswith("36 documents from 36 files")
    assert "there is no document" in outside and "either a docno or a text" in both
    assert len(untold) < 1100


@pytest.mark.parametrize(
    ("tool", "arguments", "ending"),
    [
        ("search", {"query": "dam", "k": 21}, ": k should be less than or equal to 20, not 21"),
        ("search", {"query": "dam", "sources": "*.md"}, ": sources should be a valid list, not '*.md'"),
        ("search", {"query": "dam", "k": "many"}, ": k should be a valid integer, not 'many'"),
        ("ask", {}, ": the argument question is required"),
        ("show", {"docno": "nowhere"}, "; the `search` tool gives docnos"),
        ("similar", {"docno": "nowhere"}, "; the `search` tool gives docnos"),
        ("search", {"query": "entities:PERSON"}, "; use the `sentences` tool"),
        ("search", {"query": "*"}, "; literal=true finds a star"),
    ],
)
def test_an_error_is_one_line_in_the_terms_of_the_tools(examples, tool, arguments, ending):
    [reply] = calls(examples, (tool, arguments))
    assert reply.startswith("Error: ") and reply.endswith(ending) and "\n" not in reply


@pytest.fixture
def book(build):
    chapters = (
        f"## Chapter {n} of the long book of otters\n\nOtter {n} swims.\n```\n````\n" for n in range(200)
    )
    return build(
        {
            "book.md": "\n".join(chapters),
            "wide.html": f"<title>{'otter ' * 9999}</title><p>{'x' * 9999} otter",
        }
    )


def test_long_texts_come_in_bounded_parts_that_join_up(book):
    def parts(call):
        while call:
            [reply] = calls(book, call)
            assert len(reply) < MAX_TEXT + 1000
            yield reply
            call = "Next: " in reply and follow(reply.rpartition("Next: ")[2])

    texts = [
        re.search(r"(?s)\n(```+)\n(.*)\n\1\n", part)[2] for part in parts(("show", {"docno": "docs/book.md"}))
    ]
    assert len(texts) > 1 and "".join(texts) == book.show("docs/book.md").text
    outlines = list(parts(("show", {"docno": "docs/book.md", "outline": True})))
    assert len(outlines) > 1 and re.findall(r"> Chapter (\d+)", "".join(outlines)) == list(
        map(str, range(200))
    )
    narrowed = {"query": "otter", "sources": ["*.html"]}
    assert all(
        100 < len(reply) < 1500 for reply in calls(book, ("search", narrowed), ("sentences", narrowed))
    )


def test_a_query_does_not_start_the_tagging(book):
    assert "trecqa tag" in calls(book, ("sentences", {"query": "entities:PERSON"}))[0]
    assert book.status().tagged == 0


def test_the_command_speaks_only_the_protocol_and_follows_the_collection(build, tmp_path):
    collection, strays = build({"otter.txt": "The otter eats fish."}), []
    command = str(Path(sys.executable).with_name("trecqa"))
    started = StdioServerParameters(
        command=command, args=["mcp", "-i", str(collection.path)], env=dict(os.environ)
    )

    async def heard(message):
        strays.append(message)  # a line that is not JSON-RPC comes here, as an exception

    async def talk():
        async with Client(started, message_handler=heard) as client, asyncio.timeout(300):

            async def reply(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == [
                "ask",
                "search",
                "sentences",
                "similar",
                "show",
                "status",
            ]
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert "dams" not in await reply("sentences", query="beaver")
            (tmp_path / "docs/beaver.txt").write_text("The beaver builds dams.")
            collection.index(defer_tags=True)
            assert "> The beaver builds dams." in await reply("sentences", query="beaver")
            while "\n2 documents can be found by meaning" not in await reply("status"):
                await asyncio.sleep(0.5)

    asyncio.run(talk())
    assert strays == []
