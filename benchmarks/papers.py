"""The published methods: the Iowa paper's experiment on its three fields, and the three filters."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.common import Table, scratch
from benchmarks.filter_tasks import (
    ADAPTIVE,
    ADAPTIVE_MEASURES,
    BATCH_MEASURES,
    Task,
    collection_of,
    records_in,
    task_in,
)
from trecqa import Collection
from trecqa.filtering.method import Mode
from trecqa.qa.answers import Answers
from trecqa.qa.fitted import WEIGHTS
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import score_qa
from trecqa.trec.runs import read_ranked_lists
from trecqa.trec.topics import read_questions

SCHEMES = ("lnc.ltc", "Lnu.ltc", "atn.ntc", "bnn.btn", "bm25")
FIELDS = ("raw", "tagged", "entities")
# What tuning chooses among. The first of each is the paper's.
GRIDS: dict[str, list[dict[str, float]]] = {
    "associative": [
        {"threshold": t, "upper_threshold": round(t + 0.15, 2)} for t in (0.4, 0.35, 0.45, 0.5, 0.55)
    ],
    "margin": [{"best_threshold": t, "queue_below": round(t + 0.05, 2)} for t in (0.8, 0.7)],
    "clusters": [
        {"primary_threshold": t, "secondary_threshold": round(t + 0.02, 2), "declaration_threshold": t}
        for t in (0.3, 0.25, 0.2, 0.15, 0.1)
    ],
}

_patterns = cache(read_patterns)


@cache
def _tagged(folder: Path) -> Collection:
    """For trec9-qa this takes about seven minutes on two cores, which is most of the time of its tables."""
    collection = Collection(scratch(f"{folder.name}-tagged"))
    collection.index(folder / "docs", defer_tags=True)
    collection.tag()
    return collection


def _answers(folder: Path, confined: bool = True, **options: object) -> dict[str, Answers]:
    """By question. As in the paper, each is confined to the 50 documents that NIST gave for it."""
    questions = {question.id: question.text for question in read_questions(folder / "questions.txt")}
    within = read_ranked_lists(folder / "docs") if confined else None
    return _tagged(folder).ask_many(questions, within, method="focus", **options)


def _mrr(folder: Path, found: Mapping[str, Answers], limit: int = 250) -> float:
    patterns = _patterns(folder / "patterns.txt")
    return score_qa(found, {id: patterns[id] for id in found}, limit=limit).mean["MRR"]


def measure_fields(data: Path) -> Table:
    """The experiment that the Iowa paper built its sentence store for: UIQA001 by scheme and by the fields searched."""
    columns = [*([field] for field in FIELDS), ["raw", "tagged"], ["raw", "entities"], FIELDS]
    folder = data / "trec9-qa"
    rows: Table = [("Scheme", *map(", ".join, columns))]
    for scheme in SCHEMES:
        settings = ({"preset": "UIQA001"} | {f: int(f in column) for f in FIELDS} for column in columns)
        figures = (_mrr(folder, _answers(folder, weighting=scheme, settings=own)) for own in settings)
        rows.append((scheme, *(f"{figure:.3f}" for figure in figures)))
    return rows


def measure_runs(data: Path) -> Table:
    folder = data / "trec9-qa"
    rows: Table = [("MRR on trec9-qa", "NIST's top 50, 250 bytes", "50 bytes", "Whole pool, 250 bytes")]
    for preset in ("UIQA001", "UIQA002", "none"):
        figures = (
            _mrr(folder, _answers(folder, confined, bytes=limit, settings={"preset": preset}), limit)
            for confined, limit in ((True, 250), (True, 50), (False, 250))
        )
        rows.append((f"preset={preset}", *(f"{figure:.3f}" for figure in figures)))
    return rows


def measure_confidence(data: Path) -> Table:
    """The weights for `published_confidence` in trecqa/qa/weights.json, from whether each first answer is right."""
    names, signs, right = [name for name in WEIGHTS["published_confidence"] if name != "bias"], [], []
    for folder in (data / "trec9-qa", data / "squad-qa"):
        found = _answers(folder, confined=False, k=1, explain=True, settings={"preset": "UIQA001"})
        for id, own in found.items():
            for answer in own.answers:
                signs.append([(answer.explanation or {})[name] for name in names])
                right.append(_mrr(folder, {id: own}) > 0)
    model = LogisticRegression(C=10).fit(signs, right)
    return [("bias", *names), tuple(f"{weight:.2f}" for weight in [*model.intercept_, *model.coef_[0]])]


def _validation_task(folder: Path) -> Task:
    """A task made of training documents alone, for tuning. A batch task gives every third to the stream.

    An adaptive task gives each topic's last example and one in forty of the unlabelled documents. These count as
    not relevant, though some are, so more of them would swamp the one example.
    """
    task, records = task_in(folder), records_in(folder, "train")
    labelled = {docno for grades in task.examples.values() for docno in grades}
    if folder.name in ADAPTIVE:
        moved = {list(grades)[-1] for grades in task.examples.values()}
        moved |= {record["id"] for record in records[::40] if record["id"] not in labelled}
    else:
        moved = {record["id"] for record in records[::3]}
    kept, held = (
        {
            topic: {d: g for d, g in grades.items() if (d in moved) == side}
            for topic, grades in task.examples.items()
        }
        for side in (False, True)
    )
    train, stream = (
        collection_of(f"{folder.name}-validation-{side}", [r for r in records if (r["id"] in moved) == side])
        for side in (False, True)
    )
    return Task(train, stream, task.topics, kept, {topic: grades for topic, grades in held.items() if grades})


def _runs(folder: Path, mode: Mode, goal: str) -> Iterator[tuple[str, str, Mapping[str, object]]]:
    """The label, the method and the settings of each."""
    validation = _validation_task(folder)
    for method, grid in GRIDS.items():
        yield f"{method}, as published", method, {}
        if method != "clusters":
            yield f"{method}, with titles", method, {"titles": True}
        best = int(np.argmax([validation.score(validation.run(mode, method, s))[goal] for s in grid]))
        if best:
            yield "{}, tuned: {} {}".format(method, *next(iter(grid[best].items()))), method, grid[best]
    yield "clusters, OHSU2", "clusters", {"preset": "OHSU2"}


def measure_adaptive(data: Path) -> Table:
    """A method has no tuned row where tuning chose the paper's values."""
    table = [("Task", "Method", *ADAPTIVE_MEASURES)]
    for name in ADAPTIVE:
        task = task_in(data / name)
        for label, *given in _runs(data / name, "adaptive", "T11SU"):
            table.append((name, label, *task.cells(task.run("adaptive", *given), ADAPTIVE_MEASURES)))
    return table


def measure_batch(data: Path) -> Table:
    task = task_in(folder := data / "reuters-batch")
    return [("Method on reuters-batch", *BATCH_MEASURES, "routing MAP")] + [
        (label, *task.batch_cells(task.run("batch", *given), task.run("routing", *given)))
        for label, *given in _runs(folder, "batch", "micro-F1")
    ]
