"""Charts of how well a model did on held-out data."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pmviz.figures import colours, words
from pmviz.figures.layout import figure
from pmviz.vocabulary.variables import UNIT

LOWEST_R2 = -1.5  # a lower score would flatten every other bar


def scores_by_zone(scores: pd.DataFrame) -> go.Figure:
    bars = go.Bar(
        x=[f"{zone}<br><b>{words.signed(r2)}</b>" for zone, r2 in scores[["fold", "r2"]].values],
        y=scores["r2"],
        marker_color=scores["fold"].map(colours.ZONE),
        error_y={
            "array": (scores["r2_high"] - scores["r2"]).clip(lower=0),
            "arrayminus": (scores["r2"] - scores["r2_low"]).clip(lower=0),
            "color": colours.GREY,
        },
        hovertemplate="%{x}<extra></extra>",
    )
    lowest = max(min(scores["r2_low"].min(), 0) - 0.05, LOWEST_R2)
    title = "Score in each held-out zone, with 95% interval"
    return figure([bars], title, y="R²", yaxis_range=[lowest, 1], margin_t=44)


def predicted_against_observed(density: pd.DataFrame, zone: str | None = None) -> go.Figure:
    rows = density if zone is None else density[density["fold"] == zone]
    width = density["width"].iloc[0]
    counts = rows.pivot_table("rows", "predicted", "observed", "sum")
    first = min(counts.index.min(), counts.columns.min())
    last = max(counts.index.max(), counts.columns.max())
    centres = np.arange(first, last + width / 2, width)  # empty bins must keep their place
    counts = counts.reindex(index=centres, columns=centres)
    cumulative = (
        rows.groupby(rows[["observed", "predicted"]].max(axis="columns"))["rows"].sum().cumsum()
    )
    reach = [min(first - width, 0), (cumulative >= cumulative.iloc[-1] * 0.999).idxmax() + width]
    cells = go.Heatmap(
        x=centres,
        y=centres,
        z=np.log10(counts.to_numpy("float32")),
        customdata=counts.to_numpy("float32"),
        colorscale=colours.BLUES[1:],
        colorbar={
            "title": "Rows",
            "tickvals": [0, 1, 2, 3],
            "ticktext": ["1", "10", "100", "1,000"],
        }
        | {"thickness": 10},
        hovertemplate="Observed %{x}, predicted %{y}: %{customdata} rows<extra></extra>",
        hoverongaps=False,
    )
    line = {"color": colours.RED, "dash": "dash", "width": 1.5}
    perfect = go.Scatter(x=reach, y=reach, mode="lines", line=line, hoverinfo="skip")
    return figure(
        [cells, perfect],
        f"Predicted against observed, {zone or 'all held-out zones'}",
        f"Observed ({UNIT}); the dashed line is a perfect model",
        f"Predicted ({UNIT})",
        xaxis_range=reach,
        yaxis_range=reach,
        showlegend=False,
        margin_t=44,
    )
