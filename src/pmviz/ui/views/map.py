"""The Map page: its controls, and the figures around its picture."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
import streamlit as st

from pmviz.data import defaults
from pmviz.data.catalogue import EARTH, Dataset
from pmviz.exposure.rankings import Ranking
from pmviz.exposure.selection import Selection
from pmviz.studies.exposure import cells, zones
from pmviz.studies.prepare.sources import Cells
from pmviz.text import methods
from pmviz.text import rankings as text
from pmviz.ui import controls, downloads, exposure_map, link, show, work
from pmviz.vocabulary.standards import Standard, above_column
from pmviz.vocabulary.zones import SCHEMES, ZONES


@dataclass(frozen=True)
class View:
    selection: Selection
    layer: str = "countries"
    standard: Standard | None = None
    scheme: str = "latitude"
    place: tuple[float, float] | None = None


def choose(about: Dataset, area: Selection) -> View:
    """The controls that a grid has, and a series or sites do not."""
    if about.kind != "grid":
        for label, key in {"Zones": "zone", "Latitude": "lat", "Longitude": "lon"}.items():
            link.not_applicable(label, key)
        return View(area)
    layers = dict(exposure_map.LAYERS)
    if not about.has_years:  # annual standards say nothing about the mean of a few weeks
        del layers["above"]
    layer = link.choice("Show", layers, "layer", widget=st.radio)
    standard = controls.standard() if about.has_years else None
    schemes = SCHEMES if about.world == EARTH else {"latitude": SCHEMES["latitude"]}
    scheme = link.choice("Kind of climate zone", schemes, "scheme")
    chosen = link.choices("Zones", ZONES[scheme], "zone", placeholder="All zones")
    st.markdown("**Read the value at a place**")
    return View(replace(area, zones=chosen), layer, standard, scheme, controls.place())


def picture(ranking: Ranking, view: View) -> None:
    """The map, and what is read from its cells."""
    selection, layer = ranking.selection, view.layer
    by_koppen = bool(selection.zones) and selection.scheme == "koppen"
    grid = worst = None
    with st.container():  # always there, so that a progress bar's leaving does not redraw the map
        if ranking.dataset.kind == "grid" and (ranking.filters or view.place):
            what = "Cell values, worst places and Köppen–Geiger outlines"
            grid = work.need(Cells(ranking.dataset.name, ranking.source.year), what)
        if grid and ranking.filters and work.need(cells.place_cells(ranking), "The worst places"):
            worst = _worst_places(cells.place_cells(ranking).key, selection, ranking)
        if by_koppen and not grid and layer != "countries":
            layer = "countries"
            st.caption("Meanwhile, each country is coloured by its mean within the zones.")
    extras = exposure_map.Extras(grid, worst, view.place)
    exposure_map.draw(ranking, exposure_map.choose_clicked, layer, extras)

    if view.place and grid:
        st.container(border=True).markdown(text.cell(grid.grid("grid"), *view.place))
    if selection.countries and ranking.dataset.kind != "sites":
        _country_card(ranking)
    if worst is not None and len(worst):
        provenance = methods.of_worst_places(ranking)
        show.heading("The worst places, as numbered on the map")
        st.caption(provenance.method)
        show.table(worst, "Worst places", provenance)
    elif ranking.dataset.kind == "grid" and not ranking.filters:
        st.caption("Zoom to a region, or click a country, to list its worst places.")


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs={Selection: hash})
def _worst_places(key: str, selection: Selection, _ranking: Ranking) -> pd.DataFrame:
    """Remembered by the first two arguments: the data's key, and what is selected of them."""
    return cells.worst_places(_ranking, work.reader())


def by_zone(ranking: Ranking, everyone: Ranking, scheme: str) -> None:
    show.heading("By climate zone")
    study = zones.ZoneExposure(ranking.dataset.name, ranking.source.year)
    if parts := work.need(study, "The zones"):
        table = zones.by_zone(parts, everyone.figures, ranking, scheme)
        above = [above_column(ranking.standard.annual)] if ranking.standard else []
        columns = ["zone", "pm25_mean", "land_mean", *above, "population", "coverage"]
        provenance = methods.provenance(ranking).adding(kind_of_zone=SCHEMES[scheme])
        show.table(table[columns], "Zones", provenance)


def grid_downloads(ranking: Ranking) -> None:
    def is_ready() -> bool:
        return all(work.need(study, "The grid") for study in cells.behind_the_field(ranking))

    field = partial(cells.selected_field, ranking, work.reader())
    downloads.folded_grid(is_ready, field, "Grid", methods.of_cells(ranking))


def _country_card(ranking: Ranking) -> None:
    row = ranking.table.iloc[0]
    within = " · in the chosen zones" if ranking.selection.zones else ""
    with st.container(border=True):
        st.markdown(f"**{row['name']}** · {row['income_group']} · {row['subregion']}{within}")
        with st.container(horizontal=True):
            for label, value in text.country_figures(ranking).items():
                st.metric(label, value)
        if not defaults.shortcoming(ranking.dataset):
            show.link_to("profile", "Open its profile", country=row["code"])
