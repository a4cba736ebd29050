"""`trecqa report`: one HTML page about some runs or a training set."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trecqa.cli.options import IndexOption, JsonOption, OutputOption, open_collection
from trecqa.cli.output import note, say, say_json
from trecqa.outputs import Guard

if TYPE_CHECKING:
    from trecqa.report.page import Report

RunsArgument = Annotated[
    list[Path], typer.Argument(metavar="RUN...", help="The runs, ours or another system's.")
]
CsvOption = Annotated[
    Path | None,
    typer.Option("--csv", metavar="FOLDER", help="Also write each section's numbers as CSV here."),
]


def report_qa(
    runs: RunsArgument,
    patterns: Annotated[Path, typer.Option(help="Lines of a question's id and a regular expression.")],
    output: OutputOption,
    questions: Annotated[Path | None, typer.Option(help="The questions, if not those of the run.")] = None,
    limit: Annotated[int, typer.Option("--bytes", min=1, help="A longer response is wrong.")] = 250,
    index: Annotated[
        str | None,
        typer.Option("--index", "-i", metavar="INDEX", help="The collection, if not that of the run."),
    ] = None,
    csv: CsvOption = None,
    json: JsonOption = False,
) -> None:
    """Draw QA runs: MRR by focus, ranks, every window, and where each miss was lost."""
    from trecqa.report.inputs import guard_of
    from trecqa.report.qa import SECTIONS, qa_report

    _check(guard_of(runs, patterns, questions, _folder(index)), SECTIONS, csv, output)
    report = qa_report(runs, patterns, index=_folder(index), questions=questions, limit=limit)
    _write(report, output, csv, json)


def report_filter(
    runs: RunsArgument,
    qrels: Annotated[Path, typer.Option(help="Judgements of the stream.")],
    output: OutputOption,
    measure: Annotated[
        Literal["T11SU", "T10SU", "T9U", "T9P", "T11F", "F1", "AP"] | None,
        typer.Option(help="What scores a topic: T11SU by default, or AP when all the runs are routing runs."),
    ] = None,
    topics: Annotated[Path | None, typer.Option(help="The topics, if not those of the run.")] = None,
    train: Annotated[
        str | None,
        typer.Option(metavar="INDEX", help="The collection with MeSH, if not the run's training set."),
    ] = None,
    index: Annotated[
        str | None,
        typer.Option(
            "--index", "-i", metavar="INDEX", help="The stream, to follow another system's run in time."
        ),
    ] = None,
    csv: CsvOption = None,
    json: JsonOption = False,
) -> None:
    """Draw filtering runs: the Iowa paper's figures, thresholds over time, and precision against recall."""
    from trecqa.report.filtering import SECTIONS, filter_report
    from trecqa.report.inputs import guard_of

    _check(guard_of(runs, qrels, topics, _folder(train), _folder(index)), SECTIONS, csv, output)
    report = filter_report(
        runs, qrels, measure=measure, topics=topics, train=_folder(train), stream=_folder(index)
    )
    _write(report, output, csv, json)


def report_classes(
    examples: Annotated[Path, typer.Option(metavar="QRELS", help="Judgements of the training documents.")],
    output: OutputOption,
    clean: Annotated[
        Path | None, typer.Option(metavar="QRELS", help="Write the judgements, cleaned, to this new file.")
    ] = None,
    overlap: Annotated[
        float, typer.Option(help="The cosine above which documents are near duplicates.")
    ] = 0.9,
    index: IndexOption = "default",
    csv: CsvOption = None,
    json: JsonOption = False,
) -> None:
    """Draw a training set in three dimensions, and list its faults.

    These are empty texts, near duplicates with different labels, overlapping classes and probable wrong labels.
    """
    from trecqa.filtering.training_set import TrainingSet
    from trecqa.report.classes import SECTIONS, classes_report
    from trecqa.trec.qrels import read_qrels, write_qrels

    _check(Guard(examples, _folder(index)), SECTIONS, csv, output, clean)
    qrels = read_qrels(examples)
    with open_collection(index) as collection, collection.snapshot() as snapshot:
        training = TrainingSet(snapshot, qrels, overlap)
    if clean:
        write_qrels(clean, training.cleaned_qrels())
    _write(classes_report(training), output, csv, json)


def _folder(index: str | None) -> Path | None:
    from trecqa.store.database import locate

    return locate(index) if index else None


def _check(guard: Guard, sections: Sequence[str], csv: Path | None, *outputs: Path | None) -> None:
    from trecqa.report.page import csv_paths

    files = list(filter(None, outputs))
    guard.check(*files)  # their folders are not made
    guard.check(*files, *(csv_paths(csv, sections) if csv else []), new_folder=csv)


def _write(report: "Report", output: Path, csv: Path | None, json: bool) -> None:
    report.write(output)
    if csv:
        report.write_numbers(csv)
    for text in report.notes:
        note(text)
    if json:
        summary = report["summary"]
        rows = [dict(zip(summary.header, row, strict=True)) for row in summary.rows]
        sections = [section.name for section in report.sections]
        say_json({"page": str(output), "summary": rows, "sections": sections, "notes": report.notes})
    else:
        say(f"Open {output} in a browser.")
