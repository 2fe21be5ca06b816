"""One gridded file, opened lazily, with its axes recognised."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from pmviz.data.intake.options import MOST_GRID_CELLS, MOST_VALUES_A_YEAR, within_limit
from pmviz.errors import PmvizError, letters

SUFFIXES = (".nc", ".nc4", ".netcdf", ".zarr", ".tif", ".tiff")
_AXES = {
    "lat": ("lat", "latitude", "y"),
    "lon": ("lon", "longitude", "x"),
    "time": ("time", "validtime", "date"),
}
_LEVELS = ("lev", "level", "modellevel", "pressurelevel", "plev", "height", "z")


@dataclass(frozen=True)
class Axis:
    """A regular axis, and where each of a file's rows or columns belongs on it."""

    centres: tuple[float, ...]
    positions: tuple[int, ...]

    @classmethod
    def of(cls, values: xr.DataArray, where: str) -> "Axis":
        own, is_lon = values.to_numpy().astype(float), values.name == "lon"
        if len(own) < 2 or not np.abs(own).max() <= (360.5 if is_lon else 90.5):
            raise PmvizError(
                f"{where} needs two or more {values.name} values, in degrees. Reproject it to "
                "EPSG:4326."
            )
        own = ((own.round(4) + 180) % 360 - 180) if is_lon else own
        ordered = np.unique(own.round(5))
        # Single-precision steps drift over a long axis, so count them gap by gap.
        counts = np.r_[0, np.cumsum((np.diff(ordered) / np.median(np.diff(ordered))).round())]
        numbers = counts[np.searchsorted(ordered, own.round(5))].astype(int)
        inner = slice(1, -1) if len(ordered) > 3 else slice(None)  # polar cells may be halves
        step, start = np.polyfit(counts[inner], ordered[inner], 1)
        gaps = (np.diff(counts) != 1).sum()  # one, where a region spans the date line
        if np.abs(start + step * numbers - own).max() > 0.3 * step or gaps > is_lon:
            raise PmvizError(
                f"The {values.name} axis of {where} is not evenly spaced. Regrid it first."
            )
        centres = (start + step * np.arange(numbers.max() + 1)).round(4)
        return cls(tuple(centres.tolist()), tuple(numbers.tolist()))


@contextmanager
def opened(path: Path) -> Iterator[xr.Dataset]:
    """The file with dimensions `lat`, `lon` and perhaps `time`."""
    with _open(path) as raw:
        yield _tidy(raw, path.name)


def _open(path: Path) -> xr.Dataset:
    if path.is_dir():
        return xr.open_dataset(path, engine="zarr", cache=False, consolidated=False)
    if path.suffix.lower() in (".tif", ".tiff"):
        # The driver is named, since GDAL would otherwise follow a file that points at others.
        raster = xr.open_dataset(
            path, engine="rasterio", cache=False, open_kwargs={"driver": "GTiff"}
        )
        if raster.rio.crs and not raster.rio.crs.is_geographic:
            raster.close()
            raise PmvizError(
                f"{path.name} is not in latitude and longitude. Reproject it to EPSG:4326."
            )
        return raster
    with path.open("rb") as file:
        classic = file.read(4) in (b"CDF\x01", b"CDF\x02")
    # The NetCDF library reads a truncated classic file as zeros; scipy refuses it.
    return xr.open_dataset(
        path, engine="scipy" if classic else "netcdf4", cache=False, create_default_indexes=False
    )


def _tidy(grid: xr.Dataset, where: str) -> xr.Dataset:
    for axis in _AXES:
        grid = _with_axis(grid, axis, where)
    if not {"lat", "lon"} <= set(grid.dims) & set(grid.variables):
        raise PmvizError(
            f"{where} has no latitude and longitude axes. Regrid it to a regular grid first."
        )
    cells = grid.sizes["lat"] * grid.sizes["lon"]
    remedy = "Use a coarser product, or a region."
    within_limit(cells, MOST_GRID_CELLS, f"The number of cells in {where}", remedy)
    if "forecast_period" in grid.dims and "valid_time" in grid.coords:
        values = cells * grid["valid_time"].size
        within_limit(values, MOST_VALUES_A_YEAR, f"The number of values in {where}", "Split it.")
        grid = _along_valid_time(grid)
    for name in [dim for dim in grid.dims if letters(dim) in _LEVELS]:
        grid = grid.isel({name: _surface(grid[name], where)}, drop=True)
    return grid


def _with_axis(grid: xr.Dataset, axis: str, where: str) -> xr.Dataset:
    """Give an axis pmviz's name, if the file has it under another."""
    named = [name for name in grid.variables if letters(name) in _AXES[axis]]
    found = [name for name in named if grid[name].ndim <= 1]
    if not found or axis in grid.dims:
        return grid
    found.sort(key=lambda name: name not in grid.dims)
    own = grid[found[0]].variable
    grid = grid.drop_vars({*found, axis}, errors="ignore")
    if own.ndim:
        grid = grid.rename_dims({own.dims[0]: axis})
    within_limit(own.size, MOST_GRID_CELLS, f"The length of {axis} in {where}", "Split it.")
    return grid.assign_coords({axis: (axis if own.ndim else (), own.to_numpy(), own.attrs)})


def _along_valid_time(forecasts: xr.Dataset) -> xr.Dataset:
    """Runs × leads as one axis of time. Where runs overlap, the later one wins."""
    dims = forecasts["valid_time"].dims
    run_then_lead = dims[::-1] if dims[0] == "forecast_period" else dims
    steps = forecasts.stack(step=run_then_lead, create_index=False)
    steps = steps.swap_dims(step="valid_time").rename(valid_time="time")
    return steps.drop_duplicates("time", keep="last")


def _surface(levels: xr.DataArray, where: str) -> int:
    values = levels.to_numpy()
    if len(values) == 1:
        return 0
    unit, positive = letters(levels.attrs.get("units", "")), levels.attrs.get("positive")
    # Pressures, sigma values and layers counted from the top are all largest at the ground.
    if unit in ("hpa", "pa", "mb", "millibars") or values.max() <= 1 or positive == "down":
        return int(values.argmax())
    if positive == "up" or unit == "m":
        return int(values.argmin())
    raise PmvizError(
        f"{where} has {len(values)} levels and does not say which is the ground. Extract that one."
    )
