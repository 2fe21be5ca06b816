"""What should a minister know about this country? The results to draw on, gathered in one place."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.errors import PmvizError, one_of
from pmviz.exposure.rankings import LEAST_COVERAGE
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.exposure import Exposure, Published
from pmviz.studies.extremes import Extremes
from pmviz.studies.seasons import Seasons, has_seasons
from pmviz.studies.sources import Source
from pmviz.studies.trends import Trends, has_trend
from pmviz.vocabulary.standards import Standard

PEERS = 3


@dataclass(frozen=True)
class EverySource(Study):
    """Each source's value for each country and year, and AQLI's provinces."""

    prepares_data = True

    def needs(self) -> tuple[Study, ...]:
        series = map(Published, ("acag-history", "merra2-history", "aqli"))
        return Source("aqli"), Exposure(), *series

    def compute(self, aqli: Result, *sources: Result) -> Result:
        values = pd.concat(source.table("countries") for source in sources)
        values = values.loc[
            values["coverage"] >= LEAST_COVERAGE, ["dataset", "code", "year", "pm25_mean"]
        ]
        return Result(values=values, provinces=aqli.table("provinces"))


@dataclass(frozen=True)
class Profile:
    """`get` returns a study's result, or None where that needs a pack that is not here."""

    ranking: pd.DataFrame  # of every country, for one dataset and year
    code: str
    peers: tuple[str, ...]
    standard: Standard
    get: Callable[[Study], Result | None]

    @cached_property
    def row(self) -> pd.Series:
        return self.ranking.iloc[self.ranking["code"].to_list().index(self.code)]

    @cached_property
    def dataset(self) -> Dataset:
        return catalogue.dataset(self.row["dataset"])

    @cached_property
    def names(self) -> pd.Series:
        """The country's name and its peers', by code."""
        return self.ranking["name"].set_axis(self.ranking["code"])[[self.code, *self.peers]]

    @cached_property
    def grid(self) -> Exposure:
        """The study of a grid, for what a national mean cannot tell."""
        on_grid = self.dataset.kind == "grid"
        return Exposure(self.dataset.name, int(self.row["year"])) if on_grid else Exposure()

    @cached_property
    def own_studies(self) -> list[Study]:
        """What an imported grid can say itself of trends, seasons and bad days."""
        about = self.dataset
        can = {Trends: has_trend(about), Seasons: has_seasons(about), Extremes: about.has_days}
        return [kind(about.name) for kind, able in can.items() if able and about.is_imported]

    def mine(self, study: Study, part: str, with_peers: bool = False) -> pd.DataFrame:
        result = self.get(study)
        if result is None:
            return pd.DataFrame()
        table = result.table(part)
        return table[
            table["code"].isin([self.code, *self.peers])
            if with_peers
            else table["code"] == self.code
        ]


def suits(about: Dataset) -> bool:
    whole_and_real = about.kind != "sites" and about.world == catalogue.EARTH
    return whole_and_real and about.total_mass and about.has_years


def find_country(ranking: pd.DataFrame, text: str) -> str:
    """The code of a country given by its code or by a usual name."""
    from pmviz.data.country_names import code_of

    codes = dict(zip(ranking["name"], ranking["code"], strict=True))
    for code in (text.upper(), code_of(text)):
        if code in codes.values():
            return str(code)
    try:
        return codes[one_of(text, codes, "country")]
    except PmvizError:
        raise PmvizError(
            f"No country {text!r} here. Give a code that `pmviz rank` lists."
        ) from None


def default_peers(ranking: pd.DataFrame, code: str) -> tuple[str, ...]:
    """The most populous countries that share its subregion, or else its region and income group."""
    weights = {"subregion": 4, "region": 2, "income_group": 1}
    countries = ranking[["code", "rank", "population", *weights]].to_dict("records")
    own = next(country for country in countries if country["code"] == code)

    def likeness(other: dict) -> tuple[int, int]:
        shared = sum(weight for name, weight in weights.items() if other[name] == own[name])
        return shared, other["population"]

    others = [other for other in countries if other is not own and pd.notna(other["rank"])]
    return tuple(other["code"] for other in sorted(others, key=likeness, reverse=True)[:PEERS])
