"""In which month is it worst for people, and how much of it is smoke?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data import grids, library
from pmviz.data.catalogue import Dataset
from pmviz.data.periods import MONTH_DAYS
from pmviz.errors import PmvizError
from pmviz.exposure import indices, places, rankings
from pmviz.exposure.monitors import Neighbourhood
from pmviz.exposure.weights import Weights
from pmviz.store import ClassMap, Result
from pmviz.studies.base import Study
from pmviz.studies.sources import (
    Countries,
    OfDataset,
    OfYear,
    People,
    Source,
    grid_source,
    weights_for,
)
from pmviz.vocabulary.standards import CONCENTRATION_EDGES
from pmviz.vocabulary.variables import VARIABLES

FIRE_SHARE_EDGES = (5, 10, 20, 40, 60)  # percent


def has_seasons(about: Dataset) -> bool:
    """A provider's series may average over land, which can put the peak in the wrong month."""
    return about.has_days or (about.kind == "grid" and about.cadence != "annual")


@dataclass(frozen=True)
class Months(OfYear):
    """One year of a grid as twelve calendar months."""

    prepares_data = True

    def needs(self) -> tuple[Study]:
        return (grid_source(self.about, self.year),)

    def compute(self, source: Result) -> Result:
        grid = source.grid("grid")
        grid = grid[[name for name in grid.data_vars if name in ("pm25", "pm25_fires", *VARIABLES)]]
        if self.about.has_days:
            grid = grid.map(indices.monthly_means)
        return Result(grid=grid if "month" in grid.dims else _by_calendar_month(grid))


@dataclass(frozen=True)
class WeatherMonths(OfYear):
    """An imported dataset's weather in each month of a year, on the weather's own grid."""

    prepares_data = True

    def needs(self) -> tuple[Study]:
        return (grid_source(self.about, self.year, "weather"),)

    def compute(self, source: Result) -> Result:
        grid, cadence = source.grid("grid"), library.entry(self.dataset).manifest["weather_cadence"]
        if cadence == "annual":
            return Result(grid=grid.mean("time").expand_dims(month=np.arange(1, 13)))
        if cadence == "daily":
            grid = grid.map(indices.monthly_means)
        return Result(grid=_by_calendar_month(grid))


@dataclass(frozen=True)
class Seasons(OfDataset):
    dataset: str = "cesm-seasons"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not has_seasons(self.about):
            raise PmvizError(f"{self.dataset} cannot give a season for people. Try cesm-seasons.")

    def needs(self) -> tuple[Study, ...]:
        years = [Months(self.dataset, year) for year in self.about.periods]
        data = [Source(self.dataset)] if self.about.kind == "sites" else years
        return People(self.about.world), Countries(self.about.world), *data

    def compute(self, people: Result, reference: Result, *data: Result) -> Result:
        if self.about.kind == "sites":
            return self._from_sites(people, reference, data[0])
        return self._from_grid(people, reference, data)

    def _from_sites(self, people: Result, reference: Result, source: Result) -> Result:
        sites = source.table("sites")
        near = Neighbourhood.around(sites, people.table("pieces"))
        days = indices.site_days(source.table("readings"), self.about.cadence)
        cells = near.spread(days.reindex(columns=sites["site"]).to_numpy())
        months = indices.monthly_means(xr.DataArray(cells, {"time": days.index}, ("time", "cell")))
        cycle = _by_calendar_month(months.to_dataset(name="pm25"))
        table = self._by_country(cycle, near.weights, reference)
        table = table[table["code"].isin(sites["code"])]
        return Result(months=table.assign(describes=rankings.NEAR_MONITORS))

    def _from_grid(self, people: Result, reference: Result, years: tuple[Result, ...]) -> Result:
        kept = [name for name in ("pm25", "pm25_fires") if name in years[0].grid("grid")]
        cycle = _mean_of(year.grid("grid")[kept] for year in years)
        table = self._by_country(cycle, weights_for(cycle, people), reference)
        if self.about.is_imported or self.about.made_by:  # which may cover a corner of a country
            table = table[table["coverage"] >= rankings.LEAST_COVERAGE]
        if table.empty:
            raise PmvizError(
                f"{self.dataset} covers half the people of no country, so it has no national "
                "seasons."
            )
        land = weights_for(cycle, people, "land").per_cell().reshape(cycle["pm25"].shape[1:]) > 0
        return Result(months=table, **_maps(cycle.where(land[None])))

    def _by_country(self, cycle: xr.Dataset, weights: Weights, reference: Result) -> pd.DataFrame:
        # The same people in every month, or a cell's gap would pass for a season.
        cycle = cycle.where(cycle["pm25"].notnull().all("month"))
        means = {
            str(name): weights.means(field.to_numpy()).stack() for name, field in cycle.items()
        }
        table = pd.DataFrame(means).rename_axis(["code", "month"]).dropna().reset_index()
        if table.empty:
            raise PmvizError(f"A season needs all twelve months, and {self.dataset} lacks some.")
        table = table.rename(columns={"pm25": "pm25_mean"}).assign(
            month=table["month"] + 1,
            year=self.about.year(None),
            coverage=table["code"].map(weights.coverage(cycle["pm25"].to_numpy()[0])),
        )
        table = places.describe(table, self.about, reference, weights.totals)
        return table.assign(period=self.about.period)


def _maps(cycle: xr.Dataset) -> dict[str, ClassMap]:
    """Each month, and the share of the year that is due to fires if that is known."""
    bounds = grids.bounds(cycle)
    maps = {
        f"month_{month}": ClassMap.of(field, bounds, CONCENTRATION_EDGES)
        for month, field in enumerate(cycle["pm25"].to_numpy(), 1)
    }
    if "pm25_fires" in cycle:
        year = cycle.weighted(xr.DataArray(list(MONTH_DAYS), dims="month")).mean("month")
        share = (100 * year["pm25_fires"] / year["pm25"]).to_numpy()
        maps["fires"] = ClassMap.of(share, bounds, FIRE_SHARE_EDGES)
    return maps


def _by_calendar_month(grid: xr.Dataset) -> xr.Dataset:
    return grid.groupby("time.month").mean().reindex(month=np.arange(1, 13))


def _mean_of(years: Iterator[xr.Dataset]) -> xr.Dataset:
    first = next(years)
    total, count = first.fillna(0), first.notnull().astype("int16")
    for year in years:
        total, count = total + year.fillna(0), count + year.notnull()
    return total / count.where(count > 0)


def by_country(months: pd.DataFrame) -> pd.DataFrame:
    """Each country's annual mean, worst and best month, and the part due to fires if known."""
    days = months["month"].map(dict(enumerate(MONTH_DAYS, 1))) / sum(MONTH_DAYS)
    annual = months.filter(like="pm25").mul(days, axis="index").groupby(months["code"]).sum()
    ordered = months.sort_values("pm25_mean").groupby("code")
    table = ordered[["name", "region", "subregion", "population", "coverage"]].first().join(annual)
    table = table.assign(worst_month=ordered["month"].last(), best_month=ordered["month"].first())
    if "pm25_fires" in table:
        # Two runs of a model differ a little by chance, which can make a tiny part negative.
        table["pm25_fires"] = table["pm25_fires"].clip(lower=0)
        table["fire_share"] = table["pm25_fires"] / table["pm25_mean"]
    return table.reset_index()
