"""The calls that a notebook starts with. The command line and the pages use the same ones."""

from collections.abc import Sequence

import pandas as pd
import xarray as xr

from pmviz.data import catalogue
from pmviz.errors import PmvizError
from pmviz.exposure import rankings
from pmviz.modelling.learners import Boosting
from pmviz.studies.base import run
from pmviz.studies.explanations import Explanations
from pmviz.studies.exposure import Exposure
from pmviz.studies.loco import Loco
from pmviz.studies.sources import Source

__all__ = ["Boosting", "Explanations", "Loco", "PmvizError", "load", "rank", "run"]


def load(dataset: str) -> xr.Dataset:
    """A dataset in pmviz's conventions, with its source and terms as attributes."""
    about = catalogue.dataset(dataset)
    credit = {"source": about.source, "references": about.citation, "license": about.terms}
    return run(Source(about.name)).grid("grid").assign_attrs(credit)


def rank(
    dataset: str = "acag-2021",
    year: int | None = None,
    *,
    by: str = "pm25_mean",
    level: str = "country",
    income: str | Sequence[str] = (),
    region: str | Sequence[str] = (),
    least_population: int = 0,
    latest_income: bool = False,
) -> pd.DataFrame:
    """Places by exposure, most exposed first: the Countries page's table."""
    dataset = catalogue.dataset(dataset).name
    countries = run(Exposure(dataset)).table("countries")
    years = sorted(countries["year"].unique())
    if year is not None and year not in years:
        raise PmvizError(f"{dataset} has no data for {year}. It covers {years[0]}.")
    selection = rankings.Selection(_many(income), _many(region), least_population, latest_income)
    return rankings.ranking(countries, selection, by, level)


def _many(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
