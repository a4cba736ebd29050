"""`ask` and `run qa`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trecqa.cli.options import (
    DeviceOption,
    IndexOption,
    JsonOption,
    OutputOption,
    PipelineOption,
    RankerOption,
    ReaderOption,
    TagOption,
    open_collection,
    with_flags,
)
from trecqa.cli.output import cited, counted, first_few, marked, note, say, say_json, styled
from trecqa.options import AskOptions

if TYPE_CHECKING:
    from trecqa.qa.answers import Answers


@with_flags(AskOptions)
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In English.")],
    *,
    options: AskOptions,
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    reader: ReaderOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Answer a question with cited windows of text."""
    with open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection:
        result = collection.ask(question, **vars(options))
    if json:
        say_json(result)
    else:
        _show(result)


@with_flags(AskOptions, without=["explain"])
def run_qa(
    questions: Annotated[
        Path,
        typer.Argument(metavar="QUESTIONS", help="NIST's format, TSV, JSON Lines, or one question a line."),
    ],
    output: OutputOption,
    *,
    options: AskOptions,
    exact: Annotated[bool, typer.Option("--exact", help="Give the answer alone, not its window.")] = False,
    nil: Annotated[bool, typer.Option("--nil", help="Answer NIL first when no answer is confident.")] = False,
    within: Annotated[
        Path | None,
        typer.Option(metavar="TOP_DOCS|RUN", help="Confine each question to its own ranked list."),
    ] = None,
    tag: TagOption = "trecqa",
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    reader: ReaderOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Answer a file of questions and write a TREC QA run."""
    from trecqa.qa.runs import write_answers

    if exact:  # it shows nothing of its surroundings, so a neighbouring answer must not be passed over
        options = replace(options, bytes=min(options.bytes, 50))
    with (
        open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection,
        collection.snapshot() as snapshot,
    ):
        result = write_answers(
            snapshot,
            collection.models,
            questions,
            output,
            options,
            within=within,
            exact=exact,
            nil=nil,
            tag=tag,
        )
    if result.missing:
        shown = first_few(result.missing, 5)
        note(f"The collection lacks {counted(len(result.missing), 'listed document')}: {shown}")
    for question, problem in result.skipped.items():
        note(f"Question {question} has no answers: {problem}")
    if json:
        say_json(result)
    else:
        say(
            f"{output}: {counted(result.questions, 'question')}, {result.confident:,} answered with confidence"
        )


def _show(result: "Answers") -> None:
    if about := result.explanation:
        say(f"Focus:    {result.focus}")
        say(f"Terms:    {' '.join(about.terms)}")
        say(f"Tagged:   {about.tagged}")
        say(f"Entities: {'; '.join(f'{entity.text} ({entity.type})' for entity in about.entities)}\n")
    if not result.answers:
        say("No confident answer: no passage has any of the question's words beside a possible answer.")
    elif not result.confident:
        say("No confident answer: the collection probably holds none. These are only the closest passages.\n")
    for rank, answer in enumerate(result.answers, 1):
        heading = answer.answer if answer.highlights and result.confident else answer.title or answer.docno
        say(f"{rank}. ", styled(heading, bold=True), styled(f"  {answer.confidence:.0%}", dim=True))
        say("   ", marked(answer.window, answer.highlights))
        if answer.explanation:
            say("   ", "  ".join(f"{stage} {value:.2f}" for stage, value in answer.explanation.items()))
        say("   ", cited(answer))
