"""The Map page's picture, and the figures for a chosen country or place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pmviz.data import catalogue, grids
from pmviz.data.provenance import Provenance
from pmviz.export import geojson
from pmviz.figures import colours, hover, maps, words
from pmviz.figures.colours import Scale
from pmviz.store import ClassMap, Result
from pmviz.studies import methods, profile
from pmviz.studies.exposure import Exposure
from pmviz.studies.sources import Cells
from pmviz.ui import assets, link, mapping, show, work
from pmviz.vocabulary import zones
from pmviz.vocabulary.standards import Standard, above_column
from pmviz.vocabulary.variables import UNIT

LAYERS = {
    "concentration": "Concentration",
    "people": "People",
    "above": "People above the standard",
    "countries": "Country averages",
}


@dataclass(frozen=True)
class View:
    study: Exposure
    layer: str = "concentration"
    limit: float = 5
    scheme: str = "latitude"
    zones: tuple[str, ...] = ()
    country: str | None = None
    place: tuple[float, float] | None = None


def draw(view: View, result: Result, cells: Result | None, on_click: mapping.OnClick) -> None:
    """`cells` adds cell values under the pointer, and is needed for Köppen–Geiger zones."""
    world = view.study.about.world
    shapes = mapping.countries(
        world, view.study.key, lambda: hover.countries(result.table("countries"))
    )
    scale, bounds = (
        _scale(view, result),
        maps.focus(view.country, world, result.map("concentration").without_poles().bounds),
    )
    tooltip = "{name}\n{value}\nPeople: {people}"
    if view.layer == "countries":
        layers = [maps.land_layer(shapes, ("shade", scale))]
    else:
        limit = view.limit if view.layer == "above" else None
        key = (view.study.key, view.layer, limit, view.scheme, view.zones)
        extent = result.map("concentration")
        picture = mapping.image(key, lambda: _classes(view, result, cells), scale, extent)
        layers = [maps.land_layer(shapes), picture]
    layers.append(maps.border_layer(shapes, view.country))
    if cells and view.country and view.layer != "countries":
        table, size = _hovered(view.study.key, tuple(bounds), cells)
        url = assets.publish((view.study.key, view.country), lambda: table.to_dict("records"))
        layers.append(maps.cell_layer(url, size))
    elif view.study.about.has_years:
        tooltip += f"\nAbove {view.limit:g} {UNIT}: {{{above_column(view.limit)}}}"
    if view.place:
        layers.append(maps.marker_layer(*view.place))
    grey = "Not above it, or no data" if view.layer == "above" else "No data"
    grey += ", or another zone" if view.zones else ""
    mapping.show(layers, scale, bounds=bounds, tooltip=tooltip, on_click=on_click, grey=grey)


def choose_clicked(layer: str, clicked: dict[str, Any]) -> None:
    if layer == "cells":
        link.set_value("lat", float(clicked["y"]))
        link.set_value("lon", float(clicked["x"]))
    else:
        link.set_value("country", clicked["properties"]["code"])


@st.cache_resource(max_entries=16, show_spinner=False)
def _hovered(
    key: str, bounds: tuple[float, ...], _cells: Result
) -> tuple[pd.DataFrame, tuple[float, float]]:
    return hover.cells(_cells.grid("grid"), bounds)


def _scale(view: View, result: Result) -> Scale:
    if view.layer in ("concentration", "countries"):
        return colours.CONCENTRATION
    where = f" where PM2.5 is above {view.limit:g} {UNIT}" if view.layer == "above" else ""
    return Scale.between(f"People per km²{where}", result.map("people").edges, colours.BLUES)


def _classes(view: View, result: Result, cells: Result | None) -> ClassMap:
    concentration = result.map("concentration")
    grid = concentration if view.layer == "concentration" else result.map("people")
    if view.layer == "above":
        grid = grid.where(concentration.above(view.limit))
    if not view.zones:
        return grid
    if view.scheme == "koppen" and cells:
        positions = cells.grid("grid")["koppen"].to_numpy()
    else:
        positions = zones.latitude_band(grid.lat)[:, None]
    return grid.where(np.isin(positions, [zones.ZONES[view.scheme].index(z) for z in view.zones]))


def country_card(ranking: pd.DataFrame, code: str, standard: Standard | None = None) -> None:
    row = ranking.set_index("code").loc[code]
    rank = "Not ranked" if pd.isna(row["rank"]) else f"{row['rank']} of {ranking['rank'].count()}"
    with st.container(border=True):
        st.markdown(f"**{row['name']}** · {row['income_group']} · {row['subregion']}")
        with st.container(horizontal=True):
            st.metric("Population-weighted mean", words.concentration(row["pm25_mean"]))
            st.metric("Rank, most exposed first", rank)
            if standard:
                above = above_column(standard.annual)
                st.metric(f"People above {standard.annual:g} {UNIT}", words.percent(row[above]))
            st.metric("Population", words.people(row["population"]))
            st.metric("People with data", words.percent(row["coverage"]))
        if profile.suits(catalogue.dataset(row["dataset"])):
            view = {"country": code, "dataset": row["dataset"], "year": str(row["year"])}
            st.page_link(
                "pages/profile.py",
                label="Open its profile",
                query_params=view,
                icon=":material/arrow_forward:",
            )


def place_card(cells: Result, lat: float, lon: float) -> None:
    cell = grids.cell_at(cells.grid("grid"), lat, lon)
    if cell is None or cell["pm25"].isnull():
        st.info(f"There is no value at {words.place(lat, lon)}: it is at sea or beyond the grid.")
        return
    climate = [zones.ZONES["latitude"][int(zones.latitude_band(lat))] + " band"]
    climate += [zones.ZONES["koppen"][int(cell["koppen"])]] if cell["koppen"] >= 0 else []
    with st.container(border=True):
        st.markdown(
            f"**{words.concentration(float(cell['pm25']))}** in the cell at "
            f"{words.place(float(cell['lat']), float(cell['lon']))} · "
            f"{words.people(float(cell['people']))} people · {' · '.join(climate)}"
        )


def downloads(study: Exposure, countries: pd.DataFrame, provenance: Provenance) -> None:
    panel = st.expander("Download the data behind this map", key="map_files", on_change="rerun")
    if not panel.open:
        return
    with panel:
        show.buttons(
            {"geojson": lambda: geojson.to_geojson(countries, provenance)},
            "Countries",
            provenance,
            "Country values,",
        )
        if cells := work.need(Cells(study.dataset, study.year), "The grid"):
            notes = methods.grid(study.about, study.about.year(study.year))
            show.grid_downloads(lambda: cells.grid("grid")["pm25"], "Grid", notes)
