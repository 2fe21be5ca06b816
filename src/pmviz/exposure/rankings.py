"""Rank countries, and total them by income group, region and world."""

from dataclasses import dataclass

import pandas as pd

from pmviz.errors import PmvizError, one_of
from pmviz.exposure.indices import INDICES
from pmviz.vocabulary.groups import INCOME_BY_CODE, INCOME_GROUPS

LEAST_COVERAGE = 0.5
WELL_COVERED = 0.9  # below this, a figure is given with its coverage
GROUPINGS = {"income": "income_group", "region": "region", "world": "world"}
LEVELS = ("country", *GROUPINGS, "site")
LEADING_COLUMNS = [
    *("rank", "code", "name", "income_group", "region"),
    *("year", "population", "coverage", "pm25_mean"),
    *("days_over", "max_day", "p99", "threshold"),
]
NEAR_MONITORS = "people near monitors"
# Columns that are the same for a whole year of a dataset.
_CONTEXT = [
    "threshold",
    "describes",
    "period",
    "income_year",
    "dataset",
    "people_from",
    "places_from",
]


@dataclass(frozen=True)
class Selection:
    """Which countries to show. An empty filter keeps all; a region may be a UN subregion."""

    income: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    least_population: int = 0
    latest_income: bool = False

    def __str__(self) -> str:
        size = [f"{self.least_population:,} people or more"] if self.least_population else []
        filters = [" or ".join(map(income_group, self.income)), " or ".join(self.regions), *size]
        return "; ".join(filter(None, filters)) or "all"


def income_group(text: str) -> str:
    """The income group that a user means by "LM", "lower-middle" or "Lower middle income"."""
    short = [group.removesuffix(" income") for group in INCOME_GROUPS]
    spellings = dict(zip(short, INCOME_GROUPS, strict=True)) | INCOME_BY_CODE
    stem = text.casefold().removesuffix("income")
    return spellings[one_of(stem, spellings, "income group")]


def metrics(countries: pd.DataFrame) -> list[str]:
    """The columns that are means over people, and so can be ranked and totalled."""
    return [name for name in countries if name in INDICES or name.startswith("people_above_")]


def ranking(
    countries: pd.DataFrame,
    selection: Selection,
    by: str = "pm25_mean",
    level: str = "country",
) -> pd.DataFrame:
    """One year's places, most exposed first.

    `rank` counts within the selection, and `world_rank` among all countries. A place whose
    data covers under half its people is listed last, without a rank. Figures from monitors claim
    only the people near them, so they are ranked among themselves whatever the coverage.
    """
    by, level = one_of(by, metrics(countries), "metric"), one_of(level, LEVELS, "level")
    table = _classified(countries, selection.latest_income)
    table = _selected(table.assign(world_rank=_ranks(table, by)), selection)
    if level not in ("country", "site"):
        table = totals(table, level)
    table = table.assign(rank=_ranks(table, by), ranked_among=str(selection))
    order = {"rank": True, "pm25_mean": False, "name": True}
    table = table.sort_values(list(order), ascending=list(order.values()), ignore_index=True)
    leading = [name for name in LEADING_COLUMNS if name in table]
    return table[[*leading, *table.columns.drop(leading)]]


def totals(countries: pd.DataFrame, level: str) -> pd.DataFrame:
    """Each group's figures by year. A country weighs as much as its people who have data."""
    whole = "All with monitors" if _near_monitors(countries) else "World"
    keys = [countries.assign(world=whole)[GROUPINGS[level]].rename("name"), countries["year"]]
    covered, measures = countries["population"] * countries["coverage"], metrics(countries)
    amounts = countries[measures].mul(covered, axis="index")
    amounts = amounts.assign(covered=covered, population=countries["population"], countries=1)
    groups = amounts.groupby(keys).sum()
    groups[measures] = groups[measures].div(groups["covered"], axis="index")
    groups["coverage"] = groups.pop("covered") / groups["population"]
    context = countries.filter(_CONTEXT).groupby(keys).first()
    groups = groups.join(context).reset_index()
    groups = groups.assign(code=groups["name"], income_group=None, region=None)
    return groups if level == "world" else groups.assign(**{GROUPINGS[level]: groups["name"]})


def _near_monitors(table: pd.DataFrame) -> bool:
    return "describes" in table and table["describes"].str.contains("monitor").any()


def _classified(countries: pd.DataFrame, latest: bool) -> pd.DataFrame:
    if latest:
        countries = countries.assign(
            income_group=countries["latest_income_group"],
            income_year=countries["latest_income_year"],
        )
    return countries.drop(columns=["latest_income_group", "latest_income_year"])


def _selected(table: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    keep = table["population"] >= selection.least_population
    if selection.income:
        keep &= table["income_group"].isin([income_group(text) for text in selection.income])
    if selection.regions:
        known = sorted({*table["region"], *table["subregion"]})
        regions = [one_of(region, known, "region") for region in selection.regions]
        keep &= table["region"].isin(regions) | table["subregion"].isin(regions)
    if not keep.any():
        raise PmvizError("No country matches all of these filters. Remove one of them.")
    return table[keep]


def _ranks(table: pd.DataFrame, by: str) -> pd.Series:
    # Rounding keeps the last bit of a sum from splitting a tie, as between shares of 100%.
    values = table[by].round(9)
    if not _near_monitors(table):
        values = values.where(table["coverage"] >= LEAST_COVERAGE)
    elif "sites" in table:
        values = values.where(table["sites"] > 0)  # not by a neighbour's monitor alone
    return values.rank(method="min", ascending=False).astype("Int64")
