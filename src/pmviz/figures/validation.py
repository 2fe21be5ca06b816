"""Charts of how well a model did on held-out data."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pmviz.figures import colours, words
from pmviz.figures.layout import HEAT_MAP_ROWS, escape, figure, top_down
from pmviz.vocabulary.columns import column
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


def score_grid(scores: pd.DataFrame, title: str) -> go.Figure:
    """R² by model and fold, with each model's mean. Colour stops at ±1; the numbers do not."""
    table = scores.pivot(index="model", columns="fold", values="r2")
    table = table.loc[scores["model"].unique(), scores["fold"].unique()]
    table["Mean"] = table.mean(axis="columns")
    cells = go.Heatmap(
        x=table.columns.astype(str),
        y=table.index,
        z=table.to_numpy(),
        text=table.map(lambda r2: "" if np.isnan(r2) else words.signed(r2)).to_numpy(),
        texttemplate="%{text}",
        colorscale=colours.DIVERGING[::-1],
        zmin=-1,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    layout: dict[str, Any] = {"yaxis": HEAT_MAP_ROWS, "margin_t": 44}
    return figure([cells], title, height=110 + 38 * len(table), **layout)


def grouped_bars(
    table: pd.DataFrame, by: str, series: list[str], title: str, percent: bool = False
) -> go.Figure:
    bars = [
        go.Bar(
            x=table[by],
            y=table[name],
            name="Mean R² of zones" if name == "r2" else column(name).label,
            marker={
                "color": colour,
                "pattern": {"shape": shape, "fillmode": "overlay", "solidity": 0.1},
            },
            texttemplate="%{y:.0%}" if percent else "%{y:.2f}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
        for name, colour, shape in zip(
            series, (colours.BLUE, colours.ORANGE), ("", "/"), strict=True
        )
    ]
    return figure(
        bars,
        title,
        y="" if percent else "R²",
        yaxis_tickformat=".0%" if percent else "",
        margin_t=80,
    )


def rank_against_rank(countries: pd.DataFrame, spearman: float) -> go.Figure:
    shift = (countries["true_rank"] - countries["model_rank"]).abs()
    names = countries["name"].map(escape)
    dots = go.Scatter(
        x=countries["true_rank"],
        y=countries["model_rank"],
        mode="markers+text",
        marker_color=colours.BLUE,
        text=names.where(shift.rank(ascending=False, method="first") <= 5, ""),
        textposition="top center",
        customdata=names,
        hovertemplate="%{customdata}: true rank %{x}, by the model %{y}<extra></extra>",
    )
    ends, line = [1, len(countries)], {"color": colours.GREY, "dash": "dash"}
    return figure(
        [go.Scatter(x=ends, y=ends, mode="lines", line=line, hoverinfo="skip"), dots],
        f"Each country's rank, true and predicted (rank correlation {spearman:.2f})",
        "True rank; 1 is the most exposed",
        "Rank from held-out predictions",
        480,
        showlegend=False,
        margin_t=44,
    )


def zone_overlap(overlap: pd.DataFrame) -> go.Figure:
    shares = overlap["places"] / overlap.groupby("latitude")["places"].transform("sum")
    bars = [
        go.Bar(
            x=shares[rows.index],
            y=rows["latitude"].astype(str),
            name=group,
            orientation="h",
            marker_color=colours.ZONE[group],
            texttemplate=f"{group[-2]} %{{x:.0%}}",
            textposition="inside",
            textangle=0,
            hovertemplate="%{y}: %{x:.0%}",
        )
        for group, rows in overlap.groupby("koppen")
    ]
    return figure(
        bars,
        "The Köppen–Geiger groups within each latitude band",
        "Share of the band's places",
        barmode="stack",
        xaxis_tickformat=".0%",
        yaxis=top_down(overlap["latitude"].astype(str).unique()),
    )
