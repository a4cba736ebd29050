"""The figures of a filtering report that follow the stream, a snapshot at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil
from statistics import median
from typing import Any

import numpy as np

from trecqa.filtering.stream import Period
from trecqa.filtering.timeline import Timeline, order_of
from trecqa.report.page import ReportSection
from trecqa.report.plots import Plot, Trace, axes, axis, colour, trace

_MAX_DATES = 6  # on an axis
_DASHES = ("solid", "dash", "dot")


def sections(timelines: Sequence[Timeline]) -> list[ReportSection]:
    recorded = [own for own in timelines if own.recorded]
    found = []
    if staged := [own for own in recorded if any("primary" in period.passed for period in own.periods)]:
        found += [_stage("primary", staged), _stage("secondary", staged)]
    if timelines:
        found += _utility(timelines)
    if with_thresholds := [own for own in recorded if own.periods[0].thresholds]:
        found.append(_thresholds(with_thresholds))
    return found


def _stage(stage: str, timelines: Sequence[Timeline]) -> ReportSection:
    traces, rows = [], []
    for timeline in timelines:
        came = timeline.arrived() if stage == "primary" else timeline.passed("primary")
        passed = timeline.passed(stage)
        for column, kind in enumerate(["relevant", "not relevant"]):
            counts = list(
                zip(timeline.seen, came[:, column].tolist(), passed[:, column].tolist(), strict=True)
            )
            shares = [through / total if total else None for _, total, through in counts]
            name = f"{timeline.name}, {kind}"
            hover = (f"{name}\n{through:,} of {total:,}" for _, total, through in counts)
            line = {"color": colour(timeline.place), "dash": _DASHES[column]}
            traces.append(trace(name, colour(timeline.place), timeline.seen, shares, hover, line=line))
            rows += [[timeline.name, kind, *own, share] for own, share in zip(counts, shares, strict=True)]
    among, figure = ("that arrived", 2) if stage == "primary" else ("that the primary filter passed", 3)
    return ReportSection(
        stage,
        f"The {stage} filter",
        f"Of the documents {among} since the snapshot before, the share let through, over all topics. "
        f"The paper's figure {figure}.",
        ["run", "kind", "seen", "arrived", "passed", "share"],
        rows,
        Plot(traces, axes(_stream_axis(timelines), axis("passed", tickformat=".1~%", rangemode="tozero"))),
    )


def _utility(timelines: Sequence[Timeline]) -> list[ReportSection]:
    finest = max((timeline.seen for timeline in timelines), key=len)
    lines = [(own, own.gains()) for own in (_regrouped(timeline, finest) for timeline in timelines)]
    layout = axes(_stream_axis(timelines), axis("mean utility", rangemode="tozero"))

    def rows(values: Callable[[np.ndarray], np.ndarray]) -> list[list[object]]:
        return [
            [own.name, *point]
            for own, gains in lines
            for point in zip(own.seen, values(gains).tolist(), strict=True)
        ]

    def bars(timeline: Timeline, gains: np.ndarray, place: int) -> Trace:
        """The runs' bars share the width of the stretch that they stand for."""
        width = np.diff([0, *timeline.seen]) * 0.9 / len(lines)
        placed = {"width": width.tolist(), "offset": (width * (place - len(lines))).tolist()}
        return trace(
            timeline.name, colour(timeline.place), timeline.seen, gains.tolist(), type="bar", **placed
        )

    sums = [
        trace(own.name, colour(own.place), [0, *own.seen], [0, *gains.cumsum().tolist()])
        for own, gains in lines
    ]
    return [
        ReportSection(
            "utility",
            "Utility over time",
            "Two for each right delivery so far, less one for each wrong one. The paper's figure 4.",
            ["run", "seen", "utility"],
            rows(np.cumsum),
            Plot(sums, layout),
        ),
        ReportSection(
            "gains",
            "Utility by snapshot",
            "What was earned in each stretch. Every run is cut at the snapshots of the one that has most, and the "
            "last stretch may be shorter. The paper's figure 5.",
            ["run", "seen", "utility"],
            rows(np.asarray),
            Plot([bars(*line, place) for place, line in enumerate(lines)], layout),
        ),
    ]


def _regrouped(timeline: Timeline, ends: Sequence[int]) -> Timeline:
    """With periods that end after these numbers of documents: a longer period would seem to earn more."""
    order = order_of(timeline.periods)
    edges = [0, *(end for end in ends if end < len(order)), len(order)]
    periods = [Period(end, None, order[start:end], [], {}, {}) for start, end in pairwise(edges)]
    return replace(timeline, periods=periods, recorded=False)


def _stream_axis(timelines: Sequence[Timeline]) -> dict[str, Any]:
    """From zero. If the stream has dates, some of the snapshots are labelled with theirs."""
    plain = axis("documents seen", rangemode="tozero")
    periods = max(([period for period in timeline.periods if period.day] for timeline in timelines), key=len)
    if not periods:
        return plain
    dated = periods[:: -ceil(len(periods) / _MAX_DATES)][::-1]
    return plain | {
        "tickvals": [0, *(period.seen for period in dated)],
        "ticktext": ["0", *(f"{period.seen:,}\n{period.day}" for period in dated)],
    }


def _thresholds(timelines: Sequence[Timeline]) -> ReportSection:
    traces, rows = [], []
    for timeline in timelines:
        shade = colour(timeline.place)
        for place, kind in enumerate(timeline.periods[0].thresholds):
            levels = [list(period.thresholds[kind].values()) for period in timeline.periods]
            low, middle, high = (list(map(of, levels)) for of in (min, median, max))
            name, line = f"{timeline.name}, {kind}", {"color": shade, "dash": _DASHES[place % len(_DASHES)]}
            band = {"fill": "toself", "fillcolor": f"{shade}26", "mode": "none", "hoverinfo": "skip"}
            outline = timeline.seen + timeline.seen[::-1], low + high[::-1]
            traces.append(trace(name, shade, *outline, legendgroup=name, showlegend=False, **band))
            traces.append(trace(name, shade, timeline.seen, middle, legendgroup=name, line=line))
            rows += [
                [timeline.name, kind, *own] for own in zip(timeline.seen, low, middle, high, strict=True)
            ]
    return ReportSection(
        "thresholds",
        "Thresholds over time",
        "The line is the median of the topics. The band runs from the lowest to the highest.",
        ["run", "threshold", "seen", "lowest", "median", "highest"],
        rows,
        Plot(traces, axes(_stream_axis(timelines), axis("threshold"))),
    )
