"""Bars and lines as plain descriptions, so that a page and a printed brief draw the same chart."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pmviz.figures import colours
from pmviz.figures.chart import (
    Chart,
    axis_label,
    chart,
    escape,
    top_down,
    trace,
)
from pmviz.vocabulary.columns import column
from pmviz.vocabulary.milestones import Milestone


@dataclass(frozen=True)
class Bars:
    title: str
    values: pd.Series  # by label, from the top; its name is a column of the vocabulary
    colours: Sequence[str] = ()  # by default, all blue

    def chart(self) -> Chart:
        spec, labels = column(self.values.name), self.values.index.map(axis_label)
        bars = trace(
            "bar",
            x=self.values,
            y=labels,
            orientation="h",
            marker_color=list(self.colours) or colours.BLUE,
            texttemplate=f"%{{x:{spec.format}}}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
        return chart(
            [bars],
            self.title,
            spec.label,
            height=max(180, 70 + 32 * len(labels)),
            xaxis_tickformat=".0%" if spec.percent else "",
            yaxis=top_down(labels),
            margin_r=50,
        )


@dataclass(frozen=True)
class Lines:
    title: str
    table: pd.DataFrame  # a column for each line
    unit: str
    milestones: Sequence[Milestone] = ()

    def styles(self) -> list[tuple[str, str]]:
        """A colour and a dash for each line. Income groups and zones keep their own colours."""
        fixed = colours.INCOME | colours.ZONE | {"World": colours.GREY}
        spare = [c for c in colours.SERIES if c not in map(fixed.get, self.table)] or [colours.GREY]
        return [
            (fixed.get(name, spare[k % len(spare)]), colours.DASHES[k % len(colours.DASHES)])
            for k, name in enumerate(self.table)
        ]

    def chart(self, height: int = 360, x: str = "") -> Chart:
        lines = [
            trace(
                "scatter",
                x=self.table.index,
                y=values,
                name=escape(name),
                mode="lines",
                line={"color": colour, "dash": dash},
                hovertemplate="%{y:.3~r}",
            )
            for (name, values), (colour, dash) in zip(
                self.table.items(), self.styles(), strict=True
            )
        ]
        upright = {"yref": "paper", "y0": 0, "y1": 1, "line": {"color": colours.GREY, "width": 0.6}}
        label = {"yref": "paper", "y": 0, "yanchor": "bottom", "xanchor": "right", "textangle": -90}
        return chart(
            lines,
            self.title,
            x,
            self.unit,
            height,
            hovermode="x unified",
            showlegend=True,
            yaxis_rangemode="tozero",
            shapes=[
                {"type": "line", "x0": m.year, "x1": m.year, **upright} for m in self.milestones
            ],
            annotations=[
                {"x": m.year, "text": m.name, "showarrow": False, "font": {"size": 11}, **label}
                for m in self.milestones
            ],
        )
