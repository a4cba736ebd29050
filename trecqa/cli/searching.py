"""`search`, `sentences`, `similar` and `run search`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from trecqa.cli.options import (
    CountOption,
    DeviceOption,
    IndexOption,
    JsonOption,
    OutputOption,
    PipelineOption,
    RankerOption,
    TagOption,
    open_collection,
    with_flags,
)
from trecqa.cli.output import cited, counted, marked, note, quoted, say, say_json, styled, trail
from trecqa.options import HITS, RankOptions, SearchOptions, SentenceOptions

if TYPE_CHECKING:
    from trecqa.search.results import Results

Query = Annotated[str, typer.Argument(metavar="QUERY", help="Plain words, or the query language.")]


@with_flags(SearchOptions)
def search(
    query: Query,
    *,
    options: SearchOptions,
    ranker: RankerOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Rank documents.

    Plain words rank by any word. Also: "a phrase", "near words"~5, AND, OR, NOT, brackets, prefix*, fuzzy~,
    title:word and date:[1990 TO 1991-06].
    """
    with open_collection(index, ranker=ranker, device=device) as collection:
        _show(collection.search(query, **vars(options)), json)


@with_flags(SentenceOptions, without=["fields"])
def sentences(
    query: Query = "",
    *,
    options: SentenceOptions,
    fields: Annotated[bool, typer.Option("--fields", help="Show the tagged and entities fields.")] = False,
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Rank sentences, by their words, parts of speech and entities.

    The query language of `search`, and also: tagged:lead/VERB, tagged:"ADJ NOUN", entities:PERSON and
    entities:"PERSON/Marie Curie".
    """
    with open_collection(index, pipeline=pipeline, ranker=ranker, device=device) as collection:
        _show(collection.sentences(query, **vars(replace(options, fields=fields or json))), json)


def similar(
    target: Annotated[
        str, typer.Argument(metavar="DOCNO|FILE|-", help="A document, a file or standard input.")
    ],
    k: CountOption = HITS,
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
    _show(results, json)


@with_flags(RankOptions, without=["explain"])
def run_search(
    topics: Annotated[
        Path, typer.Argument(metavar="TOPICS", help="TREC topics, SMART or BEIR queries, or TSV.")
    ],
    output: OutputOption,
    *,
    options: RankOptions,
    fields: Annotated[
        str, typer.Option(metavar="LIST", help="The parts of a topic to use: title, description, narrative.")
    ] = "title",
    tag: TagOption = "trecqa",
    ranker: RankerOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Write an ad hoc run. A topic's text is always read as plain words."""
    from trecqa.trec.runs import write_run, write_settings
    from trecqa.trec.topics import read_topics

    texts = {topic.id: topic.text(fields.replace(",", " ").split()) for topic in read_topics(topics)}
    with open_collection(index, ranker=ranker, device=device) as collection:
        rankings = dict(zip(texts, collection.rank(texts.values(), **vars(options)), strict=True))
    write_run(output, rankings.items(), tag)
    write_settings(
        output, {"index": str(collection.path), "topics": str(topics), "fields": fields, **vars(options)}
    )
    if empty := [topic for topic, ranking in rankings.items() if not ranking]:
        note(f"Nothing matched {counted(len(empty), 'topic')}: {', '.join(empty[:20])}")
    if json:
        say_json({"run": str(output), "topics": len(texts), "unmatched": empty})
    else:
        say(f"{output}: {counted(len(texts), 'topic')}")


def _show(results: "Results[Any]", json: bool) -> None:
    for line in results.notes:
        note(line)
    if json:
        return say_json(results)
    for rank, hit in enumerate(results.hits, 1):
        say(f"{rank:>2}. ", styled(trail(hit), bold=True), styled(f"  {hit.score:.3f}", dim=True))
        if hasattr(hit, "raw"):
            say("    ", marked(hit.raw, hit.highlights))
        else:
            say(quoted(hit.excerpt, "    "))
        if getattr(hit, "tagged", None):
            say("    tagged:   ", hit.tagged)
            say("    entities: ", "; ".join(f"{entity.text} ({entity.type})" for entity in hit.entities))
        if hit.explanation:
            shares = sorted(hit.explanation.items(), key=lambda share: -share[1])
            say("    ", " + ".join(f"{term} {share:.3f}" for term, share in shares))
        say("    ", cited(hit))
    if not results.hits:
        say("Nothing matches.")
    if results.suggestion:
        say(f"Did you mean: {results.suggestion}")
