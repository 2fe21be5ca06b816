"""The Trends page's views."""

import pandas as pd
import streamlit as st

from pmviz.data.catalogue import Dataset
from pmviz.data.periods import MONTH_NAMES
from pmviz.figures import calendars, colours, words
from pmviz.figures.simple import Bars, Lines
from pmviz.store import Result
from pmviz.studies import methods, rankings, seasons
from pmviz.studies.trends import CellTrends, Trends
from pmviz.ui import controls, downloads, link, mapping, show, work
from pmviz.vocabulary.groups import INCOME_BY_CODE
from pmviz.vocabulary.milestones import milestones_for
from pmviz.vocabulary.variables import UNIT

MOST_COUNTRIES = 25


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
        marks = milestones_for(names.index, table.index) if study.about.world == "earth" else []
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


def season_source(about: Dataset) -> seasons.Seasons:
    default = about.name if seasons.has_seasons(about) else "cesm-seasons"
    needs = "months, measured or weighted by population"
    return seasons.Seasons(
        controls.dataset(seasons.has_seasons, default, needs, "seasons", "Data for seasons").name
    )


def season(study: seasons.Seasons, result: Result) -> None:
    months, provenance = result.table("months"), methods.seasons(study.about)
    table = seasons.by_country(months)
    largest = table.loc[table["population"].idxmax()]
    whom = "people near monitors" if "describes" in months else "people"
    peak = months.loc[months["code"] == largest["code"], "pm25_mean"].max()
    show.finding(
        f"For {whom} in {largest['name']}, the worst month is "
        f"{MONTH_NAMES[largest['worst_month'] - 1]}, at {words.concentration(peak)}.",
        provenance,
    )
    if "month_1" in result:
        month = link.choice(
            "Month", dict(enumerate(MONTH_NAMES, 1)), "month", widget=st.select_slider
        )
        scale = colours.CONCENTRATION.titled(f"Mean PM2.5 in {MONTH_NAMES[month - 1]} ({UNIT})")
        mapping.show_grid(
            (study.key, month), result.map(f"month_{month}"), scale, study.about.world
        )
    regions = {"all": f"The {MOST_COUNTRIES} most populous"} | {
        name: name for name in sorted(table["subregion"].unique())
    }
    region = link.choice("Countries", regions, "region")
    shown = table if region == "all" else table[table["subregion"] == region]
    codes = shown.nlargest(MOST_COUNTRIES, "population")["code"]
    show.chart(calendars.months_by_country(months[months["code"].isin(codes)]), provenance)
    names = dict(enumerate(MONTH_NAMES, 1))
    table = table.assign(
        worst_month=table["worst_month"].map(names), best_month=table["best_month"].map(names)
    )
    show.grid(table[["name", "pm25_mean", "worst_month", "best_month", "coverage"]])
    downloads.table(
        months.filter(
            ["code", "name", "month", "pm25_mean", "pm25_fires", "coverage", "describes"]
        ),
        "Months",
        provenance,
    )
    show.method(provenance)


def fires(study: seasons.Seasons, result: Result) -> None:
    if "fires" not in result:
        st.info(
            "These data do not tell smoke from other particles. Choose the CESM seasonal cycle."
        )
        return
    provenance = methods.seasons(study.about)
    table = seasons.by_country(result.table("months")).sort_values("fire_share", ascending=False)
    people = table["population"] * table["coverage"]
    share, top = people @ table["pm25_fires"] / (people @ table["pm25_mean"]), table.iloc[0]
    show.finding(
        f"Fires cause {words.percent(share)} of the world's exposure, and most of all in "
        f"{top['name']}: {words.percent(top['fire_share'])}.",
        provenance,
    )
    scale = colours.Scale.between(
        "Share of PM2.5 due to fires (%)", result.map("fires").edges, colours.HEAT
    )
    mapping.show_grid((study.key, "fires"), result.map("fires"), scale, study.about.world)
    show.table(
        table[["code", "name", "pm25_mean", "pm25_fires", "fire_share"]], "Fires", provenance
    )
    show.method(provenance)
