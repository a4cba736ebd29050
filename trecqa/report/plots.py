"""Plots, as the JSON that plotly.js draws. plotly's Python classes would only check it, and slowly."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Trace = dict[str, Any]

# Paul Tol's bright and muted schemes, which colour-blind readers can tell apart.
COLOURS = "#4477aa #ee6677 #228833 #ccbb44 #66ccee #aa3377 #ee7733 #332288 #44aa99 #882255".split()  # noqa: SIM905
GREY = "#999999"


@dataclass(frozen=True)
class Plot:
    traces: Sequence[Trace]
    layout: Mapping[str, Any] = field(default_factory=dict)
    choices: Sequence[str] = ()  # classes to pick out; a point lists the places of its own in `customdata`

    def json(self) -> Any:
        layout = {
            "height": 380,
            "margin": {"t": 40, "r": 16, "b": 48, "l": 60},
            "font": {"family": "system-ui, sans-serif", "size": 13},
            "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
            "showlegend": len(self.traces) > 1,
            "hovermode": "closest",
            "hoverlabel": {"align": "left"},
        }
        return _escaped({"data": self.traces, "layout": layout | dict(self.layout)})


def _escaped(value: Any) -> Any:
    """plotly reads tags in every label and hover text. It knows no entity for a quotation mark."""
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, dict):
        return {key: _escaped(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_escaped, value))
    return round(value, 4) if isinstance(value, float) else value


def colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def short(text: str, length: int = 80) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, "gridcolor": "#eeeeee", **options}


def axes(x: dict[str, Any], y: dict[str, Any], **layout: Any) -> dict[str, Any]:
    return {"xaxis": x, "yaxis": y, **layout}


def labelled(labels: Sequence[str], title: str = "") -> dict[str, Any]:
    """An axis with a label at each whole number. As categories, equal labels would merge."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [short(label, 48) for label in labels]}
    return axis(title, **ticks, showgrid=False, zeroline=False)


def trace(
    name: str, shade: str, x: Iterable, y: Iterable, hover: Iterable[str] = (), **options: Any
) -> Trace:
    texts = list(hover)
    hovering = {"hovertext": texts, "hoverinfo": "text"} if texts else {}
    shades = {"marker": {"color": shade}, "line": {"color": shade}}
    return {"name": name, "x": list(x), "y": list(y), **hovering, **shades, **options}


def bars(name: str, shade: str, heights: Sequence[float], hover: Iterable[str] = ()) -> Trace:
    """For an axis that is `labelled`."""
    hover = list(hover) or [f"{name}: {height:,.4g}" for height in heights]
    return trace(name, shade, range(len(heights)), heights, hover, type="bar")


def dots(name: str, shade: str, x: Sequence[float], y: Sequence[float], hover: Iterable[str]) -> Trace:
    marker = {"color": shade, "size": 8 if len(x) <= 100 else 5, "opacity": 0.75}
    return trace(name, shade, x, y, hover, mode="markers", marker=marker)
