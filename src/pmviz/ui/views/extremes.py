"""The Extremes page's controls and views."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
import xarray as xr

from pmviz.data import grids
from pmviz.data.provenance import Provenance
from pmviz.exposure import indices, monitors
from pmviz.exposure.rankings import Selection, ranking
from pmviz.figures import calendars, colours, hover, maps, words
from pmviz.figures import countries as charts
from pmviz.store import Result
from pmviz.studies import methods
from pmviz.studies.extremes import HIGHEST_THRESHOLD, Extremes, GridIndices, PlaceDays
from pmviz.studies.sources import Source
from pmviz.ui import controls, downloads, link, mapping, screen, show, work
from pmviz.vocabulary.standards import STANDARDS
from pmviz.vocabulary.variables import UNIT

UNUSUAL = 0.95


@dataclass(frozen=True)
class Subject:
    study: Extremes
    result: Result
    year: int
    index: str
    level: str
    table: pd.DataFrame  # the ranking on show

    @property
    def provenance(self) -> Provenance:
        return methods.ranking(self.table)


def threshold() -> float:
    chosen = link.number(
        f"Threshold ({UNIT})",
        "threshold",
        0,
        HIGHEST_THRESHOLD,
        indices.DEFAULT_THRESHOLD,
        step=0.5,
        format="%g",
    )
    with st.container(horizontal=True, gap="xsmall"):
        for name, value in {
            "Study's": indices.DEFAULT_THRESHOLD,
            "WHO's": STANDARDS["who"].daily,
        }.items():
            st.button(
                f"{name} {value:g}", on_click=link.set_value, args=["threshold", float(value or 0)]
            )
    return indices.DEFAULT_THRESHOLD if chosen is None else chosen


def cell_map(subject: Subject) -> None:
    study, result, year, index = subject.study, subject.result, subject.year, subject.index
    scale, key = colours.index_scale(index, study.threshold), (study.key, year, index)
    if study.about.kind == "sites":
        cells = result.table("cells").query("year == @year")[["lat", "lon", index]]
        sites = result.table("sites").query("year == @year")
        field = partial(_field_of, cells, index)
        options: dict[str, Any] = {
            "sites": hover.sites(sites, index, scale),
            "bounds": maps.around(sites),
        }
        options["grey"] = f"No monitor within {monitors.REACH_KM} km"
    elif own := work.need(GridIndices(study.dataset, year, study.threshold), "The map"):
        field, options = partial(own.grid("grid").__getitem__, index), {}
    else:
        return
    mapping.show_grid(
        key, mapping.classes(key, field, scale.edges), scale, study.about.world, **options
    )
    downloads.grid(field, index, subject.provenance)


def _field_of(cells: pd.DataFrame, index: str) -> xr.DataArray:
    return grids.from_cells(cells, monitors.STEP)[index]


def by_country(subject: Subject) -> None:
    study, every_year = subject.study, subject.result.table("countries")
    scale, bounds = colours.index_scale(subject.index, study.threshold), maps.WORLD
    if study.about.kind == "sites":
        every_year = every_year[every_year["sites"] > 0]
        every_year["name"] += ", people near monitors only"
        scale = scale.titled(f"{scale.title}, for people near monitors only")
        bounds = maps.around(subject.result.table("sites"))
    year, world = ("year", subject.year), study.about.world
    mapping.show_countries(study.key, every_year, subject.index, scale, year, world, bounds=bounds)


def by_income(subject: Subject) -> None:
    left, right = screen.columns(3, 2)
    with left:
        show.chart(charts.ranked_bars(subject.table, subject.index), subject.provenance)
    with right:
        show.chart(charts.by_income(subject.table, subject.index), subject.provenance)


def between_years(subject: Subject) -> None:
    listed = subject.result.table("sites" if subject.level == "site" else "countries")
    listed = listed[listed["code"].isin(subject.table["code"])]
    years = pd.concat(
        ranking(rows, Selection(), subject.index, subject.level)
        for _, rows in listed.groupby("year")
    )
    st.caption("A rank also moves when another place gains or loses its data.")
    show.chart(charts.rank_moves(years), subject.provenance.over(subject.study.about.period))


def one_place(subject: Subject) -> None:
    study, result, year, index = subject.study, subject.result, subject.year, subject.index
    period = study.about.periods[year]
    if study.about.kind == "sites":
        sites = result.table("sites").query("year == @year")
        names = sites.sort_values("name").set_index("code")["name"].to_dict()
        site = link.choice(
            "Place", names, "site", sites.loc[sites[index].idxmax(), "code"], pinned=True
        )
        if not (source := work.need(Source(study.dataset), "A place's own days")):
            return
        readings = source.table("readings").query("site == @site")
        name, days = names[site], indices.site_days(readings, study.about.cadence)[site]
    else:
        worst = work.require(GridIndices(study.dataset, year, study.threshold)).grid("grid")[index]
        at = worst.isel(worst.argmax(...))
        place = controls.place((float(at["lat"]), float(at["lon"])))
        found = place and work.need(PlaceDays(study.dataset, year, *place), "A place's own days")
        if not place or not found:
            return
        name, days = words.place(*place), found.table("days").set_index("time")["pm25"]
    show.chart(calendars.calendar(days[period.dates], name), subject.provenance)

    unusual = round(days.quantile(UNUSUAL), 1)
    levels = {
        "threshold": f"above the threshold, {study.threshold:g} {UNIT}",
        "unusual": f"above this place's own {UNUSUAL:.0%} level, {unusual:g} {UNIT}",
    }
    level = link.choice(
        "Episodes are runs of days", levels, "episodes", widget=st.radio, horizontal=True
    )
    # Runs are found in the whole record, so that New Year does not cut one in two.
    runs = indices.episodes(days, unusual if level == "unusual" else study.threshold)
    first, last = pd.Timestamp(period.first), pd.Timestamp(period.last)
    show.table(
        runs[(runs["last_day"] >= first) & (runs["first_day"] <= last)],
        "Episodes",
        subject.provenance,
    )


VIEWS = {
    "cells": ("Map", cell_map),
    "countries": ("Map by country", by_country),
    "ranking": ("By income group", by_income),
    "years": ("Between years", between_years),
    "place": ("One place", one_place),
}
