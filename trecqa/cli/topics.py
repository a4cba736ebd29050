"""`topic add`, `list`, `remove`, `import` and `export`, and `classify`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trecqa.cli.cards import say_delivery
from trecqa.cli.filter_runs import MethodOption
from trecqa.cli.inbox import TopicArgument, docno_of
from trecqa.cli.options import (
    DeviceOption,
    IndexOption,
    JsonOption,
    OutputOption,
    SourceOption,
    YesOption,
    confirm,
    open_collection,
)
from trecqa.cli.output import note, say, say_json, say_table
from trecqa.errors import InputError
from trecqa.readers.document import Columns
from trecqa.wording import counted, first_few

if TYPE_CHECKING:
    from trecqa.topics.records import ImportedJudgements, Validation

TitleColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column with each row's title.")]
TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column with each row's text; several with commas.")
]


def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORDS]", help="What it is about.")] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="DOCNO|FILE", help="A relevant document, indexed or not.")
    ] = None,
    source: SourceOption = None,
    method: MethodOption = "default",
    miss: Annotated[
        float | None,
        typer.Option(
            metavar="COST", min=0, help="How many wrong deliveries a miss is worth, beyond the usual two."
        ),
    ] = None,
    index: IndexOption = "default",
    device: DeviceOption = None,
    json: JsonOption = False,
) -> None:
    """Start a standing topic, and show the best of the documents that are here already.

    `trecqa review NAME --backlog` goes through those, and `trecqa filter` delivers new ones to the inbox.
    A filter among the words, such as from:ann, narrows what it watches.
    """
    with open_collection(index, device=device) as collection:
        docnos = {given: docno_of(collection, given) for given in example or []}
        files = [given for given, docno in docnos.items() if not docno]
        if absent := [file for file in files if not os.path.exists(file)]:
            raise InputError(f"the example {absent[0]!r} is neither a docno in {collection.path} nor a file")
        added = collection.topics.add(
            name,
            " ".join(words or []),
            list(filter(None, docnos.values())),
            files=files,
            method=method,
            sources=source or [],
            miss=miss,
        )
    for line in added.notes:
        note(line)
    if json:
        return say_json(added)
    so_far = "The best so far:" if added.matches else "No document has its words so far."
    narrowed = f", for documents with {added.topic.filters}" if added.topic.filters else ""
    say(f"Added the topic {added.topic.name}{narrowed}. {so_far}")
    for match in added.matches:
        say_delivery(match)
    note(
        f"\nGo through the documents that are here with `trecqa review {shlex.quote(added.topic.name)} --backlog`."
    )
    note("New ones reach `trecqa inbox` through `trecqa filter`.")


def show(index: IndexOption = "default", json: JsonOption = False) -> None:
    """List the topics, with their counts, their precision so far and their strongest terms."""
    with open_collection(index) as collection:
        listing = collection.topics.list()
    if json:
        return say_json(listing)
    if not listing.topics:
        return note("There are no topics; start one with `trecqa topic add NAME WORDS`.")
    say_table(
        ["topic", "delivered", "waiting", "yes", "no", "precision", "strongest terms"],
        (
            [
                t.name,
                t.delivered,
                t.waiting,
                t.yes,
                t.no,
                "-" if t.precision is None else f"{t.precision:.0%}",
                " ".join([*t.terms, t.filters]).strip(),
            ]
            for t in listing.topics
        ),
    )


def remove(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The topics.")],
    yes: YesOption = False,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Drop topics with their judgements, which cannot be rebuilt. Asks first."""
    with open_collection(index) as collection:
        chosen = {topic.name: topic for topic in map(collection.topics.summary, names)}
        lost = f"{', '.join(chosen)} and {counted(sum(t.yes + t.no for t in chosen.values()), 'judgement')}"
        confirm(f"remove {lost} for good", yes)
        for name in chosen:
            collection.topics.remove(name)
    if json:
        return say_json({"removed": list(chosen)})
    say(f"Removed {lost}.")


def import_(
    file: Annotated[Path, typer.Argument(help="TREC topics, or a labelled CSV or spreadsheet.")],
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column with each row's classes, or verdict.")
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="TOPIC", help="Take the column as this topic's judgements.")
    ] = None,
    separator: Annotated[
        str | None,
        typer.Option(metavar="CHARACTERS", help="What stands between two labels in a cell; '' for nothing."),
    ] = None,
    title_column: TitleColumn = None,
    text_column: TextColumn = None,
    index: IndexOption = "default",
    device: DeviceOption = None,
    json: JsonOption = False,
) -> None:
    """Add TREC topics, a topic for each class of a labelled table, or judgements.

    A class learns from its rows, and against those of the others. The figures that it prints are
    cross-validated, and say what to expect of `trecqa classify`. With --into, each row with a yes or a no
    judges the indexed document that has its id, DOI or title.
    """
    with open_collection(index, device=device) as collection:
        columns = Columns(title=title_column, text=text_column)
        if into:
            return _say_verdicts(
                collection.topics.import_judgements(into, file, label, columns=columns), json
            )
        imported = collection.topics.import_(file, label, columns=columns, separator=separator)
    if imported.left_out:
        note(f"Left out {counted(imported.left_out, 'row')} with no label or no text.")
    if json:
        return say_json(imported)
    if not imported.validation:
        return say(f"Added {counted(len(imported.topics), 'topic')}: {', '.join(imported.topics)}")
    kind = "one topic each" if imported.exclusive else "some with several topics"
    say(f"Added {counted(len(imported.topics), 'topic')} from {imported.rows:,} different rows, {kind}.\n")
    _say_validation(imported.validation)


def _say_verdicts(done: "ImportedJudgements", json: bool) -> None:
    if done.unmatched:
        rows, lines = counted(len(done.unmatched), "row"), first_few(list(map(str, done.unmatched)), 10)
        note(f"Left out {rows} that fit no document here, or several, at line {lines}.")
    if json:
        return say_json(done)
    changed = f" That changed {counted(done.changed, 'earlier judgement')}." if done.changed else ""
    say(f"Judged {done.yes:,} yes and {done.no:,} no for {done.topic}.{changed}")


def _say_validation(v: "Validation") -> None:
    say_table(
        ["topic", "rows", "precision", "recall", "F1"],
        ([c.topic, c.rows, *(f"{x:.3f}" for x in (c.precision, c.recall, c.f1))] for c in v.classes),
    )
    say(
        f"\nCross-validated in {v.folds} folds: accuracy {v.accuracy:.3f}, "
        f"micro-F1 {v.micro_f1:.3f}, macro-F1 {v.macro_f1:.3f}"
    )


def export(
    output: OutputOption,
    topic: TopicArgument = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Write the judgements: to a .csv or .ris file with each record's fields and verdict, else as TREC qrels."""
    with open_collection(index) as collection:
        count = collection.topics.export(output, topic)
    if json:
        return say_json({"output": str(output), "judgements": count})
    say(f"Wrote {counted(count, 'judgement')} to {output}.")


def classify(
    file: Annotated[Path, typer.Argument(help="A CSV or spreadsheet with a text in each row.")],
    output: OutputOption,
    like: Annotated[
        str | None, typer.Option(metavar="FILE", help="Use the classes of this import, not of the last one.")
    ] = None,
    title_column: TitleColumn = None,
    text_column: TextColumn = None,
    index: IndexOption = "default",
    device: DeviceOption = None,
    json: JsonOption = False,
) -> None:
    """Write a table's rows as CSV, each with its topics and their probabilities.

    The topics are those of `trecqa topic import`. A row gets exactly one if each imported row had one, and
    a row with no text gets none.
    """
    with open_collection(index, device=device) as collection:
        columns = Columns(title=title_column, text=text_column)
        done = collection.topics.classify(file, output, like=like, columns=columns)
    if json:
        return say_json(done)
    say(f"Wrote {counted(done.rows, 'row')} to {output}, in the classes of {done.like}.\n")
    say_table(["topic", "rows"], done.counts.items())
