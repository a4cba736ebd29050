"""`run search`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from trecqa.cli.options import (
    DepthOption,
    DeviceOption,
    IndexOption,
    JsonOption,
    OutputOption,
    RankerOption,
    TagOption,
    open_collection,
    with_flags,
)
from trecqa.cli.output import note, note_lacking, say, say_json
from trecqa.options import RankOptions
from trecqa.wording import counted, first_few


@with_flags(RankOptions, without=["explain", "literal", "offset", "within"])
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
    within: Annotated[
        Path | None,
        typer.Option(
            metavar="TOP_DOCS|RUN", help="Reorder each topic's own ranked list, and find no others."
        ),
    ] = None,
    depth: DepthOption = None,
    tag: TagOption = "trecqa",
    ranker: RankerOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Write an ad hoc run. A topic's text is always read as plain words.

    With --within and --rerank, the cross-encoder reads every listed document, so give a --depth such as 100.
    """
    from trecqa.search.scoring import settings_of
    from trecqa.trec.runs import read_within, write_run, write_settings
    from trecqa.trec.topics import read_topics

    texts = {topic.id: topic.text(fields.replace(",", " ").split()) for topic in read_topics(topics)}
    lists = read_within(within, depth, texts, topics)
    with open_collection(index, ranker=ranker, device=device) as collection:
        with collection.snapshot() as snapshot:
            missing = snapshot.lacking(lists or {})
        rankings = collection.rank(texts, **vars(replace(options, within=lists)))
    write_run(output, rankings, tag)
    inputs = {"index": collection.path, "topics": topics, "fields": fields, "within": within, "depth": depth}
    chosen = {"scheme": options.scheme, "settings": settings_of(options, [*(lists or {}).values()])}
    write_settings(output, vars(options) | inputs | chosen | {"tag": tag, "models": collection.models})
    note_lacking(missing)
    if empty := [topic for topic, ranking in rankings.items() if not ranking]:
        cause = f"{within} lists no document of the collection for" if within else "Nothing matched"
        note(f"{cause} {counted(len(empty), 'topic')}: {first_few(empty, 20)}")
    if json:
        say_json({"run": str(output), "topics": len(texts), "unmatched": empty, "missing": missing})
    else:
        say(f"{output}: {counted(len(texts), 'topic')}")
