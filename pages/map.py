"""Where is it polluted, and where do people live in it?"""

import numpy as np
import streamlit as st

from pmviz.exposure.rankings import Selection, ranking
from pmviz.figures import words
from pmviz.studies import methods
from pmviz.studies.exposure import Exposure
from pmviz.studies.sources import Cells
from pmviz.ui import controls, exposure_map, link, show, work
from pmviz.vocabulary.standards import above_column
from pmviz.vocabulary.zones import SCHEMES, ZONES

st.title("Map", anchor=False)
study = Exposure()
result = work.require(study)
countries = ranking(result.table("countries"), Selection())
provenance = methods.ranking(countries)

with st.sidebar:
    layer = link.choice("Show", exposure_map.LAYERS, "layer", widget=st.radio)
    standard = controls.standard()
    country = controls.country(countries)
    scheme = link.choice("Kind of climate zone", SCHEMES, "scheme")
    by_cell = layer != "countries"
    zones = link.choices(
        "Zones", ZONES[scheme], "zone", placeholder="All zones", disabled=not by_cell
    )
    zones = zones if by_cell else ()
    st.markdown("**Read the value at a place**")
    place = controls.place()

above = above_column(standard.annual)
by_zone = result.table("zones").query("scheme == @scheme")
chosen = by_zone[by_zone["zone"].isin(zones)]
if zones:
    mean, share = np.average(chosen[["pm25_mean", above]], axis=0, weights=chosen["population"])
    where = f"In the {words.listed(zones)} zone{'s' * (len(zones) > 1)}"
elif country:
    row = countries.set_index("code").loc[country]
    mean, share, where = row["pm25_mean"], row[above], f"In {row['name']}"
else:
    world = ranking(result.table("countries"), Selection(), level="world")
    mean, share, where = world["pm25_mean"].item(), world[above].item(), "Worldwide"
show.finding(
    f"{where}, people breathe {words.concentration(mean)} on average, and "
    f"{words.percent(share)} live above {standard.phrase}.",
    provenance,
)

cells, notice = None, st.container()
if country or place or (zones and scheme == "koppen"):
    with notice:
        cells = work.need(Cells(study.dataset), "Cell values and Köppen–Geiger outlines")
drawn = zones if cells or scheme == "latitude" else ()
view = exposure_map.View(study, layer, standard.annual, scheme, drawn, country, place)
exposure_map.draw(view, result, cells, exposure_map.choose_clicked)

if place and cells:
    exposure_map.place_card(cells, *place)
if country:
    exposure_map.country_card(countries, country, standard)
else:
    st.caption("Click a country to zoom in, see its figures and read single cells.")

st.subheader("By climate zone", anchor=False)
columns = ["zone", "population", "pm25_mean", "land_mean", above]
show.table(by_zone, "Zones", provenance, columns)
show.method(provenance)
