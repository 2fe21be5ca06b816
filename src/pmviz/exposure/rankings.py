"""Rank countries, and total them by income group, region and world."""

from dataclasses import dataclass

import pandas as pd

from pmviz.errors import PmvizError, one_of
from pmviz.vocabulary.groups import INCOME_BY_CODE, INCOME_GROUPS

LEAST_COVERAGE = 0.5
LEVELS = {"country": "code", "income": "income_group", "region": "region", "world": "world"}
LEADING_COLUMNS = [
    *("rank", "code", "name", "income_group", "region"),
    *("year", "population", "coverage", "pm25_mean"),
]


@dataclass(frozen=True)
class Selection:
    """Which countries to show. An empty filter keeps all; a region may be a UN subregion."""

    income: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    least_population: int = 0
    latest_income: bool = False


def income_group(text: str) -> str:
    """The income group that a user means by "LM", "lower-middle" or "Lower middle income"."""
    short = [group.removesuffix(" income") for group in INCOME_GROUPS]
    spellings = dict(zip(short, INCOME_GROUPS, strict=True)) | INCOME_BY_CODE
    stem = text.casefold().removesuffix("income")
    return spellings[one_of(stem, spellings, "income group")]


def metrics(countries: pd.DataFrame) -> list[str]:
    """The columns that are means over people, and so can be ranked and totalled."""
    return [name for name in countries if name.startswith(("pm25_mean", "people_above_"))]


def ranking(
    countries: pd.DataFrame,
    selection: Selection,
    by: str = "pm25_mean",
    level: str = "country",
) -> pd.DataFrame:
    """One year's places, most exposed first.

    `rank` counts within the selection, and `world_rank` among all countries. A place whose
    data covers under half its people is listed last, without a rank.
    """
    by, level = one_of(by, metrics(countries), "metric"), one_of(level, LEVELS, "level")
    table = _classified(countries, selection.latest_income)
    table = _selected(table.assign(world_rank=_ranks(table, by)), selection)
    if level != "country":
        table = totals(table, level)
    table = table.assign(rank=_ranks(table, by)).sort_values(["rank", "name"], ignore_index=True)
    return table[[*LEADING_COLUMNS, *table.columns.drop(LEADING_COLUMNS)]]


def totals(countries: pd.DataFrame, level: str) -> pd.DataFrame:
    """Each group's figures by year. A country weighs as much as its people who have data."""
    table = countries.assign(world="World", covered=countries["population"] * countries["coverage"])
    keys = [table[LEVELS[level]].rename("name"), table["year"]]
    sums = table[["population", "covered"]].groupby(keys).sum()
    weighted = table[metrics(countries)].mul(table["covered"], axis="index").groupby(keys).sum()
    groups = weighted.div(sums["covered"], axis="index").assign(
        population=sums["population"],
        coverage=sums["covered"] / sums["population"],
        countries=table.groupby(keys).size(),
        income_year=table["income_year"].groupby(keys).first(),
        dataset=table["dataset"].groupby(keys).first(),
    )
    groups = groups.reset_index().assign(code=lambda t: t["name"], income_group=None, region=None)
    return groups if level == "world" else groups.assign(**{LEVELS[level]: groups["name"]})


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
    values = table[by].where(table["coverage"] >= LEAST_COVERAGE).round(9)
    return values.rank(method="min", ascending=False).astype("Int64")
