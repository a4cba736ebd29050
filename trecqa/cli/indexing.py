"""`index`, `embed`, `tag` and `remove`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trecqa.cli.options import (
    DeviceOption,
    IndexOption,
    JsonOption,
    PipelineOption,
    YesOption,
    confirm,
    open_collection,
)
from trecqa.cli.output import note, say, say_json
from trecqa.ingest.logins import split_login
from trecqa.parallel import cluster
from trecqa.readers.document import Columns
from trecqa.store.paths import is_url
from trecqa.wording import counted

if TYPE_CHECKING:
    from trecqa.ingest.indexing import Indexed

_SHOWN = 10  # clashes and paths named on the terminal
ClusterOption = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", help="Run the models on the workers of this Dask scheduler."
    ),
]


def _column(what: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="NAME", help=f"The column or JSON field with each record's {what}.")


def index(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files, folders and feed URLs.")
    ] = None,
    defer_tags: Annotated[
        bool, typer.Option("--defer-tags", help="Leave vectors to `trecqa embed`, and tags to `trecqa tag`.")
    ] = False,
    include: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Read only these files, which may be any text, such as source code."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave these paths out from now on; '' clears the list."),
    ] = None,
    id_column: Annotated[str | None, _column("id")] = None,
    title_column: Annotated[str | None, _column("title")] = None,
    text_column: Annotated[str | None, _column("text; several with commas")] = None,
    date_column: Annotated[str | None, _column("date; add :dmy or :mdy if ambiguous")] = None,
    address: ClusterOption = None,
    pipeline: PipelineOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Add, update and remove the documents under these paths.

    With no path, refresh every path given before, each with the options that it was given.
    """
    columns = Columns(id_column, title_column, text_column, date_column)
    with open_collection(index, pipeline=pipeline) as collection, cluster(address) as executor:
        result = collection.index(
            *paths or [],
            defer_tags=defer_tags,
            include=include,
            exclude=exclude,
            columns=None if columns == Columns() else columns,
            executor=executor,
        )
    if json:
        say_json({"path": str(collection.path), **vars(result)})
    else:
        counts = (
            f"{getattr(result, name):,} {name}" for name in ("added", "updated", "removed", "unchanged")
        )
        say(f"{collection.path}: {', '.join(counts)}")
    _note_leftovers(result, paths_given=bool(paths))
    raise typer.Exit(1 if result.failed else 0)


def _note_leftovers(result: "Indexed", paths_given: bool) -> None:
    if result.unsupported:
        kinds = (f"{count:,} {kind}" for kind, count in sorted(result.unsupported.items()))
        note(f"Not read: {', '.join(kinds)}")
    if result.advice:
        note(f"Nothing was read: {result.advice}")
    for clash in result.clashes[:_SHOWN]:
        note(f"The id {clash.id} names two different texts; the one in {clash.source} is {clash.docno}")
    if len(result.clashes) > _SHOWN:
        note(f"{len(result.clashes) - _SHOWN:,} more ids clash; --json lists them all")
    for path in result.kept_out[:_SHOWN] if paths_given else []:
        note(f"{path} was removed, and stays out until you index it by name")
    if result.unembedded_words:
        note(f"{counted(result.unembedded_words, 'word')} await `trecqa embed`, to be found by meaning too.")
    if result.untagged_words:
        note(f"{counted(result.untagged_words, 'word')} await `trecqa tag`. You can ask and search already.")
    for failure in result.failed:
        note(f"trecqa: cannot index {failure.source}: {failure.reason}")


def embed(
    address: ClusterOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Finish the vectors by which `search` finds passages of like meaning. Ctrl-C loses nothing."""
    with open_collection(index, device=device) as collection, cluster(address) as executor:
        embedded = collection.embed(executor)
    if json:
        say_json({"embedded": embedded})
    else:
        say(f"Embedded {counted(embedded, 'passage')}.")


def tag(
    again: Annotated[
        bool, typer.Option("--again", help="Forget all tags first, to change pipeline.")
    ] = False,
    entities: Annotated[
        Literal["model", "rules", "both"] | None,
        typer.Option(help="What finds persons, organisations, locations and events, from now on."),
    ] = None,
    address: ClusterOption = None,
    pipeline: PipelineOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Finish tagging parts of speech and entities. Ctrl-C loses nothing."""
    with open_collection(index, pipeline=pipeline) as collection, cluster(address) as executor:
        tagged = collection.tag(executor, again=again, entities=entities)
    if json:
        say_json({"tagged": tagged})
    else:
        say(f"Tagged {counted(tagged, 'sentence')}.")


def remove(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders and feed URLs.")],
    yes: YesOption = False,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Drop the documents under these paths from the collection, until you index them by name. The files stay."""
    if feeds := [split_login(path)[0] for path in paths if is_url(path)]:
        confirm(f"remove {', '.join(feeds)}, whose old items cannot be fetched again", yes)
    with open_collection(index) as collection:
        removed = collection.remove(*paths)
    if json:
        say_json({"removed": removed})
    else:
        say(f"Removed {counted(removed, 'document')}.")
