"""`search`, `sentences` and `similar`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from trecqa.cli import hits
from trecqa.cli.options import (
    CountOption,
    DeviceOption,
    IndexOption,
    JsonOption,
    PathsOption,
    PipelineOption,
    RankerOption,
    joined,
    open_collection,
    with_flags,
)
from trecqa.cli.output import note, say, say_json, say_paths
from trecqa.options import HITS, SearchOptions, SentenceOptions
from trecqa.wording import counted

if TYPE_CHECKING:
    from trecqa.collection import Collection
    from trecqa.search.results import Results

_QUERY_HELP = "Plain words, or the query language. Put -- before one that looks like an option."
ExportOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a .csv, .ris or .jsonl file.")
]


@with_flags(SearchOptions)
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help=_QUERY_HELP)],
    *,
    options: SearchOptions,
    output: ExportOption = None,
    paths: PathsOption = False,
    ranker: RankerOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Rank documents.

    Plain words rank by any word. Also: "a phrase", "near words"~5, AND, OR, NOT, brackets, prefix*, fuzzy~,
    title:word, author:name and date:[1990 TO 1991-06]. Text such as max_size or ->> is found exactly first.
    """
    _check_format(output, of_hits=True)
    with open_collection(index, ranker=ranker, device=device) as collection:
        results = collection.search(joined(query), **vars(options))
        exported = _export(collection, results, output) if output else None
    _show(results, json, paths, exported)


@with_flags(SentenceOptions, without=["fields"])
def sentences(
    query: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help=_QUERY_HELP)] = None,
    *,
    options: SentenceOptions,
    output: ExportOption = None,
    paths: PathsOption = False,
    fields: Annotated[bool, typer.Option("--fields", help="Show the tagged and entities fields.")] = False,
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Rank sentences, by their words, parts of speech and entities.

    The query language of `search`, and also: tagged:lead/VERB, tagged:"ADJ * NOUN",
    tagged:"*ing/NOUN of NOUN", entities:PERSON and entities:"PERSON/Marie Curie".
    """
    _check_format(output, of_hits=not (options.concordance or options.count))
    options = replace(options, fields=fields or json)
    with open_collection(index, pipeline=pipeline, ranker=ranker, device=device) as collection:
        results = collection.sentences(joined(query or []), **vars(options))
        exported = _export(collection, results, output) if output else None
    _show(results, json, paths, exported)


def similar(
    target: Annotated[
        str, typer.Argument(metavar="DOCNO|FILE|-", help="A document, a file or standard input.")
    ],
    k: CountOption = HITS,
    paths: PathsOption = False,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Find the nearest documents, scored from 0 to 1. A copy scores 1."""
    from trecqa.files import decode

    with open_collection(index) as collection:
        with collection.snapshot() as snapshot:
            is_docno = snapshot.number(target) is not None
        if target == "-":
            results = collection.similar(k=k, text=decode(sys.stdin.buffer.read()))
        elif not is_docno and os.path.exists(target):
            results = collection.similar(k=k, file=target)
        else:
            results = collection.similar(target, k)
    _show(results, json, paths)


def _show(results: "Results[Any]", json: bool, paths: bool, exported: str | None = None) -> None:
    """The line on what was `exported` takes the place of the hits."""
    for line in results.notes:
        note(line)
    if json:
        return say_json(results)
    if paths:
        return say_paths(each.source for hit in results.hits for each in (hit, *hit.copies))
    if exported:
        say(exported)
    else:
        hits.show(results)
    if results.suggestion:
        say(f"Did you mean: {results.suggestion}")


def _export(collection: "Collection", results: "Results[Any]", output: Path) -> str:
    written = f"{output}: {counted(collection.export(results, output), 'record')}"
    if results.counts is None and results.next_offset and results.next_offset < (results.total or 0):
        return f"{written}; {hits.total(results)} match, and -k {results.total} writes them all"
    return written


def _check_format(output: Path | None, of_hits: bool) -> None:
    if output:
        from trecqa.search.exports import check_format

        check_format(output, of_hits)
