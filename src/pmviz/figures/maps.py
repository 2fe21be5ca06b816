"""pydeck maps that call no other host. A grid travels as one image, not as points."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pydeck
from PIL import Image
from pydeck.types import String

from pmviz.data import outlines
from pmviz.data.catalogue import EARTH
from pmviz.figures.colours import Scale, rgb
from pmviz.store import ClassMap

# Without a style of its own, the map would fetch one from Carto.
BLANK_STYLE = 'data:application/json,{"version":8,"sources":{},"layers":[]}'
NO_DATA = "#aeb6bd"
WORLD = (-170.0, -55.0, 180.0, 69.0)
WIDTH, HEIGHT = 940, 460  # the pixels that a view is fitted to

Data = str | dict[str, Any] | list[dict[str, Any]]  # an address, or the data itself


def _layer(kind: str, data: Data | None = None, **properties: Any) -> pydeck.Layer:
    # Flat layers at one depth would hide each other at random; draw them in order instead.
    return pydeck.Layer(kind, data, parameters={"depthCompare": "always"}, **properties)


def png(grid: ClassMap, scale: Scale) -> bytes:
    """The grid in the scale's colours. Each of the scale's edges must be one of the grid's."""
    lower_bounds = [-np.inf, *grid.edges]
    positions = np.searchsorted(scale.edges, lower_bounds, side="right") + 1
    image = Image.fromarray(np.array([0, *positions], "uint8")[grid.classes[::-1]])
    image.putpalette([0, 0, 0, *(channel for colour in scale.colours for channel in rgb(colour))])
    file = io.BytesIO()
    image.save(file, "PNG", transparency=0, bits=4, compress_level=4)
    return file.getvalue()


def image_layer(url: str, bounds: Sequence[float]) -> pydeck.Layer:
    return _layer(
        "BitmapLayer",
        id="grid",
        image=String(url),
        bounds=list(bounds),
        # Rows are evenly spaced in latitude, not in Mercator; else Delhi lands in Kazakhstan.
        _imageCoordinateSystem=String("lnglat"),
        texture_parameters={"minFilter": "nearest", "magFilter": "nearest"},
    )


def country_features(properties: pd.DataFrame, world: str = EARTH) -> dict[str, Any]:
    """The outlines as GeoJSON, each with its row of `properties`, which is indexed by code."""
    shapes = outlines.display_features(world)
    blanks = {name: 0 if kind.kind in "iu" else "" for name, kind in properties.dtypes.items()}
    rows = properties.to_dict("index")
    features = [
        shape | {"properties": {"code": code, **rows.get(code, blanks)}}
        for code, shape in shapes.items()
    ]
    return {"type": "FeatureCollection", "features": features}


def land_layer(
    countries: Data, fill: tuple[str, Scale] | None = None, *, pickable: bool = True
) -> pydeck.Layer:
    """Countries in grey, or coloured by a property that holds their class on a scale."""
    colour: Any = rgb(NO_DATA)
    if fill:
        name, scale = fill
        cases = [f"properties.{name} == {k} ? {rgb(c)} : " for k, c in enumerate(scale.colours, 1)]
        colour = "".join(cases) + str(colour)
    return _layer(
        "GeoJsonLayer",
        countries,
        id="countries",
        pickable=pickable,
        stroked=False,
        get_fill_color=colour,
        update_triggers={"getFillColor": str(colour)},
    )


def border_layer(countries: Data, chosen: str | None = None) -> pydeck.Layer:
    return _layer(
        "GeoJsonLayer",
        countries,
        id="borders",
        filled=False,
        line_joint_rounded=True,
        get_line_color=[60, 66, 74, 210],
        line_width_units=String("pixels"),
        get_line_width=f"properties.code == {chosen or '-'!r} ? 2 : 0.5",
        update_triggers={"getLineWidth": chosen or ""},
    )


def cell_layer(cells: Data, size: tuple[float, float]) -> pydeck.Layer:
    """Unseen squares around each `x`, `y`, for the tooltip and for clicks."""
    w, h = size[0] / 2, size[1] / 2
    corners = f"[[x - {w}, y - {h}], [x + {w}, y - {h}], [x + {w}, y + {h}], [x - {w}, y + {h}]]"
    return _layer(
        "SolidPolygonLayer", cells, id="cells", get_polygon=corners, opacity=0, pickable=True
    )


def site_layer(sites: Data) -> pydeck.Layer:
    """Dots at each `x`, `y`, in their `colour`."""
    return _layer(
        "ScatterplotLayer",
        sites,
        id="sites",
        pickable=True,
        get_position="[x, y]",
        get_fill_color="colour",
        radius_units=String("pixels"),
        get_radius=6,
        stroked=True,
        line_width_min_pixels=1,
        get_line_color=[30, 30, 30],
    )


def around(places: pd.DataFrame) -> Sequence[float]:
    """Bounds with a margin, for a table with `lat` and `lon`."""
    (south, west), (north, east) = places[["lat", "lon"]].agg(["min", "max"]).to_numpy().tolist()
    margin = max(0.3, (north - south) / 12)
    return west - margin, max(south - margin, -80), east + margin, min(north + margin, 80)


def marker_layer(lat: float, lon: float) -> pydeck.Layer:
    return _layer(
        "ScatterplotLayer",
        [{"at": [lon, lat]}],
        id="marker",
        get_position="at",
        radius_units=String("pixels"),
        get_radius=8,
        filled=False,
        stroked=True,
        line_width_min_pixels=3,
        get_line_color=[0, 190, 255],
    )


def view_of(bounds: Sequence[float]) -> pydeck.ViewState:
    west, south, east, north = bounds
    bottom, top = (math.asinh(math.tan(math.radians(lat))) for lat in (south, north))
    fits = WIDTH / math.radians(east - west + 0.01), HEIGHT / (top - bottom + 1e-4)
    return pydeck.ViewState(
        longitude=(west + east) / 2,
        latitude=math.degrees(math.atan(math.sinh((top + bottom) / 2))),
        zoom=min(math.log2(min(fits) * math.tau / 512) - 0.03, 8),
    )


def halved(bounds: Sequence[float]) -> tuple[float, ...]:
    """Bounds that fit the same area into a map of half the usual width."""
    west, south, east, north = bounds
    return west - (east - west) / 2, south, east + (east - west) / 2, north


def focus(
    country: str | None, world: str = EARTH, grid: Sequence[float] = WORLD
) -> Sequence[float]:
    shape = outlines.display_features(world).get(country or "")
    return shape["properties"]["focus"] if shape else grid if grid[2] - grid[0] < 180 else WORLD


def deck(layers: list[pydeck.Layer], bounds: Sequence[float], tooltip: str | None) -> pydeck.Deck:
    return pydeck.Deck(
        layers,
        initial_view_state=view_of(bounds),
        views=[pydeck.View("MapView", controller=True, repeat=True)],  # Fiji spans the date line
        map_style=BLANK_STYLE,
        tooltip={"text": tooltip} if tooltip else False,
    )
