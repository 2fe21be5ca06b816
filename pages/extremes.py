"""How many bad days, and how bad?"""

import pandas as pd
import streamlit as st

from pmviz.exposure.rankings import Selection, ranking
from pmviz.figures import colours, findings, maps
from pmviz.figures import countries as charts
from pmviz.studies import methods, rankings
from pmviz.studies.extremes import Extremes
from pmviz.ui import controls, extremes, link, mapping, ranking_table, show, work

INDICES = {
    "days_over": "Days above the threshold",
    "pm25_mean": "Mean",
    "max_day": "Highest day",
    "p99": "99th percentile of days",
}
VIEWS = {
    "cells": "Map",
    "countries": "Map by country",
    "ranking": "By income group",
    "years": "Between years",
    "place": "One place",
}

st.title("Extremes", anchor=False)
with st.sidebar:
    about = controls.dataset(lambda d: d.has_days, rankings.MEASURED, "daily values")
    year = controls.year(about)
    index = link.choice("Measure", INDICES, "index", widget=st.radio)
    study = Extremes(about.name, extremes.threshold())
    from_sites, level = about.kind == "sites", "country"
    if from_sites:
        level = link.choice(
            "Rank",
            {"country": "Countries", "site": "Sites"},
            "level",
            widget=st.radio,
            horizontal=True,
        )

result = work.require(study, f"{about.title}, with a threshold of {study.threshold:g} µg/m³")
part = "sites" if level == "site" else "countries"
places = rankings.places_in(result, year, part)
with st.sidebar:
    selection = controls.selection(places, by_size=False)
table = ranking(places, selection, index, level)
provenance = methods.ranking(table)
show.finding(findings.leader(table, index), provenance)
if from_sites:
    st.caption(
        "These figures describe people near monitors, not whole countries, and are ranked only "
        "among themselves."
    )

view = link.switch("View", VIEWS, "view")
if view == "cells":
    extremes.cell_map(study, result, year, index, provenance)
elif view == "countries":
    every_year, scale = result.table("countries"), colours.index_scale(index, study.threshold)
    bounds = maps.around(result.table("sites")) if from_sites else maps.WORLD
    if from_sites:
        every_year = every_year[every_year["sites"] > 0]
        every_year["name"] += ", people near monitors only"
        scale = scale.titled(f"{scale.title}, for people near monitors only")
    mapping.show_countries(
        study.key, every_year, index, scale, ("year", year), about.world, bounds=bounds
    )
elif view == "ranking":
    left, right = st.columns([3, 2])
    with left:
        show.chart(charts.ranked_bars(table, index), provenance)
    with right:
        show.chart(charts.by_income(table, index), provenance)
elif view == "years":
    listed = result.table(part)[lambda rows: rows["code"].isin(table["code"])]
    years = pd.concat(
        ranking(rows, Selection(), index, level) for _, rows in listed.groupby("year")
    )
    st.caption("A rank also moves when another place gains or loses its data.")
    show.chart(charts.rank_moves(years), provenance.over(about.period))
else:
    extremes.one_place(study, result, year, index, provenance)

st.subheader("Ranking", anchor=False)
columns = ["rank", "name", "income_group", "coverage", *INDICES, "threshold"]
everyone = Selection(latest_income=selection.latest_income)
ranking_table.show_with_exports(
    table, lambda: ranking(places, everyone, index, level), columns, index
)
show.method(provenance)
