"""What a map's tooltip says about a country or a cell."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.exposure.rankings import LEAST_COVERAGE
from pmviz.figures.colours import CONCENTRATION, Scale, rgb, scale_of
from pmviz.figures.maps import NO_DATA
from pmviz.text import words
from pmviz.vocabulary.metrics import Metric

MOST_CELLS = 15_000


def countries(table: pd.DataFrame) -> pd.DataFrame:
    """Every standard's text at once, so that choosing another does not resend the outlines."""
    table = table.set_index("code")
    enough = table["coverage"] >= LEAST_COVERAGE
    caveat = enough.map({True: "", False: ", for under half its people"})
    texts = {
        "name": table["name"],
        "value": table["pm25_mean"].map(words.concentration) + ", population-weighted" + caveat,
        "people": table["population"].map(words.people),
        "shade": CONCENTRATION.classify(table["pm25_mean"].where(enough).to_numpy()),
    }
    shares = table.filter(like="people_above_").map(words.percent)
    return pd.DataFrame(texts).join(shares)


def cells(grid: xr.Dataset, bounds: Sequence[float]) -> tuple[pd.DataFrame, tuple[float, float]]:
    """The cells in a view and their size in degrees. A wide view gets means of blocks of cells."""
    west, south, east, north = bounds
    view = grid[["pm25", "people"]].sel(
        lat=slice(south - 1, north + 1), lon=slice(west - 1, east + 1)
    )
    factor = max(1, math.ceil(math.sqrt(int(view["pm25"].count()) / MOST_CELLS)))
    size = tuple(round(float(np.diff(grid[axis][:2])[0]) * factor, 4) for axis in ("lon", "lat"))
    blocks = view.coarsen(lat=factor, lon=factor, boundary="trim")
    table = (
        blocks.mean().assign(people=blocks.sum()["people"]).to_dataframe().dropna().reset_index()
    )
    hovered = {
        "x": table["lon"].round(3),
        "y": table["lat"].round(3),
        "name": f"{size[0]:g}° cell" if factor == 1 else f"Mean of a {size[0]:g}° block",
        "value": table["pm25"].map(words.concentration),
        "people": table["people"].map(words.people),
    }
    return pd.DataFrame(hovered), (size[0], size[1])


def places(table: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """The name, the value in words and the colour class of each row, by its code."""
    table = table.set_index("code")
    values = table[metric.name].astype(float)
    texts = values.map(lambda value: words.phrase(value, metric)).astype(str)
    return table[["name"]].assign(value=texts, shade=scale_of(metric).classify(values.to_numpy()))


def sites(table: pd.DataFrame, measure: str, scale: Scale) -> list[dict[str, Any]]:
    """Dots, the worst on top. A site without a value is grey."""
    if scale.edges[0] >= 0:  # with two signs, an order would make one of them seem the commoner
        table = table.sort_values(measure, na_position="first")
    names, shades = table["name"], (NO_DATA, *scale.colours)
    if "country_name" in table:
        names = names + ", " + table["country_name"]
    dots = {
        "x": table["lon"].round(3),
        "y": table["lat"].round(3),
        "code": table["code"],
        "name": names,
        "value": table["text"]
        if "text" in table
        else [words.measure(v, measure) for v in table[measure]],
        "colour": [rgb(shades[k]) for k in scale.classify(table[measure].to_numpy())],
    }
    return pd.DataFrame(dots).to_dict("records")
