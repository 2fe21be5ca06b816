"""The calls that a notebook starts with. The command line and the pages use the same studies."""

from collections.abc import Sequence

import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.errors import PackUnavailableError, PmvizError, one_of
from pmviz.exposure import rankings
from pmviz.exposure.indices import DEFAULT_THRESHOLD, INDICES
from pmviz.modelling.learners import Boosting
from pmviz.studies import agreement
from pmviz.studies import rankings as sources
from pmviz.studies.base import run
from pmviz.studies.explanations import Explanations
from pmviz.studies.exposure import Exposure
from pmviz.studies.extremes import Extremes
from pmviz.studies.loco import Loco
from pmviz.studies.seasons import Seasons
from pmviz.studies.sources import Source, grid_source
from pmviz.studies.trends import Trends

__all__ = [
    "Boosting",
    "Explanations",
    "Exposure",
    "Extremes",
    "Loco",
    "PmvizError",
    "Seasons",
    "Trends",
    "load",
    "rank",
    "run",
]


def load(dataset: str, year: int | None = None) -> xr.Dataset | pd.DataFrame:
    """A year of a grid, or a table of sites or series. `attrs` holds its source and terms."""
    about = catalogue.dataset(dataset)
    if about.kind == "grid":
        data = run(grid_source(about, about.year(year))).grid("grid")
    elif about.kind == "series":
        data = run(Source(about.name)).table("series")
        data = data if year is None else data[data["year"] == about.year(year)]
    else:
        source = run(Source(about.name))
        data = source.table("sites").merge(source.table("readings"), on="site")
        data = data if year is None else data[data["time"].dt.year == year]
    data.attrs = {"source": about.source, "references": about.citation, "license": about.terms}
    return data


def rank(
    dataset: str | None = None,
    year: int | None = None,
    *,
    by: str = "pm25_mean",
    level: str = "country",
    income: str | Sequence[str] = (),
    region: str | Sequence[str] = (),
    least_population: int = 0,
    latest_income: bool = False,
    threshold: float | None = None,
) -> pd.DataFrame:
    """Places by exposure, most exposed first: the table of the Countries or Extremes page."""
    level = one_of(level, rankings.LEVELS, "level")
    wants_days = by in INDICES[1:] or level == "site" or threshold is not None
    about = catalogue.dataset(dataset) if dataset else default_dataset(by, wants_days)
    year = about.year(year)
    if level == "site" and about.kind != "sites":
        raise PmvizError(f"{about.name} has no sites to rank. Try --dataset {sources.MEASURED}.")
    if wants_days or (about.has_days and "above" not in by):
        study = sources.daily_study(
            about, year, DEFAULT_THRESHOLD if threshold is None else threshold
        )
    elif about.kind == "sites":
        raise PmvizError(f"{about.name} can be ranked by {', '.join(INDICES)}, but not by {by}.")
    else:
        study = sources.annual_study(about, year)
    places = sources.places_in(run(study), year, "sites" if level == "site" else "countries")
    selection = rankings.Selection(_many(income), _many(region), least_population, latest_income)
    table = rankings.ranking(places, selection, by, level)
    if level == "country" and by == "pm25_mean" and sources.is_compared(about):
        return agreement.with_ranges(table, run(agreement.Agreement()))
    return table


def default_dataset(by: str = "pm25_mean", wants_days: bool = False) -> Dataset:
    """The provider's latest year if its pack can be had, and else the shipped grid."""
    if wants_days or "above" in by:
        return catalogue.dataset(sources.MEASURED if wants_days else sources.OWN_GRID)
    latest = catalogue.dataset(sources.LATEST)
    try:
        run(sources.annual_study(latest, None))
    except PackUnavailableError:
        progress.report(f"The history pack cannot be had, so {sources.OWN_GRID} is used")
        return catalogue.dataset(sources.OWN_GRID)
    return latest


def _many(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
