"""The reliability plot of `report qa`: stated confidence against the share of first answers that are right."""

from collections.abc import Mapping, Sequence

from trecqa.qa.losses import Attempt
from trecqa.report.page import ReportSection
from trecqa.report.plots import GREY, Plot, axes, axis, colour, trace
from trecqa.trec.calibration import calibration_error, reliability
from trecqa.trec.runs import NIL


def reliability_section(runs: Mapping[str, Sequence[Attempt]]) -> ReportSection | None:
    """For the runs whose scores can be confidences, if there are any."""
    bins = {}
    for name, attempts in runs.items():
        scores, right = _first_answers(attempts)
        if scores and all(0 <= score <= 1 for score in scores):
            bins[name] = reliability(scores, right)
    if not bins:
        return None
    dashed = {"color": GREY, "dash": "dash"}
    traces = [trace("ideal", GREY, (0, 1), (0, 1), mode="lines", line=dashed, hoverinfo="skip")]
    for place, (name, own) in enumerate(bins.items()):
        hover = (f"{name}: {b.right:.0%} right of {b.answers:,.0f} at {b.confidence:.0%}" for b in own)
        x, y = [b.confidence for b in own], [b.right for b in own]
        traces.append(trace(name, colour(place), x, y, hover, mode="lines+markers"))
    errors = "; ".join(f"{name} {calibration_error(own):.3f}" for name, own in bins.items())
    scale = {"range": [-0.03, 1.03], "tickformat": ".0%"}
    return ReportSection(
        "reliability",
        "Reliability of the confidence",
        "First answers are grouped by their score, taken as a confidence. A point below the diagonal is "
        f"overconfident. The calibration error is the mean distance from it: {errors}.",
        ["run", "answers", "confidence", "right"],
        [[name, round(b.answers), b.confidence, b.right] for name, own in bins.items() for b in own],
        Plot(traces, axes(axis("stated confidence", **scale), axis("share right", **scale))),
    )


def _first_answers(attempts: Sequence[Attempt]) -> tuple[list[float], list[bool]]:
    """The score of each question's first response but NIL, and whether it is right."""
    scores, right = [], []
    for attempt in attempts:
        for response, is_right in zip(attempt.responses, attempt.right, strict=True):
            if response.docno != NIL:
                scores.append(response.score)
                right.append(is_right)
                break
    return scores, right
