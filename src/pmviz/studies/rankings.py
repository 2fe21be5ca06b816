"""Which study holds a dataset's figures by place, and the ranking that follows from it."""

import pandas as pd

from pmviz.data.catalogue import EARTH, Dataset
from pmviz.errors import PmvizError
from pmviz.exposure.indices import DEFAULT_THRESHOLD
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.exposure import Exposure, Published
from pmviz.studies.extremes import Extremes, GridIndices
from pmviz.studies.trends import CountrySeries

LATEST, OWN_GRID, MEASURED = "acag-history", "acag-2021", "cities"


def annual_study(about: Dataset, year: int | None) -> Study:
    """Annual means that describe whole countries."""
    return Published(about.name) if about.kind == "series" else Exposure(about.name, year)


def daily_study(about: Dataset, year: int | None, threshold: float = DEFAULT_THRESHOLD) -> Study:
    every_year = Extremes(about.name, threshold)  # which refuses a dataset without days
    return every_year if about.kind == "sites" else GridIndices(about.name, year, threshold)


def places_in(result: Result, year: int, part: str = "countries") -> pd.DataFrame:
    table = result.table(part)
    table = table[table["year"] == year]
    if table.empty:
        raise PmvizError(f"No place has data for three quarters of {year}. Choose another year.")
    return table


def is_compared(about: Dataset) -> bool:
    """Whether the range of ranks between sources says anything about this dataset's ranking."""
    return (
        about.world == EARTH
        and about.kind != "sites"
        and about.total_mass
        and not about.is_imported
    )


def record_study(about: Dataset) -> Study:
    """Every country's value in every year."""
    return Published(about.name) if about.kind == "series" else CountrySeries(about.name)
