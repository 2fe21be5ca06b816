"""The Map page: its controls, and the figures around its picture."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from pmviz.data import defaults, grids
from pmviz.data.catalogue import EARTH, Dataset
from pmviz.engine.store import Result
from pmviz.exposure.rankings import Ranking
from pmviz.exposure.selection import Selection
from pmviz.studies.exposure import cells, zones
from pmviz.studies.prepare.sources import Cells
from pmviz.text import rankings as text
from pmviz.text import words
from pmviz.ui import controls, downloads, exposure_map, link, show, work
from pmviz.vocabulary.standards import Standard, above_column
from pmviz.vocabulary.variables import UNIT
from pmviz.vocabulary.zones import SCHEMES, ZONES, latitude_band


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
        _place_card(grid, *view.place)
    if selection.countries and ranking.dataset.kind != "sites":
        _country_card(ranking)
    if worst is not None and len(worst):
        provenance = text.of_worst_places(ranking)
        show.heading("The worst places, as numbered on the map")
        st.caption(provenance.method)
        show.table(worst, "Worst places", provenance)
    elif ranking.dataset.kind == "grid" and not ranking.filters:
        st.caption("Zoom to a region, or click a country, to list its worst places.")


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs={Selection: hash})
def _worst_places(key: str, selection: Selection, _ranking: Ranking) -> pd.DataFrame:
    return cells.worst_places(_ranking, work.reader())


def by_zone(ranking: Ranking, everyone: Ranking, scheme: str) -> None:
    show.heading("By climate zone")
    study = zones.ZoneExposure(ranking.dataset.name, ranking.source.year)
    if parts := work.need(study, "The zones"):
        table = zones.by_zone(parts, everyone.figures, ranking, scheme)
        above = [above_column(ranking.standard.annual)] if ranking.standard else []
        columns = ["zone", "pm25_mean", "land_mean", *above, "population", "coverage"]
        provenance = text.provenance(ranking).adding(kind_of_zone=SCHEMES[scheme])
        show.table(table[columns], "Zones", provenance)


def grid_downloads(ranking: Ranking) -> None:
    folded = st.expander("Download the grid behind this map", key="map_files", on_change="rerun")
    if not folded.open:
        return
    with folded:
        ready = work.need(Cells(ranking.dataset.name, ranking.source.year), "The grid")
        if ready and (not ranking.filters or work.need(cells.place_cells(ranking), "Its cells")):
            get = work.reader()
            provenance = text.of_cells(ranking)
            downloads.grid(lambda: cells.selected_field(ranking, get), "Grid", provenance)


def _country_card(ranking: Ranking) -> None:
    row = ranking.table.iloc[0]
    within = " · in the chosen zones" if ranking.selection.zones else ""
    with st.container(border=True):
        st.markdown(f"**{row['name']}** · {row['income_group']} · {row['subregion']}{within}")
        with st.container(horizontal=True):
            st.metric("Population-weighted mean", words.concentration(row["pm25_mean"]))
            rank = f"{row['world_rank']} of {ranking.ranked_in_all}"
            st.metric("Rank, most exposed first", "None" if pd.isna(row["world_rank"]) else rank)
            if standard := ranking.standard:
                above = words.percent(row[above_column(standard.annual)])
                st.metric(f"People above {standard.annual:g} {UNIT}", above)
            st.metric("Population", words.people(row["population"]))
            if ranking.dataset.kind == "grid":
                st.metric("People with data", words.percent(row["coverage"]))
        if not defaults.shortcoming(ranking.dataset):
            show.link_to("profile", "Open its profile", country=row["code"])


def _place_card(grid: Result, lat: float, lon: float) -> None:
    cell = grids.cell_at(grid.grid("grid"), lat, lon)
    if cell is None or cell["pm25"].isnull():
        st.info(f"There is no value at {words.place(lat, lon)}: it is at sea or beyond the grid.")
        return
    climate = [ZONES["latitude"][int(latitude_band(lat))] + " band"]
    climate += [ZONES["koppen"][int(cell["koppen"])]] if cell["koppen"] >= 0 else []
    with st.container(border=True):
        st.markdown(
            f"**{words.concentration(float(cell['pm25']))}** in the cell at "
            f"{words.place(float(cell['lat']), float(cell['lon']))} · "
            f"{words.people(float(cell['people']))} people · {' · '.join(climate)}"
        )
