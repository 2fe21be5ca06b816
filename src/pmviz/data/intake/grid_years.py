"""Many gridded files as one file a year. Hours become days as they are read, so none pile up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data.intake import files, grid_dates, grid_files, grid_variables, units
from pmviz.data.intake.grid_files import Axis
from pmviz.data.intake.grid_parts import PartWriter
from pmviz.data.intake.grid_variables import Recipe
from pmviz.data.intake.options import FREQUENCIES, MOST_VALUES_A_YEAR, Options, Report, within_limit
from pmviz.data.periods import LEAST_COMPLETE
from pmviz.engine.jobs import cluster
from pmviz.errors import PmvizError

_BLOCK_VALUES = 16_000_000


@dataclass(frozen=True)
class Scan:
    """What a file holds of one variable, learnt without reading its values."""

    path: Path
    variable: str
    recipe: Recipe
    lat: Axis
    lon: Axis
    times: pd.DatetimeIndex
    cadence: str | None


def scan(path: Path, options: Options) -> tuple[list[Scan], list[str]]:
    """A scan for each usable variable, and the names of all the file's variables."""
    with files.naming(path), grid_files.opened(path) as grid:
        found = grid_variables.recipes(grid, options, path.name)
        names = list(map(str, grid.data_vars))
        if not found:
            return [], names
        lat, lon = (Axis.of(grid[axis], path.name) for axis in ("lat", "lon"))
        times, cadence = grid_dates.stamps(grid, options, path.name)
        return [Scan(path, *item, lat, lon, times, cadence) for item in found.items()], names


def write(
    scans: list[Scan], role: str, options: Options, draft: Path, report: Report
) -> dict[str, Any]:
    """Write `role`-YEAR parts into the draft. Returns their listing, and their cadence."""
    for other in scans:
        if (other.lat.centres, other.lon.centres) != (scans[0].lat.centres, scans[0].lon.centres):
            raise PmvizError(
                f"{scans[0].path.name} and {other.path.name} are on different grids. Import them "
                "apart."
            )
    cadence, steps_a_day = _cadence(scans, options)
    years = sorted({year for item in scans for year in item.times.year})
    tasks = [
        ([s for s in scans if year in s.times.year], year, cadence, steps_a_day, draft)
        for year in years
    ]
    parts, dropped = {}, Counter[str]()
    written = progress.track(cluster.each(_write_year, tasks), "Reading the grids", len(years))
    for year, (part, losses) in zip(years, written, strict=True):
        dropped += losses
        if part:
            parts[f"{role}-{year}"] = part
    for reason, count in dropped.items():
        report.drop(count, reason)
    if not parts:
        raise PmvizError(
            f"{scans[0].path.name} has no usable values. Dropped: "
            f"{'; '.join(report.dropped) or 'nothing'}."
        )
    report.note(_description(scans, role, cadence, steps_a_day))
    return {"parts": parts, "cadence": cadence}


def _description(scans: list[Scan], role: str, cadence: str, steps_a_day: int) -> str:
    lat, lon = scans[0].lat.centres, scans[0].lon.centres
    label = "PM2.5" if role == "pm25" else role.capitalize()
    sources = "; ".join(dict.fromkeys(" + ".join(item.recipe) for item in scans))
    made = f", made from {steps_a_day} steps a UTC day" if steps_a_day > 1 else ""
    cells = f"{len(lat)} × {len(lon)} cells of {lat[1] - lat[0]:.4g}° × {lon[1] - lon[0]:.4g}°"
    return f"{label}: {sources}; {cadence}{made}; {cells}."


def _distinct_times(scans: list[Scan]) -> np.ndarray:
    """The first variable's times, in order. No variable may have a time twice."""
    seen: dict[tuple[str, pd.Timestamp], Path] = {}
    for item in scans:
        for time in item.times:
            if other := seen.get((item.variable, time)):
                raise PmvizError(
                    f"{other.name} and {item.path.name} both hold {item.variable} for {time}. "
                    "Leave one out, or give --dates-from-names if the dates in their names are "
                    "the right ones."
                )
            seen[item.variable, time] = item.path
    first = scans[0].variable
    return np.unique([time.to_datetime64() for variable, time in seen if variable == first])


def _cadence(scans: list[Scan], options: Options) -> tuple[str, int]:
    """The cadence to store, and how many of the files' steps make a day."""
    times = _distinct_times(scans)
    stated = {options.cadence} if options.cadence else {item.cadence for item in scans} - {None}
    gaps = np.diff(times) / np.timedelta64(1, "D")
    if len(stated) > 1:
        raise PmvizError(
            f"The files mix {' and '.join(sorted(map(str, stated)))} values. Import them apart."
        )
    if len(gaps) and gaps.min() < 0.9:
        return "daily", round(1 / np.median(gaps[gaps < 0.9]))
    if stated:
        cadence = str(stated.pop())
        return ("daily", 24) if cadence == "hourly" else (cadence, 1)
    if not len(gaps):
        raise PmvizError(
            f"{scans[0].path.name} has one time step of unknown length. Give --cadence: daily, "
            "monthly or annual."
        )
    if gaps.min() < 27:
        return "daily", 1
    return ("monthly", 1) if gaps.min() < 330 else ("annual", 1)


def _write_year(
    scans: list[Scan], year: int, cadence: str, steps_a_day: int, draft: Path
) -> tuple[dict[str, Any] | None, Counter[str]]:
    starts = {id(item): item.times.to_period(FREQUENCIES[cadence]).start_time for item in scans}
    steps = pd.DatetimeIndex(np.unique(np.concatenate(list(starts.values()))))
    steps = steps[steps.year == year]
    axes = {"time": steps, "lat": list(scans[0].lat.centres), "lon": list(scans[0].lon.centres)}
    shape = tuple(map(len, axes.values()))
    size, remedy = np.prod(shape, dtype=float), "Use a coarser grid, or a region."
    within_limit(size, MOST_VALUES_A_YEAR, f"The number of values in {year}", remedy)
    dropped, writer = Counter[str](), PartWriter(draft, f"{scans[0].variable}-{year}", cadence)
    for variable in dict.fromkeys(item.variable for item in scans):
        total, count = np.zeros(shape, "float32"), np.zeros(shape, "uint16")
        for item in (item for item in scans if item.variable == variable):
            targets = steps.get_indexer(starts[id(item)])
            for position, values in _steps(item, np.flatnonzero(targets >= 0), dropped):
                known = ~np.isnan(values)
                np.add(total[targets[position]], values, out=total[targets[position]], where=known)
                count[targets[position]] += known
        for step_total, step_count in zip(total, count, strict=True):
            enough = step_count >= max(1, LEAST_COMPLETE * steps_a_day)
            too_few = ~enough & (step_count > 0)
            dropped["cell's day with under 75% of its hours"] += int(too_few.sum())
            step_total[:] = np.where(enough, step_total / step_count.clip(min=1), np.nan)
        del count
        writer.add(xr.DataArray(total, axes, name=variable))
    return writer.finish(), dropped


def _steps(
    item: Scan, positions: np.ndarray, dropped: Counter[str]
) -> Iterator[tuple[int, np.ndarray]]:
    """Each wanted step of a file, in pmviz's units and on the regular grid."""
    with files.naming(item.path), grid_files.opened(item.path) as grid:
        cells = grid.sizes["lat"] * grid.sizes["lon"] * grid.sizes.get("expver", 1)
        size = max(1, _BLOCK_VALUES // cells)
        places = np.ix_(item.lat.positions, item.lon.positions)
        for start in range(0, len(positions), size):
            block = positions[start : start + size]
            values = sum(
                _values(grid[name], block, item.path) * np.float32(factor)
                for name, factor in item.recipe.items()
            )
            steps = _checked(np.asarray(values), item, dropped)
            for position, step in zip(block, steps, strict=True):
                placed = np.full((len(item.lat.centres), len(item.lon.centres)), np.nan, "float32")
                placed[places] = step
                yield position, placed


def _values(field: xr.DataArray, block: np.ndarray, path: Path) -> np.ndarray:
    along = next((dim for dim in ("time", "band") if dim in field.dims), None)
    if along is None:
        field = field.expand_dims("time")
    else:
        unbroken = block[-1] - block[0] == len(block) - 1
        field = field.isel({along: slice(block[0], block[-1] + 1) if unbroken else block})
    if "expver" in field.dims:  # ERA5's final values, then its preliminary ones
        versions = field.sortby("expver").load()
        field = versions.isel(expver=0, drop=True).fillna(versions.isel(expver=-1, drop=True))
    order = [along or "time", "lat", "lon"]
    if extra := [str(dim) for dim, size in field.sizes.items() if dim not in order and size > 1]:
        raise PmvizError(
            f"{field.name} in {path.name} also varies along {extra[0]}. Extract one value of it."
        )
    field = field.squeeze([dim for dim in field.dims if dim not in order]).load()
    return field.transpose(*order).to_numpy().astype("float32")


def _checked(values: np.ndarray, item: Scan, dropped: Counter[str]) -> np.ndarray:
    scale = max(item.recipe.values())
    # Fill values are not always declared: ACAG writes -999.9.
    fills = (values <= -99 * scale) | (np.abs(values) >= 1e14 * scale)
    if item.variable == "pm25":
        units.check_magnitude(np.where(fills, np.nan, values), f"PM2.5 in {item.path.name}")
        fills |= (values <= units.FILL_BELOW) | (values == 9999)
    dropped["fill value, such as -999"] += int(fills.sum())
    values[fills] = np.nan
    return units.weather(item.variable, values)
