"""Who ranks where, by income group and region?"""

import streamlit as st

from pmviz.studies import rankings
from pmviz.studies.regions import OwnRanking
from pmviz.ui import controls, link, places, screen
from pmviz.ui.views import comparison, countries
from pmviz.vocabulary.standards import above_column

TOPS = {0: "All"} | {count: f"Top {count}" for count in (10, 20, 50)}
MEASURES = {"mean": "Average concentration", "above": "Share of people above the standard"}

title, panel = st.empty(), screen.panel()
with panel:
    default = controls.ranking_default()
    about = controls.dataset(lambda d: d.kind != "sites", default, "whole countries")
    if about.kind == "series":
        own_grid = ["dataset", rankings.OWN_GRID]
        st.button("Use pmviz's own grid calculation", on_click=link.set_value, args=own_grid)
    year = controls.year(about)
    regions, people = controls.own_places(about)
title.title("Your regions" if regions else "Countries and economies", anchor=False)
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

head, pictures = st.container(), countries.pictures(ranking)
views = {name: label for name, (label, _) in pictures.items()}
view = link.switch("View", views if own else views | {"sources": "Compare two sources"}, "view")
if view == "sources":
    comparison.two_sources(ranking, head)
else:
    countries.ranked(ranking, head, pictures[view][1])
