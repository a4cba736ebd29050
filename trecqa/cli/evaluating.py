"""`trecqa eval`: score runs against patterns or qrels."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from trecqa.cli.options import JsonOption
from trecqa.cli.output import note, say, say_json, say_table
from trecqa.errors import InputError
from trecqa.trec.filter_measures import score_filter
from trecqa.trec.mismatches import check_judgements, check_qa_run, check_run, coverage
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import read_judgements, score_qa
from trecqa.trec.qrels import read_qrels
from trecqa.trec.runs import read_qa_run, read_run
from trecqa.trec.scores import Scores, paired_test
from trecqa.trec.search_measures import MEASURES, score_search
from trecqa.wording import counted

RunsArgument = Annotated[
    list[Path], typer.Argument(metavar="RUN...", help="The runs. Each later one is tested against the first.")
]
QrelsArgument = Annotated[
    Path, typer.Argument(metavar="QRELS", help="Relevance judgements, in two, three or four columns.")
]
SkipOption = Annotated[
    bool, typer.Option("--skip-missing", help="Score only the judged topics that a run has.")
]
ByTopicOption = Annotated[bool, typer.Option("--by-topic", "-q", help="Also print each topic's scores.")]


def eval_qa(
    runs: RunsArgument,
    patterns: Annotated[
        Path, typer.Argument(metavar="PATTERNS", help="Lines of a question's id and a regular expression.")
    ],
    limit: Annotated[int, typer.Option("--bytes", min=1, help="A longer response is wrong.")] = 250,
    judgements: Annotated[
        Path | None, typer.Option(help="Add strict scores, from NIST's `qid docno judgement response` lines.")
    ] = None,
    skip_missing: SkipOption = False,
    by_topic: ByTopicOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score QA runs: mean reciprocal rank, and the share of questions answered in the first five."""
    answers, supporting = read_patterns(patterns), read_judgements(judgements) if judgements else None

    def read(path: Path) -> tuple[Any, list[str]]:
        run = read_qa_run(path)
        notes = check_qa_run(path, run, patterns, answers)
        if judgements and supporting:
            notes += check_judgements(path, run, judgements, supporting)
        if over := sum(len(response.text.encode()) > limit for own in run.values() for response in own):
            notes.append(f"{path} has {counted(over, 'response')} over {limit} bytes, scored as wrong")
        return run, notes

    score = partial(score_qa, patterns=answers, limit=limit, judgements=supporting)
    _evaluate(runs, read, answers, score, skip_missing, by_topic, as_json)


def eval_search(
    runs: RunsArgument,
    qrels: QrelsArgument,
    measure: Annotated[
        list[str] | None,
        typer.Option(
            "--measure", "-m", help="Add a measure, named as in ir-measures: Rprec, P@5, AP(rel=2)."
        ),
    ] = None,
    skip_missing: SkipOption = False,
    by_topic: ByTopicOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score ad hoc runs as trec_eval does: AP, nDCG@10, P@10, R@1000 and RR."""
    grades = read_qrels(qrels)

    def read(path: Path) -> tuple[Any, list[str]]:
        return (run := read_run(path)), check_run(path, run, qrels, grades)

    score = partial(score_search, qrels=grades, measures=[*MEASURES, *(measure or [])])
    _evaluate(runs, read, grades, score, skip_missing, by_topic, as_json)


def eval_filter(
    runs: RunsArgument,
    qrels: QrelsArgument,
    beta: Annotated[
        float | None, typer.Option(help="Add F-beta, in which recall counts this many times precision.")
    ] = None,
    skip_missing: SkipOption = False,
    by_topic: ByTopicOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score filtering and routing runs: the TREC utilities, precision, recall, F and routing AP."""
    from trecqa.filtering.timeline import check_filter_run

    if beta is not None and not 0 <= beta <= 1000:
        raise typer.BadParameter("give a number from 0 to 1000", param_hint="--beta")
    grades = read_qrels(qrels)

    def read(path: Path) -> tuple[Any, list[str]]:
        return (run := read_run(path)), check_filter_run(path, run, qrels, grades)[0]

    score = partial(score_filter, qrels=grades, beta=beta)
    _evaluate(runs, read, grades, score, skip_missing, by_topic, as_json)


def _evaluate(
    paths: list[Path],
    read: Callable[[Path], tuple[Any, list[str]]],
    judged: Collection[str],
    score: Callable[..., Scores],
    skip_missing: bool,
    by_topic: bool,
    as_json: bool,
) -> None:
    """`read` gives a run, and the notes on how it may not fit the other inputs."""
    treatment = "left out" if skip_missing else "scored as empty; --skip-missing leaves them out"
    scores, notes, covered = [], [], []
    for path in paths:
        run, mismatches = read(path)
        try:
            scores.append(score(run, skip_missing=skip_missing))
        except InputError as error:
            raise InputError(f"cannot score {path}: {error}") from error
        notes += mismatches
        covered += coverage(path, run, judged, treatment)
    notes += covered
    for text in notes:
        note(text)
    tests = [{}, *(paired_test(scores[0], other) for other in scores[1:])]
    if not as_json:
        _print(paths, scores, tests, by_topic)
    elif len(paths) == 1:
        say_json({"run": str(paths[0]), **asdict(scores[0]), "notes": notes})
    else:
        results = zip(paths, scores, tests, strict=True)
        runs = [{"run": str(path), **asdict(result), "p": p} for path, result, p in results]
        say_json({"runs": runs, "notes": notes})


def _print(paths: list[Path], scores: list[Scores], tests: list[dict[str, float]], by_topic: bool) -> None:
    if by_topic:
        for path, result in zip(paths, scores, strict=True):
            names = next(iter(result.topics.values()))
            say(str(path))
            say_table(
                ["topic", *names], ([topic, *values.values()] for topic, values in result.topics.items())
            )
            say()

    def cell(name: str, result: Scores, test: dict[str, float]) -> str:
        mean, p = f"{result.mean[name]:.4f}", test.get(name.removeprefix("macro-"))
        if p is None:
            return mean
        return f"{mean} (p<0.001)" if p < 0.001 else f"{mean} (p={p:.3f})"

    rows = [[name, *map(partial(cell, name), scores, tests)] for name in scores[0].mean]
    say_table(["measure", *map(str, paths)], [*rows, ["topics", *(len(result.topics) for result in scores)]])
