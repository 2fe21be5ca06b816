"""Charts of forecasts, and of scores by model."""

import pandas as pd
import plotly.graph_objects as go

from pmviz.figures import colours
from pmviz.figures.layout import escape, figure
from pmviz.figures.simple import Bars
from pmviz.vocabulary.variables import UNIT


def error_bars(scores: pd.DataFrame, title: str, ours: tuple[str, ...]) -> go.Figure:
    shades = [colours.BLUE if model in ours else colours.GREY for model in scores["model"]]
    return Bars(title, scores.set_index("model")["rmse"], shades).plotly()


def one_forecast(
    forecast: pd.DataFrame, readings: pd.DataFrame, issued: pd.Timestamp, name: str
) -> go.Figure:
    past, later = readings[readings["time"] <= issued], readings[readings["time"] >= issued]
    band = go.Scatter(
        x=[*forecast["time"], *forecast["time"][::-1]],
        y=[*forecast["high"], *forecast["low"][::-1]],
        fill="toself",
        fillcolor=colours.faded(colours.BLUE, 0.2),
        mode="none",
        name="80% interval",
        hoverinfo="skip",
    )
    lines = [
        ("Measured before", past["time"], past["observed"], colours.GREY, "solid"),
        ("Forecast", forecast["time"], forecast["predicted"], colours.BLUE, "solid"),
        ("What happened", later["time"], later["observed"], colours.RED, "dot"),
    ]
    traces = [
        go.Scatter(x=x, y=y, name=label, mode="lines", line={"color": colour, "dash": dash})
        for label, x, y, colour, dash in lines
        if y.count() > 1
    ]
    title = f"{escape(name)}, issued {issued:%Y-%m-%d %H:%M}"
    return figure([band, *traces], title, y=f"PM2.5 ({UNIT})", yaxis_rangemode="tozero")
