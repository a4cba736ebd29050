"""`run filter`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trecqa.cli.options import (
    CountOption,
    DeviceOption,
    IndexOption,
    JsonOption,
    OutputOption,
    SetOption,
    TagOption,
    assignments,
    open_collection,
)
from trecqa.cli.output import note, say, say_json
from trecqa.wording import counted, first_few

if TYPE_CHECKING:
    from trecqa.filtering.experiment import FilterRun

MethodOption = Annotated[
    Literal["default", "associative", "margin", "clusters"],
    typer.Option(help="Our own filter, or one of the three published ones."),
]


def run_filter(
    topics: Annotated[Path, typer.Argument(help="The topics. Their titles and descriptions are used.")],
    output: OutputOption,
    train: Annotated[str, typer.Option(metavar="INDEX", help="The training collection: a name or a path.")],
    mode: Annotated[
        Literal["batch", "routing", "adaptive"],
        typer.Option(help="Decide on each document, rank them all, or decide and learn from each delivery."),
    ],
    examples: Annotated[
        Path | None, typer.Option(metavar="QRELS", help="Judgements of training documents.")
    ] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="QRELS", help="Judgements of the stream, told only for what is delivered."),
    ] = None,
    method: MethodOption = "default",
    vectors: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Any of words, phrases, entities and mesh.  [default: words]"),
    ] = None,
    settings: SetOption = None,
    k: CountOption = 1000,
    explain: Annotated[
        bool, typer.Option("--explain", help="Record the terms and the nearest example behind each delivery.")
    ] = False,
    tag: TagOption = "trecqa",
    index: IndexOption = "default",
    device: DeviceOption = None,
    json: JsonOption = False,
) -> None:
    """Write a filtering or routing run. The collection of -i is the stream, in order of date.

    Beside RUN go RUN.settings.json and RUN.snapshots.jsonl, which tells what happened in each stretch of the
    stream. -k is the length of a routing run's rankings.
    """
    from trecqa.filtering.record import recording
    from trecqa.trec.qrels import read_qrels
    from trecqa.trec.runs import write_run, write_settings
    from trecqa.trec.topics import read_topics

    values = assignments(settings) | ({"vectors": vectors} if vectors else {})
    if feedback and mode != "adaptive":
        note(f"A {mode} run takes no feedback, so {feedback} is not read.")
        feedback = None
    task = read_topics(topics), read_qrels(examples) if examples else {}
    judgements = read_qrels(feedback) if feedback else None
    with (
        open_collection(index, device=device) as collection,
        open_collection(train) as training,
        recording(output) as record,
    ):
        run = collection.filter_run(
            training,
            *task,
            mode,
            judgements,
            method=method,
            settings=values,
            depth=k,
            explain=explain,
            record=record,
        )
        write_run(output, run, tag)
    inputs = {"topics": topics, "examples": examples, "feedback": feedback}
    chosen: dict[str, object] = {"mode": mode, "method": method, "settings": run.settings}
    chosen |= {"k": k, "explain": explain, "tag": tag, "device": collection.models.device}
    write_settings(output, {"index": collection.path, "train": training.path, **inputs, **chosen})
    if examples and (bare := run.without_examples):
        note(
            f"With no example, {counted(len(bare), 'topic')} started from words alone: {', '.join(bare[:20])}"
        )
    _note_shortfalls(run)
    if json:
        counts = {"topics": len(run.topics), "delivered": len(run.deliveries)}
        say_json({"run": str(output), **counts, "shortfalls": run.shortfalls})
    else:
        say(f"{output}: {counted(len(run.deliveries), 'document')} for {counted(len(run.topics), 'topic')}")


def _note_shortfalls(run: "FilterRun") -> None:
    stopped = defaultdict(list)
    for topic, shortfall in run.shortfalls.items():
        stopped[shortfall.setting].append(topic)
    for setting, topics in stopped.items():
        highest = max(run.shortfalls[topic].highest for topic in topics)
        note(
            f"Nothing was delivered for {len(topics):,} of {counted(len(run.topics), 'topic')} "
            f"({first_few(topics, 5)}): no document passed {setting}={run.settings[setting]:g}, and the nearest "
            f"scored {highest:.3f}. To lower it, use --set {setting}=VALUE."
        )
