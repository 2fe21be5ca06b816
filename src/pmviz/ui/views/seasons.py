"""The Trends page's views of the months of a year."""

import streamlit as st

from pmviz.data import catalogue
from pmviz.data.periods import MONTH_NAMES
from pmviz.figures import calendars, colours, words
from pmviz.store import Result
from pmviz.studies import methods, seasons
from pmviz.ui import controls, downloads, link, mapping, show
from pmviz.vocabulary.variables import UNIT

MOST_COUNTRIES = 25


def choose() -> seasons.Seasons:
    """By default, the dataset whose years were on show, if it has months."""
    of_years = catalogue.datasets().get(st.query_params.get("dataset", ""))
    default = (
        of_years.name if of_years and seasons.has_seasons(of_years) else seasons.Seasons.dataset
    )
    needs = "months, measured or weighted by population"
    return seasons.Seasons(controls.dataset(seasons.has_seasons, default, needs, "seasons").name)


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
    provenance = methods.seasons(study.about, fires=True)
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
