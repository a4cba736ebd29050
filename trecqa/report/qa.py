"""`report qa`: which questions a run answered, and where it lost the others."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from trecqa.errors import InputError
from trecqa.qa import losses
from trecqa.qa.focus import focus_of
from trecqa.qa.losses import ANSWERED, Attempt, Loss
from trecqa.qa.question import MAX_LENGTH
from trecqa.report.inputs import given_or_saved, guard_of, run_names, snapshot_of
from trecqa.report.page import Report, Section
from trecqa.report.plots import Plot, axes, axis, bars, colour, labelled, short
from trecqa.report.reliability import reliability_section
from trecqa.snapshot import Snapshot
from trecqa.trec.mismatches import check_held, check_qa_run, check_topics, cited, coverage
from trecqa.trec.patterns import Pattern, read_patterns
from trecqa.trec.qa_measures import DEPTH
from trecqa.trec.runs import Response, read_qa_run, read_settings
from trecqa.trec.scores import align
from trecqa.trec.topics import read_questions

SECTIONS = ("summary", "focus", "ranks", "reliability", "losses", "questions")
_LONGEST_EVIDENCE = 1000  # characters


@dataclass(frozen=True)
class QuestionResult:
    id: str
    text: str
    focus: str
    patterns: Sequence[Pattern]
    attempts: Mapping[str, Attempt]  # by run


def qa_report(
    runs: Sequence[Path],
    patterns: Path,
    *,
    index: Path | None = None,
    questions: Path | None = None,
    limit: int = 250,
) -> Report:
    """The collection and the questions are by default those that the runs' settings name."""
    answers, paths = read_patterns(patterns), run_names(runs)
    settings = {name: read_settings(path) for name, path in paths.items()}
    given = {name: align(read_qa_run(path), answers) for name, path in paths.items()}
    doubts = [n for name, path in paths.items() for n in check_qa_run(path, given[name], patterns, answers)]
    notes: list[str] = []

    def texts_in(path: Path) -> dict[str, str]:
        found = align({question.id: question.text for question in read_questions(path)}, answers)
        check_topics(path, found, patterns, answers)
        return found

    saved = (own.get("questions") for own in settings.values())
    if not (texts := given_or_saved(texts_in, questions, saved, notes) or {}):
        notes.append("The questions and their focus types are left out; give their file with --questions.")
    by_run = {}
    for name, path in paths.items():
        run, own = given[name], settings[name]
        with ExitStack() as stack:
            saved = (each.get("index") for each in [own, *settings.values()])
            snapshot = given_or_saved(partial(_collection, stack, path, run, doubts), index, saved, notes)
            retrieval = None
            if not snapshot:
                notes.append("Most misses cannot be traced without the collection; give it with -i.")
            elif texts and "questions" in own:
                try:
                    retrieval = losses.Retrieval(snapshot, own, answers)
                except InputError as error:
                    notes.append(f"The retrieval of {name} cannot be repeated: {error}")
            traced = losses.trace(run, answers, limit, texts, snapshot, retrieval)
        by_run[name] = list(map(_shortened, traced.values()))
    notes += [
        n for name, path in paths.items() for n in coverage(path, given[name], answers, "scored as empty")
    ]
    judged = [
        QuestionResult(id, text, _focus(text), own, {name: by_run[name][place] for name in paths})
        for place, (id, own) in enumerate(answers.items())
        for text in [texts.get(id, "")]
    ]
    sections = [_summary(by_run, limit), *([_by_focus(judged, list(paths))] if texts else [])]
    sections += [
        _ranks(by_run),
        *filter(None, [reliability_section(by_run)]),
        _losses(by_run),
        _questions(judged),
    ]
    guard = guard_of(runs, patterns, questions, index)
    return Report("Question answering", sections, list(dict.fromkeys(doubts + notes)), guard)


def _collection(
    stack: ExitStack, path: Path, run: Mapping[str, Sequence[Response]], doubts: list[str], folder: Path
) -> Snapshot:
    snapshot = stack.enter_context(snapshot_of(folder))
    doubts += check_held(
        path, cited(run), f"the collection {folder}", lambda docno: snapshot.number(docno) is not None
    )
    return snapshot


def _shortened(attempt: Attempt) -> Attempt:
    loss = attempt.loss
    return replace(attempt, loss=loss and replace(loss, sentence=short(loss.sentence, _LONGEST_EVIDENCE)))


def _focus(text: str) -> str:
    return focus_of(text[:MAX_LENGTH]).name if text.strip() else ""


def _summary(runs: Mapping[str, Sequence[Attempt]], limit: int) -> Section:
    caption = f"A response is right when a pattern matches it and it has at most {limit} bytes. The first five count."
    rows = [
        [name, len(own), fmean(a.reciprocal_rank for a in own), fmean(bool(a.rank) for a in own)]
        for name, own in runs.items()
    ]
    return Section("summary", "Summary", caption, ["run", "questions", "MRR", "answered"], rows)


def _by_focus(questions: Sequence[QuestionResult], runs: Sequence[str]) -> Section:
    groups = defaultdict(list)
    for question in questions:
        groups[question.focus or "unknown"].append(question)
    kinds = sorted(groups, key=lambda kind: (-len(groups[kind]), kind))
    means = {
        run: [fmean(q.attempts[run].reciprocal_rank for q in groups[kind]) for kind in kinds] for run in runs
    }
    labels = [f"{kind} ({len(groups[kind]):,})" for kind in kinds]
    return Section(
        "focus",
        "MRR by focus",
        "The focus is the kind of answer that a question asks for. The number of questions is in brackets.",
        ["run", "focus", "questions", "MRR"],
        [[run, kind, len(groups[kind]), means[run][i]] for run in runs for i, kind in enumerate(kinds)],
        _bars(means, labelled(labels), axis("MRR", range=[0, 1])),
    )


def _ranks(runs: Mapping[str, Sequence[Attempt]]) -> Section:
    ranks = [*map(str, range(1, DEPTH + 1)), "none"]
    counts = {name: Counter(str(a.rank or "none") for a in own) for name, own in runs.items()}
    caption = "How many questions have their first right response at each rank."
    return _tally("ranks", "Rank of the first right answer", caption, "rank", ranks, counts)


def _losses(runs: Mapping[str, Sequence[Attempt]]) -> Section:
    counts = {name: Counter(a.outcome for a in own) for name, own in runs.items()}
    stages = [stage for stage in losses.STAGES if any(own[stage] for own in counts.values())]
    if not {losses.UNTRACED, losses.UNRETURNED} & set(stages):
        stages = list(dict.fromkeys([*losses.STAGES[:4], *stages]))
    caption = (
        "Each miss counts at the furthest stage that a sentence with the answer reached. A loose pattern can match "
        "by accident, so read that sentence under its question."
    )
    return _tally("losses", "Where the misses were lost", caption, "stage", stages, counts)


def _tally(
    name: str, title: str, caption: str, kind: str, labels: Sequence[str], counts: Mapping[str, Counter[str]]
) -> Section:
    rows = [[run, label, own[label]] for run, own in counts.items() for label in labels]
    heights = {run: [own[label] for label in labels] for run, own in counts.items()}
    few = max(map(max, heights.values())) < 8  # where plotly would mark fractions of a question
    upright = axis("questions", rangemode="nonnegative", **({"dtick": 1} if few else {}))
    return Section(
        name, title, caption, ["run", kind, "questions"], rows, _bars(heights, labelled(labels), upright)
    )


def _bars(heights: Mapping[str, Sequence[float]], x: dict, y: dict) -> Plot:
    return Plot(
        [bars(run, colour(i), own) for i, (run, own) in enumerate(heights.items())], axes(x, y, height=320)
    )


def _questions(questions: Sequence[QuestionResult]) -> Section:
    rows = [
        [run, q.id, q.text, q.focus, a.rank, a.outcome, loss.place, loss.docno, loss.sentence]
        for q in questions
        for run, a in q.attempts.items()
        for loss in [a.loss or Loss(ANSWERED)]
    ]
    outcomes = {a.outcome for q in questions for a in q.attempts.values()}
    return Section(
        "questions",
        "Questions",
        "Open a question to see its windows and, for a miss, a sentence that holds the answer.",
        ["run", "id", "question", "focus", "rank", "outcome", "found", "docno", "sentence"],
        rows,
        template="questions.html",
        context={
            "questions": questions,
            "outcomes": [o for o in (ANSWERED, *losses.STAGES) if o in outcomes],
        },
    )
