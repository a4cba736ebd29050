"""`filter`, `inbox`, `judge`, `split` and `review`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trecqa.cli.options import DeviceOption, IndexOption, JsonOption, open_collection
from trecqa.cli.output import counted, marked, note, say, say_json, styled
from trecqa.errors import BusyError, InputError

if TYPE_CHECKING:
    from trecqa.collection import Collection
    from trecqa.topics.records import Card

TopicArgument = Annotated[str | None, typer.Argument(metavar="[TOPIC]", help="Only this topic.")]

_VERDICTS = {"yes": True, "no": False, "undo": None}
_KEYS = "y yes   n no   s skip   u undo   o open   q quit"


def filter_(
    refresh: Annotated[bool, typer.Option("--refresh", help="First read every file and feed again.")] = False,
    index: IndexOption = "default",
    device: DeviceOption = None,
    json: JsonOption = False,
) -> None:
    """Deliver to the inbox from the documents that have arrived since last time.

    It is safe to run from cron. A source that cannot be read is named, the rest are filtered, and the exit
    status is 1.
    """
    with open_collection(index, device=device) as collection:
        failed = _refresh(collection) if refresh else []
        done = collection.topics.filter()
    if json:
        say_json({**vars(done), "failed": failed})
    elif not done.delivered:
        note("There are no topics; start one with `trecqa topic add NAME WORDS`.")
    else:
        counts = ", ".join(f"{count:,} to {name}" for name, count in done.delivered.items() if count)
        say(f"Filtered {counted(done.documents, 'new document')} and delivered {counts or 'none'}.")
    raise typer.Exit(1 if failed else 0)


def _refresh(collection: "Collection") -> Sequence[object]:
    try:
        failed = collection.index(defer_tags=True).failed
    except BusyError as error:
        note(f"Not refreshed, as {error}")
        return []
    for failure in failed:
        note(f"trecqa: cannot index {failure.source}: {failure.reason}")
    return failed


def inbox(
    topic: TopicArgument = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="CSV", help="Write them to this file instead.")
    ] = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """List the deliveries that are not judged yet, with the reason for each."""
    with open_collection(index) as collection:
        found = collection.topics.inbox(topic)
    if output:
        from trecqa.sheets import write_csv

        names = ["topic", "docno", "score", "title", "source", "date", "snippet", "reason"]
        rows = (
            [
                *(getattr(d, name) for name in names),
                " ".join(d.duplicates),
                "\n".join(f.title for f in d.folded),
            ]
            for d in found.deliveries
        )
        write_csv(output, [*names, "duplicates", "duplicate titles"], rows)
    if json:
        say_json(found)
    elif output:
        say(f"Wrote {counted(len(found.deliveries), 'row')} to {output}.")
    elif not found.deliveries:
        note("The inbox is empty.")
    else:
        for name, deliveries in groupby(found.deliveries, lambda delivery: delivery.topic):
            say(styled(name, bold=True, underline=True))
            for delivery in deliveries:
                say_delivery(delivery)
            say()
        note("Judge them with `trecqa review`, or `trecqa judge TOPIC DOCNO yes|no`.")
        if any(delivery.folded for delivery in found.deliveries):
            note("A judgement covers a story's copies; `trecqa split TOPIC DOCNO` takes one out.")


def judge(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="The topic's name.")],
    docno: Annotated[str, typer.Argument(metavar="DOCNO", help="A docno, or the path of an indexed file.")],
    verdict: Annotated[
        Literal["yes", "no", "undo"],
        typer.Argument(metavar="yes|no|undo", case_sensitive=False, help="Is it relevant?"),
    ],
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Say whether a document is relevant to a topic, delivered or not. A later judgement replaces it."""
    with open_collection(index) as collection:
        judged = collection.topics.judge(topic, docno_of(collection, docno) or docno, _VERDICTS[verdict])
    if json:
        return say_json(judged)
    said = {True: "is relevant to", False: "is not relevant to", None: "has no judgement for"}
    say(f"{judged.docno} {said[judged.relevant]} {judged.topic}.")


def split(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="The topic's name.")],
    docno: Annotated[str, typer.Argument(metavar="DOCNO", help="A docno, or the path of an indexed file.")],
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Make a story of its own of a document that was folded with others as their copy.

    A judgement stays with the document that you judged, and the rest goes to the inbox.
    """
    with open_collection(index) as collection:
        done = collection.topics.split(topic, docno_of(collection, docno) or docno)
    if json:
        return say_json(done)
    say(f"{done.docno} is now a story of its own in {done.topic}.")


def review(topic: TopicArgument = None, index: IndexOption = "default") -> None:
    """Go through the inbox with one key a document: y, n, s to skip, u to undo, o to read it all, q to quit.

    Each judgement is saved as it is made. A copy that is folded into a card is split off by its number.
    """
    with open_collection(index) as collection:
        deliveries = collection.topics.inbox(topic).deliveries
        if not deliveries:
            return note("The inbox is empty.")
        if not sys.stdin.isatty():
            raise InputError("`review` needs a terminal; a script can use `trecqa inbox` and `trecqa judge`")
        keys: list[str] = []  # one for each delivery that has been dealt with
        with suppress(KeyboardInterrupt, EOFError):
            _review(collection, deliveries, keys)
    say(f"\n{keys.count('y'):,} yes, {keys.count('n'):,} no.")


def _review(collection: "Collection", deliveries: list["Card"], keys: list[str]) -> None:
    while True:
        delivery = deliveries[len(keys)] if len(keys) < len(deliveries) else None
        if delivery:
            say("\n", styled(f"{delivery.topic}, {len(keys) + 1} of {len(deliveries)}", underline=True))
            say_delivery(delivery)
        copies = {str(number): copy for number, copy in enumerate(delivery.folded[:9], 1)} if delivery else {}
        offered = f"{_KEYS}   {' '.join(copies)} split off" if copies else _KEYS
        say(styled(offered if delivery else "\nThat was the last. u undo   any other key quits", dim=True))
        key = typer.getchar().lower()
        if key == "u" and keys:
            if keys.pop() != "s":
                last = deliveries[len(keys)]
                collection.topics.judge(last.topic, last.docno, None, digest=last.digest)
        elif key == "q" or not delivery:
            return
        elif key == "o":
            say("\n", collection.show(delivery.docno).text)
        elif key == "s":
            keys.append(key)
        elif key in ("y", "n") or key in copies:
            try:
                if key not in copies:
                    collection.topics.judge(
                        delivery.topic, delivery.docno, key == "y", digest=delivery.digest
                    )
                    keys.append(key)
                    continue
                collection.topics.split(delivery.topic, copies[key].docno)
            except InputError as error:
                note(f"trecqa: {error}")
            docnos = {delivery.docno, *delivery.duplicates}
            inbox = collection.topics.inbox(delivery.topic).deliveries
            deliveries[len(keys) : len(keys) + 1] = [card for card in inbox if card.docno in docnos]


def say_delivery(delivery: "Card") -> None:
    say(f"\n{delivery.score:.2f}  ", styled(delivery.title or delivery.docno, bold=True))
    if delivery.snippet:
        say("      ", marked(delivery.snippet, delivery.highlights))
    say("      ", styled(f"It {delivery.reason}", dim=True))
    say("      ", styled("  ".join(filter(None, [delivery.docno, delivery.date, delivery.source])), dim=True))
    for number, copy in enumerate(delivery.folded, 1):
        say(f"      Copy {number}: ", f"{copy.title}  " if copy.title else "", styled(copy.docno, dim=True))


def docno_of(collection: "Collection", name: str) -> str | None:
    """The docno of the document with this docno or path, if there is one."""
    with suppress(InputError):
        if collection.store.file.exists():
            return collection.show(name).docno
    return None
