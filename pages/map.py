"""Where is it polluted, and where do people live in it?"""

from dataclasses import replace

from pmviz.studies.exposure.rankings import RankingRequest
from pmviz.text import methods
from pmviz.text import rankings as text
from pmviz.ui import controls, rankings, screen, show
from pmviz.ui.views import map as views

panel = screen.begin("Map")
with panel:
    source = controls.source()
request = RankingRequest(source, level="site" if source.dataset.kind == "sites" else "country")
everyone = rankings.require(request)
with panel:
    view = views.choose(source.dataset, controls.area(everyone))
ranking = rankings.require(replace(request, selection=view.selection, standard=view.standard))

show.finding(text.level(ranking), methods.provenance(ranking))
views.picture(ranking, view)
rankings.table(ranking)
rankings.exports(ranking)
if source.dataset.kind == "grid":
    views.by_zone(ranking, everyone, view.scheme)
    views.grid_downloads(ranking)
show.method(methods.provenance(ranking))
