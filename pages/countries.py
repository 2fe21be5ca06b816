"""Who ranks where, by income group and region?"""

import streamlit as st

from pmviz.studies import rankings
from pmviz.studies.regions import OwnRanking
from pmviz.ui import controls, link, places, screen, show
from pmviz.ui.views import countries
from pmviz.vocabulary.standards import above_column

TOPS = {0: "All"} | {count: f"Top {count}" for count in (10, 20, 50)}
MEASURES = {"mean": "Average concentration", "above": "Share of people above the standard"}

panel = screen.begin("Countries and economies")
with panel:
    default = controls.ranking_default()
    about = controls.dataset(lambda d: d.kind != "sites", default, "whole countries")
    if about.kind == "series":
        own_grid = ["dataset", rankings.OWN_GRID]
        st.button("Use pmviz's own grid calculation", on_click=link.set_value, args=own_grid)
    year = controls.year(about)
    regions, people = controls.own_places(about)
own = OwnRanking(about.name, year, regions, people) if regions or people else None
everywhere = places.require(own or rankings.annual_study(about, year), year, about.title)

with panel:
    selection = controls.selection(everywhere.table)
    top = link.choice("List", TOPS, "top", widget=st.pills, required=True, wrap=True)
    standard, by = None, "pm25_mean"
    if about.kind == "grid" and about.has_years:
        standard = controls.standard()
        if link.choice("Rank by", MEASURES, "by") == "above":
            by = above_column(standard.annual)
ranking = countries.Ranking(everywhere, about, selection, by, top, standard)

countries.finding(ranking)
countries.exports(ranking)
link.view(countries.views(ranking))(ranking)
countries.table(ranking)
show.method(ranking.provenance)
