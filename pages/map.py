"""Where is it polluted, and where do people live in it?"""

from dataclasses import replace

import streamlit as st

from pmviz.studies.exposure.ground import can_be_checked
from pmviz.studies.exposure.rankings import RankingRequest
from pmviz.text import methods
from pmviz.text import rankings as text
from pmviz.ui import controls, link, rankings, screen, show
from pmviz.ui.views import ground
from pmviz.ui.views import map as views

VIEWS = {"exposure": "Exposure", "monitors": "Against monitors"}

panel = screen.begin("Map")
with panel:
    source = controls.source()
request = RankingRequest(source, level="site" if source.dataset.kind == "sites" else "country")
everyone = rankings.require(request)
head = st.container()
checked = can_be_checked(source.dataset) and link.switch("View", VIEWS, "view") == "monitors"
if not can_be_checked(source.dataset):
    link.not_applicable("View", "view")
with panel:
    area = controls.area(everyone)
if checked:
    ground.against_monitors(rankings.require(replace(request, selection=area)), head)
    st.stop()
with panel:
    view = views.choose(source.dataset, area)
ranking = rankings.require(replace(request, selection=view.selection, standard=view.standard))

with head:
    show.finding(text.level(ranking), methods.provenance(ranking))
views.picture(ranking, view)
rankings.table(ranking)
rankings.exports(ranking)
if source.dataset.kind == "grid":
    views.by_zone(ranking, everyone, view.scheme)
    views.grid_downloads(ranking)
show.method(methods.provenance(ranking))
