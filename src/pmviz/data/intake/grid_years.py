"""Many gridded files as one file a year. Hours become days as they are read, so none pile up."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data.intake import files, grid_files, units
from pmviz.data.intake.grid_files import Axis, Recipe
from pmviz.data.intake.options import MOST_VALUES_A_YEAR, Options, Report, within_limit
from pmviz.data.periods import LEAST_COMPLETE
from pmviz.errors import PmvizError
from pmviz.jobs import cluster

_BLOCK_VALUES = 16_000_000
_PERIODS = {"daily": "D", "monthly": "M", "annual": "Y"}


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
        found, names = grid_files.recipes(grid, options, path.name), list(map(str, grid.data_vars))
        if not found:
            return [], names
        lat, lon = (Axis.of(grid[axis], path.name) for axis in ("lat", "lon"))
        times, cadence = grid_files.stamps(grid, options, path.name)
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
    lat, lon = scans[0].lat.centres, scans[0].lon.centres
    sources = "; ".join(dict.fromkeys(" + ".join(item.recipe) for item in scans))
    made = f", made from {steps_a_day} steps a UTC day" if steps_a_day > 1 else ""
    report.note(
        f"{role.capitalize().replace('Pm25', 'PM2.5')}: {sources}; {cadence}{made}; {len(lat)} × "
        f"{len(lon)} cells of {lat[1] - lat[0]:.4g}° × {lon[1] - lon[0]:.4g}°."
    )
    return {"parts": parts, "cadence": cadence}


def _cadence(scans: list[Scan], options: Options) -> tuple[str, int]:
    """The cadence to store, and how many of the files' steps make a day."""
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
    times = np.unique(
        [time.to_datetime64() for variable, time in seen if variable == scans[0].variable]
    )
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
    return "daily" if gaps.min() < 27 else "monthly" if gaps.min() < 330 else "annual", 1


def _write_year(
    scans: list[Scan], year: int, cadence: str, steps_a_day: int, draft: Path
) -> tuple[dict[str, Any] | None, Counter[str]]:
    starts = {id(item): item.times.to_period(_PERIODS[cadence]).start_time for item in scans}
    steps = pd.DatetimeIndex(np.unique(np.concatenate(list(starts.values()))))
    steps = steps[steps.year == year]
    axes = {"time": steps, "lat": list(scans[0].lat.centres), "lon": list(scans[0].lon.centres)}
    shape = tuple(map(len, axes.values()))
    within_limit(
        np.prod(shape, dtype=float),
        MOST_VALUES_A_YEAR,
        f"The number of values in {year}",
        "Use a coarser grid, or a region.",
    )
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
            dropped["cell's day with under 75% of its hours"] += int(
                (~enough & (step_count > 0)).sum()
            )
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
        size, places = (
            max(1, _BLOCK_VALUES // cells),
            np.ix_(item.lat.positions, item.lon.positions),
        )
        for start in range(0, len(positions), size):
            block = positions[start : start + size]
            values = sum(
                _values(grid[name], block, item.path) * np.float32(k)
                for name, k in item.recipe.items()
            )
            for position, step in zip(
                block, _checked(np.asarray(values), item, dropped), strict=True
            ):
                placed = np.full((len(item.lat.centres), len(item.lon.centres)), np.nan, "float32")
                placed[places] = step
                yield position, placed


def _values(field: xr.DataArray, block: np.ndarray, path: Path) -> np.ndarray:
    along = next((dim for dim in ("time", "band") if dim in field.dims), None)
    unbroken = block[-1] - block[0] == len(block) - 1
    field = (
        field.isel({along: slice(block[0], block[-1] + 1) if unbroken else block})
        if along
        else field.expand_dims("time")
    )
    if "expver" in field.dims:  # ERA5's final values, then its preliminary ones
        versions = field.sortby("expver").load()
        field = versions.isel(expver=0, drop=True).fillna(versions.isel(expver=-1, drop=True))
    order = [along or "time", "lat", "lon"]
    if extra := [str(dim) for dim, size in field.sizes.items() if dim not in order and size > 1]:
        raise PmvizError(
            f"{field.name} in {path.name} also varies along {extra[0]}. Extract one value of it."
        )
    return (
        field.squeeze([dim for dim in field.dims if dim not in order])
        .load()
        .transpose(*order)
        .to_numpy()
        .astype("float32")
    )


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


class PartWriter:
    """Writes a year's variables one at a time, into a file that is then named by their values."""

    def __init__(self, folder: Path, name: str, cadence: str) -> None:
        self.path, self.cadence = folder / f"{name}.part", cadence
        self.digest, self.times = hashlib.sha256(), pd.DatetimeIndex([])

    def add(self, field: xr.DataArray) -> None:
        values = np.ascontiguousarray(field.to_numpy(), "float32")
        filled = field.indexes["time"][[not np.isnan(step).all() for step in values]]
        self.times = self.times.union(filled)
        axes = {axis: index.astype(str).to_list() for axis, index in field.indexes.items()}
        self.digest.update(json.dumps([field.name, axes], sort_keys=True).encode())
        self.digest.update(values.data)
        packing = {"zlib": True, "complevel": 1, "chunksizes": (1, *values.shape[1:])}
        with files.writing():
            field.drop_encoding().to_netcdf(
                self.path,
                "a" if self.path.exists() else "w",
                engine="netcdf4",
                encoding={field.name: packing},
            )

    def finish(self) -> dict[str, Any] | None:
        if self.times.empty:
            return None
        file = self.path.replace(self.path.with_name(f"{self.digest.hexdigest()[:32]}.nc"))
        ends = pd.DatetimeIndex(self.times).to_period(_PERIODS[self.cadence]).end_time
        days = int(((ends - self.times).days + 1).to_numpy().sum())
        return {
            "file": file.name,
            "first": str(self.times[0].date()),
            "last": str(ends[-1].date()),
            "days": days,
        }


def merge(old: Path, new: Path, cadence: str, draft: Path, name: str) -> dict[str, Any] | None:
    """One year from two files. Where both have a value, they must agree."""
    writer = PartWriter(draft, "merged", cadence)
    with xr.open_dataset(old, cache=False) as kept, xr.open_dataset(new, cache=False) as added:
        times = kept.indexes["time"].union(added.indexes["time"])
        for variable in dict.fromkeys([*kept.data_vars, *added.data_vars]):
            first, *others = (grid[variable] for grid in (kept, added) if variable in grid)
            merged = first.load().reindex(time=times)
            for step in (step for other in others for step in other):
                stored, values = (
                    merged.to_numpy()[times.get_loc(step["time"].values)],
                    step.to_numpy(),
                )
                if (np.abs(stored - values) > 1e-4 * (1 + np.abs(values))).any():
                    raise PmvizError(
                        f"{name} already has other values for {str(step['time'].values)[:10]}. "
                        "Choose another name, or replace the whole dataset with --replace."
                    )
                np.copyto(stored, values, where=np.isnan(stored))
            writer.add(merged)
    return writer.finish()
