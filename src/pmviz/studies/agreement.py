"""How far a country's rank depends on which source is asked."""

from dataclasses import dataclass

import pandas as pd

from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.exposure.rankings import LEAST_COVERAGE, WELL_COVERED
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.exposure import Exposure, Published

SHARP_RATIO, SHARP_GAP = 1.5, 10  # both must be passed; the gap is in µg/m³
COLUMNS = ["rank_low", "rank_high", "sources_disagree", "sources_compared", "compared_year"]


@dataclass(frozen=True)
class Agreement(Study):
    """Each country's range of world ranks, in every year that two sources or more cover.

    AQLI leaves out dust and sea salt. It measures something else, and is not compared.
    """

    def needs(self) -> tuple[Study, ...]:
        return Published("acag-history"), Exposure("acag-2021"), Published("merra2-history")

    def compute(self, *sources: Result) -> Result:
        rows = pd.concat(source.table("countries") for source in sources)
        rows = rows[rows["coverage"] >= LEAST_COVERAGE]
        years = {
            year: rank_ranges(table.pivot(index="code", columns="dataset", values="pm25_mean"))
            for year, table in rows.groupby("year")
            if table["dataset"].nunique() > 1
        }
        return Result(ranges=pd.concat(years, names=["compared_year"]).reset_index())


def rank_ranges(values: pd.DataFrame) -> pd.DataFrame:
    """From a country × source table. Every source ranks the same list of countries.

    A country that a source lacks holds its place there at the other sources' mean, so that its
    absence does not move everyone below it up.
    """
    filled = values.T.fillna(values.mean(axis="columns")).T
    ranks = filled.rank(method="min", ascending=False).where(values.notna())
    low, high = values.min(axis="columns"), values.max(axis="columns")
    table = {
        "rank_low": ranks.min(axis="columns").astype("Int64"),
        "rank_high": ranks.max(axis="columns").astype("Int64"),
        "sources_disagree": ((high > SHARP_RATIO * low) & (high - low > SHARP_GAP)).astype(
            "boolean"
        ),
        "sources_compared": values.count(axis="columns").astype("Int64"),
    }
    return pd.DataFrame(table).query("sources_compared > 1")


def ranges_for(agreement: Result, year: int) -> pd.DataFrame:
    """That year's ranges; if only one source has it, those of the year with the most sources."""
    ranges = agreement.table("ranges").astype({"compared_year": "Int64"})
    if year not in ranges["compared_year"].to_numpy():
        year = ranges.sort_values(["sources_compared", "compared_year"])["compared_year"].iloc[-1]
    return ranges.loc[ranges["compared_year"] == year, ["code", *COLUMNS]]


def with_ranges(ranking: pd.DataFrame, agreement: Result) -> pd.DataFrame:
    return ranking.merge(ranges_for(agreement, ranking["year"].iloc[0]), "left", "code")


def partners(first: Dataset) -> list[Dataset]:
    """The other sources of whole countries with a year in common; those of total PM2.5 first."""
    others = [
        other
        for other in catalogue.datasets().values()
        if other != first and other.kind != "sites" and other.world == first.world
        if other.has_years and first.has_years and other.periods.keys() & first.periods.keys()
        if "climatology" not in (first.cadence, other.cadence)
    ]
    return sorted(others, key=lambda other: not other.total_mass)


def common_year(first: Dataset, second: Dataset, wanted: int) -> int:
    return min(first.periods.keys() & second.periods.keys(), key=lambda year: abs(year - wanted))


def side_by_side(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The countries that both sources cover well, ranked among just those.

    A grid that misses part of a country would otherwise seem to disagree about it.
    """
    first, second = (t[t["coverage"] >= WELL_COVERED].set_index("code") for t in (first, second))
    pair = first[["name"]].assign(first=first["pm25_mean"], second=second["pm25_mean"]).dropna()
    ranks = pair[["first", "second"]].rank(method="min", ascending=False).astype(int)
    pair["difference"] = pair["second"] - pair["first"]
    return pair.join(ranks.add_suffix("_rank")).sort_values("first_rank").reset_index()
