"""Attach names, groups and official populations to figures by country and year."""

import pandas as pd

from pmviz.engine.store import Result
from pmviz.vocabulary.groups import UNCLASSIFIED


def describe(figures: pd.DataFrame, reference: Result, grid_people: pd.Series) -> pd.DataFrame:
    """Add name, region, subregion, income groups and population to rows of `code` and `year`.

    The population grid gives the pattern within a country and the World Bank its total. Where
    the Bank has none, as for Taiwan, the grid's total stands. Years beyond the Bank's tables
    take the nearest year that they hold.
    """
    income, population = reference.table("income"), reference.table("population")
    table = figures.merge(reference.table("places"), on="code")
    table["income_year"] = table["year"].clip(income["year"].min(), income["year"].max())
    table["latest_income_year"] = income["year"].max()
    for prefix in ("", "latest_"):
        groups = _look_up(income, "income_group", table["code"], table[f"{prefix}income_year"])
        table[f"{prefix}income_group"] = groups.fillna(UNCLASSIFIED)
    years = table["year"].clip(population["year"].min(), population["year"].max())
    official = _look_up(population, "population", table["code"], years)
    table["population"] = official.fillna(table["code"].map(grid_people)).round()
    inhabited = table[table["population"] > 0]
    return inhabited.astype({"population": "int64"}).reset_index(drop=True)


def _look_up(table: pd.DataFrame, column: str, codes: pd.Series, years: pd.Series) -> pd.Series:
    wanted = pd.MultiIndex.from_arrays([codes, years])
    return table.set_index(["code", "year"])[column].reindex(wanted).set_axis(codes.index)
