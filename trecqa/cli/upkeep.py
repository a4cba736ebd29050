"""`status`, `check`, `compact` and `models`."""

from typing import Annotated

import typer

from trecqa.cli.options import (
    IndexOption,
    JsonOption,
    PipelineOption,
    RankerOption,
    ReaderOption,
    open_collection,
)
from trecqa.cli.output import note, say, say_json
from trecqa.store.privacy import exposure
from trecqa.wording import counted

_FIELDS_SHOWN = 100  # JSON records may each bring names of their own


def status(index: IndexOption = "default", json: JsonOption = False) -> None:
    """Say where the collection is and what it holds."""
    with open_collection(index) as collection:
        found = collection.status()
    if json:
        return say_json(found)
    say(f"Collection  {found.path}")
    say(f"Documents   {found.documents:,}, from {counted(found.files, 'file')}")
    say(f"Sentences   {found.sentences:,}")
    say(f"Tagged      {found.tagged:,}", f", by {found.pipeline}" if found.pipeline else "")
    rest = "; `trecqa embed` does the rest" if found.embedded < found.documents else ""
    say(f"Embedded    {counted(found.embedded, 'document')}{rest}")
    if found.fields:
        more = len(found.fields) - _FIELDS_SHOWN
        say(
            "Fields      ",
            ", ".join(found.fields[:_FIELDS_SHOWN]),
            f", and {more:,} more" if more > 0 else "",
        )
    for source in found.sources:
        say(f"Source      {source}")


def check(
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="First make the index again from the database.")
    ] = False,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Verify the database and the index against each other, and say if other accounts can read them."""
    with open_collection(index) as collection:
        problems = collection.check(rebuild)
    warnings = list(filter(None, [exposure(collection.path)]))  # no fault: the owner may mean to share it
    if json:
        say_json({"ok": not problems, "problems": problems, "warnings": warnings})
    else:
        say("\n".join(problems) or "The database and the index agree.")
        for warning in warnings:
            say(f"Warning: {warning}")
    if problems:
        note("trecqa: the collection has problems; `trecqa check --rebuild` mends those of the index")
        raise typer.Exit(1)


def compact(index: IndexOption = "default", json: JsonOption = False) -> None:
    """Give back the space of removed documents, and erase their text from the disk."""
    with open_collection(index) as collection:
        collection.compact()
    size = sum(file.stat().st_size for file in collection.path.rglob("*") if file.is_file())
    if json:
        say_json({"bytes": size})
    else:
        say(f"{collection.path} takes {size / 1e6:,.1f} MB.")


def models(
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    reader: ReaderOption = None,
    json: JsonOption = False,
) -> None:
    """Fetch the models now, so that later commands work offline."""
    from trecqa.models import encoder, tagger
    from trecqa.models.names import EMBEDDER

    chosen = open_collection("default", pipeline=pipeline, ranker=ranker, reader=reader).models
    places = {chosen.pipeline: str(tagger.fetch(chosen.pipeline))}
    rankers = [(name, encoder.RANKING) for name in (chosen.scout, chosen.ranker, chosen.verifier)]
    for name, task in [(chosen.reader, encoder.READING), *rankers, (EMBEDDER, None)]:
        places[name] = str(encoder.fetch(name, task))
    if json:
        return say_json(places)
    for name, place in places.items():
        say(f"{name}: {place}")
