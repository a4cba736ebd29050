"""`ask` and `run qa`."""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trecqa.cli.options import (
    DepthOption,
    DeviceOption,
    IndexOption,
    JsonOption,
    OutputOption,
    PathsOption,
    PipelineOption,
    RankerOption,
    ReaderOption,
    TagOption,
    joined,
    open_collection,
    with_flags,
)
from trecqa.cli.output import cited, note, note_lacking, quoted, say, say_json, say_paths, styled
from trecqa.files import decode
from trecqa.options import AskOptions
from trecqa.viewing.citations import trail
from trecqa.wording import counted, first_few

if TYPE_CHECKING:
    from trecqa.qa.answers import Answers


@with_flags(AskOptions)
def ask(
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION...", help="In English; - reads it from standard input.")
    ],
    *,
    options: AskOptions,
    every: Annotated[bool, typer.Option("--all", help="Also show the guesses near 0%.")] = False,
    paths: PathsOption = False,
    pipeline: PipelineOption = None,
    ranker: RankerOption = None,
    reader: ReaderOption = None,
    device: DeviceOption = None,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Answer a question with cited windows of text.

    Filters such as author:name and date:[1990 TO 1995] narrow the documents, as in `search`.
    """
    text = decode(sys.stdin.buffer.read()) if question == ["-"] else joined(question)
    with open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection:
        result = collection.ask(text, **vars(options))
    for line in result.notes:
        note(line)
    count = len(result.answers) if every else result.shown
    if json:
        say_json(result)
    elif paths:
        if not result.confident:
            note(f"No confident answer. {result.doubt}")
        say_paths(answer.source for answer in result.answers[:count])
    else:
        _show(result, count)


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
    depth: DepthOption = None,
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
    with open_collection(index, pipeline=pipeline, ranker=ranker, reader=reader, device=device) as collection:
        result = collection.on_snapshot(
            lambda snapshot: write_answers(
                snapshot,
                collection.models,
                questions,
                output,
                options,
                within=within,
                depth=depth,
                exact=exact,
                nil=nil,
                tag=tag,
            )
        )
    note_lacking(result.missing)
    _note_unanswered(result.skipped | dict.fromkeys(result.unmatched, "no passage matches it"))
    if json:
        say_json(result)
    else:
        say(
            f"{output}: {counted(result.questions, 'question')}, {result.confident:,} answered with confidence"
        )


def _note_unanswered(problems: dict[str, str]) -> None:
    """One line for each cause, since `--within` may lack hundreds of questions."""
    questions = defaultdict(list)
    for question, problem in problems.items():
        questions[problem].append(question)
    for problem, (first, *others) in questions.items():
        more = f" (the same for {len(others):,} more: {first_few(others, 20)})" if others else ""
        note(f"Question {first} has no answers: {problem}{more}")


def _show(result: "Answers", count: int) -> None:
    if about := result.explanation:
        say(f"Focus:    {result.focus}")
        say(f"Terms:    {' '.join(about.terms)}")
        say(f"Tagged:   {about.tagged}")
        say(f"Entities: {'; '.join(f'{entity.text} ({entity.type})' for entity in about.entities)}\n")
    if result.suggestion:
        say(f"Answering: {result.suggestion}\n")
    if not result.confident:
        say(f"No confident answer. {result.doubt}", " The closest passages:\n" if result.answers else "")
    for rank, answer in enumerate(result.answers[:count], 1):
        is_fact = answer.form == "span" and result.confident
        heading = answer.answer if is_fact else trail(answer)
        say(f"{rank}. ", styled(heading, bold=True), styled(f"  {answer.confidence:.0%}", dim=True))
        say(quoted(answer.excerpt, "   "))
        if answer.explanation:
            say("   ", "  ".join(f"{stage} {value:.2f}" for stage, value in answer.explanation.items()))
        if is_fact and (answer.title or answer.section):
            say("   ", styled(trail(answer), dim=True))
        say("   ", cited(answer))
    if folded := len(result.answers) - count:
        say(styled(f"{counted(folded, 'more passage')} near 0%; --all shows everything.", dim=True))
