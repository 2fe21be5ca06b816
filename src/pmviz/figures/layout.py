"""The look that every chart shares. Text and grid colours are left to the page's theme."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Reordering a heat map's categories would give each number the contrast of another cell.
HEAT_MAP_ROWS = {"type": "category", "autorange": "reversed", "showgrid": False}


def figure(
    traces: Iterable[Any], title: str, x: str = "", y: str = "", height: int = 380, **layout: Any
) -> go.Figure:
    shared = {
        "template": "none",
        "title": {"text": title, "font": {"size": 15}, "x": 0, "y": 1, "pad": {"t": 10}},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 64, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": {"title": {"text": x}, "automargin": True},
        "yaxis": {"title": {"text": y}, "automargin": True},
    }
    return go.Figure(list(traces), shared).update_layout(**layout)


def top_down(labels: Iterable[str]) -> dict[str, Any]:
    """A category axis that reads from the top, in the given order."""
    return {"type": "category", "categoryorder": "array", "categoryarray": list(labels)[::-1]}


def escape(text: str) -> str:
    """Plotly reads tags in text. A name from a user's file must stay a name."""
    return html.escape(text, quote=False)
