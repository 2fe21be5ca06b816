"""The dates of a gridded file's steps: from its time axis, its attributes or its name."""

import re

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data.intake.options import Options
from pmviz.errors import PmvizError

Span = tuple[pd.Timestamp, int]  # the first day, and the number of days

_START_OR_MIDDLE_OF_YEAR = (1, 182, 183, 184)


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
        return time, _cadence_of_step(grid, time[0], span)
    elif {"Start_Date", "End_Date"} <= grid.attrs.keys() and not options.dates_from_names:
        first, last = (pd.Timestamp(str(grid.attrs[key])) for key in ("Start_Date", "End_Date"))
        span = first, (last - first).days + 1
    if span is None:
        raise PmvizError(
            f"{name} has no date inside, and no single date in its name. Give --year, or rename it."
        )
    return pd.DatetimeIndex([span[0]]), _cadence(span[1])


def _cadence_of_step(grid: xr.Dataset, time: pd.Timestamp, named: Span | None) -> str | None:
    """The length of a file's only step: from its bounds, or else from the span in its name."""
    bounds = grid.get(grid["time"].attrs.get("bounds", grid["time"].encoding.get("bounds")))
    if bounds is not None and bounds.dtype.kind == "M":
        return _cadence(np.ptp(bounds.to_numpy()) / np.timedelta64(1, "D"))
    if named is None or named[0].year != time.year:
        return None
    # A bare year in the name of a file from March says nothing of its length.
    if named[1] >= 365 and time.day_of_year not in _START_OR_MIDDLE_OF_YEAR:
        return None
    return _cadence(named[1])


def _cadence(days: float) -> str | None:
    if days == 1:
        return "daily"
    if 27 <= days <= 31:
        return "monthly"
    if 330 <= days <= 366:
        return "annual"
    return None


def _decoded(time: xr.DataArray, where: str) -> pd.DatetimeIndex:
    values = np.atleast_1d(time.to_numpy())
    # Whole numbers are dates such as 20200101; objects are dates of a model's calendar.
    readable = values if values.dtype.kind == "M" else [str(value) for value in values]
    times = pd.to_datetime(readable, errors="coerce", format="ISO8601")
    if times.isna().any() or times.year.min() < 1800:
        raise PmvizError(
            f"The times in {where} are not dates of the usual calendar: {values[0]!s} is the first."
        )
    return times


def _span_in_name(name: str) -> Span | None:
    year, month = r"(?<!\d)((?:19|20)\d\d)", "(0[1-9]|1[0-2])"
    if found := re.search(rf"{year}{month}-{year}{month}(?!\d)", name):
        first, last = pd.Period(f"{found[1]}-{found[2]}"), pd.Period(f"{found[3]}-{found[4]}")
        return first.start_time, (last.end_time - first.start_time).days + 1
    dates = set(re.findall(rf"{year}(?:[-_]?{month}(?:[-_]?([0-3]\d))?)?(?!\d)", name))
    if len(dates) == 1:
        period = pd.Period("-".join(filter(None, dates.pop())))
        return period.start_time, (period.end_time - period.start_time).days + 1
    return None
