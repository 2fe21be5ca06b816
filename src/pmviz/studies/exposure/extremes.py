"""How many bad days, and how bad: the daily metrics, from a daily grid or from daily sites."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data import catalogue, defaults
from pmviz.data.catalogue import Dataset
from pmviz.engine.store import Result
from pmviz.engine.study import Study
from pmviz.errors import PmvizError
from pmviz.exposure import indices, places
from pmviz.exposure.near_sites import Neighbourhood
from pmviz.exposure.weights import Weights
from pmviz.studies.prepare.sources import (
    Countries,
    OfDataset,
    OfYear,
    People,
    Source,
    grid_source,
    weights_for,
)
from pmviz.vocabulary.metrics import DEFAULT_THRESHOLD

HIGHEST_THRESHOLD = 1000
MOST_SITES = 5000


@dataclass(frozen=True)
class Extremes(OfDataset):
    """The daily metrics of a daily grid or of daily sites, against a `threshold` in µg/m³.

    The result has `countries` for every year; from sites, also `sites` and the `cells` near them.
    """

    dataset: str = defaults.DAILY
    threshold: float = DEFAULT_THRESHOLD

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.about.has_days:
            daily = ", ".join(name for name, d in catalogue.datasets().items() if d.has_days)
            raise PmvizError(f"{self.dataset} has no daily values, so no bad days. Use: {daily}.")
        if not (math.isfinite(self.threshold) and 0 <= self.threshold <= HIGHEST_THRESHOLD):
            raise PmvizError(f"The threshold must be from 0 to {HIGHEST_THRESHOLD} µg/m³.")

    def needs(self) -> tuple[Study, ...]:
        if self.about.kind == "sites":
            return Source(self.dataset), People(), Countries()
        return tuple(GridIndices(self.dataset, year, self.threshold) for year in self.about.periods)

    def compute(self, *inputs: Result) -> Result:
        if self.about.kind == "sites":
            return _from_sites(self.about, self.threshold, *inputs)
        years = [year.table("countries") for year in inputs]
        return Result(countries=pd.concat(years, ignore_index=True))


@dataclass(frozen=True)
class SiteMeans(OfDataset):
    """Monthly or annual sites have a mean, but no bad days."""

    def needs(self) -> tuple[Study, ...]:
        return Source(self.dataset), People(), Countries()

    def compute(self, source: Result, *inputs: Result) -> Result:
        if len(source.table("sites")) > MOST_SITES:
            raise PmvizError(
                f"{self.dataset} has over {MOST_SITES:,} places. To rank it, import it as a grid."
            )
        daily = [name for name in indices.INDICES if name != "pm25_mean"]
        tables = _from_sites(self.about, 0, source, *inputs).tables()
        means = {name: table.drop(columns=daily, errors="ignore") for name, table in tables.items()}
        return Result(**means)


@dataclass(frozen=True)
class GridIndices(OfYear):
    """One year of a daily grid: the indices of each cell, and of each country."""

    threshold: float = DEFAULT_THRESHOLD

    def needs(self) -> tuple[Study, People, Countries]:
        world = self.about.world
        return grid_source(self.about, self.year), People(world), Countries(world)

    def compute(self, source: Result, people: Result, reference: Result) -> Result:
        progress.report(f"Counting the days of {self.year}")
        days, period = source.grid("grid")["pm25"], self.about.periods[self.about.year(self.year)]
        fields = indices.daily_indices(days.to_numpy(), self.threshold, period.days)
        weights = weights_for(days, people)
        figures = weighted(fields, weights).assign(year=self.year)
        layers = {name: (("lat", "lon"), field.astype("float32")) for name, field in fields.items()}
        return Result(
            grid=xr.Dataset(layers, {"lat": days["lat"], "lon": days["lon"]}),
            countries=places.describe(figures, reference, weights.totals),
        )


def weighted(fields: dict[str, np.ndarray], weights: Weights) -> pd.DataFrame:
    """Means over people of the cells' indices. Indexing a mean series would hide the peaks."""
    means = weights.means(np.stack(list(fields.values()))).set_axis(list(fields), axis="columns")
    means["coverage"] = weights.coverage(fields["pm25_mean"]).fillna(0)
    return means.rename_axis("code").reset_index()


def _from_sites(
    about: Dataset, threshold: float, source: Result, people: Result, reference: Result
) -> Result:
    sites = source.table("sites")
    days = indices.site_days(source.table("readings"), about.cadence).reindex(columns=sites["site"])
    near = Neighbourhood.around(sites, people.table("pieces"))
    by_country, by_site, by_cell = [], [], []
    for year, period in progress.track(about.periods.items(), "Counting days", len(about.periods)):
        readings = days[period.dates].to_numpy()
        own = indices.daily_indices(readings, threshold, period.days)
        by_site.append(sites.assign(year=year, near=near.people_near_sites(), **own))
        fields = indices.daily_indices(near.spread(readings), threshold, period.days)
        by_cell.append(near.cells.assign(code=near.countries(), year=year, **fields))
        reporting = sites["code"][~np.isnan(readings).all(axis=0)].value_counts()
        figures = weighted(fields, near.weights).query("coverage > 0").assign(year=year)
        figures["sites"] = figures["code"].map(reporting).fillna(0).astype(int)
        by_country.append(figures)

    def described(tables: list[pd.DataFrame]) -> pd.DataFrame:
        table = pd.concat(tables).dropna(subset="pm25_mean").rename(columns={"name": "site_name"})
        return places.describe(table, reference, near.weights.totals)

    table = described(by_site)
    table["coverage"] = (table["near"] / table["code"].map(near.weights.totals)).clip(upper=1)
    names = {"code": "country", "name": "country_name", "site": "code", "site_name": "name"}
    return Result(
        countries=described(by_country),
        sites=table.assign(population=table.pop("near").round().astype(int)).rename(columns=names),
        cells=pd.concat(by_cell).dropna().drop(columns="days_with_data").round(2),
    )
