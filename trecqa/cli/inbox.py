"""`filter`, `inbox`, `judge` and `split`."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trecqa.cli.cards import say_delivery, say_progress
from trecqa.cli.options import DeviceOption, IndexOption, JsonOption, open_collection
from trecqa.cli.output import note, say, say_json, say_table, styled
from trecqa.errors import BusyError, InputError
from trecqa.options import HITS
from trecqa.topics.records import Backlog, Card, History, Inbox
from trecqa.wording import counted, first_few

if TYPE_CHECKING:
    from trecqa.collection import Collection

TopicArgument = Annotated[str | None, typer.Argument(metavar="[TOPIC]", help="Only this topic.")]
NamedTopic = Annotated[str, typer.Argument(metavar="TOPIC", help="The topic's name.")]
DocnoArgument = Annotated[
    str, typer.Argument(metavar="DOCNO", help="A docno, or the path of an indexed file.")
]
BacklogOption = Annotated[
    bool, typer.Option("--backlog", help="Take the best of all the documents that are not judged.")
]

_VERDICTS = {"yes": True, "no": False, "undo": None}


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
    backlog: BacklogOption = False,
    k: Annotated[
        int | None, typer.Option("-k", min=1, help=f"How many to list; of a backlog, {HITS} unless told.")
    ] = None,
    judged: Annotated[bool, typer.Option("--judged", help="List the past judgements instead.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="CSV", help="Write them to this file instead.")
    ] = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """List the deliveries that are not judged yet, with the reason for each.

    With --backlog, list the best of all the documents that are not judged, and how many relevant ones may be left.
    """
    if judged and (backlog or output):
        raise InputError("--judged takes neither --backlog nor -o; `trecqa topic export` writes judgements")
    with open_collection(index) as collection:
        topics = collection.topics
        if judged:
            return _say_history(History(topics.history(topic).judgements[:k]), json)
        found = (
            topics.backlog(one_topic(collection, topic), k or HITS)
            if backlog
            else Inbox(topics.inbox(topic).deliveries[:k])
        )
    if output:
        _write_cards(output, found.deliveries)
    if json:
        say_json(found)
    elif output:
        say(f"Wrote {counted(len(found.deliveries), 'row')} to {output}.")
    elif isinstance(found, Backlog):
        say_progress(found)
        for delivery in found.deliveries:
            say_delivery(delivery)
        if found.deliveries:
            note(f"\nJudge them with `trecqa review {shlex.quote(found.topic)} --backlog`.")
    elif found.deliveries:
        _say_inbox(found.deliveries)
    else:
        note_empty(topic)


def _say_inbox(cards: list[Card]) -> None:
    for name, deliveries in groupby(cards, lambda card: card.topic):
        say(styled(name, bold=True, underline=True))
        for delivery in deliveries:
            say_delivery(delivery)
        say()
    note("Judge them with `trecqa review`, or `trecqa judge TOPIC DOCNO yes|no`.")
    if any(card.folded for card in cards):
        note("A judgement covers a story's copies; `trecqa split TOPIC DOCNO` takes one out.")


def _say_history(history: History, json: bool) -> None:
    if json:
        return say_json(history)
    rows = ([j.topic, "yes" if j.relevant else "no", j.docno, j.title[:100]] for j in history.judgements)
    say_table(["topic", "verdict", "docno", "title"], rows)
    note("Change one with `trecqa judge TOPIC DOCNO yes|no|undo`.")


def _write_cards(output: Path, cards: list[Card]) -> None:
    from trecqa.sheets import write_csv

    names = ["topic", "docno", "score", "title", "source", "date", "snippet", "reason"]
    rows = (
        [*(getattr(c, name) for name in names), " ".join(c.duplicates), "\n".join(f.title for f in c.folded)]
        for c in cards
    )
    write_csv(output, [*names, "duplicates", "duplicate titles"], rows)


def judge(
    topic: NamedTopic,
    docno: DocnoArgument,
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
    topic: NamedTopic,
    docno: DocnoArgument,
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


def one_topic(collection: "Collection", topic: str | None) -> str:
    """A backlog is of one topic, which need not be named if there is no other."""
    names = [topic] if topic else [each.name for each in collection.topics.list().topics]
    if len(names) != 1:
        choice = f"name one of {first_few(names, 10)}" if names else "start one with `trecqa topic add`"
        raise InputError(f"a backlog belongs to a topic; {choice}")
    return names[0]


def note_empty(topic: str | None) -> None:
    name = shlex.quote(topic) if topic else "TOPIC"
    note(f"The inbox is empty. For the documents that are here already: `trecqa review {name} --backlog`")


def docno_of(collection: "Collection", name: str) -> str | None:
    """The docno of the document with this docno or path, if there is one."""
    with suppress(InputError):
        if collection.store.file.exists():
            return collection.show(name).docno
    return None
