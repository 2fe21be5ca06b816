"""The grid behind each kind of map, by name, with what must travel with it."""

import xarray as xr

from pmviz.data import catalogue, grids
from pmviz.data.provenance import Provenance
from pmviz.errors import PmvizError, one_of
from pmviz.exposure import monitors
from pmviz.exposure.indices import INDICES
from pmviz.studies import methods, rankings
from pmviz.studies.base import run
from pmviz.studies.seasons import Months, Seasons
from pmviz.studies.sources import Cells
from pmviz.studies.trends import CellTrends


def field(
    dataset: str, year: int | None, name: str, threshold: float
) -> tuple[xr.DataArray, Provenance]:
    about, name = catalogue.dataset(dataset), one_of(name, [*INDICES, "months", "slope"], "index")
    year = about.year(year)
    if about.kind == "series" or (about.kind == "sites" and name not in INDICES):
        raise PmvizError(f"{about.name} has no grid of {name}. `pmviz rank` exports its places.")
    if name == "slope":
        return run(CellTrends(about.name, "whole")).grid("grid")["slope"], methods.trends(about)
    if name == "months":
        provenance = methods.seasons(Seasons(about.name).about).over(about.periods[year].label)
        return run(Months(about.name, year)).grid("grid")["pm25"], provenance
    if name == "pm25_mean" and about.kind == "grid":
        return run(Cells(about.name, year)).grid("grid")["pm25"], methods.grid(about, year)
    result = run(rankings.daily_study(about, year, threshold))
    provenance = methods.ranking(rankings.places_in(result, year))
    if about.kind == "grid":
        return result.grid("grid")[name], provenance
    cells = rankings.places_in(result, year, "cells")[["lat", "lon", name]]
    return grids.from_cells(cells, monitors.STEP)[name], provenance
