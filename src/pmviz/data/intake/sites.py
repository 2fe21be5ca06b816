"""A user's tables as a dataset of sites: where each is, and its readings in local time."""

import zoneinfo
from pathlib import Path

import pandas as pd

from pmviz.data.intake import dates, files, headings, layouts, locations, readings, sheets
from pmviz.data.intake.headings import find
from pmviz.data.intake.options import FREQUENCIES, Options, Report
from pmviz.data.intake.sheets import Sheet
from pmviz.errors import PmvizError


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
        except layouts.NoPm25Error as error:
            problems.append(error)
    # A workbook may have other sheets; a file that gives nothing at all is a mistake.
    if not tables or len(problems) > len(every) - len(paths):
        raise problems[0]
    report.drop(len(problems), "sheet without PM2.5")
    rows = locations.located(pd.concat(tables, ignore_index=True), lists, options, report)
    cadence = options.cadence or dates.cadence_of(rows["time"], rows["site"])
    if cadence == "hourly":
        rows["time"] = _local_hours(rows, report)
    rows["time"] = rows["time"].dt.to_period(FREQUENCIES[cadence]).dt.start_time

    extras = [name for name in (*headings.WEATHER, *headings.OTHER_POLLUTANTS) if name in rows]
    values = rows.groupby(["site", "time"])[["pm25", *extras]].mean()
    if merged := len(rows) - len(values):
        report.note(f"{merged:,} readings share a site and time with another, and are averaged.")
    sites = rows.groupby("site", as_index=False)[["name", "lat", "lon"]].first()
    report.note(
        f"{len(values):,} {cadence} readings at {len(sites):,} sites, averaging "
        f"{values['pm25'].mean():.2f} µg/m³."
    )
    return sites.assign(code=locations.countries(sites)), values.reset_index(), cadence


def _lists_sites(sheet: Sheet) -> bool:
    columns = sheet.cells.columns
    if any(map(headings.is_concentration, columns)):
        return False
    has = {role for role in ("lat", "lon", "value", "when") if find(columns, role)}
    return has == {"lat", "lon"}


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
