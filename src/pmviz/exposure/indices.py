"""Indices of a period at each place: the mean, and the measures of its bad days."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data.periods import LEAST_COMPLETE, Period
from pmviz.vocabulary.months import MONTH_DAYS

LEAST_HOURS = 18
_CHUNK = 2048  # places; their days fit in the processor's cache


class Days:
    """Daily means as a place × day array, with NaN for a missing day, and the daily threshold."""

    def __init__(self, values: np.ndarray, threshold: float) -> None:
        self.values, self.threshold = values, threshold
        # One sort gives the maximum and every percentile: NaN goes last.
        self.ordered = np.array(values, order="C")
        self.ordered.sort()
        self.known = ~np.isnan(self.ordered)
        self.count = self.known.sum(axis=1)

    def mean(self) -> np.ndarray:
        return self.ordered.sum(axis=1, where=self.known, dtype=float) / self.count.clip(min=1)

    def quantile(self, fraction: float) -> np.ndarray:
        """Interpolated linearly, as numpy's is."""
        places, last = np.arange(len(self.ordered)), (self.count - 1).clip(min=0)
        below, rest = np.divmod(fraction * last, 1)
        low = self.ordered[places, below.astype(int)]
        high = self.ordered[places, np.minimum(below.astype(int) + 1, last)]
        return low + rest * (high - low)


# How each daily metric of `vocabulary/metrics.py` is computed.
INDICES: dict[str, Callable[[Days], np.ndarray]] = {
    "pm25_mean": Days.mean,
    "days_over": lambda days: (days.ordered > days.threshold).sum(axis=1),
    "max_day": lambda days: days.quantile(1),
    "p99": lambda days: days.quantile(0.99),
}


def daily_indices(days: np.ndarray, threshold: float, calendar_days: int) -> dict[str, np.ndarray]:
    """The indices, and `days_with_data`, of an array whose first axis is days.

    A place with data on under 75% of the calendar's days gets NaN. Days count when strictly
    above the threshold.
    """
    names, places = [*INDICES, "days_with_data"], days.reshape(len(days), math.prod(days.shape[1:]))

    def of_chunk(start: int) -> np.ndarray:
        chunk = Days(places[:, start : start + _CHUNK].T, threshold)
        found = [*(index(chunk) for index in INDICES.values()), chunk.count]
        return np.where(chunk.count >= LEAST_COMPLETE * calendar_days, found, np.nan)

    if not places.size:
        return dict.fromkeys(names, np.full(days.shape[1:], np.nan))
    with ThreadPoolExecutor() as pool:
        stacked = np.hstack(list(pool.map(of_chunk, range(0, places.shape[1], _CHUNK))))
    return dict(zip(names, stacked.reshape(len(names), *days.shape[1:]), strict=True))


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
    bad = pd.DataFrame({"day": days.index, "pm25": days.to_numpy()})[above.to_numpy()]
    run = (~above).cumsum()[above].to_numpy()
    table = bad.groupby(run).agg(
        first_day=("day", "min"),
        last_day=("day", "max"),
        days=("day", "size"),
        peak_day=("pm25", "idxmax"),
        max_day=("pm25", "max"),
        pm25_mean=("pm25", "mean"),
    )
    table["peak_day"] = days.index[table["peak_day"].to_numpy(int)]
    return table.sort_values("max_day", ascending=False, ignore_index=True)
