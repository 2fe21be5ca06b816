"""What should a minister know about this country?

Levels come from the ranking's source and year alone. What another source lends is a ratio.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from pmviz.data import catalogue, defaults
from pmviz.data.catalogue import Dataset
from pmviz.data.defaults import SourceYear
from pmviz.engine.study import Get, Study
from pmviz.errors import PmvizError, UnavailableError, letters
from pmviz.exposure import health, inequality
from pmviz.exposure.rankings import LEAST_COVERAGE, Ranking
from pmviz.exposure.selection import Selection, find_country
from pmviz.studies.exposure import agreement, seasons, trends
from pmviz.studies.exposure.annual import Exposure, annual_study
from pmviz.studies.exposure.estimates import can_estimate
from pmviz.studies.exposure.extremes import Extremes
from pmviz.studies.exposure.rankings import RankingRequest
from pmviz.studies.prepare.sources import Source
from pmviz.vocabulary.metrics import DEFAULT_THRESHOLD
from pmviz.vocabulary.standards import WHO_LIMITS, Standard, above_column

T = TypeVar("T")

PEERS = 3
DAILY_RECORDS = (defaults.DAILY, defaults.RECENT_DAILY, "china", "cities")
PROVINCES = "aqli"
LEAST_COUNTED = 2 / 3  # of a country's PM2.5; where AQLI counts less, its provinces mislead


@dataclass(frozen=True, eq=False)
class Spread:
    """How a country's exposure is spread among its people, and what follows for their health."""

    pattern: SourceYear  # the grid that says who breathes more and who less
    above: pd.Series  # the share of people above each limit
    health: pd.DataFrame  # as it was, and with the standard met


@dataclass(frozen=True, eq=False)
class Lent:
    """A country's rows from one dataset, and its peers' too where they are drawn beside it."""

    dataset: Dataset
    table: pd.DataFrame
    lines: pd.DataFrame | None = None

    def against_year(self, wanted: int) -> tuple[int, pd.DataFrame]:
        """The country's year that is nearest, and yearly lines as percentages of that year."""
        assert self.lines is not None
        year = min(self.lines.iloc[:, 0].dropna().index, key=lambda year: abs(year - wanted))
        return year, (100 * self.lines / self.lines.loc[year]).dropna(axis="columns", how="all")


@dataclass(frozen=True, eq=False)
class Profile:
    """One country in a ranking of all. A part that cannot be given raises `PmvizError`."""

    ranking: Ranking
    code: str
    peers: tuple[str, ...]
    standard: Standard
    get: Get

    @classmethod
    def of(
        cls, ranking: Ranking, country: str, peers: Iterable[str], standard: Standard, get: Get
    ) -> "Profile":
        """Countries are given by code or name. With no peers, the usual ones are taken."""
        known = countries_of(ranking)
        code = find_country(known, country)
        named = dict.fromkeys(find_country(known, peer) for peer in peers)
        others = tuple(peer for peer in named if peer != code)
        return cls(ranking, code, others or usual_peers(ranking, code), standard, get)

    @property
    def source(self) -> SourceYear:
        return self.ranking.source

    @cached_property
    def beside_peers(self) -> pd.DataFrame:
        """The ranking's rows for the country and its peers."""
        table = self.ranking.table
        return table[table["code"].isin([self.code, *self.peers])]

    @cached_property
    def row(self) -> pd.Series:
        return self._own(self.beside_peers).iloc[0]

    @cached_property
    def names(self) -> dict[str, str]:
        """The country's name and then its peers', by code."""
        return {code: self.ranking.country_names[code] for code in (self.code, *self.peers)}

    @property
    def rank_in_income_group(self) -> tuple[int, int]:
        """Its rank, and how many of its group are ranked."""
        table = self.ranking.table
        ranks = table.loc[table["income_group"] == self.row["income_group"], "rank"].dropna()
        return int((ranks < self.row["rank"]).sum()) + 1, len(ranks)

    def other_sources(self) -> pd.DataFrame:
        """Each comparable source's `rank` for this year, with its level if its data are here."""
        dataset, year = self.source.dataset, self.source.year
        if dataset.name not in agreement.COMPARED:
            raise PmvizError(f"{dataset.title} is not among the sources whose ranks are compared.")
        self._require_rank()
        ranks = self._own(
            agreement.ranges_for(self.get(agreement.Agreement()), self.source, "ranks")
        )
        if ranks.empty:
            raise PmvizError(f"No other comparable source has a value for it in {year}.")
        ranks = ranks[list(agreement.COMPARED)].iloc[0].dropna()
        levels = [self._level_in(catalogue.dataset(name)) for name in ranks.index]
        table = pd.DataFrame({"dataset": ranks.index, "pm25_mean": levels, "rank": list(ranks)})
        return table.sort_values("dataset", key=lambda names: names != dataset.name, kind="stable")

    def _level_in(self, dataset: Dataset) -> float:
        try:
            rows = self._own(self.get(annual_study(dataset, self.source.year)).table("countries"))
        except UnavailableError:
            return np.nan
        return rows.loc[rows["year"] == self.source.year, "pm25_mean"].item()

    @cached_property
    def spread(self) -> Spread:
        """From the source's own grid; for a series, the default grid's pattern at its level."""
        self._require_rank()
        limits, caps = sorted({*WHO_LIMITS, self.standard.annual}), [np.inf, self.standard.annual]
        if self.source.dataset.kind == "grid":
            result = self.get(Exposure(self.source.dataset.name, self.source.year))
            above = self.row[[above_column(limit) for limit in limits]].astype(float)
            burden = self._own(result.table("health")).set_index("cap").loc[caps]
            return Spread(self.source, above.set_axis(limits), burden.drop(columns="code"))
        grid = Exposure()
        result = self.get(grid)
        if not (self._own(result.table("countries"))["coverage"] >= LEAST_COVERAGE).any():
            raise PmvizError(
                f"This needs the pattern within the country, and the grid, {grid.about.title}, "
                "covers under half of its people."
            )
        bins = self._own(result.table("distribution"))
        levels, people = inequality.scaled_to(bins, self.row["pm25_mean"])
        above = pd.Series({limit: people.share_above(levels, limit).item() for limit in limits})
        burden = pd.concat(health.burden(levels, people, cap) for cap in caps).set_axis(caps)
        return Spread(SourceYear(grid.about, grid.about.year(None)), above, burden)

    def trend(self) -> Lent:
        """Slopes by window: the source's own if it has enough years, or else a history's."""
        own = [self.source.dataset.name] if trends.has_trend(self.source.dataset) else []
        return self._first(
            [*own, *defaults.HISTORIES],
            self._trend_in,
            "No source has five years or more for it.",
        )

    def _trend_in(self, dataset: Dataset) -> Lent | None:
        slopes = self._own(self.get(trends.Trends(dataset.name)).table("slopes"))
        if slopes.empty:
            return None
        try:
            rows = self.get(trends.record_study(dataset)).table("countries")
        except UnavailableError:
            return Lent(dataset, slopes)
        return Lent(dataset, slopes, self._lines(rows, "year", "pm25_mean"))

    def season(self) -> Lent:
        """Each month against the year, from the source's own months, ACAG's or measurements."""
        own = [self.source.dataset.name] if seasons.has_seasons(self.source.dataset) else []
        return self._first(
            [*own, *self._by_coverage(seasons.USUAL, seasons.Seasons, "months")],
            self._season_in,
            "pmviz has no twelve months for it that can be trusted, from satellites or "
            "measurements, and takes no season from a model.",
        )

    def _season_in(self, dataset: Dataset) -> Lent | None:
        months = self.get(seasons.Seasons(dataset.name)).table("months")
        if self._own(months).empty:
            return None
        months = seasons.against_the_year(months[months["code"].isin(list(self.names))])
        return Lent(dataset, self._own(months), self._lines(months, "month", "of_annual_mean"))

    def bad_days(self) -> Lent:
        """The share of days above the threshold in each year, from its own days or from sites."""
        own = [self.source.dataset.name] if self.source.dataset.has_days else []
        return self._first(
            [*own, *self._by_coverage(DAILY_RECORDS, Extremes, "countries"), "europe"],
            self._bad_days_in,
            "pmviz has no daily record for it.",
        )

    def _bad_days_in(self, dataset: Dataset) -> Lent | None:
        rows = self._own(self.get(Extremes(dataset.name, DEFAULT_THRESHOLD)).table("countries"))
        rows = rows[(rows.get("sites", 0) > 0) | (rows["coverage"] >= LEAST_COVERAGE)]
        if rows.empty:
            return None
        nearest = rows.iloc[(rows["year"] - self.source.year).abs().argsort(kind="stable")[:5]]
        ratios = {
            "share_of_days": nearest["days_over"]
            / [dataset.periods[y].days for y in nearest["year"]],
            "highest_to_mean": nearest["max_day"] / nearest["pm25_mean"],
        }
        return Lent(dataset, nearest[["year", "coverage"]].assign(**ratios))

    def estimated_days(self) -> Ranking:
        """Its bad days as estimated from the source's own grid, as a ranking of it alone."""
        self._require_rank()
        if not can_estimate(self.source.dataset):
            raise PmvizError(
                "They are estimated from an annual or monthly grid, and "
                f"{self.source.dataset.title} is not one."
            )
        request = RankingRequest(
            self.source, "days_over", selection=Selection(countries=(self.code,))
        )
        return request.answer(self.get)

    def provinces(self) -> tuple[SourceYear, pd.DataFrame]:
        """AQLI's provinces against its own national value, most exposed first."""
        self._require_rank()
        dataset = catalogue.dataset(PROVINCES)
        year = min(dataset.periods, key=lambda year: abs(year - self.source.year))
        result = self.get(Source(PROVINCES))
        national, provinces = (
            self._own(result.table(part)).query(f"year == {year}")
            for part in ("series", "provinces")
        )
        if national.empty or len(provinces) < 2:
            raise PmvizError(f"{dataset.title}, which gives the provinces, does not divide it.")
        if national["pm25"].item() < LEAST_COUNTED * self.row["pm25_mean"]:
            raise PmvizError(
                f"{dataset.title}, which gives the provinces, leaves out dust and sea salt. It "
                f"counts under {LEAST_COUNTED:.0%} of the level here, so its order could mislead."
            )
        names = provinces["name"].where(provinces["name"].map(letters) != "", "an unnamed one")
        table = names.to_frame().assign(of_national=provinces["pm25"] / national["pm25"].item())
        return SourceYear(dataset, year), table.sort_values("of_national", ascending=False)

    def _require_rank(self) -> None:
        if pd.isna(self.row["rank"]):
            raise PmvizError(f"{self.source.dataset.title} covers under half of its people.")

    def _by_coverage(
        self, names: Iterable[str], study: Callable[[str], Study], part: str
    ) -> list[str]:
        """Those that cover half its people, as they are listed; then the rest, fullest first."""
        tables = {name: self.get(study(name)).table(part) for name in names}
        shares = {n: t["coverage"][t["code"] == self.code].max() for n, t in tables.items()}
        enough = pd.Series(shares).dropna().clip(upper=LEAST_COVERAGE)
        return enough.sort_values(ascending=False, kind="stable").index.tolist()

    def _first(self, names: list[str], find: Callable[[Dataset], T | None], reason: str) -> T:
        for name in dict.fromkeys(names):
            try:
                found = find(catalogue.dataset(name))
            except UnavailableError:
                raise
            except PmvizError:  # a regional grid may have nothing to say of whole countries
                continue
            if found is not None:
                return found
        raise PmvizError(reason)

    def _own(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["code"] == self.code]

    def _lines(self, rows: pd.DataFrame, along: str, values: str) -> pd.DataFrame:
        rows = rows[rows["code"].isin(list(self.names))]
        return rows.pivot(index=along, columns="code", values=values).filter(self.names)


def request_for(source: SourceYear) -> RankingRequest:
    """The ranking that a profile draws on."""
    if reason := defaults.shortcoming(source.dataset):
        raise PmvizError(
            f"{source.dataset.name} {reason}, and a profile needs annual means of total PM2.5 "
            f"for whole countries. Choose another source, such as {defaults.GRID}."
        )
    return RankingRequest(source)


def countries_of(ranking: Ranking) -> dict[str, str]:
    """The countries that have a value, and so a profile: names by code."""
    table = ranking.table
    valued = set(table.loc[table["pm25_mean"].notna(), "code"].to_list())
    if not valued:
        raise PmvizError(f"{ranking.dataset.title} has no value for any country. Choose another.")
    return {code: name for code, name in ranking.country_names.items() if code in valued}


def usual_peers(ranking: Ranking, code: str) -> tuple[str, ...]:
    """The most populous countries that share its subregion, or else its region and income group."""
    table = ranking.table
    own = table[table["code"] == code].iloc[0]
    weights = {"subregion": 4, "region": 2, "income_group": 1}
    closeness = sum(weight * (table[name] == own[name]) for name, weight in weights.items())
    others = table[["code", "population"]].assign(closeness=closeness)
    others = others[(table["code"] != code) & table["rank"].notna()]
    return tuple(others.nlargest(PEERS, ["closeness", "population"])["code"])
