"""Maps on a page, with their legend and their note on borders."""

import html
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import pandas as pd
import pydeck
import streamlit as st

from pmviz.figures import maps
from pmviz.figures.colours import Scale
from pmviz.store import ClassMap
from pmviz.ui import assets
from pmviz.vocabulary.groups import BORDER_NOTE

OnClick = Callable[[str, dict[str, Any]], None]  # the layer's id, and the clicked object


def countries(key: Hashable, properties: Callable[[], pd.DataFrame] = pd.DataFrame) -> str:
    """The address of the outlines, carrying what the tooltip and the fill need."""
    return assets.publish(("countries", key), lambda: maps.country_features(properties()))


def image(
    key: Hashable, grid: Callable[[], ClassMap], scale: Scale, bounds: Sequence[float]
) -> pydeck.Layer:
    url = assets.publish(("image", key, scale), lambda: maps.png(grid(), scale))
    return maps.image_layer(url, bounds)


def show(
    layers: list[pydeck.Layer],
    scale: Scale,
    *,
    bounds: Sequence[float] = maps.WORLD,
    tooltip: str | None = None,
    on_click: OnClick | None = None,
    grey: str = "No data",
) -> None:
    # A new view is a new widget, which also clears the highlight of the click that led to it.
    key = f"map {st.session_state.get('page')} {bounds}"

    def clicked() -> None:
        for layer, objects in st.session_state[key].selection.objects.items():
            if on_click and objects:
                on_click(layer, objects[0])

    selection: dict[str, Any] = {"on_select": clicked, "key": key} if on_click else {}
    deck = maps.deck(layers, bounds, tooltip)
    st.pydeck_chart(deck, height=maps.HEIGHT, alt=f"Map: {scale.title}", **selection)
    _legend(scale, grey)


def show_grid(key: Hashable, grid: ClassMap, scale: Scale, grey: str = "No data") -> None:
    """A class map between plain land and borders."""
    shapes = countries("plain")
    picture = image(key, lambda: grid, scale, grid.bounds)
    show([maps.land_layer(shapes), picture, maps.border_layer(shapes)], scale, grey=grey)


def _legend(scale: Scale, grey: str) -> None:
    swatches = "".join(
        '<span style="white-space:nowrap"><span style="display:inline-block;width:1.3em;height:1em;'
        f'vertical-align:-.15em;outline:1px solid #8886;background:{colour}"></span> '
        f"{html.escape(label)}</span>"
        for colour, label in [*zip(scale.colours, scale.labels, strict=True), (maps.NO_DATA, grey)]
        if label
    )
    st.html(
        '<div style="display:flex;flex-wrap:wrap;gap:.2rem .9rem;font-size:.875rem">'
        f"<b>{html.escape(scale.title)}</b>{swatches}</div>"
        f'<div style="font-size:.8rem;opacity:.7;margin-top:.3rem">{BORDER_NOTE}</div>'
    )
