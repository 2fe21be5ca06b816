"""From what a user asks to rank, to the study that holds the figures, to the ranking."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from pmviz.data import catalogue, defaults
from pmviz.data.catalogue import Dataset
from pmviz.data.defaults import SourceYear
from pmviz.engine.store import Result
from pmviz.engine.study import Get, Study
from pmviz.errors import NothingMatchesError, PmvizError, one_of
from pmviz.exposure import inequality
from pmviz.exposure.rankings import Ranking
from pmviz.exposure.selection import Selection, country_names
from pmviz.studies.exposure import agreement, zones
from pmviz.studies.exposure.annual import Exposure, annual_study
from pmviz.studies.exposure.estimates import EstimateErrors, Estimates, measured_error
from pmviz.studies.exposure.extremes import Extremes, GridIndices, SiteMeans
from pmviz.studies.exposure.regions import OwnRanking
from pmviz.vocabulary import metrics
from pmviz.vocabulary.metrics import DEFAULT_THRESHOLD
from pmviz.vocabulary.places import COUNTRY, LEVELS, OWN_REGION, SITE, PlaceKind
from pmviz.vocabulary.standards import ANNUAL_LIMITS, Standard, above_column


@dataclass(frozen=True)
class RankingRequest:
    """All the settings of a ranking. Pages, commands and notebooks each make one of these.

    A `threshold` asks for the daily metrics, which a grid of means estimates. See `Ranking` for
    the other fields.
    """

    source: SourceYear
    by: str = "pm25_mean"
    level: str = "country"
    selection: Selection = field(default_factory=Selection)
    top: int = 0
    threshold: float | None = None
    standard: Standard | None = None
    regions: str = ""
    population: str = ""

    def __post_init__(self) -> None:
        dataset = self.source.dataset
        object.__setattr__(self, "level", one_of(self.level, LEVELS, "level"))
        object.__setattr__(self, "by", metric_name(self.by))
        needs = metrics.named(self.by).needs
        if self.top < 0:
            raise PmvizError(f"Cannot list the top {self.top}. Give 0 for all, or more.")
        if self.level == SITE.name and dataset.kind != "sites":
            raise PmvizError(
                f"{dataset.name} has no sites to rank. Try --dataset {defaults.DAILY}."
            )
        if (needs == "cells" or self.selection.zones) and dataset.kind != "grid":
            what = "Climate zones need" if self.selection.zones else f"{self.by} needs"
            raise PmvizError(f"{what} a grid, and {dataset.name} is not one. Try {defaults.GRID}.")
        if self.threshold is None and (
            needs == "days" or (dataset.kind == "sites" and dataset.has_days)
        ):
            object.__setattr__(self, "threshold", DEFAULT_THRESHOLD)
        if self.threshold is not None:
            # This refuses a wild threshold, and a dataset with neither days nor a grid of means.
            daily_study(dataset, self.source.year, self.threshold)
        if needs == "days" and self.by != "days_over" and not dataset.has_days:
            raise PmvizError(
                f"{dataset.name} has no daily values, and only days_over can be estimated from a "
                f"mean. For {self.by}, try {defaults.DAILY}."
            )
        if self.selection.zones and (self.threshold is not None or self.is_own):
            raise PmvizError("Climate zones apply to countries' annual figures only.")

    @property
    def is_own(self) -> bool:
        return bool(self.regions or self.population)

    @property
    def places(self) -> PlaceKind:
        return OWN_REGION if self.regions else SITE if self.level == SITE.name else COUNTRY

    @cached_property
    def study(self) -> Study:
        """The study that holds the figures."""
        dataset, year = self.source.dataset, self.source.year
        if self.is_own:
            return OwnRanking(dataset.name, year, self.regions, self.population, self.threshold)
        if self.threshold is not None and metrics.named(self.by).needs != "cells":
            return daily_study(dataset, year, self.threshold)
        return SiteMeans(dataset.name) if dataset.kind == "sites" else annual_study(dataset, year)

    def answer(self, get: Get) -> Ranking:
        """The ranking, from the results that `get` gives."""
        study, level, threshold = self.study, LEVELS[self.level], self._threshold_of_figures
        result = get(study)
        figures = self._of_year(result, "sites" if self.places is SITE else "countries")
        if figures.empty:
            raise NothingMatchesError(
                f"No place has data for three quarters of {self.source.period} in "
                f"{self.source.dataset.name}. Choose another year."
            )
        selection = self.selection.spelled_as_in(figures, self.places)
        names = country_names(figures, self.places)
        if selection.zones:
            parts = get(zones.ZoneExposure(self.source.dataset.name, self.source.year))
            figures = zones.within(parts, figures, selection)
        by, error = metrics.named(self.by, self.threshold), None
        if threshold is not None and not self.source.dataset.has_days:
            error = measured_error(get(EstimateErrors()), self.source.dataset, threshold)
        has_unreached = "unreached" in result and self.places is COUNTRY
        return Ranking(
            figures,
            self.source,
            self.places,
            level if level.grouped_by else self.places,
            selection,
            by.estimated() if error and by.needs == "days" else by,
            self.top,
            threshold=threshold,
            standard=self.standard,
            regions=self.regions,
            people=study.people.label if isinstance(study, OwnRanking) else "",
            names=names,
            ranges=self._ranges(get),
            unreached=self._of_year(result, "unreached") if has_unreached else None,
            estimate=error,
        )

    @property
    def _threshold_of_figures(self) -> float | None:
        study = self.study
        if isinstance(study, Extremes | GridIndices | Estimates | OwnRanking):
            return study.threshold
        return None

    def _of_year(self, result: Result, part: str) -> pd.DataFrame:
        table = result.table(part)
        return table[table["year"] == self.source.year]

    def _ranges(self, get: Get) -> pd.DataFrame | None:
        usual = self.by == metrics.MEAN.name and not (self.is_own or self.selection.zones)
        if not usual or self.source.dataset.name not in agreement.COMPARED:
            return None
        return agreement.ranges_for(get(agreement.Agreement()), self.source)

    def over_the_years(self, get: Get) -> pd.DataFrame:
        """The table that these settings give in each year of the dataset that has one."""
        dataset, now, tables = self.source.dataset, self.answer(get), []
        if self.threshold is not None and dataset.has_days and not self.is_own:
            get(Extremes(dataset.name, self.threshold))  # one job for all the years
        for year in dataset.periods:
            request = replace(self, source=SourceYear(dataset, year))
            with suppress(NothingMatchesError):
                everyone = replace(request, selection=Selection()).answer(get)
                tables.append(replace(everyone, selection=now.selection, names=now.names).table)
        return pd.concat(tables, ignore_index=True)


def people_by_level(ranking: Ranking, get: Get) -> pd.DataFrame:
    """How a grid's exposure is spread among the selected people of each income group."""
    if ranking.dataset.kind != "grid":
        raise PmvizError(
            f"{ranking.dataset.title} has one value for each place, so it cannot show how exposure "
            f"is spread among people. Choose a grid, such as {defaults.GRID}."
        )
    bins = get(Exposure(ranking.dataset.name, ranking.source.year)).table("distribution")
    groups = inequality.by_income(bins, ranking.members)
    if groups.empty:
        raise PmvizError(f"{ranking.dataset.title} has no value for these places.")
    return groups


def metric_name(text: str) -> str:
    """The metric that a user means, among those that a ranking can have."""
    declared = [
        name for name, metric in metrics.METRICS.items() if metric.needs != "years" and metric.ranks
    ]
    shares = [above_column(limit, of) for of in ("people", "land") for limit in ANNUAL_LIMITS]
    return one_of(text, [*declared, *shares], "metric")


def daily_study(about: Dataset, year: int | None, threshold: float) -> Study:
    """The study that holds a year's daily metrics: counted, or else estimated."""
    if not about.has_days:
        return Estimates(about.name, year, threshold)
    every_year = Extremes(about.name, threshold)
    return every_year if about.kind == "sites" else GridIndices(about.name, year, threshold)


def usual_source(year: int | None, needs: str) -> SourceYear:
    """The source of a question that names none: the default, if it has what is needed.

    `needs` is "means", "cells", "days" or "sites".
    """
    default = defaults.source()
    if needs == "means":
        return defaults.for_year(default, year)
    able = {"cells": default.kind == "grid", "days": default.has_days, "sites": False}[needs]
    fallback = defaults.GRID if needs == "cells" else defaults.DAILY
    other = default if able else catalogue.dataset(fallback)
    if needs == "cells" and year not in (None, *other.periods):
        raise PmvizError(
            f"This needs a grid, and {other.name} has no {year}. The other years have only "
            "country means; `pmviz fetch acag` gets their grids."
        )
    if not able and needs != "cells" and year not in (None, *other.periods):
        recent = catalogue.dataset(defaults.RECENT_DAILY)
        return SourceYear(recent, recent.year(year), instead_of=other)
    return SourceYear(other, other.year(year), default if needs == "cells" and not able else None)
