"""From files to a draft that can be previewed, and from a draft into the library."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from pmviz import progress
from pmviz.data import catalogue, library
from pmviz.data.intake import archives, files, grid_files, grid_years, regions, sheets, sites
from pmviz.data.intake.options import CADENCES, MOST_ARCHIVE_BYTES, NATURES, Options, Report
from pmviz.data.intake.units import letters
from pmviz.data.library import Entry, Manifest
from pmviz.data.periods import LEAST_COMPLETE, Period
from pmviz.errors import PmvizError, one_of

KINDS = {"grid": grid_files.SUFFIXES, "sites": sheets.SUFFIXES, "regions": regions.SUFFIXES}
SUFFIXES = (*(suffix for suffixes in KINDS.values() for suffix in suffixes), ".zip")


def prepare(paths: list[Path], options: Options, draft: Path, name: str = "") -> Manifest:
    """Read the files into `draft`, and say what was understood. Nothing stored is touched.

    Files of weather alone are accepted only if they are to join the dataset `name`.
    """
    options = replace(
        options,
        cadence=options.cadence and one_of(options.cadence, CADENCES, "cadence"),
        nature=options.nature and one_of(options.nature, NATURES, "nature"),
    )
    if options.decimal not in (None, ".", ","):
        raise PmvizError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    report, by_kind = Report(), _by_kind(paths, draft)
    if len(by_kind) != 1:
        raise PmvizError(
            f"These files hold {' and '.join(by_kind) or 'nothing that pmviz reads'}. Import one "
            "kind at a time."
        )
    ((kind, found),) = by_kind.items()
    readers = {
        "grid": partial(_grid, name in library.entries()),
        "sites": _sites,
        "regions": _regions,
    }
    manifest = readers[kind](found, options, draft, report)  # type: ignore[operator]
    named = ", ".join(path.name for path in paths[:3]) + (" and more" if len(paths) > 3 else "")
    nature = options.nature or "imported"
    manifest = {
        "kind": kind,
        "nature": nature,
        "provider": f"The user's own files: {named}",
    } | manifest
    if dated := [part for part in manifest["parts"].values() if "first" in part]:
        report.note(f"From {min(p['first'] for p in dated)} to {max(p['last'] for p in dated)}.")
        if part_years := [
            p["first"][:4]
            for p in dated
            if len(dated) > 1 and p.get("days", 365) < LEAST_COMPLETE * 365
        ]:
            report.note(
                f"Under 75% of {', '.join(dict.fromkeys(part_years))} is here, which is too little "
                "for annual figures."
            )
    manifest["report"] = asdict(report)
    library.write_manifest(draft, manifest)
    return manifest


def _by_kind(paths: list[Path], draft: Path) -> dict[str, list[Path]]:
    by_kind: dict[str, list[Path]] = {}
    for number, path in enumerate(dict.fromkeys(paths)):
        if not path.exists():
            raise PmvizError(f"There is no file {path}.")
        if path.is_dir() and not _is_zarr(path):
            inside = [p for p in sorted(path.iterdir()) if p.name[0] != "."]
        elif path.suffix.lower() == ".zip":
            with files.naming(path):
                inside = archives.unpack(path, draft / f"unpacked-{number}", MOST_ARCHIVE_BYTES)
        elif _kind(path) is None:
            raise PmvizError(
                f"pmviz cannot tell what {path.name} is. It reads: {', '.join(SUFFIXES)}."
            )
        else:
            inside = [path]
        shapes = [file for file in inside if file.suffix.lower() == ".shp"]  # the rest go with it
        for file in shapes or inside:
            if kind := _kind(file):
                by_kind.setdefault(kind, []).append(file)
    return by_kind


def _is_zarr(path: Path) -> bool:
    return (path / ".zgroup").exists() or (path / "zarr.json").exists()


def _kind(path: Path) -> str | None:
    suffix = ".zarr" if _is_zarr(path) else path.suffix.lower()
    return next((kind for kind, suffixes in KINDS.items() if suffix in suffixes), None)


def _grid(
    joining: bool, paths: list[Path], options: Options, draft: Path, report: Report
) -> Manifest:
    scans: list[grid_years.Scan] = []
    unused: dict[str, list[str]] = {}
    for path in progress.track(paths, "Looking at the files", len(paths)):
        found, names = grid_years.scan(path, options)
        scans += found
        unused |= (
            {path.name: names} if not any(s.variable in ("pm25", "people") for s in found) else {}
        )
    lacking = next(
        (
            f"{name} has no PM2.5. It holds: {', '.join(held[:12])}."
            for name, held in unused.items()
        ),
        "",
    )
    lacking += " If one of these is PM2.5, name it with --variable."
    if not scans or (len(unused) == len({path.name for path in paths}) and not joining):
        raise PmvizError(
            lacking.replace("PM2.5", "the population") if options.population else lacking
        )
    report.drop(
        len(paths) - len({item.path for item in scans}), "file without PM2.5 or usable weather"
    )
    if options.population:
        written = grid_years.write(
            scans, "people", replace(options, cadence="annual"), draft, report
        )
        density = "km2" in letters(options.unit or "")
        report.note(
            "Values are people "
            f"{'per km²' if density else 'in each cell; give --unit per-km2 for densities'}."
        )
        return written | {"kind": "population", "density": density}
    manifest: Manifest = {"parts": {}}
    for role, key in {"pm25": "cadence", "weather": "weather_cadence"}.items():
        if own := [item for item in scans if (item.variable == "pm25") == (role == "pm25")]:
            written = grid_years.write(own, role, options, draft, report)
            manifest["parts"] |= written["parts"]
            manifest[key] = written["cadence"]
    return manifest


def _part(draft: Path, write: Callable[[Path], object]) -> dict[str, Any]:
    write(draft / "table.part")
    name = hashlib.sha256((draft / "table.part").read_bytes()).hexdigest()[:32] + ".parquet"
    return {"file": (draft / "table.part").replace(draft / name).name}


def _sites(paths: list[Path], options: Options, draft: Path, report: Report) -> Manifest:
    places, readings, cadence = sites.read(paths, options, report)
    times = readings["time"]
    end = times.max().to_period({"monthly": "M", "annual": "Y"}.get(cadence, "D")).end_time
    dates = {"first": str(times.min().date()), "last": str(end.date())}
    parts = {
        "sites": _part(draft, places.to_parquet),
        "readings": _part(draft, readings.to_parquet) | dates,
    }
    days = readings.assign(time=times.dt.floor("D")).drop_duplicates(["site", "time"])
    fullest = days.groupby([days["time"].dt.year, "site"]).size().groupby(level=0).max()
    years = fullest.index[fullest >= LEAST_COMPLETE * 365].to_list()
    span = Period(times.min().date(), end.date()).days
    if (
        cadence in ("hourly", "daily")
        and not years
        and days["site"].value_counts().max() < LEAST_COMPLETE * span
    ):
        report.note("No site has data on 75% of the days, so none can be ranked.")
    return {"cadence": cadence, "parts": parts, "years": years, "has_weather": "t2m" in readings}


def _regions(paths: list[Path], options: Options, draft: Path, report: Report) -> Manifest:
    if len(paths) > 1:
        raise PmvizError(f"There are {len(paths)} files of regions here. Import one at a time.")
    return {"parts": {"regions": _part(draft, regions.read(paths[0], options, report).to_parquet)}}


def check_name(name: str) -> str:
    name = name.strip().lower()
    library.folder_for(name)
    if letters(name) in map(letters, catalogue.built_in()):
        raise PmvizError(f"{name} is the name of one of pmviz's own datasets. Choose another.")
    return name


def confirm(draft: Path, name: str, *, replace_all: bool = False, **credit: str) -> None:
    """Store a draft. Under a name that exists, grids add to what is there and never change it."""
    name, new = check_name(name), library.read_manifest(draft) | credit

    def combine(existing: Entry | None) -> Manifest:
        manifest = _added(existing, new, draft) if existing and not replace_all else new
        if manifest["kind"] == "grid" and "cadence" not in manifest:
            raise PmvizError("These files hold weather but no PM2.5, so they cannot stand alone.")
        return manifest

    library.commit(draft, name, combine)


def _added(existing: Entry, new: Manifest, draft: Path) -> Manifest:
    old, remedy = existing.manifest, "Choose another name, or replace it with --replace."
    if new["parts"] == old["parts"]:
        return old
    if new["kind"] != old["kind"] or new["kind"] not in ("grid", "population"):
        raise PmvizError(f"{existing.name} exists already. {remedy}")
    for key in ("cadence", "weather_cadence", "density"):
        if key in old and key in new and old[key] != new[key]:
            raise PmvizError(
                f"{existing.name} is {old[key]}, and these files are {new[key]}. {remedy}"
            )
    parts = dict(old["parts"])
    for name, part in new["parts"].items():
        role = name.partition("-")[0]
        like = next((p for n, p in old["parts"].items() if n.startswith(role)), None)
        if like and _axes(existing.folder / like["file"]) != _axes(draft / part["file"]):
            raise PmvizError(f"These files are on another grid than {existing.name}. {remedy}")
        if name in parts and parts[name]["file"] != part["file"]:
            cadence = new["weather_cadence" if role == "weather" else "cadence"]
            pair = existing.folder / parts[name]["file"], draft / part["file"]
            part = grid_years.merge(*pair, cadence, draft, existing.name)
        parts[name] = part
    return new | old | {"parts": dict(sorted(parts.items())), "report": new["report"]}


def _axes(path: Path) -> list[list[float]]:
    with xr.open_dataset(path) as grid:
        return [grid[axis].to_numpy().tolist() for axis in ("lat", "lon")]
