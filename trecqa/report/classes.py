"""`report classes`: a training set in three dimensions, and what cleaning would change."""

from collections.abc import Sequence

import numpy as np

from trecqa.filtering import cleaning
from trecqa.filtering.training_set import NO_CLASS, TrainingSet, project
from trecqa.outputs import Guard
from trecqa.report.page import Report, ReportSection
from trecqa.report.plots import COLOURS, GREY, Plot, Trace, axes, axis, labelled, short, trace

SECTIONS = ("summary", "projection", "empty", "duplicates", "overlaps", "wrong-labels", "changes")
_OVERLAPPING = 0.5  # a pair is listed from this share of the smaller class, or cosine of the centres
_PLOTTED_PAIRS = 15
_NAMED_IN_NOTE = 10  # classes; the section names them all
_CAMERA = {"eye": {"x": 1.1, "y": 1.5, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.12}}


def classes_report(examples: TrainingSet) -> Report:
    unchecked = [examples.classes[label] for label in np.flatnonzero(np.isnan(examples.fits).all(axis=0))]
    faults = [
        _empty(examples),
        _duplicates(examples),
        _overlaps(examples),
        _suspect_labels(examples, unchecked),
        _changes(examples),
    ]
    counts = [
        len(examples.docnos),
        len(set(examples.classes) - {NO_CLASS}),
        *(section.skipped.lower() or len(section.rows) for section in faults),
    ]
    header = ["documents", "classes", *(section.title.lower() for section in faults)]
    summary = ReportSection(
        "summary", "Summary", "The training set is the documents that the qrels list.", header, [counts]
    )
    sections = [summary, _projection(examples), *faults]
    notes = list(examples.mismatches)
    if unchecked:
        notes.append(_not_checked(unchecked, _NAMED_IN_NOTE))
    return Report("Training set", sections, notes, Guard(examples.folder))


def _describe(examples: TrainingSet, row: int) -> list[str]:
    """A document's docno, title and classes."""
    return [examples.docnos[row], short(examples.titles[row]), examples.named(examples.labels[row])]


def _projection(examples: TrainingSet) -> ReportSection:
    points, sizes = project(examples.vectors), examples.labels.sum(axis=0)
    facts = [_describe(examples, row) for row in range(len(points))]

    def cloud(name: str, shade: str, chosen: np.ndarray) -> Trace:
        rows = np.flatnonzero(chosen).tolist()
        # plotly leaves a trace with no point out of the legend, though not one whose point is null.
        x, y, z = points[rows].T.tolist() if rows else [[None]] * 3
        return trace(
            name,
            shade,
            x,
            y,
            hover=[f"{facts[row][1]}\n{facts[row][0]}\n{short(facts[row][2])}" for row in rows] or [""],
            z=z,
            customdata=[np.flatnonzero(examples.labels[row]).tolist() for row in rows] or [[]],
            type="scatter3d",
            mode="markers",
            marker={"color": shade, "size": 7 if len(points) <= 200 else 4 if len(points) <= 2000 else 2},
        )

    largest = np.argsort(-sizes, kind="stable")[: len(COLOURS)]
    coloured = examples.labels[:, largest].sum(axis=1) > 0
    rarest = cleaning.rarest(examples.labels[:, largest])
    traces = [
        cloud(
            f"{short(examples.classes[label], 30)} ({sizes[label]:,})", COLOURS[i], coloured & (rarest == i)
        )
        for i, label in enumerate(largest)
    ]
    if not coloured.all():
        traces.append(cloud(f"in other classes only ({np.count_nonzero(~coloured):,})", GREY, ~coloured))
    bare = {"title": {"text": ""}, "showticklabels": False, "showspikes": False}
    layout = {
        "scene": {"xaxis": bare, "yaxis": bare, "zaxis": bare, "aspectmode": "cube", "camera": _CAMERA},
        "legend": {"itemsizing": "constant", "y": 0.9},
        "margin": {"t": 0, "r": 0, "b": 0, "l": 0},
        "height": 600,
    }
    return ReportSection(
        "projection",
        "Projection",
        "Documents with like words lie close. Drag to turn, scroll to zoom, and point at a document for its title. "
        "One with several classes counts for each in the legend, and has the colour of the rarest there.",
        ["docno", "title", "classes", "x", "y", "z"],
        [[*own, *point] for own, point in zip(facts, points.tolist(), strict=True)],
        Plot(traces, layout, examples.classes),
    )


def _empty(examples: TrainingSet) -> ReportSection:
    rows = [
        [*_describe(examples, row), "no words" if examples.wordless[row] else "only a title"]
        for row in np.flatnonzero(examples.wordless | examples.bodiless).tolist()
    ]
    caption = "Cleaning drops the labels of a document with no words. A title is enough to learn from."
    return ReportSection("empty", "Empty texts", caption, ["docno", "title", "classes", "has"], rows)


def _duplicates(examples: TrainingSet) -> ReportSection:
    return ReportSection(
        "duplicates",
        "Near duplicates",
        f"Documents with different labels and a cosine over {examples.overlap:g}. Cleaning gives them all the "
        "labels of the one that the other documents support best.",
        ["cosine", "docno", "title", "classes", "other docno", "other title", "other classes"],
        [
            [pair.cosine, *_describe(examples, pair.first), *_describe(examples, pair.second)]
            for pair in examples.near_duplicates
        ],
    )


def _overlaps(examples: TrainingSet) -> ReportSection:
    (shared, cosines), names, sizes = examples.overlaps(), examples.classes, examples.labels.sum(axis=0)
    shares = shared / np.minimum.outer(sizes, sizes)
    listed = np.argwhere(np.triu(np.maximum(cosines, shares) >= _OVERLAPPING, 1)).tolist()
    pairs = sorted(
        map(tuple, listed), key=lambda pair: -cosines[pair] - shared[pair] / sizes[list(pair)].max()
    )
    top = pairs[:_PLOTTED_PAIRS]
    traces = [
        trace(
            name,
            shade,
            [values[pair] for pair in top],
            range(len(top)),
            type="bar",
            orientation="h",
            hoverinfo="x",
        )
        for name, shade, values in [
            ("cosine of the centres", COLOURS[0], cosines),
            ("share", COLOURS[3], shares),
        ]
    ]
    y_axis = labelled([f"{names[a]} and {names[b]}" for a, b in top]) | {"autorange": "reversed"}
    return ReportSection(
        "overlaps",
        "Overlapping classes",
        "Pairs whose centres have a cosine of 0.5, or that share half the documents of the smaller class. A method "
        "that needs disjoint classes will confuse them; merge them if they mean the same.",
        ["class", "documents", "other class", "other documents", "shared", "share", "cosine"],
        [
            [names[a], int(sizes[a]), names[b], int(sizes[b]), int(shared[a, b]), shares[a, b], cosines[a, b]]
            for a, b in pairs
        ],
        Plot(traces, axes(axis(range=[0, 1]), y_axis, height=100 + 28 * len(top))) if top else None,
        with_table=True,
    )


def _not_checked(names: Sequence[str], most: int | None = None) -> str:
    listed = ", ".join(names[:most])
    if most and len(names) > most:
        listed += f" and {len(names) - most:,} more"
    return f"Not checked for wrong labels, being too small or too diffuse to learn: {listed}."


def _suspect_labels(examples: TrainingSet, unchecked: Sequence[str]) -> ReportSection:
    names = examples.classes
    return ReportSection(
        "wrong-labels",
        "Probable wrong labels",
        "A classifier that learned from the other documents rejects these labels and prefers another class, to which "
        "cleaning moves them. A typical member of a class has a fit of 1, and a typical outsider 0. "
        + (_not_checked(unchecked) if unchecked else "Every class was checked."),
        ["docno", "title", "class", "fit", "likelier class", "its fit"],
        [
            [*_describe(examples, d.document)[:2], names[d.label], d.fit, names[d.rival], d.rival_fit]
            for d in cleaning.suspect_labels(examples.labels, examples.fits)
        ],
        # A label is doubted only for another class's sake, so one class that can be learned is not enough.
        skipped="Not checked" if len(names) - len(unchecked) < 2 else "",
    )


def _changes(examples: TrainingSet) -> ReportSection:
    changed = np.flatnonzero((examples.labels != examples.corrected).any(axis=1)).tolist()
    rows = [[*_describe(examples, row), examples.named(examples.corrected[row])] for row in changed]
    caption = "How the qrels that --clean writes differ from those given. No class loses its last example."
    return ReportSection("changes", "Changes", caption, ["docno", "title", "classes", "after cleaning"], rows)
