"""Charts of a ranking."""

import pandas as pd
import plotly.graph_objects as go

from pmviz.figures import colours
from pmviz.figures.layout import escape, figure, top_down
from pmviz.vocabulary.columns import column
from pmviz.vocabulary.variables import UNIT

HEIGHT = 560
_SYMBOLS = dict(zip(colours.INCOME, ("/", "", ".", "x", "-"), strict=True))


def ranked_bars(ranking: pd.DataFrame, by: str, top: int = 20) -> go.Figure:
    shown = ranking.dropna(subset="rank").head(top)
    shown = shown.assign(label=shown["rank"].astype(str) + ". " + shown["name"].map(escape))
    bars = [
        go.Bar(
            x=rows[by],
            y=rows["label"],
            orientation="h",
            name=group,
            marker={
                "color": colour,
                "pattern": {"shape": _SYMBOLS[group], "fillmode": "overlay", "solidity": 0.1},
            },
            texttemplate=f"%{{x:{column(by).format}}}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate=f"%{{y}}: %{{x:{column(by).format}}}<extra>{group}</extra>",
        )
        for group, colour in colours.INCOME.items()
        if len(rows := shown[shown["income_group"] == group])
    ]
    return figure(
        bars,
        f"The {len(shown)} most exposed",
        column(by).label,
        height=HEIGHT,
        yaxis=top_down(shown["label"]),
        xaxis_tickformat=".0%" if column(by).percent else "",
        margin={"r": 40, "t": 84},
        barmode="overlay",
        showlegend=True,
    )


def by_income(ranking: pd.DataFrame, by: str) -> go.Figure:
    """A dot for each ranked country, over the median and quartiles of its group."""
    ranked = ranking.dropna(subset="rank")
    boxes = [
        go.Box(
            y=rows[by],
            name=group.replace(" middle", "<br>middle").replace(" income", ""),
            text=rows["name"].map(escape),
            boxpoints="all",
            jitter=0.7,
            pointpos=0,
            marker={"color": colour, "size": 6},
            fillcolor=colours.faded(colour, 0.15),
            hoveron="points",
            hovertemplate=f"%{{text}}: %{{y:{column(by).format}}}<extra></extra>",
        )
        for group, colour in colours.INCOME.items()
        if len(rows := ranked[ranked["income_group"] == group])
    ]
    return figure(
        boxes,
        "Countries by income group",
        "Income group",
        column(by).label,
        height=HEIGHT,
        showlegend=False,
        yaxis={"rangemode": "tozero", "tickformat": ".0%" if column(by).percent else ""},
    )


def people_by_exposure(groups: pd.DataFrame) -> go.Figure:
    """For each income group, the share of its people above each concentration."""
    curves = [
        go.Scatter(
            x=rows["up_to"],
            y=1 - rows["below"],
            name=group,
            mode="lines",
            line={"color": colour, "dash": dash},
            hovertemplate=f"%{{y:.0%}} above %{{x:.0f}} {UNIT}",
        )
        for (group, colour), dash in zip(colours.INCOME.items(), colours.DASHES, strict=False)
        if len(rows := groups[groups["income_group"] == group])
    ]
    return figure(
        curves,
        "How exposure is spread among the people of each income group",
        f"Annual mean PM2.5 ({UNIT}), on a logarithmic scale",
        "People who breathe more than this",
        height=440,
        xaxis={"type": "log", "tickvals": [2, 5, 10, 15, 25, 35, 50, 75, 100, 150]},
        yaxis_tickformat=".0%",
    )


def rank_moves(years: pd.DataFrame, top: int = 12) -> go.Figure:
    """Each year's rank of the places that lead in the last year."""
    ranks = years.pivot_table("rank", "code", "year").astype(float)
    leaders = ranks.dropna(subset=ranks.columns[-1]).sort_values(ranks.columns[-1]).head(top)
    labels = years.groupby("code").last()
    last = leaders.iloc[:, -1]
    tied = labels["name"][leaders.index].map(escape).groupby(last).transform(", ".join)
    captions = tied.where(~last.duplicated(), "")
    lines = [
        go.Scatter(
            x=ranks.columns,
            y=row,
            name=escape(labels.at[code, "name"]),
            mode="lines+markers+text",
            text=[*[""] * (len(row) - 1), f" {captions[code]}"],
            textposition="middle right",
            cliponaxis=False,
            line_color=colours.INCOME[labels.at[code, "income_group"]],
            hovertemplate=f"%{{x}}: rank %{{y}} ({labels.at[code, 'income_group']})",
        )
        for code, row in leaders.iterrows()
    ]
    return figure(
        lines,
        "How ranks move between years; colour is the income group",
        y="Rank, most exposed first",
        height=480,
        showlegend=False,
        xaxis={"dtick": 1, "tickformat": "d"},
        yaxis={"autorange": "reversed", "tick0": 1, "dtick": 2, "zeroline": False},
        margin={"r": 130, "t": 44},
    )
