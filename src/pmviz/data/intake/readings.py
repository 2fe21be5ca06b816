"""One sheet of a user's table as rows of site, time and PM2.5."""

import re

import numpy as np
import pandas as pd

from pmviz.data.intake import dates, headings, layouts, numbers, units
from pmviz.data.intake.headings import find
from pmviz.data.intake.options import Options, Report
from pmviz.data.intake.sheets import Sheet
from pmviz.errors import PmvizError, letters

ONLY_SITE = "Site"
_INVALID = r"(?i)invalid|missing|suspect|false|no|n|0|-\d+"
_HOUR_ENDING = {"datelt", "datetimelocal"}  # AirNow's and OpenAQ's stamps close the hour


def read(sheet: Sheet, options: Options, report: Report) -> pd.DataFrame:
    """`site`, `time`, `pm25`, and whatever the sheet has of `name`, `lat`, `lon` and weather."""
    cells = sheet.cells
    repeated = cells.columns[cells.columns.duplicated()]
    if any(map(headings.is_known, repeated)):
        raise PmvizError(f"{sheet.name} has two columns called {repeated[0]!r}. Rename one.")
    cells = cells.loc[:, ~cells.columns.duplicated()]
    cells, value, site = layouts.pm25_rows(cells, sheet, options, report)
    stamps, stamp_heading = _stamps(cells, sheet, options)
    # A footer, a note or a repeated header has no date of any kind.
    dated = stamps.str.contains(r"\d") & ((cells != "").sum(axis="columns") > 1)
    report.drop((~dated).sum(), "row without a date, such as a note or a total")
    cells, stamps = cells[dated], stamps[dated]
    if cells.empty:
        raise PmvizError(f"{sheet.name} has no row with a date and a PM2.5 value.")

    roles = ("lat", "lon", *headings.WEATHER)
    sources = {role: name for role in roles if (name := find(cells, role))} | {"pm25": value}
    texts = {role: cells[name] for role, name in sources.items()}
    rows, decimal = numbers.parse_columns(texts, options.decimal, sheet.name)
    rows["site"] = cells[site] if site else ONLY_SITE
    if name := find(cells, "name"):
        rows["name"] = cells[name]
    rows["time"], in_utc = dates.parse(stamps, options.day_first, sheet.name)
    spelled = letters(stamp_heading)
    rows["utc"] = (in_utc or "utc" in spelled or "gmt" in spelled) and "local" not in spelled
    stated = options.hour_ending
    rows["hour_ending"] = spelled in _HOUR_ENDING if stated is None else stated
    if zone := find(cells, "zone"):
        rows["zone"] = cells[zone]
    for role in filter(sources.__contains__, headings.WEATHER):
        rows[role] = _weather(role, rows[role], sources[role], report)
    for role in headings.OTHER_POLLUTANTS:
        if name := find(cells, role):
            values = numbers.parse(cells[name], decimal)
            rows = rows.assign(**_other_pollutant(role, values, name, report))
    rows["pm25"] = _in_micrograms(rows["pm25"], cells, value, sheet, options, report)
    return _valid(rows, cells, value, sheet, report)


def _stamps(cells: pd.DataFrame, sheet: Sheet, options: Options) -> tuple[pd.Series, str]:
    """Each row's date and time as one text, and the heading that it came from."""
    when, clock = find(cells, "when"), find(cells, "clock")
    year, month, day = (find(cells, role) for role in ("year", "month", "day"))

    def whole(name: str | None, otherwise: object) -> pd.Series:
        texts = cells[name] if name else pd.Series(str(otherwise), cells.index)
        return texts.str.replace(r"[.,]0+$", "", regex=True).str.zfill(2)

    if when in (None, clock, month, day) and (year or options.year):
        stamps, when = whole(year, options.year) + "-" + whole(month, 1) + "-" + whole(day, 1), ""
        stamps = stamps.where(whole(year, options.year).str.fullmatch(r"\d{4}"), "")
    elif when:
        stamps = cells[when]
    else:
        raise PmvizError(f"{sheet.name} has no date column. Call it 'date', or give --year.")
    if clock and clock != when and not stamps.str.contains(r":(?!00:00$|00$)|[1-9]:|[12]0:").any():
        hours = whole(clock, 0)
        hours = hours.mask(hours.str.fullmatch(r"\d\d"), hours + ":00")
        stamps = stamps.str.replace(r"[ T]00:00(:00)?$", "", regex=True)
        stamps = stamps.mask(stamps != "", stamps + " " + hours)
    return stamps, when or ""


def _in_micrograms(
    values: pd.Series,
    cells: pd.DataFrame,
    value: str,
    sheet: Sheet,
    options: Options,
    report: Report,
) -> pd.Series:
    where, column = f"{value!r} in {sheet.name}", find(cells, "unit")
    stated = options.unit or headings.unit_in(value)
    written = pd.Series(stated or "", cells.index) if stated or not column else cells[column]
    written = written.where(values.notna(), "")
    factors = {unit: units.factor(unit, where) if unit else 1.0 for unit in written.unique()}
    given = headings.listed(filter(None, factors))
    report.note(f"Unit: {given}." if given else "No unit is given, so µg/m³ is assumed.")
    scaled = values * written.map(factors)
    units.check_magnitude(scaled[values < units.FILL_ABOVE].to_numpy(), where)
    return scaled.mask(values <= units.FILL_BELOW, -np.inf)


def _weather(role: str, values: pd.Series, heading: str, report: Report) -> np.ndarray:
    if role == "t2m" and re.search(r"[(\[°_ ]F\b", heading):
        values = (values - 32) / 1.8
    report.note(f"Weather: {heading!r} is read as {role}.")
    return units.weather(role, values.where(values > -99).to_numpy())


def _other_pollutant(
    role: str, values: pd.Series, heading: str, report: Report
) -> dict[str, pd.Series]:
    values = values.where(values > units.FILL_BELOW)
    # Carbon monoxide is usually given in mg/m³, and is never as low as 50 µg/m³.
    likeliest = "mg/m3" if role == "co" and values.median() < 50 else "ug/m3"
    unit = headings.unit_in(heading) or likeliest
    try:
        scaled = values * units.factor(unit, heading)
    except PmvizError:
        report.drop(1, f"column, {heading!r}, whose unit is not a mass")
        return {}
    report.note(f"{heading!r} is kept too, read as {unit}.")
    return {role: scaled}


def _valid(
    rows: pd.DataFrame, cells: pd.DataFrame, value: str, sheet: Sheet, report: Report
) -> pd.DataFrame:
    empty, flag = numbers.is_missing(cells[value]), find(cells, "flag")
    unread = rows["pm25"].isna() & ~empty
    example = cells.loc[unread, value].head(1).to_list()
    if unread.sum() > max(1, len(rows) / 10):
        raise PmvizError(
            f"Line {unread.idxmax()} of {sheet.name} has {example[0]!r} for PM2.5, and "
            f"{unread.sum() - 1} more values are not numbers either."
        )
    reasons = {
        "empty value": empty,
        f"value that is not a number, such as {example}": unread,
        "fill value, such as -999": ~rows["pm25"].between(units.FILL_BELOW, units.FILL_ABOVE),
    }
    if flag:
        reasons["reading that the file flags as not valid"] = cells[flag].str.fullmatch(_INVALID)
    keep = pd.Series(True, rows.index)
    for reason, bad in reasons.items():
        report.drop((bad & keep).sum(), reason)
        keep &= ~bad
    return rows[keep]
