"""For each kind of file: write its parts into a draft, and give their share of the manifest."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pmviz import progress
from pmviz.data.intake import grid_years, regions, sites
from pmviz.data.intake.grid_years import Scan
from pmviz.data.intake.options import Options, Report
from pmviz.data.library import Manifest
from pmviz.data.periods import LEAST_COMPLETE, Period
from pmviz.errors import PmvizError, letters


def of_grids(
    paths: list[Path], options: Options, draft: Path, report: Report, joining: bool
) -> Manifest:
    """Weather alone will do only when it is `joining` a stored dataset."""
    scans = _scans(paths, options, joining)
    unused = len(paths) - len({item.path for item in scans})
    report.drop(unused, "file without PM2.5 or usable weather")
    if options.population:
        return _of_population(scans, options, draft, report)
    manifest: Manifest = {"parts": {}}
    for role, key in {"pm25": "cadence", "weather": "weather_cadence"}.items():
        if own := [item for item in scans if (item.variable == "pm25") == (role == "pm25")]:
            written = grid_years.write(own, role, options, draft, report)
            manifest["parts"] |= written["parts"]
            manifest[key] = written["cadence"]
    return manifest


def _scans(paths: list[Path], options: Options, joining: bool) -> list[Scan]:
    scans: list[Scan] = []
    lacking: dict[str, list[str]] = {}  # the variables of each file that has no PM2.5 or people
    for path in progress.track(paths, "Looking at the files", len(paths)):
        found, variables = grid_years.scan(path, options)
        scans += found
        if not any(item.variable in ("pm25", "people") for item in found):
            lacking[path.name] = variables
    all_lack = len(lacking) == len({path.name for path in paths})
    if not scans or (all_lack and not joining):
        name, variables = next(iter(lacking.items()))
        wanted = "the population" if options.population else "PM2.5"
        raise PmvizError(
            f"{name} has no {wanted.removeprefix('the ')}. It holds: {', '.join(variables[:12])}. "
            f"If one of these is {wanted}, name it with --variable."
        )
    return scans


def _of_population(scans: list[Scan], options: Options, draft: Path, report: Report) -> Manifest:
    written = grid_years.write(scans, "people", replace(options, cadence="annual"), draft, report)
    density = "km2" in letters(options.unit or "")
    meaning = "per km²" if density else "in each cell; give --unit per-km2 for densities"
    report.note(f"Values are people {meaning}.")
    return written | {"kind": "population", "density": density}


def of_sites(paths: list[Path], options: Options, draft: Path, report: Report) -> Manifest:
    places, readings, cadence = sites.read(paths, options, report)
    times = readings["time"]
    end = times.max().to_period({"monthly": "M", "annual": "Y"}.get(cadence, "D")).end_time
    dates = {"first": str(times.min().date()), "last": str(end.date())}
    parts = {"sites": _part(draft, places), "readings": _part(draft, readings) | dates}
    days = readings.assign(time=times.dt.floor("D")).drop_duplicates(["site", "time"])
    fullest = days.groupby([days["time"].dt.year, "site"]).size().groupby(level=0).max()
    years = fullest.index[fullest >= LEAST_COMPLETE * 365].to_list()
    span = Period(times.min().date(), end.date()).days
    all_patchy = days["site"].value_counts().max() < LEAST_COMPLETE * span
    if cadence in ("hourly", "daily") and not years and all_patchy:
        report.note("No site has data on 75% of the days, so none can be ranked.")
    return {"cadence": cadence, "parts": parts, "years": years, "has_weather": "t2m" in readings}


def of_regions(paths: list[Path], options: Options, draft: Path, report: Report) -> Manifest:
    if len(paths) > 1:
        raise PmvizError(f"There are {len(paths)} files of regions here. Import one at a time.")
    return {"parts": {"regions": _part(draft, regions.read(paths[0], options, report))}}


def _part(draft: Path, table: pd.DataFrame) -> dict[str, Any]:
    """Write a table as a Parquet file that is named by its content."""
    unnamed = draft / "table.part"
    table.to_parquet(unnamed)
    name = hashlib.sha256(unnamed.read_bytes()).hexdigest()[:32] + ".parquet"
    unnamed.replace(draft / name)
    return {"file": name}
