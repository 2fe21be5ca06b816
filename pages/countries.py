"""Who ranks where, by income group and region?"""

from dataclasses import replace

import streamlit as st

from pmviz.studies.exposure.rankings import RankingRequest
from pmviz.ui import controls, link, rankings, screen
from pmviz.ui.views import countries
from pmviz.vocabulary.places import COUNTRY
from pmviz.vocabulary.standards import above_column

TOPS = {0: "All"} | {count: f"Top {count}" for count in (10, 20, 50)}
MEASURES = {"mean": "Average concentration", "above": "Share of people above the standard"}
LEVELS = {"site": "Sites", "country": "Countries"}

title, panel = st.empty(), screen.panel()
title.title("Countries and economies", anchor=False)
with panel:
    source = controls.source()
    about = source.dataset
    regions, people = controls.own_places(about)
    level = link.choice("Rank", LEVELS, "level") if about.kind == "sites" else "country"
request = RankingRequest(source, level=level, regions=regions, population=people)
if request.places is not COUNTRY:
    title.title(f"Your {request.places.many}", anchor=False)
everyone = rankings.require(request)

head = st.container()
view = link.view(countries.views_for(request))
with panel:
    request = replace(request, selection=controls.selection(everyone))
    if view not in countries.OF_EVERYONE:
        top = link.choice("List", TOPS, "top", widget=st.pills, required=True, wrap=True)
        request = replace(request, top=top)
    if about.kind == "grid" and about.has_years:
        standard = controls.standard()
        by_share = link.choice("Rank by", MEASURES, "by") == "above"
        by = above_column(standard.annual) if by_share else request.by
        request = replace(request, standard=standard, by=by)
    else:
        link.not_applicable("Rank by", "by")
view(rankings.require(request), head)
