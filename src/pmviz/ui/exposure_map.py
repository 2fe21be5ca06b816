"""The picture of a ranking's exposure, on Overview and on Map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from pmviz.engine.store import ClassMap, Result
from pmviz.exposure.rankings import Ranking
from pmviz.exposure.selection import Selection
from pmviz.figures import colours, hover, maps
from pmviz.figures.colours import Scale
from pmviz.studies.exposure import zones
from pmviz.studies.exposure.annual import annual_study
from pmviz.ui import assets, link, mapping, work
from pmviz.vocabulary.places import SITE
from pmviz.vocabulary.standards import above_column
from pmviz.vocabulary.variables import UNIT

LAYERS = {
    "concentration": "Concentration",
    "people": "People",
    "above": "People above the standard",
    "countries": "Country averages",
}


@dataclass(frozen=True, eq=False)
class Extras:
    """What Map adds to the picture."""

    cells: Result | None = None  # for values under the pointer, and for Köppen–Geiger zones
    numbered: pd.DataFrame | None = None
    place: tuple[float, float] | None = None


def draw(
    ranking: Ranking,
    on_click: mapping.OnClick,
    layer: str = "concentration",
    extras: Extras | None = None,
) -> None:
    """A grid is drawn by cell, a series by country, and sites as dots."""
    if ranking.places is SITE:
        mapping.show_ranked_sites(ranking)
        return
    dataset, selection, extras = ranking.dataset, ranking.selection, extras or Extras()
    study = annual_study(dataset, ranking.source.year)
    result, key = work.require(study), (study.key, ranking.source.year, selection.zones)
    shapes = mapping.countries(dataset.world, key, lambda: hover.countries(ranking.figures))
    has_cells = dataset.kind == "grid"
    whole = result.map("concentration").without_poles().bounds if has_cells else maps.WORLD
    bounds = mapping.bounds_of(ranking) or maps.focus(None, dataset.world, whole)
    chosen = ranking.countries if selection.drops_places else []
    limit = ranking.standard.annual if ranking.standard else None

    if layer == "countries" or not has_cells:
        scale, grey = colours.CONCENTRATION, "Too little data"
        layers = [maps.land_layer(shapes, ("shade", scale))]
    else:
        scale = _scale(layer, limit, result)
        grey = "Not above it, or no data" if layer == "above" else "No data"
        picture = mapping.image(
            (key, layer, limit if layer == "above" else None),
            lambda: _in_zones(_classes(layer, limit, result), selection, extras.cells),
            scale,
            result.map("concentration"),
        )
        layers = [maps.land_layer(shapes), picture]
    layers += [maps.veil_layer(shapes, chosen)] if chosen else []
    layers.append(maps.border_layer(shapes, chosen))

    tooltip = "{name}\n{value}\nPeople: {people}"
    if extras.cells and selection.countries and layer != "countries":
        table, size = _hovered(study.key, tuple(bounds), extras.cells)
        url = assets.publish((study.key, selection.countries), lambda: table.to_dict("records"))
        layers.append(maps.cell_layer(url, size))
    elif limit:
        tooltip += f"\nAbove {limit:g} {UNIT}: {{{above_column(limit)}}}"
    if extras.numbered is not None:
        layers.append(maps.number_layer(extras.numbered))
    if extras.place:
        layers.append(maps.marker_layer(*extras.place))
    grey += ", or not selected" if ranking.filters else ""
    mapping.show(layers, scale, bounds=bounds, tooltip=tooltip, on_click=on_click, grey=grey)


def choose_clicked(layer: str, clicked: dict[str, Any]) -> None:
    if layer == "cells":
        link.set_value("lat", float(clicked["y"]))
        link.set_value("lon", float(clicked["x"]))
    elif clicked["properties"]["name"]:  # the source has this country
        link.set_value("country", clicked["properties"]["code"])


@st.cache_resource(max_entries=16, show_spinner=False)
def _hovered(
    key: str, bounds: Sequence[float], _cells: Result
) -> tuple[pd.DataFrame, tuple[float, float]]:
    """Remembered by the data's `key` and the bounds."""
    return hover.cells(_cells.grid("grid"), bounds)


def _scale(layer: str, limit: float | None, result: Result) -> Scale:
    if layer == "concentration":
        return colours.CONCENTRATION
    where = f" where PM2.5 is above {limit:g} {UNIT}" if layer == "above" else ""
    return Scale.between(f"People per km²{where}", result.map("people").edges, colours.BLUES)


def _classes(layer: str, limit: float | None, result: Result) -> ClassMap:
    if layer == "above" and limit:
        return result.map("people").where(result.map("concentration").above(limit))
    return result.map(layer)


def _in_zones(grid: ClassMap, selection: Selection, cells: Result | None) -> ClassMap:
    if not selection.zones:
        return grid
    koppen = cells.grid("grid")["koppen"].to_numpy() if cells else None
    return grid.where(zones.cells_in(selection, grid.lat, koppen))
