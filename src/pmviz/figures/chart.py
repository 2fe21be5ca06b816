"""A chart as plain data in plotly's schema. Text and grid colours are left to the page's theme.

plotly's classes check each property as it is set, which takes 15 ms a chart against 1 ms for
plain data. The tests run that check instead, on every chart of every page.
"""

import html
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pmviz.figures.colours import BLUE, GREY

Spec = dict[str, Any]
# Reordering a heat map's categories would give each number the contrast of another cell.
HEAT_MAP_ROWS = {"type": "category", "autorange": "reversed", "showgrid": False}
_ONE_WORD = ("error_y",)  # plotly's names that hold an underscore of their own


@dataclass(frozen=True)
class Chart:
    title: str  # plain text: a page prints it above the chart, where it can wrap
    traces: Sequence[Spec]
    layout: Spec

    def with_layout(self, **changes: Any) -> "Chart":
        return replace(self, layout=_merged(self.layout, changes))

    def plotly(self) -> go.Figure:
        return go.Figure(list(self.traces), self.layout, _validate=False)


def trace(kind: str, **properties: Any) -> Spec:
    """As in plotly, `marker_color=...` stands for `marker={"color": ...}`."""
    return _merged({"type": kind}, properties)


def chart(
    traces: Iterable[Spec], title: str, x: str = "", y: str = "", height: int = 350, **layout: Any
) -> Chart:
    shared = {
        "template": {},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "traceorder": "normal"}
        | {"xref": "container", "x": 0, "yref": "container", "y": 1, "yanchor": "top"},
        "xaxis": {"title": {"text": x}, "automargin": True},
        "yaxis": {"title": {"text": y}, "automargin": True},
    }
    return Chart(title, list(traces), _merged(shared, layout))


def _merged(spec: Spec, changes: Spec) -> Spec:
    merged = dict(spec)
    for name, value in changes.items():
        if "_" in name and name not in _ONE_WORD:
            name, inner = name.split("_", 1)
            value = {inner: value}
        if isinstance(value, dict):
            value = _merged(merged.get(name, {}), value)
        merged[name] = value.to_numpy() if isinstance(value, pd.Series | pd.Index) else value
    return merged


def top_down(labels: Iterable[str]) -> Spec:
    """A category axis that reads from the top, in the given order."""
    return {"type": "category", "categoryorder": "array", "categoryarray": list(labels)[::-1]}


def gradient(colours: Sequence[str]) -> list[tuple[float, str]]:
    return list(zip(np.linspace(0, 1, len(colours)).tolist(), colours, strict=True))


def colour_bar(title: str, ticks: dict[float, str]) -> Spec:
    labels = {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    return {"title": {"text": title}, "thickness": 10, **labels}


def band(x: pd.Series, low: pd.Series, high: pd.Series, name: str, colour: str) -> Spec:
    return trace(
        "scatter",
        x=pd.concat([x, x[::-1]]),
        y=pd.concat([high, low[::-1]]),
        fill="toself",
        fillcolor=colour,
        mode="none",
        name=name,
        hoverinfo="skip",
    )


def diagonal(start: float, end: float, colour: str = GREY) -> Spec:
    """The line on which both axes agree."""
    ends, line = [start, end], {"color": colour, "dash": "dash", "width": 1.5}
    return trace("scatter", x=ends, y=ends, mode="lines", line=line, hoverinfo="skip")


def labelled_dots(
    x: pd.Series, y: pd.Series, names: pd.Series, named: pd.Series, hover: str
) -> Spec:
    """Every dot gives its name under the pointer; those that are `named` always show it."""
    return trace(
        "scatter",
        x=x,
        y=y,
        mode="markers+text",
        marker_color=BLUE,
        text=names.where(named, ""),
        textposition="top center",
        cliponaxis=False,
        customdata=names,
        hovertemplate=f"%{{customdata}}: {hover}<extra></extra>",
    )


def escape(text: str) -> str:
    """Plotly reads tags in text. A name from a user's file must stay a name."""
    return html.escape(text, quote=False)


def axis_label(text: str) -> str:
    """On two lines if it is long, or it would leave a phone no room for the chart."""
    width = max(22, len(text) // 2 + 6)
    return "<br>".join(map(escape, textwrap.wrap(text, width, break_long_words=False)))
