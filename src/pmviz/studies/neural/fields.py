"""The stacks of fields that networks learn from."""

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data import grids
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
    cells = grids.to_cells(lat, lon)
    kriging = Kriging.fitted(sites, panel["pm25"].to_numpy()[:known])
    grid = xr.Dataset(coords={"time": panel["pm25"].index.to_numpy(), "lat": lat, "lon": lon})
    for name in filter(panel.__contains__, CHANNELS):
        values = kriging(panel[name].to_numpy(), cells)
        grid[name] = ("time", "lat", "lon"), values.reshape(-1, size, size)
    return grid, kriging


def stacked(grid: xr.Dataset, hourly: bool = False) -> np.ndarray:
    """Time × channel × lat × lon: PM2.5, the weather, and the season and hour as even fields."""
    layers = [grid[name].to_numpy() for name in CHANNELS if name in grid]
    for name, wave in panels.cycles(grid.indexes["time"], hourly).items():
        if not name.startswith("Weekday"):
            layers.append(np.broadcast_to(wave.astype("float32")[:, None, None], layers[0].shape))
    return np.stack(layers, axis=1)


def cells_of(sites: pd.DataFrame, grid: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The row and the column of the cell nearest to each site."""
    row = grid.indexes["lat"].get_indexer(sites["lat"], "nearest")
    column = grid.indexes["lon"].get_indexer(sites["lon"], "nearest")
    return row, column
