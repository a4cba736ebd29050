"""The figures of a filtering report that follow the stream, a snapshot at a time."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from trecqa.filtering.course import Course
from trecqa.report.page import Section
from trecqa.report.plots import Plot, axes, axis, colour, trace

_SEEN = "documents seen"
_DASHES = ("solid", "dash", "dot")


def sections(courses: Sequence[Course]) -> list[Section]:
    staged = [c for c in courses if c.recorded and any("primary" in period.passed for period in c.periods)]
    moving = [c for c in courses if c.recorded and c.periods[0].thresholds]
    return [
        *([_stage("primary", staged), _stage("secondary", staged)] if staged else []),
        *(_utility(courses) if courses else []),
        *([_thresholds(moving)] if moving else []),
    ]


def _stage(stage: str, courses: Sequence[Course]) -> Section:
    traces, rows = [], []
    for course in courses:
        came, passed = (
            course.arrived() if stage == "primary" else course.passed("primary"),
            course.passed(stage),
        )
        for column, kind in enumerate(["relevant", "not relevant"]):
            counts = list(zip(course.seen, came[:, column].tolist(), passed[:, column].tolist(), strict=True))
            shares = [through / total if total else None for _, total, through in counts]
            name = f"{course.name}, {kind}"
            hover = (f"{name}\n{through:,} of {total:,}" for _, total, through in counts)
            line = {"color": colour(course.place), "dash": _DASHES[column]}
            traces.append(trace(name, colour(course.place), course.seen, shares, hover, line=line))
            rows += [[course.name, kind, *own, share] for own, share in zip(counts, shares, strict=True)]
    among, figure = ("that arrived", 2) if stage == "primary" else ("that the primary filter passed", 3)
    return Section(
        stage,
        f"The {stage} filter",
        f"Of the documents {among} since the snapshot before, the share let through, over all topics. "
        f"The paper's figure {figure}.",
        ["run", "kind", "seen", "arrived", "passed", "share"],
        rows,
        Plot(traces, axes(axis(_SEEN), axis("passed", tickformat=".1~%", rangemode="tozero"))),
    )


def _utility(courses: Sequence[Course]) -> list[Section]:
    gains = [course.gains() for course in courses]

    def section(name: str, title: str, caption: str, values: Sequence[np.ndarray], **style: str) -> Section:
        lines = [(course, own.tolist()) for course, own in zip(courses, values, strict=True)]
        return Section(
            name,
            title,
            caption,
            ["run", "seen", "utility"],
            [[c.name, *point] for c, own in lines for point in zip(c.seen, own, strict=True)],
            Plot(
                [trace(c.name, colour(c.place), c.seen, own, **style) for c, own in lines],
                axes(axis(_SEEN), axis("mean utility", rangemode="tozero")),
            ),
        )

    return [
        section(
            "utility",
            "Utility over time",
            "Two for each right delivery so far, less one for each wrong one. The paper's figure 4.",
            [own.cumsum() for own in gains],
        ),
        section(
            "gains",
            "Utility by snapshot",
            "What was earned since the snapshot before. The last stretch may be shorter. The paper's figure 5.",
            gains,
            type="bar",
        ),
    ]


def _thresholds(courses: Sequence[Course]) -> Section:
    traces, rows = [], []
    for course in courses:
        shade = colour(course.place)
        for place, kind in enumerate(course.periods[0].thresholds):
            levels = [list(period.thresholds[kind].values()) for period in course.periods]
            low, middle, high = (list(map(of, levels)) for of in (min, median, max))
            name, line = f"{course.name}, {kind}", {"color": shade, "dash": _DASHES[place % len(_DASHES)]}
            band = {"fill": "toself", "fillcolor": f"{shade}26", "mode": "none", "hoverinfo": "skip"}
            outline = course.seen + course.seen[::-1], low + high[::-1]
            traces.append(trace(name, shade, *outline, legendgroup=name, showlegend=False, **band))
            traces.append(trace(name, shade, course.seen, middle, legendgroup=name, line=line))
            rows += [[course.name, kind, *own] for own in zip(course.seen, low, middle, high, strict=True)]
    return Section(
        "thresholds",
        "Thresholds over time",
        "The line is the median of the topics. The band runs from the lowest to the highest.",
        ["run", "threshold", "seen", "lowest", "median", "highest"],
        rows,
        Plot(traces, axes(axis(_SEEN), axis("threshold"))),
    )
