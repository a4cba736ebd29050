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
from trecqa.cli.output import cited, counted, first_few, note, quoted, say, say_json, styled, trail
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
    if result.suggestion:
        say(f"Answering: {result.suggestion}\n")
    if not result.confident:
        missing = f"no document mentions {' or '.join(result.missing)}" if result.missing else ""
        if result.answers:
            say(
                f"No confident answer: {missing or 'the collection probably holds none'}. The closest passages:\n"
            )
        else:
            say(f"No confident answer: {missing or 'no passage has any of the words asked about'}.")
    for rank, answer in enumerate(result.answers, 1):
        is_fact = answer.form == "span" and result.confident
        heading = answer.answer if is_fact else trail(answer)
        say(f"{rank}. ", styled(heading, bold=True), styled(f"  {answer.confidence:.0%}", dim=True))
        say(quoted(answer.excerpt, "   "))
        if answer.explanation:
            say("   ", "  ".join(f"{stage} {value:.2f}" for stage, value in answer.explanation.items()))
        if is_fact and (answer.title or answer.section):
            say("   ", styled(trail(answer), dim=True))
        say("   ", cited(answer))
