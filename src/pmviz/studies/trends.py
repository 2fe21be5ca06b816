"""Is it getting better? Slopes, peaks and decades, for countries, groups and cells."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data.catalogue import Dataset
from pmviz.errors import PmvizError
from pmviz.exposure import rankings, trends
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.exposure import Exposure, Published
from pmviz.studies.sources import Cells, OfDataset

RECENT_YEARS = 10


def has_trend(about: Dataset) -> bool:
    return about.kind != "sites" and len(about.periods) >= trends.LEAST_YEARS


def windows(about: Dataset) -> dict[str, list[int]]:
    """One slope hides a turn, so the last ten years come first and the whole record second."""
    years = list(about.periods)
    return {"recent": [year for year in years if year > years[-1] - RECENT_YEARS], "whole": years}


@dataclass(frozen=True)
class _OfRecord(OfDataset):
    dataset: str = "acag-history"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not has_trend(self.about):
            raise PmvizError(
                f"A trend needs a grid or series of {trends.LEAST_YEARS} years or more, and "
                f"{self.dataset} is not one. Try acag-history."
            )


@dataclass(frozen=True)
class CountrySeries(_OfRecord):
    """Every country's value in every year."""

    def needs(self) -> tuple[Study, ...]:
        if self.about.kind == "series":
            return (Published(self.dataset),)
        return tuple(Exposure(self.dataset, year) for year in self.about.periods)

    def compute(self, *inputs: Result) -> Result:
        table = pd.concat([result.table("countries") for result in inputs], ignore_index=True)
        latest = table[table["year"] == table["year"].max()]
        covered = table[table["coverage"] >= rankings.LEAST_COVERAGE]
        return Result(countries=covered, everyone=latest)


@dataclass(frozen=True)
class Trends(_OfRecord):
    def needs(self) -> tuple[CountrySeries]:
        return (CountrySeries(self.dataset),)

    def compute(self, record: Result) -> Result:
        countries = record.table("countries")
        if countries.empty:
            raise PmvizError(
                f"{self.dataset} covers half the people of no country, so it has no national "
                "trends."
            )
        groups = _well_covered(group_series(countries), record.table("everyone"))
        rows = pd.concat([countries.assign(level="country"), groups])
        series = rows.pivot(index="code", columns="year", values="pm25_mean")
        series = series.reindex(columns=list(self.about.periods))
        labels = rows.sort_values("year").groupby("code").last()
        labels = labels[["name", "level", "latest_income_group", "region", "population"]]
        labels = labels.rename(columns={"latest_income_group": "income_group"})
        tables = []
        for window, years in windows(self.about).items():
            found = trends.slopes(np.array(years), series[years].to_numpy()).set_index(series.index)
            found["significant"] = found["p"].groupby(labels["level"]).transform(trends.significant)
            found = found.assign(window=window, period=f"{years[0]}–{years[-1]}")
            tables.append(labels.join(found).assign(peak_year=series.idxmax(axis="columns")))
        return Result(
            slopes=pd.concat(tables).dropna(subset="slope").reset_index(),
            groups=groups[["code", "name", "level", "year", "countries", "pm25_mean"]],
            decades=trends.decades(series),
            facts={"income_year": int(countries["latest_income_year"].max())},
        )


def group_series(countries: pd.DataFrame) -> pd.DataFrame:
    """Members stay fixed: the latest income groups, and only countries with every year.

    Otherwise a group's series would jump whenever a large country joined it.
    """
    complete = countries.groupby("code")["year"].transform("size") == countries["year"].nunique()
    members = countries[complete].assign(income_group=countries["latest_income_group"])
    return pd.concat(
        rankings.totals(members, level).assign(level=level) for level in rankings.GROUPINGS
    )


def _well_covered(groups: pd.DataFrame, everyone: pd.DataFrame) -> pd.DataFrame:
    """A regional grid's one country must not pass for its income group, or for the world."""
    whole = group_series(everyone.assign(coverage=1.0)).set_index("code")["population"]
    covered = groups.groupby("code")["population"].transform("last")
    return groups[covered >= rankings.LEAST_COVERAGE * groups["code"].map(whole)]


@dataclass(frozen=True)
class CellTrends(_OfRecord):
    """The slope of every land cell of a multi-year grid."""

    window: str = "recent"

    def needs(self) -> tuple[Cells, ...]:
        return tuple(Cells(self.dataset, year) for year in windows(self.about)[self.window])

    def compute(self, *years: Result) -> Result:
        progress.report("Fitting a slope to each cell")
        grid = years[0].grid("grid")
        land = grid["land"].to_numpy() > 0
        values = np.column_stack([year.grid("grid")["pm25"].to_numpy()[land] for year in years])
        found = trends.slopes(np.array(windows(self.about)[self.window]), values)
        found["significant"] = trends.significant(found["p"]).where(found["p"].notna())
        result = xr.Dataset(coords=grid.coords)
        for name, column in found.items():
            field = np.full(land.shape, np.nan, "float32")
            field[land] = column.astype(float)
            result[name] = ("lat", "lon"), field
        return Result(grid=result)
