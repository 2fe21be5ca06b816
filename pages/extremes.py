"""How many bad days, and how bad?"""

from dataclasses import replace

import streamlit as st

from pmviz.data import defaults
from pmviz.studies.exposure.rankings import RankingRequest
from pmviz.ui import controls, link, rankings, screen
from pmviz.ui.views import extremes

panel, head = screen.begin("Extremes"), st.container()
view = link.view(extremes.VIEWS)
ranks = view is not extremes.one_place
with panel:
    default = controls.source_or(lambda about: about.has_days, defaults.DAILY)
    about = controls.dataset(lambda about: about.has_days, default, "daily values")
    request = RankingRequest(controls.year(about), "days_over", threshold=extremes.threshold())
    if ranks:
        regions, people = controls.own_places(about)
        by, level = extremes.metric(), extremes.level(about, bool(regions))
        request = replace(request, by=by, level=level, regions=regions, population=people)
everyone = rankings.require(request)
if ranks or about.kind == "sites":  # a grid's one place is given by its coordinates
    with panel:
        request = replace(request, selection=controls.selection(everyone, by_size=False))
view(request, head)
