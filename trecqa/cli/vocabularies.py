"""`vocab add`, `vocab list` and `vocab remove`."""

from pathlib import Path
from typing import Annotated

import typer

from trecqa.cli.options import IndexOption, JsonOption, open_collection
from trecqa.cli.output import say, say_json, say_table
from trecqa.wording import counted


def add(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="MeSH XML, WordNet's folder or an index file, or a table.")
    ],
    name: Annotated[
        str | None, typer.Option(help="By default the file's. One of this name is replaced.")
    ] = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Load a vocabulary, and bring tagged sentences up to date.

    A table has the columns name, type and synonyms, the synonyms with ; or | between them.
    """
    with open_collection(index) as collection:
        added = collection.add_vocabulary(file, name)
    if json:
        say_json(added)
    else:
        say(f"{added.name}: {counted(added.concepts, 'concept')}, {counted(added.terms, 'term')}")


def show(index: IndexOption = "default", json: JsonOption = False) -> None:
    """List the collection's vocabularies."""
    with open_collection(index) as collection:
        found = collection.vocabularies()
    if json:
        say_json({"vocabularies": found})
    elif found:
        rows = [(v.name, v.concepts, v.terms, " ".join(v.types), v.source) for v in found]
        say_table(("name", "concepts", "terms", "types", "source"), rows)
    else:
        say("No vocabularies; load one with `trecqa vocab add FILE`.")


def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `vocab list` gives it.")],
    index: IndexOption = "default",
) -> None:
    """Drop a vocabulary, and its concepts from the sentences."""
    with open_collection(index) as collection:
        collection.remove_vocabulary(name)
    say(f"Removed {name}.")
