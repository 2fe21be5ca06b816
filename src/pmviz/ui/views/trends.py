"""The Trends page's views of change over the years."""

import pandas as pd
import streamlit as st

from pmviz.data.catalogue import EARTH
from pmviz.figures import colours, words
from pmviz.figures.simple import Bars, Lines
from pmviz.store import Result
from pmviz.studies import methods, rankings
from pmviz.studies.trends import CellTrends, Trends
from pmviz.ui import downloads, link, mapping, show, work
from pmviz.vocabulary.groups import INCOME_BY_CODE
from pmviz.vocabulary.milestones import milestones_for
from pmviz.vocabulary.variables import UNIT


def places(slopes: pd.DataFrame) -> pd.Series:
    """The chosen places' names by code; the world and the income groups until some are chosen."""
    groups_first = slopes.assign(country=slopes["level"] == "country").sort_values(
        ["country", "name"]
    )
    names = groups_first.drop_duplicates("code").set_index("code")["name"]
    chosen = link.choices(
        "Places", names.to_dict(), "place", placeholder="World and income groups", max_selections=6
    )
    largest = slopes.nlargest(1, "population")["code"].to_list()
    return names.filter(
        chosen or (["World", *INCOME_BY_CODE.values()] if "World" in names else largest)
    )


def series(study: Trends, result: Result, names: pd.Series) -> None:
    rows = result.table("groups")
    if not names.index.isin(rows["code"]).all():
        record = work.need(rankings.record_study(study.about), "A country's own series")
        rows = pd.concat([rows, record.table("countries")]) if record else rows
    rows = rows[rows["code"].isin(names.index)]
    if len(rows):
        table = rows.pivot(index="year", columns="code", values="pm25_mean").filter(names.index)
        marks = milestones_for(names.index, table.index) if study.about.world == EARTH else []
        chart = Lines("Annual mean PM2.5", table.rename(columns=names), UNIT, marks)
        show.chart(chart.chart(460), methods.trends(study.about))
        downloads.table(
            rows[["code", "name", "year", "pm25_mean"]],
            "Series",
            methods.trends(study.about),
            "Series,",
        )


def slope_map(study: Trends, result: Result, window: str) -> None:
    about = study.about
    with st.container(horizontal=True):
        everything = link.toggle("Also colour trends that are not significant", "all")
        by_cell = about.kind == "grid" and link.toggle("By cell", "cells")
    grey = "No data" if everything else "Not significant, or no data"
    if not by_cell:
        slopes = result.table("slopes").query("level == 'country'")
        slopes["slope"] = slopes["slope"].where(slopes["significant"] | everything)
        key = (study.key, "countries", everything)
        mapping.show_countries(
            key, slopes, "slope", colours.TREND, ("window", window), about.world, grey=grey
        )
    elif cells := work.need(CellTrends(about.name, window), "Trends by cell"):
        grid, key = cells.grid("grid"), (study.key, window, everything)
        shown = mapping.classes(
            key,
            lambda: grid["slope"].where((grid["significant"] == 1) | everything),
            colours.TREND.edges,
        )
        mapping.show_grid(key, shown, colours.TREND, about.world, grey=grey)
        period = result.table("slopes").query("window == @window")["period"].iloc[0]
        downloads.grid(lambda: grid["slope"], "Trend", methods.trends(about).over(period))


def decades(study: Trends, result: Result, names: pd.Series) -> None:
    table = result.table("decades").merge(
        result.table("slopes")[["code", "name"]].drop_duplicates()
    )
    chosen = table[table["code"].isin(names.index)]
    means = chosen.set_index(chosen["name"] + ", " + chosen["decade"])["pm25_mean"]
    shades = chosen["name"].map(colours.INCOME).fillna(colours.GREY).to_list()
    provenance = methods.trends(study.about)
    show.chart(Bars("Mean by decade", means, shades).chart(), provenance)
    show.grid(chosen[["name", "decade", "pm25_mean", "decade_change"]])
    downloads.table(table, "Decades", provenance, "Every place,")


def finding(slopes: pd.DataFrame, code: str) -> str:
    own = slopes[slopes["code"] == code]
    recent, whole = own.iloc[0], own.iloc[-1]
    sentence = (
        f"{recent['name']}: over {recent['period']}, exposure {words.trend(recent)}. "
        f"It peaked in {recent['peak_year']}."
    )
    if whole["period"] == recent["period"]:
        return sentence
    return f"{sentence} Over {whole['period']} it {words.trend(whole)}."
