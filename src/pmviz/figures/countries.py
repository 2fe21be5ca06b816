"""Charts of a ranking."""

import pandas as pd
import plotly.graph_objects as go

from pmviz.figures import colours
from pmviz.figures.layout import figure, top_down
from pmviz.vocabulary.columns import column

HEIGHT = 560
_SYMBOLS = dict(zip(colours.INCOME, ("/", "", ".", "x", "-"), strict=True))


def _number_format(by: str) -> str:
    return ".1%" if column(by).percent else f".{column(by).digits}f"


def ranked_bars(ranking: pd.DataFrame, by: str, top: int = 20) -> go.Figure:
    shown = ranking.dropna(subset="rank").head(top)
    shown = shown.assign(label=shown["rank"].astype(str) + ". " + shown["name"])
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
            texttemplate=f"%{{x:{_number_format(by)}}}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate=f"%{{y}}: %{{x:{_number_format(by)}}}<extra>{group}</extra>",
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
            text=rows["name"],
            boxpoints="all",
            jitter=0.7,
            pointpos=0,
            marker={"color": colour, "size": 6},
            fillcolor=colours.faded(colour, 0.15),
            hoveron="points",
            hovertemplate=f"%{{text}}: %{{y:{_number_format(by)}}}<extra></extra>",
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
