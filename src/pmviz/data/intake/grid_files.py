"""One gridded file, opened lazily, with its axes and variables recognised."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data.intake import headings, units
from pmviz.data.intake.options import MOST_GRID_CELLS, MOST_VALUES_A_YEAR, Options, within_limit
from pmviz.data.intake.units import letters
from pmviz.errors import PmvizError

SUFFIXES = (".nc", ".nc4", ".netcdf", ".zarr", ".tif", ".tiff")
# Sulphate is stored as the ion, and counts as ammonium sulphate.
MERRA2_SPECIES = {
    "DUSMASS25": 1,
    "SSSMASS25": 1,
    "BCSMASS": 1,
    "OCSMASS": 1,
    "SO4SMASS": 132.14 / 96.06,
}
_WEATHER = {
    "t2m": "t2m",
    "ps": "ps",
    "sp": "ps",
    "u10": "u10",
    "u10m": "u10",
    "v10": "v10",
    "v10m": "v10",
    "blh": "boundary_layer",
    "pblh": "boundary_layer",
}
_AXES = {
    "lat": ("lat", "latitude", "y"),
    "lon": ("lon", "longitude", "x"),
    "time": ("time", "validtime", "date"),
}
_LEVELS = ("lev", "level", "modellevel", "pressurelevel", "plev", "height", "z")

Recipe = dict[str, float]  # a sum of the file's variables, each times a factor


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
    for axis, spellings in _AXES.items():
        found = [
            name for name in grid.variables if letters(name) in spellings and grid[name].ndim <= 1
        ]
        found.sort(key=lambda name: name not in grid.dims)
        if found and axis not in grid.dims:
            own = grid[found[0]].variable
            grid = grid.drop_vars({*found, axis}, errors="ignore")
            grid = grid.rename_dims({own.dims[0]: axis}) if own.ndim else grid
            within_limit(own.size, MOST_GRID_CELLS, f"The length of {axis} in {where}", "Split it.")
            grid = grid.assign_coords({axis: (axis if own.ndim else (), own.to_numpy(), own.attrs)})
    if not {"lat", "lon"} <= set(grid.dims) & set(grid.variables):
        raise PmvizError(
            f"{where} has no latitude and longitude axes. Regrid it to a regular grid first."
        )
    cells = grid.sizes["lat"] * grid.sizes["lon"]
    within_limit(
        cells,
        MOST_GRID_CELLS,
        f"The number of cells in {where}",
        "Use a coarser product, or a region.",
    )
    if "forecast_period" in grid.dims and "valid_time" in grid.coords:
        within_limit(
            cells * grid["valid_time"].size,
            MOST_VALUES_A_YEAR,
            f"The number of values in {where}",
            "Split it.",
        )
        runs = grid.stack(
            step=grid["valid_time"].dims[::-1]
            if grid["valid_time"].dims[0] == "forecast_period"
            else grid["valid_time"].dims,
            create_index=False,
        )
        grid = (
            runs.swap_dims(step="valid_time")
            .rename(valid_time="time")
            .drop_duplicates("time", keep="last")
        )
    for name in [dim for dim in grid.dims if letters(dim) in _LEVELS]:
        grid = grid.isel({name: _surface(grid[name], where)}, drop=True)
    return grid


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


def recipes(grid: xr.Dataset, options: Options, where: str) -> dict[str, Recipe]:
    """How to get `pm25`, or `people`, and each weather variable from the file."""
    fields = [
        str(name) for name, field in grid.data_vars.items() if {"lat", "lon"} <= set(field.dims)
    ]
    found = {_WEATHER[letters(name)]: {name: 1.0} for name in fields if letters(name) in _WEATHER}
    named = [
        n
        for n in fields
        if headings.is_concentration(n) or "pm2p5" in grid[n].attrs.get("standard_name", "")
    ]
    named = [name for name in named if letters(name) in ("pm25", "pm2p5")] or named
    if fields == ["band_data"] or (options.population and len(fields) == 1):
        named = fields
    elif options.variable:
        named = [name for name in fields if letters(name) == letters(options.variable)]
    if len(named) > 1:
        raise PmvizError(
            f"{where} has several PM2.5 variables: {', '.join(named)}. Choose one with --variable."
        )
    if options.population:
        return {"people": {named[0]: 1.0}} if named else {}
    species = {name: float(share) for name, share in MERRA2_SPECIES.items() if name in fields}
    if not named and species and (lacking := MERRA2_SPECIES.keys() - species):
        raise PmvizError(
            f"{where} lacks {', '.join(sorted(lacking))}. MERRA-2's PM2.5 needs all five species."
        )
    if parts := dict.fromkeys(named, 1.0) or species:
        found["pm25"] = {
            name: share * _factor(grid[name], options, where) for name, share in parts.items()
        }
    return found


def _factor(field: xr.DataArray, options: Options, where: str) -> float:
    if headings.is_index(str(field.name)):
        raise PmvizError(
            f"{field.name} in {where} is an air quality index (AQI), not a concentration."
        )
    unit = options.unit or field.attrs.get("units") or field.attrs.get("Units")
    if not unit:
        raise PmvizError(
            f"{where} does not give the unit of its PM2.5. Give --unit, such as ug/m3."
        )
    return units.factor(str(unit), f"{field.name} in {where}")


def stamps(grid: xr.Dataset, options: Options, name: str) -> tuple[pd.DatetimeIndex, str | None]:
    """The time of each step, and the cadence if the file states it."""
    span = _span_in_name(name)
    if "time" in grid.coords and grid["time"].size > 1:
        return _decoded(grid["time"], name), None
    if "band" in grid.dims and grid.sizes["band"] > 1:
        year = options.year or (span and span[0].year)
        if grid.sizes["band"] != 12 or not year:
            raise PmvizError(
                f"{name} has {grid.sizes['band']} bands. Give one, or twelve months with --year."
            )
        return pd.date_range(f"{year}-01-01", periods=12, freq="MS"), "monthly"
    if options.year:
        span = pd.Timestamp(options.year, 1, 1), 365
    elif "time" in grid.coords and not options.dates_from_names:
        time = _decoded(grid["time"], name)
        bounds = grid.get(grid["time"].attrs.get("bounds", grid["time"].encoding.get("bounds")))
        if bounds is not None and bounds.dtype.kind == "M":
            return time, _cadence(np.ptp(bounds.to_numpy()) / np.timedelta64(1, "D"))
        # A bare year in the name of a file from July says nothing of its length.
        return time, _cadence(span[1]) if span and span[0].year == time[0].year and (
            span[1] < 365 or time[0].day_of_year in (1, 182, 183, 184)
        ) else None
    elif {"Start_Date", "End_Date"} <= grid.attrs.keys() and not options.dates_from_names:
        first, last = (pd.Timestamp(str(grid.attrs[key])) for key in ("Start_Date", "End_Date"))
        span = first, (last - first).days + 1
    if span is None:
        raise PmvizError(
            f"{name} has no date inside, and no single date in its name. Give --year, or rename it."
        )
    return pd.DatetimeIndex([span[0]]), _cadence(span[1])


def _cadence(days: float) -> str | None:
    return (
        "daily"
        if days == 1
        else "monthly"
        if 27 <= days <= 31
        else "annual"
        if 330 <= days <= 366
        else None
    )


def _decoded(time: xr.DataArray, where: str) -> pd.DatetimeIndex:
    values = np.atleast_1d(time.to_numpy())
    # Whole numbers are dates such as 20200101; objects are dates of a model's calendar.
    times = pd.to_datetime(
        values if values.dtype.kind == "M" else [str(v) for v in values],
        errors="coerce",
        format="ISO8601",
    )
    if times.isna().any() or times.year.min() < 1800:
        raise PmvizError(
            f"The times in {where} are not dates of the usual calendar: {values[0]!s} is the first."
        )
    return times


def _span_in_name(name: str) -> tuple[pd.Timestamp, int] | None:
    """The first day and the number of days that a file's name gives."""
    year, month = r"(?<!\d)((?:19|20)\d\d)", "(0[1-9]|1[0-2])"
    if found := re.search(rf"{year}{month}-{year}{month}(?!\d)", name):
        first, last = pd.Period(f"{found[1]}-{found[2]}"), pd.Period(f"{found[3]}-{found[4]}")
        return first.start_time, (last.end_time - first.start_time).days + 1
    dates = set(re.findall(rf"{year}(?:[-_]?{month}(?:[-_]?([0-3]\d))?)?(?!\d)", name))
    if len(dates) == 1:
        period = pd.Period("-".join(filter(None, dates.pop())))
        return period.start_time, (period.end_time - period.start_time).days + 1
    return None
