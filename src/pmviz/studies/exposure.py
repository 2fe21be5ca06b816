"""Who breathes how much: figures by country and by climate zone, and the maps behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data import grids
from pmviz.exposure import health, inequality, places
from pmviz.exposure.weights import Weights
from pmviz.store import ClassMap, Result
from pmviz.studies.sources import Cells, Countries, OfDataset, OfYear, People, Source, weights_for
from pmviz.vocabulary import zones
from pmviz.vocabulary.standards import ANNUAL_LIMITS, CONCENTRATION_EDGES, above_column

DENSITY_EDGES = (1, 10, 50, 200, 1000)  # people per km²


@dataclass(frozen=True)
class Exposure(OfYear):
    """Population-weighted exposure to a year of a grid."""

    def needs(self) -> tuple[Cells, People, Countries]:
        return Cells(self.dataset, self.year), People(self.about.world), Countries(self.about.world)

    def compute(self, cells: Result, people: Result, reference: Result) -> Result:
        progress.report(f"Weighting {self.year} by population")
        grid = cells.grid("grid")
        pm25, bounds = grid["pm25"].to_numpy(), grids.bounds(grid)
        weights = weights_for(grid, people)
        figures = country_figures(pm25, weights, weights_for(grid, people, "land"))
        countries = places.describe(
            figures.assign(year=self.year), self.about, reference, weights.totals
        )
        areas = grids.cell_areas(grid["lat"].to_numpy(), grid["lon"].to_numpy())
        density = grid["people"].where(grid["land"] > 0) / areas
        on_land = grid["pm25"].where(grid["land"] > 0).to_numpy()
        burdens = {cap: health.burden(pm25, weights, cap) for cap in (np.inf, *ANNUAL_LIMITS)}
        return Result(
            countries=countries,
            zones=zone_figures(grid, _official_people(weights, countries)),
            distribution=inequality.distribution(pm25, weights),
            health=pd.concat(burdens, names=["cap", "code"]).dropna().reset_index(),
            concentration=ClassMap.of(
                on_land, bounds, sorted({*CONCENTRATION_EDGES, *ANNUAL_LIMITS})
            ),
            people=ClassMap.of(density.to_numpy(), bounds, DENSITY_EDGES),
        )


@dataclass(frozen=True)
class Published(OfDataset):
    """A provider's own country series, with names, groups and populations."""

    prepares_data = True

    def needs(self) -> tuple[Source, Countries, Exposure]:
        return Source(self.dataset), Countries(), Exposure()

    def compute(self, source: Result, reference: Result, grid: Result) -> Result:
        figures = source.table("series").rename(columns={"pm25": "pm25_mean"}).assign(coverage=1.0)
        # Places with no population of their own, such as Réunion, are counted in their state.
        people = grid.table("countries").set_index("code")["population"]
        return Result(countries=places.describe(figures, self.about, reference, people))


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
