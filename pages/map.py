"""Where is it polluted, and where do people live in it?"""

from pmviz.studies import methods, rankings
from pmviz.ui import controls, places, screen, show
from pmviz.ui.views import map_page

panel = screen.begin("Map")
with panel:
    about = controls.dataset(lambda d: d.kind != "sites", rankings.OWN_GRID, "whole countries")
    year = controls.year(about)
everywhere = places.require(rankings.annual_study(about, year), year, about.title)
with panel:
    area = map_page.Area(everywhere, controls.area(everywhere.ranked()))

if about.kind == "grid":
    map_page.by_cell(area, panel)
else:  # a provider's series has countries, but no cells
    map_page.by_country(area)
show.method(methods.ranking(everywhere.ranked()))
