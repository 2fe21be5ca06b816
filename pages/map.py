"""Where is it polluted, and where do people live in it?"""

import numpy as np
import streamlit as st

from pmviz.exposure.rankings import LEAST_COVERAGE, Selection, ranking
from pmviz.figures import colours, maps, words
from pmviz.studies import methods, rankings
from pmviz.studies.exposure import Exposure
from pmviz.studies.sources import Cells
from pmviz.ui import controls, exposure_map, link, mapping, show, work
from pmviz.vocabulary.standards import STANDARDS, above_column
from pmviz.vocabulary.zones import SCHEMES, ZONES

st.title("Map", anchor=False)
with st.sidebar:
    about = controls.dataset(lambda d: d.kind != "sites", rankings.OWN_GRID, "whole countries")
    year = controls.year(about)
study = rankings.annual_study(about, year)
result = work.require(study, about.title)
places = rankings.places_in(result, year)
countries, provenance = ranking(places, Selection()), methods.ranking(places)
with st.sidebar:
    country = controls.country(countries)
everyone = (
    countries.set_index("code").loc[country]
    if country
    else ranking(places, Selection(), level="world").iloc[0]
)
where = f"In {everyone['name']}" if country else "Worldwide"
if everyone["coverage"] < LEAST_COVERAGE:
    where += f", where the data cover only {words.percent(everyone['coverage'])} of the population"

if not isinstance(study, Exposure):  # a provider's series has countries, but no cells
    show.finding(
        f"{where}, the average was {words.concentration(everyone['pm25_mean'])} in {year}.",
        provenance,
    )
    options = {"bounds": maps.focus(country), "on_click": exposure_map.choose_clicked}
    every_year = result.table("countries")
    mapping.show_countries(
        study.key,
        every_year,
        "pm25_mean",
        colours.CONCENTRATION,
        ("year", year),
        about.world,
        country,
        **options,
    )
    if country:
        exposure_map.country_card(countries, country)
    show.table(countries, "Countries", provenance, ["rank", "name", "pm25_mean", "population"])
    show.method(provenance)
    st.stop()

# Annual standards say nothing about the mean of a few weeks.
layers = {
    name: label for name, label in exposure_map.LAYERS.items() if about.has_years or name != "above"
}
with st.sidebar:
    layer = link.choice("Show", layers, "layer", widget=st.radio)
    standard = controls.standard() if about.has_years else STANDARDS["who"]
    by_zone, by_cell = result.table("zones"), layer != "countries"
    scheme = link.choice(
        "Kind of climate zone", {s: SCHEMES[s] for s in by_zone["scheme"]}, "scheme"
    )
    by_zone = by_zone[by_zone["scheme"] == scheme]
    offered = [zone for zone in ZONES[scheme] if zone in by_zone["zone"].to_numpy()]
    zones = link.choices("Zones", offered, "zone", placeholder="All zones", disabled=not by_cell)
    zones = zones if by_cell else ()
    st.markdown("**Read the value at a place**")
    place = controls.place()

above = above_column(standard.annual)
mean, share = everyone[["pm25_mean", above]]
if zones and not country:
    chosen = by_zone[by_zone["zone"].isin(zones)]
    mean, share = np.average(chosen[["pm25_mean", above]], axis=0, weights=chosen["population"])
    where = f"In the world's {words.listed(zones)} zone{'s' * (len(zones) > 1)}"
sentence = f"{where}, people breathe {words.concentration(mean)} on average"
sentence += (
    f", and {words.percent(share)} live above {standard.phrase}."
    if about.has_years
    else f" over {about.period}."
)
show.finding(
    sentence if everyone["coverage"] > 0 else f"These data have no value for {everyone['name']}.",
    provenance,
)

cells, notice = None, st.container()
if country or place or (zones and scheme == "koppen"):
    with notice:
        cells = work.need(Cells(about.name, year), "Cell values and Köppen–Geiger outlines")
drawn = zones if cells or scheme == "latitude" else ()
view = exposure_map.View(study, layer, standard.annual, scheme, drawn, country, place)
exposure_map.draw(view, result, cells, exposure_map.choose_clicked)

if place and cells:
    exposure_map.place_card(cells, *place)
if country:
    exposure_map.country_card(countries, country, standard if about.has_years else None)
else:
    st.caption("Click a country to zoom in, see its figures and read single cells.")
exposure_map.downloads(study, countries, provenance)

st.subheader("By climate zone", anchor=False)
show.table(
    by_zone,
    "Zones",
    provenance,
    ["zone", "population", "pm25_mean", "land_mean", *[above] * about.has_years],
)
show.method(provenance)
