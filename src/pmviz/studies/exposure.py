"""Who breathes how much: figures by country and by climate zone, and the maps behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data import grids
from pmviz.exposure import places
from pmviz.exposure.weights import Weights
from pmviz.store import ClassMap, Result
from pmviz.studies.base import Study
from pmviz.studies.sources import Cells, Countries, People
from pmviz.vocabulary import zones
from pmviz.vocabulary.standards import ANNUAL_LIMITS, CONCENTRATION_EDGES, above_column

DENSITY_EDGES = (1, 10, 50, 200, 1000)  # people per km²


@dataclass(frozen=True)
class Exposure(Study):
    """Population-weighted exposure to an annual grid."""

    dataset: str = "acag-2021"

    def needs(self) -> tuple[Cells, People, Countries]:
        return Cells(self.dataset), People(), Countries()

    def compute(self, cells: Result, people: Result, reference: Result) -> Result:
        progress.report("Weighting by population")
        grid = cells.grid("grid").isel(time=0)
        pm25, bounds = grid["pm25"].to_numpy(), grids.bounds(grid)
        lat, lon = grid["lat"].to_numpy(), grid["lon"].to_numpy()
        weights = Weights.on_grid(people.table("pieces"), lat, lon)
        land = Weights.on_grid(people.table("pieces"), lat, lon, "land")
        figures = country_figures(pm25, weights, land).assign(year=int(grid["time"].dt.year))
        countries = places.describe(figures, reference, weights.totals)
        density = grid["people"].where(grid["land"] > 0) / grids.cell_areas(lat, lon)
        return Result(
            countries=countries.assign(dataset=self.dataset),
            zones=zone_figures(grid, _official_people(weights, countries)),
            concentration=ClassMap.of(pm25, bounds, sorted({*CONCENTRATION_EDGES, *ANNUAL_LIMITS})),
            people=ClassMap.of(density.to_numpy(), bounds, DENSITY_EDGES),
            facts={"placed_share": people.facts["placed_people"] / people.facts["grid_people"]},
        )


def country_figures(pm25: np.ndarray, people: Weights, land: Weights) -> pd.DataFrame:
    figures = {"coverage": people.coverage(pm25).fillna(0), "pm25_mean": people.mean(pm25)}
    for name, weights in {"people": people, "land": land}.items():
        for limit in ANNUAL_LIMITS:
            figures[above_column(limit, name)] = weights.share_above(pm25, limit)
    return pd.DataFrame(figures).rename_axis("code").reset_index()


def _official_people(weights: Weights, countries: pd.DataFrame) -> np.ndarray:
    """People by cell, scaled to each country's total so that zones add up to the world."""
    official = countries.set_index("code")["population"].reindex(weights.totals.index)
    return (official / weights.totals.where(weights.totals > 0)).fillna(
        0
    ).to_numpy() @ weights.matrix


def zone_figures(grid: xr.Dataset, people: np.ndarray) -> pd.DataFrame:
    """People with data, their mean and their share above each limit, by zone of each scheme."""
    pm25, land = grid["pm25"].to_numpy().ravel(), grid["land"].to_numpy().ravel()
    rows = []
    for scheme, names in zones.ZONES.items():
        positions = zone_of_cells(grid, scheme).ravel()
        for position, zone in enumerate(names):
            inside = (positions == position) & np.isfinite(pm25)
            values, weights = pm25[inside].astype(float), people[inside]
            if weights.sum() > 0:
                rows.append(
                    {"scheme": scheme, "zone": zone, "population": round(weights.sum())}
                    | {"pm25_mean": np.average(values, weights=weights)}
                    | {"land_mean": np.average(values, weights=land[inside])}
                    | {
                        above_column(x): np.average(values > x, weights=weights)
                        for x in ANNUAL_LIMITS
                    }
                )
    return pd.DataFrame(rows)


def zone_of_cells(grid: xr.Dataset, scheme: str) -> np.ndarray:
    if scheme == "koppen":
        return grid["koppen"].to_numpy()
    return np.broadcast_to(zones.latitude_band(grid["lat"])[:, None], grid["koppen"].shape)
