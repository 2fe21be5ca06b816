"""Indices of a period at each place: the mean, and three measures of its bad days."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data.periods import LEAST_COMPLETE, MONTH_DAYS, Period

INDICES = ("pm25_mean", "days_over", "max_day", "p99")
DEFAULT_THRESHOLD = 35.5
LEAST_HOURS = 18
_CHUNK = 2048  # places; their days fit in the processor's cache


def daily_indices(days: np.ndarray, threshold: float, calendar_days: int) -> dict[str, np.ndarray]:
    """The indices, and `days_with_data`, of an array whose first axis is days.

    A place with data on under 75% of the calendar's days gets NaN. Days count when strictly
    above the threshold, and the percentile interpolates linearly.
    """
    places = days.reshape(len(days), math.prod(days.shape[1:]))

    def of_chunk(start: int) -> np.ndarray:
        # One sort gives the count, the maximum and the percentile: NaN goes last.
        ordered = np.array(places[:, start : start + _CHUNK].T, order="C")
        ordered.sort()
        known = ~np.isnan(ordered)
        count, rows = known.sum(axis=1), np.arange(len(ordered))
        last = (count - 1).clip(min=0)
        below, fraction = np.divmod(0.99 * last, 1)
        low = ordered[rows, below.astype(int)]
        high = ordered[rows, np.minimum(below.astype(int) + 1, last)]
        indices = [
            ordered.sum(axis=1, where=known, dtype=float) / count.clip(min=1),
            (ordered > threshold).sum(axis=1),
            ordered[rows, last],
            low + fraction * (high - low),
            count,
        ]
        return np.where(count >= LEAST_COMPLETE * calendar_days, indices, np.nan)

    if not places.size:
        return dict.fromkeys([*INDICES, "days_with_data"], np.full(days.shape[1:], np.nan))
    with ThreadPoolExecutor() as pool:
        stacked = np.hstack(list(pool.map(of_chunk, range(0, places.shape[1], _CHUNK))))
    return dict(zip([*INDICES, "days_with_data"], stacked.reshape(5, *days.shape[1:]), strict=True))


def period_mean(field: xr.DataArray, cadence: str, period: Period) -> xr.DataArray:
    """The mean over time, in which months weigh by their length and 75% of days are needed."""
    if cadence == "climatology":
        return field.weighted(xr.DataArray(list(MONTH_DAYS), dims="month")).mean("month")
    if cadence == "annual":
        return field.isel(time=0, drop=True)
    lengths = field["time"].dt.days_in_month.to_numpy() if cadence == "monthly" else None
    total, days = np.zeros(field.shape[1:]), np.zeros(field.shape[1:])
    for position, step in enumerate(field.to_numpy()):
        length, known = 1 if lengths is None else lengths[position], ~np.isnan(step)
        np.add(total, step * length, out=total, where=known)
        days += known * length
    mean = np.where(days >= LEAST_COMPLETE * period.days, total / days.clip(min=1), np.nan)
    return field.isel(time=0, drop=True).copy(data=mean.astype("float32"))


def monthly_means(days: xr.DataArray) -> xr.DataArray:
    """The mean of each month in which 75% of the calendar's days have data."""
    months = days.indexes["time"].to_period("M")
    starts = np.flatnonzero(~months.duplicated())
    values = days.to_numpy()
    known = ~np.isnan(values)
    counts = np.add.reduceat(known, starts, dtype="float32").T
    sums = np.add.reduceat(np.where(known, values, 0), starts).T
    enough = counts >= LEAST_COMPLETE * months[starts].days_in_month.to_numpy()
    means = np.where(enough, sums / counts.clip(min=1), np.nan).T
    return days.isel(time=starts).copy(data=means).assign_coords(time=months[starts].to_timestamp())


def site_days(readings: pd.DataFrame, cadence: str) -> pd.DataFrame:
    """Daily PM2.5 as a day × site table with every day present. A day needs 18 hours."""
    table = readings.pivot(index="time", columns="site", values="pm25")
    if cadence in ("monthly", "annual"):  # each day takes its period's mean, so means weigh right
        periods = table.index.to_period("M" if cadence == "monthly" else "Y")
        days = pd.date_range(table.index[0], periods[-1].end_time, name="time")
        return table.set_axis(periods).reindex(days.to_period(periods.freq)).set_axis(days)
    wide = table.resample("D")
    return wide.mean().where(wide.count() >= (LEAST_HOURS if cadence == "hourly" else 1))


def episodes(days: pd.Series, threshold: float) -> pd.DataFrame:
    """Unbroken runs of days above the threshold, highest peak first. A missing day ends a run."""
    days = days.asfreq("D")
    above = days > threshold
    runs = days[above].groupby((~above).cumsum()[above])
    table = {
        "first_day": runs.apply(lambda run: run.index[0]),
        "last_day": runs.apply(lambda run: run.index[-1]),
        "days": runs.size(),
        "peak_day": runs.idxmax(),
        "max_day": runs.max(),
        "pm25_mean": runs.mean(),
    }
    return pd.DataFrame(table).sort_values("max_day", ascending=False, ignore_index=True)
