"""The stacks of fields that networks learn from, and where they keep their checkpoints."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from filelock import FileLock

from pmviz import environment
from pmviz.data import library
from pmviz.errors import PmvizError
from pmviz.modelling import neighbours
from pmviz.modelling.kriging import Kriging
from pmviz.studies.stations import panels

CHANNELS = ("pm25", "t2m", "ps", "u10", "v10", "dew_point", "humidity")
WIDEST_KM = 1000


def kriged(
    sites: pd.DataFrame, panel: dict[str, pd.DataFrame], known: int, size: int
) -> tuple[xr.Dataset, Kriging]:
    """Each variable on a square grid over the sites. The variogram sees the first `known` steps."""
    if len(sites) < 4 or neighbours.distances(sites, sites).max() > WIDEST_KM:
        raise PmvizError(
            f"Kriged fields need four sites or more, within {WIDEST_KM:,} km of each other."
        )
    lat, lon = (
        np.linspace(sites[a].min() - 0.05, sites[a].max() + 0.05, size).round(4)
        for a in ("lat", "lon")
    )
    cells = pd.MultiIndex.from_product([lat, lon], names=["lat", "lon"]).to_frame()
    kriging = Kriging.fitted(sites, panel["pm25"].to_numpy()[:known])
    fields = {
        name: (
            ("time", "lat", "lon"),
            kriging(panel[name].to_numpy(), cells).reshape(-1, size, size),
        )
        for name in CHANNELS
        if name in panel
    }
    return xr.Dataset(
        fields, {"time": panel["pm25"].index.to_numpy(), "lat": lat, "lon": lon}
    ), kriging


def stacked(grid: xr.Dataset, hourly: bool = False) -> np.ndarray:
    """Time × channel × lat × lon: PM2.5, the weather, and the season and hour as even fields."""
    layers = [grid[name].to_numpy() for name in CHANNELS if name in grid]
    for name, wave in panels.cycles(grid.indexes["time"], hourly).items():
        if not name.startswith("Weekday"):
            layers.append(np.broadcast_to(wave.astype("float32")[:, None, None], layers[0].shape))
    return np.stack(layers, axis=1)


def cells_of(sites: pd.DataFrame, grid: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    row, column = (
        grid.indexes[axis].get_indexer(sites[axis], "nearest") for axis in ("lat", "lon")
    )
    return row, column


@contextmanager
def checkpoints(key: str) -> Iterator[Path]:
    """A folder that outlives an interrupted run, and goes when one finishes."""
    folder = (library.visitor.get() or environment.home()) / "checkpoints" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
