"""What the Python API makes of its arguments."""

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from trecqa import Collection, Columns, InputError, Models
from trecqa.arguments import Option, takes
from trecqa.cli.options import with_flags
from trecqa.options import SearchOptions
from trecqa.trec.topics import Topic
from trecqa.web.parameters import with_options

QUESTION = "Who built the dam?"


class Column:
    """As pandas' Series: it has no truth, and is indexed by labels."""

    ndim = 1

    def __init__(self, *values):
        self.values = values

    def __iter__(self):
        return iter(self.values)

    def __getitem__(self, label):
        raise KeyError(label)

    def __bool__(self):
        raise ValueError("ambiguous")


class Frame(Column):
    columns = ("query",)


@pytest.fixture
def zoo(build):
    return build({"otter.txt": "The otter eats fish.", "dam.txt": "Mara Voss built the dam for the fish."})


def first(results):
    return [Path(result.hits[0].source).stem for result in results]


@pytest.mark.parametrize("several", [list, iter, np.array, lambda items: Column(*items)])
def test_any_iterable_stands_for_a_list(zoo, several):
    queries, dam = ["otter", "dam"], zoo.search("dam").hits[0].docno
    assert first(zoo.search_many(several(queries))) == queries
    assert first(zoo.sentences_many(several(queries), fields=False)) == queries
    assert zoo.rank(several(queries)) == zoo.rank(queries)
    assert first([zoo.search("fish", sources=several(["dam*", "eel*"]))]) == ["dam"]
    results = zoo.ask_many(several([QUESTION] * 2), several([[dam], ["absent"]]), method="focus")
    assert [[answer.docno for answer in result.answers] for result in results] == [[dam], []]


def test_one_string_stands_for_itself(zoo):
    assert first(zoo.search_many("otter")) == first(zoo.sentences_many("otter", fields=False)) == ["otter"]
    assert zoo.rank("otter") == zoo.rank(["otter"])
    assert len(zoo.search("fish", sources="dam*").hits) == 1


def test_paths_may_come_in_a_list_and_numbers_from_numpy(zoo, tmp_path):
    files = tmp_path / "docs"
    with Collection(tmp_path / "other") as other:
        assert other.index(files.glob("*.txt"), defer_tags=np.True_).added == 2
        assert other.show(files / "otter.txt").text == "The otter eats fish."
        assert len(other.search("fish", np.int64(1), sources=None).hits) == 1
        assert other.remove([files / "otter.txt"]) == 1
    assert Models(ranker=files).ranker == str(files)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda c: c.search_many({"1": "dam"}), "queries must be a list, not {'1': 'dam'}"),
        (lambda c: c.search_many(Frame("query")), "queries must be a list"),
        (lambda c: c.search_many(b"dam"), "queries must be a list"),
        (lambda c: c.search_many(None), "queries must be a list"),
        (lambda c: c.rank(["dam", float("nan")]), "queries[1] must be of the type str or Query, not nan"),
        (lambda c: c.search(["dam", "otter"]), "query must be of the type str"),
        (lambda c: c.ask(Path("questions.txt")), "question must be of the type str"),
        (lambda c: c.ask_many([QUESTION], within=["d1"]), "within must be a list of lists"),
        (lambda c: c.ask_many([QUESTION], within="d1"), "within must be a list of lists"),
        (lambda c: c.ask_many([QUESTION], within=[]), "one list for each question: 1, not 0"),
        (lambda c: c.ask_many([QUESTION], within=[["a"], ["b"]]), "one list for each question: 1, not 2"),
        (lambda c: c.ask_many([QUESTION], within=[[("a", 1.0)]]), "within[0][0] must be of the type str"),
        (lambda c: c.ask(QUESTION, k=101), "k must be 100 or less, not 101"),
        (lambda c: c.ask(QUESTION, method="magic"), "method must be one of neural, focus"),
        (lambda c: c.ask(QUESTION, expand=True), "'expand'; it takes question, k, "),
        (lambda c: c.search("dam", k=2.5), "k must be a whole number"),
        (lambda c: c.search("dam", True), "k must be a whole number"),
        (lambda c: c.search("dam", expand="no"), "expand must be True or False"),
        (lambda c: c.search("dam", settings=["raw=1"]), "settings must be of the type Mapping"),
        (lambda c: c.search("dam", settings={"raw": float("inf")}), "raw must be a number"),
        (lambda c: c.similar(text="dam", k=-1), "k must be 1 or more, not -1"),
        (lambda c: c.similar("dam.txt", text="otter"), "one of a docno, a file and a text"),
        (lambda c: c.similar(), "one of a docno, a file and a text"),
        (lambda c: c.show(1), "docno must be a string or a path"),
        (lambda c: c.index([]), "paths must be one or more"),
        (lambda c: c.index(columns={"text": "body"}), "columns must be of the type Columns"),
        (lambda c: c.index(columns=Columns(text=["a", "b"])), "text must be of the type str"),
        (lambda c: c.tag(4), "executor must be of the type Executor"),
        (lambda c: c.check("no"), "rebuild must be True or False"),
        (lambda c: c.filter_run("train", [], {}, "batch"), "train must be of the type Collection"),
        (lambda c: c.topics.add("dams", "dams", miss=True), "miss must be a number"),
        (lambda c: c.filter_run(c, ["dams"], {}, "batch"), "topics[0] must be of the type Topic"),
        (lambda c: c.filter_run(c, [Topic("1", "")], {"1": "d1"}, "batch"), "examples['1'] must be"),
        (lambda c: c.filter_run(c, [], {}, "routing", depth=-1), "depth must be 1 or more"),
        (lambda c: Collection(c.path, "cuda"), "models must be of the type Models"),
    ],
)
def test_anything_else_is_refused_by_name(examples, call, cause):
    with pytest.raises(InputError) as refusal:
        call(examples)
    assert cause in str(refusal.value)


def test_a_new_field_reaches_every_face():
    @dataclass(frozen=True, kw_only=True)
    class Paged(SearchOptions):
        first_hit: Annotated[int, Option("Where to begin.", min=1)] = 1

    @takes(Paged)
    def method(self, query: str, options: Paged):
        return options.first_hit

    assert (method(None, "dam"), method(None, "dam", first_hit=3)) == (1, 3)
    assert inspect.signature(method).parameters["first_hit"].default == 1

    app = typer.Typer()

    @app.command()
    @with_flags(Paged)
    def command(*, options: Paged):
        print(options.first_hit, options.sources)

    assert CliRunner().invoke(app, ["--first-hit", "3", "--source", "a"]).output == "3 ('a',)\n"
    described = with_options(Paged).model_json_schema()["properties"]["first_hit"]
    assert (described["minimum"], described["default"], described["description"]) == (1, 1, "Where to begin.")
