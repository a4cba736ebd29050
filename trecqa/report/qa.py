"""`report qa`: which questions a run answered, and where it lost the others."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

from trecqa.arguments import checked
from trecqa.errors import InputError
from trecqa.qa import losses
from trecqa.qa.focus import focus_of
from trecqa.qa.losses import ANSWERED, Attempt, Loss
from trecqa.qa.question import MAX_LENGTH
from trecqa.report.inputs import Notes, given_or_saved, guard_of, run_names, snapshot_of
from trecqa.report.page import Report, ReportSection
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
    patterns: Sequence[Pattern]
    attempts: Mapping[str, Attempt]  # by run

    @cached_property
    def focus(self) -> str:
        return focus_of(self.text[:MAX_LENGTH]).name if self.text.strip() else ""


@checked
def qa_report(
    runs: Sequence[Path],
    patterns: Path,
    *,
    index: Path | None = None,
    questions: Path | None = None,
    limit: int = 250,
) -> Report:
    """The collection and the questions are by default those that the runs' settings name."""
    answers, paths, notes = read_patterns(patterns), run_names(runs), Notes()
    settings = {name: read_settings(path) for name, path in paths.items()}
    responses = {name: align(read_qa_run(path), answers) for name, path in paths.items()}
    for name, path in paths.items():
        notes.mismatches.extend(check_qa_run(path, responses[name], patterns, answers))

    def texts_in(path: Path) -> dict[str, str]:
        found = align({question.id: question.text for question in read_questions(path)}, answers)
        check_topics(path, found, patterns, answers)
        return found

    saved = [own.get("questions") for own in settings.values()]
    if not (texts := given_or_saved(texts_in, questions, saved, notes) or {}):
        notes.omissions.append(
            "The questions and their focus types are left out; give their file with --questions."
        )

    def attempts_of(name: str) -> list[Attempt]:
        run, own, retrieval = responses[name], settings[name], None
        with ExitStack() as stack:
            saved = [each.get("index") for each in [own, *settings.values()]]
            snapshot = given_or_saved(partial(_open, stack, paths[name], run, notes), index, saved, notes)
            if not snapshot:
                notes.omissions.append(
                    "Most misses cannot be traced without the collection; give it with -i."
                )
            elif texts and "questions" in own:
                try:
                    retrieval = losses.FirstStage(snapshot, own, answers)
                except InputError as error:
                    notes.omissions.append(f"The retrieval of {name} cannot be repeated: {error}")
            traced = losses.trace(run, answers, limit, texts, snapshot, retrieval)
        return list(map(_shortened, traced.values()))

    by_run = {name: attempts_of(name) for name in paths}
    for name, path in paths.items():
        notes.omissions.extend(coverage(path, responses[name], answers, "scored as empty"))
    by_question = [
        QuestionResult(id, texts.get(id, ""), own, {name: by_run[name][place] for name in paths})
        for place, (id, own) in enumerate(answers.items())
    ]
    sections = [
        _summary(by_run, limit),
        _by_focus(by_question, list(paths)) if texts else None,
        _ranks(by_run),
        reliability_section(by_run),
        _losses(by_run),
        _questions(by_question),
    ]
    guard = guard_of(runs, patterns, questions, index)
    return Report("Question answering", list(filter(None, sections)), notes.in_order(), guard)


def _open(
    stack: ExitStack, path: Path, run: Mapping[str, Sequence[Response]], notes: Notes, folder: Path
) -> Snapshot:
    """The collection in `folder`, if it holds the documents that the run cites."""
    snapshot = stack.enter_context(snapshot_of(folder))
    notes.mismatches.extend(
        check_held(
            path, cited(run), f"the collection {folder}", lambda docno: snapshot.number(docno) is not None
        )
    )
    return snapshot


def _shortened(attempt: Attempt) -> Attempt:
    loss = attempt.loss
    return replace(attempt, loss=loss and replace(loss, sentence=short(loss.sentence, _LONGEST_EVIDENCE)))


def _summary(runs: Mapping[str, Sequence[Attempt]], limit: int) -> ReportSection:
    caption = f"A response is right when a pattern matches it and it has at most {limit} bytes. The first five count."
    rows = [
        [name, len(own), fmean(a.reciprocal_rank for a in own), fmean(bool(a.rank) for a in own)]
        for name, own in runs.items()
    ]
    return ReportSection("summary", "Summary", caption, ["run", "questions", "MRR", "answered"], rows)


def _by_focus(questions: Sequence[QuestionResult], runs: Sequence[str]) -> ReportSection:
    groups = defaultdict(list)
    for question in questions:
        groups[question.focus or "unknown"].append(question)
    kinds = sorted(groups, key=lambda kind: (-len(groups[kind]), kind))
    means = {
        run: [fmean(q.attempts[run].reciprocal_rank for q in groups[kind]) for kind in kinds] for run in runs
    }
    labels = [f"{kind} ({len(groups[kind]):,})" for kind in kinds]
    return ReportSection(
        "focus",
        "MRR by focus",
        "The focus is the kind of answer that a question asks for. The number of questions is in brackets.",
        ["run", "focus", "questions", "MRR"],
        [[run, kind, len(groups[kind]), means[run][i]] for run in runs for i, kind in enumerate(kinds)],
        _bars(means, labelled(labels), axis("MRR", range=[0, 1])),
    )


def _ranks(runs: Mapping[str, Sequence[Attempt]]) -> ReportSection:
    ranks = [*map(str, range(1, DEPTH + 1)), "none"]
    counts = {name: Counter(str(a.rank or "none") for a in own) for name, own in runs.items()}
    caption = "How many questions have their first right response at each rank."
    return _tally("ranks", "Rank of the first right answer", caption, "rank", ranks, counts)


def _losses(runs: Mapping[str, Sequence[Attempt]]) -> ReportSection:
    counts = {name: Counter(a.outcome for a in own) for name, own in runs.items()}
    stages = [stage for stage in losses.STAGES if any(own[stage] for own in counts.values())]
    if not {losses.UNTRACED, losses.UNRETURNED} & set(stages):
        stages = list(
            dict.fromkeys([*losses.STAGES[:4], *stages])
        )  # all were traced, so show the empty ones too
    caption = (
        "Each miss counts at the furthest stage that a sentence with the answer reached. A loose pattern can match "
        "by accident, so read that sentence under its question."
    )
    return _tally("losses", "Where the misses were lost", caption, "stage", stages, counts)


def _tally(
    name: str, title: str, caption: str, kind: str, labels: Sequence[str], counts: Mapping[str, Counter[str]]
) -> ReportSection:
    rows = [[run, label, own[label]] for run, own in counts.items() for label in labels]
    heights = {run: [own[label] for label in labels] for run, own in counts.items()}
    few = max(map(max, heights.values())) < 8  # where plotly would mark fractions of a question
    y_axis = axis("questions", rangemode="nonnegative", **({"dtick": 1} if few else {}))
    return ReportSection(
        name, title, caption, ["run", kind, "questions"], rows, _bars(heights, labelled(labels), y_axis)
    )


def _bars(heights: Mapping[str, Sequence[float]], x: dict, y: dict) -> Plot:
    return Plot(
        [bars(run, colour(i), own) for i, (run, own) in enumerate(heights.items())], axes(x, y, height=320)
    )


def _questions(questions: Sequence[QuestionResult]) -> ReportSection:
    rows = []
    for question in questions:
        about = [question.id, question.text, question.focus]
        for run, attempt in question.attempts.items():
            loss = attempt.loss or Loss(ANSWERED)
            rows.append([run, *about, attempt.rank, attempt.outcome, loss.place, loss.docno, loss.sentence])
    outcomes = {a.outcome for q in questions for a in q.attempts.values()}
    return ReportSection(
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
