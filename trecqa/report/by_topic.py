"""The figures of a filtering report that have a point for each topic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from trecqa.filtering.stream import Period
from trecqa.report.page import ReportSection
from trecqa.report.plots import Plot, axes, axis, colour, dots, labelled, short, trace
from trecqa.trec.qrels import Qrels
from trecqa.trec.runs import Run
from trecqa.trec.scores import Scores
from trecqa.trec.search_measures import interpolated_precision

_MOST_LABELS = 60  # topics whose ids fit under a plot
_RECALLS = [tenth / 10 for tenth in range(11)]
_SHARES = {"range": [-0.03, 1.03]}


@dataclass(frozen=True)
class ScoredRun:
    name: str
    path: Path
    run: Run
    scores: Scores
    settings: Mapping[str, Any]  # none for another system's run
    record: list[Period]  # of its snapshots, if it has one

    @property
    def routing(self) -> bool:
        return self.settings.get("mode") == "routing"


class Figures:
    def __init__(
        self, runs: Sequence[ScoredRun], qrels: Qrels, titles: Mapping[str, str], measure: str
    ) -> None:
        self.runs, self.qrels, self.titles, self.measure = runs, qrels, titles, measure
        self.values = {run.name: {t: own[measure] for t, own in run.scores.topics.items()} for run in runs}
        self.medians = {topic: median(own[topic] for own in self.values.values()) for topic in qrels}
        self.several = len(runs) > 1

    def relevant(self) -> dict[str, int]:
        return {t: int(own["relevant"]) for t, own in self.runs[0].scores.topics.items() if own["relevant"]}

    def summary(self) -> ReportSection:
        measures = list(dict.fromkeys([self.measure, "T11SU", "T11F", "precision", "recall", "AP"]))
        rows = [
            [run.name, len(self.qrels), *(run.scores.mean["macro-F1" if m == "F1" else m] for m in measures)]
            for run in self.runs
        ]
        header, caption = ["run", "topics", *measures], "Means over all the judged topics."
        if self.several:
            header += ["above the median", "below", "highest", "lowest"]
            caption += (
                f" The last four columns count topics by {self.measure}; a tie is neither highest nor lowest."
            )
            table = np.array([[own[topic] for topic in self.qrels] for own in self.values.values()])
            for place, own in enumerate(table):
                middle, others = np.median(table, axis=0), np.delete(table, place, axis=0)
                wins = own > middle, own < middle, own > others.max(axis=0), own < others.min(axis=0)
                rows[place] += [int(topics.sum()) for topics in wins]
        return ReportSection("summary", "Summary", caption, header, rows)

    def against_median(self) -> ReportSection:
        order = sorted(self.qrels, key=lambda topic: -self.medians[topic])
        places = range(len(order))
        traces = [
            dots(name, colour(i), places, [own[t] for t in order], (self._hover(name, t) for t in order))
            for i, (name, own) in enumerate(self.values.items())
        ]
        if self.several:
            line = {"color": "#222222", "dash": "dash", "width": 1.5, "shape": "hvh"}
            middle = [self.medians[topic] for topic in order]
            traces.append(trace("median", "", places, middle, mode="lines", line=line, hoverinfo="skip"))
        beside = ", against the median of these runs" if self.several else ""
        x_axis = labelled(order) if len(order) <= _MOST_LABELS else axis("topics, best first")
        return ReportSection(
            "by-topic",
            f"{self.measure} by topic",
            f"Each topic's score{beside}. The Iowa paper's figure 1.",
            ["topic", *self.values, "median"],
            [[t, *(own[t] for own in self.values.values()), self.medians[t]] for t in order],
            Plot(traces, axes(x_axis, axis(self.measure))),
        )

    def leads(self) -> ReportSection | None:
        if not self.several:
            return None
        traces, rows = [], []
        for place, (name, own) in enumerate(self.values.items()):
            leads = sorted(((own[t] - self.medians[t], t) for t in own), key=lambda pair: -pair[0])
            hover = (f"{self._hover(name, topic)}\n{lead:+.3f} from the median" for lead, topic in leads)
            heights = [lead for lead, _ in leads]
            traces.append(trace(name, colour(place), range(1, len(own) + 1), heights, hover, mode="lines"))
            rows += [[name, topic, lead] for lead, topic in leads]
        return ReportSection(
            "leads",
            "Lead over the median",
            "How often, and how far, each run is above or below the median. The paper's figure 6.",
            ["run", "topic", "lead"],
            rows,
            Plot(
                traces, axes(axis("topics, by each run's own lead"), axis(f"{self.measure} less the median"))
            ),
        )

    def against(
        self, name: str, title: str, figure: int, counts: Mapping[str, int], log: bool = False
    ) -> ReportSection | None:
        """The score against some count for each topic. Left out where no topic has any."""
        if not any(counts.values()):
            return None
        traces, distinct = [], sorted(set(counts.values()))
        for place, (run, own) in enumerate(self.values.items()):
            # Runs stand side by side at each whole number, where they would hide one another.
            shift = 0 if log else 0.3 * ((place + 0.5) / len(self.runs) - 0.5)
            hover = (f"{self._hover(run, topic)}\n{title}: {count:,}" for topic, count in counts.items())
            x, y = [count + shift for count in counts.values()], [own[topic] for topic in counts]
            traces.append(dots(run, colour(place), x, y, hover) | {"legendgroup": run})
            if not log:
                means = [
                    fmean(own[topic] for topic in counts if counts[topic] == count) for count in distinct
                ]
                line = trace(
                    run, colour(place), [count + shift for count in distinct], means, hoverinfo="skip"
                )
                traces.append(line | {"mode": "lines", "legendgroup": run, "showlegend": False})
        if log:
            x_axis = axis(title, type="log", minorloglabels="complete")
        else:
            x_axis = axis(
                title,
                dtick=1 + distinct[-1] // 15,
                range=[distinct[0] - 0.5, distinct[-1] + 0.5],
                zeroline=False,
            )
        which = "each topic" if len(counts) == len(self.qrels) else "each topic that has any"
        return ReportSection(
            name,
            title,
            f"A point for {which}{'' if log else ', and a line through the means'}. The paper's figure {figure}.",
            ["run", "topic", name, self.measure],
            [
                [run, topic, count, own[topic]]
                for run, own in self.values.items()
                for topic, count in counts.items()
            ],
            Plot(traces, axes(x_axis, axis(self.measure), height=320)),
        )

    def precision_and_recall(self) -> ReportSection:
        traces, rows = [], []
        for place, run in enumerate(self.runs):
            own = {topic: (s["recall"], s["precision"]) for topic, s in run.scores.topics.items()}
            hover = (
                f"{self._hover(run.name, t)}\nrecall {r:.3f}, precision {p:.3f}" for t, (r, p) in own.items()
            )
            recalls, precisions = zip(*own.values(), strict=True)
            traces.append(dots(run.name, colour(place), recalls, precisions, hover))
            rows += [[run.name, topic, *point] for topic, point in own.items()]
        return ReportSection(
            "precision-recall",
            "Precision against recall",
            "A point for each topic, over all that was delivered. A topic with no right delivery is at the origin.",
            ["run", "topic", "recall", "precision"],
            rows,
            Plot(traces, axes(axis("recall", **_SHARES), axis("precision", **_SHARES))),
        )

    def curves(self) -> ReportSection:
        curves = {
            own.name: np.mean(
                [interpolated_precision(own.run.get(t, {}), g, _RECALLS) for t, g in self.qrels.items()],
                axis=0,
            ).tolist()
            for own in self.runs
        }
        traces = [trace(name, colour(i), _RECALLS, own) for i, (name, own) in enumerate(curves.items())]
        return ReportSection(
            "curves",
            "Precision down the ranking",
            "With each topic's documents in order of score: the best precision at each recall or beyond, averaged.",
            ["run", "recall", "precision"],
            [[name, *point] for name, own in curves.items() for point in zip(_RECALLS, own, strict=True)],
            Plot(traces, axes(axis("recall", **_SHARES), axis("precision", **_SHARES))),
        )

    def table(self) -> ReportSection:
        measures = list(dict.fromkeys([self.measure, "precision", "recall", "delivered", "relevant"]))
        rows = [
            [
                topic,
                short(self.titles.get(topic, "")),
                run.name,
                *(run.scores.topics[topic][m] for m in measures),
            ]
            for topic in sorted(self.qrels, key=self.medians.__getitem__)
            for run in self.runs
        ]
        return ReportSection(
            "topics", "Topics", "The worst come first.", ["topic", "title", "run", *measures], rows
        )

    def _hover(self, run: str, topic: str) -> str:
        return f"{topic} {short(self.titles.get(topic, ''))}\n{run}: {self.measure} {self.values[run][topic]:.3f}"
