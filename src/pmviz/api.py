"""The calls that a notebook starts with. The command line and the pages use the same studies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data import catalogue, library
from pmviz.data.catalogue import Dataset
from pmviz.data.intake import drafts
from pmviz.data.intake.options import Options
from pmviz.errors import PackUnavailableError, PmvizError, one_of
from pmviz.exposure import rankings
from pmviz.exposure.indices import DEFAULT_THRESHOLD, INDICES
from pmviz.modelling.learners import Boosting
from pmviz.studies import agreement
from pmviz.studies import rankings as sources
from pmviz.studies.base import Study, run
from pmviz.studies.explanations import Explanations
from pmviz.studies.exposure import Exposure
from pmviz.studies.extremes import Extremes, SiteMeans
from pmviz.studies.loco import Loco
from pmviz.studies.regions import OwnRanking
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
    "import_files",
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
    regions: str | Path | None = None,
    population: str | None = None,
) -> pd.DataFrame:
    """Places by exposure, most exposed first: the table of the Countries or Extremes page.

    `regions` is a file of polygons or the name of imported ones; `population` is an imported grid.
    """
    own = regions or population
    dataset = dataset or (sources.OWN_GRID if own else None)
    level = one_of(level, rankings.LEVELS, "level")
    wants_days = by in INDICES[1:] or level == "site" or threshold is not None
    about = catalogue.dataset(dataset) if dataset else default_dataset(by, wants_days)
    year = about.year(year)
    if level == "site" and about.kind != "sites":
        raise PmvizError(f"{about.name} has no sites to rank. Try --dataset {sources.MEASURED}.")
    study: Study
    if own:
        limit = DEFAULT_THRESHOLD if threshold is None else threshold
        if wants_days:
            Extremes(about.name, limit)  # refuses a dataset without days, or a wild threshold
        study = OwnRanking(about.name, year, _imported_regions(regions), population or "", limit)
    elif about.kind == "sites" and not about.has_days and by == "pm25_mean" and threshold is None:
        study = SiteMeans(about.name)
    elif wants_days or (about.has_days and "above" not in by):
        study = sources.daily_study(
            about, year, DEFAULT_THRESHOLD if threshold is None else threshold
        )
    elif about.kind == "sites":
        Extremes(about.name)  # refuses sites without days
        raise PmvizError(f"{about.name} can be ranked by {', '.join(INDICES)}, but not by {by}.")
    else:
        study = sources.annual_study(about, year)
    places = sources.places_in(run(study), year, "sites" if level == "site" else "countries")
    selection = rankings.Selection(_many(income), _many(region), least_population, latest_income)
    table = rankings.ranking(places, selection, by, level)
    if level == "country" and by == "pm25_mean" and sources.is_compared(about) and not own:
        return agreement.with_ranges(table, run(agreement.Agreement()))
    return table


def _imported_regions(regions: str | Path | None) -> str:
    """A file is imported under a name made from its content, so it is worked through once."""
    if not regions or not (Path(regions).suffix or Path(regions).is_file()):
        return str(regions or "")
    with library.drafting() as draft:
        manifest = drafts.prepare([Path(regions)], Options(), draft)
        if manifest["kind"] != "regions":
            raise PmvizError(f"{Path(regions).name} holds {manifest['kind']}, not regions.")
        name = f"regions-{manifest['parts']['regions']['file'][:8]}"
        drafts.confirm(draft, name)
    return name


def import_files(
    paths: Sequence[str | Path], name: str, *, replace: bool = False, **options: Any
) -> dict[str, list[str]]:
    """Store files as a dataset, and return what was `understood` and `dropped`."""
    with library.drafting() as draft:
        manifest = drafts.prepare([Path(path) for path in paths], Options(**options), draft, name)
        drafts.confirm(draft, name, replace_all=replace)
    return manifest["report"]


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
