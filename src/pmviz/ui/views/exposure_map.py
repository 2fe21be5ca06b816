"""The picture of a grid's exposure, on Overview and on Map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pmviz.figures import colours, hover, maps
from pmviz.figures.colours import Scale
from pmviz.store import ClassMap, Result
from pmviz.studies.exposure import Exposure
from pmviz.ui import assets, link, mapping
from pmviz.vocabulary import zones
from pmviz.vocabulary.standards import above_column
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
    outlined: Sequence[str] = ()
    bounds: Sequence[float] | None = None  # of a zoom; by default, the whole grid
    place: tuple[float, float] | None = None


def draw(
    view: View,
    result: Result,
    cells: Result | None,
    on_click: mapping.OnClick,
    numbered: pd.DataFrame | None = None,
) -> None:
    """`cells` adds cell values under the pointer, and is needed for Köppen–Geiger zones."""
    world = view.study.about.world
    shapes = mapping.countries(
        world, view.study.key, lambda: hover.countries(result.table("countries"))
    )
    scale, extent = _scale(view, result), result.map("concentration")
    bounds = view.bounds or maps.focus(None, world, extent.without_poles().bounds)
    tooltip = "{name}\n{value}\nPeople: {people}"
    if view.layer == "countries":
        layers = [maps.land_layer(shapes, ("shade", scale))]
    else:
        limit = view.limit if view.layer == "above" else None
        key = (view.study.key, view.layer, limit, view.scheme, view.zones)
        picture = mapping.image(key, lambda: _classes(view, result, cells), scale, extent)
        layers = [maps.land_layer(shapes), picture]
    layers.append(maps.border_layer(shapes, view.outlined))
    if cells and view.country and view.layer != "countries":
        table, size = _hovered(view.study.key, tuple(bounds), cells)
        url = assets.publish((view.study.key, view.country), lambda: table.to_dict("records"))
        layers.append(maps.cell_layer(url, size))
    elif view.study.about.has_years:
        tooltip += f"\nAbove {view.limit:g} {UNIT}: {{{above_column(view.limit)}}}"
    if numbered is not None:
        layers.append(maps.number_layer(numbered))
    if view.place:
        layers.append(maps.marker_layer(*view.place))
    grey = "Not above it, or no data" if view.layer == "above" else "No data"
    grey = "Too little data" if view.layer == "countries" else grey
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
