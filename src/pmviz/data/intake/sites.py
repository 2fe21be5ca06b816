"""A user's tables as a dataset of sites: where each is, and its readings in local time."""

import zoneinfo
from pathlib import Path

import pandas as pd

from pmviz.data.intake import dates, files, headings, numbers, readings, sheets
from pmviz.data.intake.headings import find
from pmviz.data.intake.options import Options, Report
from pmviz.data.intake.sheets import Sheet
from pmviz.data.outlines import Outlines
from pmviz.errors import PmvizError

_FLOORS = {"hourly": "h", "daily": "D", "monthly": "M", "annual": "Y"}


def read(
    paths: list[Path], options: Options, report: Report
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """`sites`, `readings` and the cadence. A sheet with places but no dates gives coordinates."""
    every = []
    for path in paths:
        with files.naming(path):
            every += sheets.read(path)
    lists = [sheet for sheet in every if _lists_sites(sheet)]
    measured = [sheet for sheet in every if not _lists_sites(sheet)]
    if not measured:
        raise PmvizError(f"{every[0].name} lists places, but has no PM2.5 and no dates.")
    tables, problems = [], []
    for sheet in measured:
        try:
            tables.append(readings.read(sheet, options, report))
        except readings.NoPm25Error as error:
            problems.append(error)
    # A workbook may have other sheets; a file that gives nothing at all is a mistake.
    if not tables or len(problems) > len(every) - len(paths):
        raise problems[0]
    report.drop(len(problems), "sheet without PM2.5")
    rows = _located(pd.concat(tables, ignore_index=True), lists, options, report)
    cadence = options.cadence or dates.cadence_of(rows["time"], rows["site"])
    if cadence == "hourly":
        rows["time"] = _local_hours(rows, report)
    rows["time"] = rows["time"].dt.to_period(_FLOORS[cadence]).dt.start_time

    values = rows.groupby(["site", "time"])[
        ["pm25", *(c for c in (*headings.WEATHER, *headings.OTHER_POLLUTANTS) if c in rows)]
    ].mean()
    if merged := len(rows) - len(values):
        report.note(f"{merged:,} readings share a site and time with another, and are averaged.")
    sites = rows.groupby("site", as_index=False)[["name", "lat", "lon"]].first()
    report.note(
        f"{len(values):,} {cadence} readings at {len(sites):,} sites, averaging "
        f"{values['pm25'].mean():.2f} µg/m³."
    )
    return sites.assign(code=_countries(sites)), values.reset_index(), cadence


def _lists_sites(sheet: Sheet) -> bool:
    columns = sheet.cells.columns
    measures = (
        any(map(headings.is_concentration, columns))
        or find(columns, "value")
        or find(columns, "when")
    )
    return bool(find(columns, "lat") and find(columns, "lon") and not measures)


def _located(
    rows: pd.DataFrame, lists: list[Sheet], options: Options, report: Report
) -> pd.DataFrame:
    rows = rows.reindex(columns=list(dict.fromkeys([*rows, "name", "lat", "lon"])))
    rows["name"] = rows["name"].astype("str").replace("", None)
    # " Delhi" and "DELHI" are one site, under its first spelling.
    keys = rows["site"].map({site: _key(site) for site in rows["site"].unique()})
    rows["site"] = rows["site"].groupby(keys).transform("first")
    for sheet in lists:
        listed = _coordinates(sheet, options, set(keys))
        for column in listed:
            rows[column] = rows[column].fillna(keys.map(listed[column]))
    if options.lat is not None or options.lon is not None:
        if options.lat is None or options.lon is None or rows["site"].nunique() > 1:
            raise PmvizError(
                "--lat and --lon go together, and place one site. For several, add a file with "
                "the columns site, lat and lon."
            )
        rows = rows.assign(lat=options.lat, lon=options.lon)
    if (rows["site"] != readings.ONLY_SITE).all():
        rows[["lat", "lon"]] = rows[["lat", "lon"]].fillna(
            rows.groupby("site")[["lat", "lon"]].transform("first")
        )
    placed = rows["lat"].notna() & rows["lon"].notna()
    if rows.empty:
        raise PmvizError(f"No valid PM2.5 value is left. Dropped: {'; '.join(report.dropped)}.")
    if not placed.any():
        raise PmvizError(
            "The sites have no coordinates. Give --lat and --lon for one site, or add a second "
            "file with the columns site, lat and lon."
        )
    report.drop(
        (~placed).sum(),
        "reading at a site without coordinates, such as "
        f"{rows['site'][~placed].head(3).drop_duplicates().to_list()}",
    )
    rows = rows[placed]
    if len(wrong := rows[~(rows["lat"].between(-90, 90) & rows["lon"].between(-180, 360))]):
        lat, lon = wrong.iloc[0][["lat", "lon"]]
        raise PmvizError(
            f"Latitude {lat:g}, longitude {lon:g} is not on the globe. Are they swapped, or in "
            "metres?"
        )
    rows["lon"] = rows["lon"].mask(rows["lon"] >= 180, rows["lon"] - 360)
    # One label at places far apart, or no label at all, means several sites.
    spread = rows.groupby("site")[["lat", "lon"]].transform("max") - rows.groupby("site")[
        ["lat", "lon"]
    ].transform("min")
    scattered = spread.max(axis="columns") > 0.01
    position = " " + rows["lat"].round(3).astype(str) + ", " + rows["lon"].round(3).astype(str)
    rows["site"] = rows["site"].mask(scattered, rows["site"] + position)
    return rows.assign(name=rows["name"].fillna(rows["site"]))


def _key(site: str) -> str:
    return " ".join(site.casefold().split()).rstrip(".")


def _coordinates(sheet: Sheet, options: Options, wanted: set[str]) -> pd.DataFrame:
    """By site, from whichever column names the most of the sites that have readings."""
    cells = sheet.cells.loc[:, ~sheet.cells.columns.duplicated()]
    keys = max(
        (column.map(_key) for _, column in cells.items()), key=lambda c: c.isin(wanted).sum()
    )
    axes = {role: cells[find(cells, role)] for role in ("lat", "lon")}
    decimal = options.decimal or numbers.decimal_mark(list(axes.values()), sheet.name)
    listed = pd.DataFrame({role: numbers.parse(texts, decimal) for role, texts in axes.items()})
    if name := find(cells, "name"):
        listed["name"] = cells[name].replace("", None)
    return listed.groupby(keys).first()


def _local_hours(rows: pd.DataFrame, report: Report) -> pd.Series:
    """The start of each hour on the local clock, so that days are local days."""
    times = rows["time"].copy()
    zones = rows["zone"] if "zone" in rows else pd.Series("", rows.index)
    named = rows["utc"] & zones.isin(zoneinfo.available_timezones())
    for zone, stamps in times[named].groupby(zones):
        times[stamps.index] = stamps.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
        report.note("Times in UTC are moved to each site's time zone.")
    if (unnamed := rows["utc"] & ~named).any():
        times += pd.to_timedelta((rows["lon"] / 15).round() * unnamed, unit="h")
        report.note("Times in UTC are moved to local time by longitude, an hour for each 15°.")
    if rows["hour_ending"].any():
        report.note("Each time marks the end of its hour.")
    return times - pd.to_timedelta(rows["hour_ending"].astype(int), unit="s")


def _countries(sites: pd.DataFrame) -> pd.Series:
    """The country that holds each site; for one just offshore, the nearest."""
    import shapely

    parts = Outlines().load().explode(ignore_index=True)
    points, tree = shapely.points(sites["lon"], sites["lat"]), shapely.STRtree(parts.geometry)
    part, inside = shapely.STRtree(points).query(parts.geometry, "intersects")
    owners = pd.Series(part, inside).groupby(level=0).first().reindex(sites.index)
    if (offshore := owners.isna().to_numpy()).any():
        owners[offshore] = tree.nearest(points[offshore])
    return pd.Series(parts["code"].to_numpy()[owners.astype(int)], sites.index)
