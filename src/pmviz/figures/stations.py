"""Charts of forecasts, and of scores by model."""

import pandas as pd
import plotly.graph_objects as go

from pmviz.figures import colours
from pmviz.figures.chart import band, chart
from pmviz.figures.simple import Bars
from pmviz.vocabulary.variables import UNIT


def error_bars(scores: pd.DataFrame, title: str, ours: tuple[str, ...]) -> go.Figure:
    shades = [colours.BLUE if model in ours else colours.GREY for model in scores["model"]]
    return Bars(title, scores.set_index("model")["rmse"], shades).chart()


def one_forecast(
    forecast: pd.DataFrame, readings: pd.DataFrame, issued: pd.Timestamp, name: str
) -> go.Figure:
    past, later = readings[readings["time"] <= issued], readings[readings["time"] >= issued]
    interval = band(
        forecast["time"],
        forecast["low"],
        forecast["high"],
        "80% interval",
        colours.faded(colours.BLUE, 0.2),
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
    title = f"{name}, issued {issued:%Y-%m-%d %H:%M}"
    return chart([interval, *traces], title, y=f"PM2.5 ({UNIT})", yaxis_rangemode="tozero")
