"""Maps on a page, with their legend and their note on borders."""

import html
from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from typing import Any

import pandas as pd
import pydeck
import streamlit as st
import xarray as xr

from pmviz.data import grids, outlines
from pmviz.data.catalogue import EARTH
from pmviz.figures import colours, hover, images, maps
from pmviz.figures.colours import Scale
from pmviz.store import ClassMap
from pmviz.ui import assets, screen
from pmviz.vocabulary.groups import BORDER_NOTE

OnClick = Callable[[str, dict[str, Any]], None]  # the layer's id, and the clicked object


def countries(
    world: str, key: Hashable = None, properties: Callable[[], pd.DataFrame] = pd.DataFrame
) -> str:
    """The address of the outlines, carrying what the tooltip and the fill need."""
    return assets.publish(
        (world, key), lambda: maps.features(outlines.display_features(world), properties())
    )


def image(
    key: Hashable, grid: Callable[[], ClassMap], scale: Scale, extent: ClassMap
) -> pydeck.Layer:
    """`grid` is built only if its image is new; `extent` is any map of the same cells."""
    url = assets.publish(("image", key, scale), lambda: images.png(grid().without_poles(), scale))
    return maps.image_layer(url, extent.without_poles().bounds)


def show(
    layers: list[pydeck.Layer],
    scale: Scale,
    *,
    bounds: Sequence[float] = maps.WORLD,
    tooltip: str | None = None,
    on_click: OnClick | None = None,
    grey: str = "No data",
    share: float = 1,
) -> None:
    """`share` is the part of the page's width that the map has."""
    size = screen.map_size(share)
    # A new view is a new widget, which also clears the highlight of the click that led to it.
    key = f"map {st.session_state.get('page')} {bounds} {size}"

    def clicked() -> None:
        for layer, objects in st.session_state[key].selection.objects.items():
            if on_click and objects:
                on_click(layer, objects[0])

    selection: dict[str, Any] = {"on_select": clicked, "key": key} if on_click else {}
    deck = maps.deck(layers, bounds, size, tooltip)
    st.pydeck_chart(deck, height=size[1], alt=f"Map: {scale.title}", **selection)
    _legend(scale, grey)


def show_grid(
    key: Hashable,
    grid: ClassMap,
    scale: Scale,
    world: str = EARTH,
    sites: list[dict[str, Any]] | None = None,
    **options: Any,
) -> None:
    """A class map between plain land and borders, perhaps with dots on top."""
    shapes = countries(world)
    layers = [
        maps.land_layer(shapes, pickable=False),
        image(key, lambda: grid, scale, grid),
        maps.border_layer(shapes),
    ]
    if sites:
        layers.append(maps.site_layer(assets.publish(("sites", key), lambda: sites)))
    options.setdefault("bounds", maps.focus(None, world, grid.without_poles().bounds))
    show(layers, scale, tooltip="{name}\n{value}" if sites else None, **options)


def show_sites(key: Hashable, sites: list[dict[str, Any]], scale: Scale, **options: Any) -> None:
    shapes = countries(EARTH)
    dots = maps.site_layer(assets.publish(("sites", key), lambda: sites))
    layers = [maps.land_layer(shapes, pickable=False), maps.border_layer(shapes), dots]
    show(layers, scale.untextured(), tooltip="{name}\n{value}", grey="", **options)


def show_countries(
    key: Hashable,
    table: pd.DataFrame,
    measure: str,
    scale: Scale,
    variant: tuple[str, object],
    world: str = EARTH,
    chosen: Sequence[str] = (),
    **options: Any,
) -> None:
    """Countries coloured by `measure`, for the rows where `variant`'s column has its value."""
    by, value = variant
    shapes = countries(world, (key, measure), lambda: hover.variants(table, by, measure, scale))
    layers = [maps.land_layer(shapes, (f"shade_{value}", scale)), maps.border_layer(shapes, chosen)]
    show(layers, scale.untextured(), tooltip=f"{{name}}\n{{value_{value}}}", **options)


def show_regions(
    key: str,
    shapes: dict[str, Any],
    table: pd.DataFrame,
    numbered: pd.DataFrame,
    bounds: Sequence[float],
) -> None:
    """A user's own regions over the countries, coloured by their mean and marked with ranks."""
    world, scale = countries(EARTH), colours.CONCENTRATION
    own = assets.publish(("regions", key), lambda: maps.features(shapes, hover.countries(table)))
    layers = [
        maps.land_layer(world, pickable=False),
        maps.land_layer(own, ("shade", scale), name="regions"),
        maps.border_layer(world),
        maps.border_layer(own, name="region borders"),
        maps.number_layer(numbered),
    ]
    tooltip = "{name}\n{value}\nPeople: {people}"
    show(layers, scale, bounds=bounds, tooltip=tooltip, grey="Outside them, or too little data")


@st.cache_resource(max_entries=32, show_spinner=False)
def classes(
    key: Hashable, _field: Callable[[], xr.DataArray], edges: tuple[float, ...]
) -> ClassMap:
    field = _field()
    return ClassMap.of(field.to_numpy(), grids.bounds(field), edges)


def _legend(scale: Scale, grey: str) -> None:
    classes = zip_longest(scale.colours, scale.labels, scale.textures, fillvalue="")
    swatches = "".join(_swatch(*item) for item in [*classes, (maps.NO_DATA, grey, "")] if item[1])
    st.html(
        '<div style="display:flex;flex-wrap:wrap;gap:.2rem .9rem;font-size:.875rem">'
        f"<b>{html.escape(scale.title)}</b>{swatches}</div>"
        f'<div style="font-size:.8rem;opacity:.7;margin-top:.3rem">{BORDER_NOTE}</div>'
    )


def _swatch(colour: str, label: str, texture: str) -> str:
    angles, ink = {"/": 135, "\\": 45, "-": 0, "|": 90}, colours.darker(colour)
    stripes = "".join(
        f"repeating-linear-gradient({angles[direction]}deg,{ink} 0 1.5px,#0000 1.5px 4px),"
        for direction in images.stripes(texture)
    )
    return (
        '<span style="white-space:nowrap"><span style="display:inline-block;width:1.3em;height:1em;'
        f'vertical-align:-.15em;outline:1px solid #8886;background:{stripes}{colour}"></span> '
        f"{html.escape(label)}</span>"
    )
