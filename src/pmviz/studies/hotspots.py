"""Where are a country's worst places? Its most polluted settled cells, kept well apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmviz.data import grids
from pmviz.store import Result
from pmviz.studies.sources import Cells, OfYear, People, weights_for

MOST_PLACES = 10
APART_KM = 100  # else the list would be one city's cell and its nine neighbours
LEAST_DENSITY = 50  # people per km²; else it would be empty desert


@dataclass(frozen=True)
class Hotspots(OfYear):
    def needs(self) -> tuple[Cells, People]:
        return Cells(self.dataset, self.year), People(self.about.world)

    def compute(self, cells: Result, people: Result) -> Result:
        grid = cells.grid("grid")
        lat, lon = grid["lat"].to_numpy(), grid["lon"].to_numpy()
        weights = weights_for(grid, people)
        links = weights.matrix.tocoo()
        row, column = np.divmod(links.col, len(lon))
        places = pd.DataFrame(
            {
                "code": weights.totals.index[links.row],
                "lat": lat[row],
                "lon": lon[column],
                "pm25_mean": grid["pm25"].to_numpy()[row, column],
                "population": links.data.round(),
            }
        )
        settled = links.data >= LEAST_DENSITY * grids.cell_areas(lat, lon)[row, 0]
        places = places[settled].dropna().sort_values("pm25_mean", ascending=False, kind="stable")
        kept = [label for _, own in places.groupby("code") for label in worst_apart(own)]
        return Result(places=places[places.index.isin(kept)])


def worst_apart(places: pd.DataFrame) -> list[int]:
    """From rows in order, worst first: the labels of those that no worse one is near."""
    kept: list[int] = []
    while len(places) and len(kept) < MOST_PLACES:
        kept.append(places.index[0])
        lat, lon = places["lat"].to_numpy(), places["lon"].to_numpy()
        places = places[grids.great_circle_km(lat[0], lon[0], lat, lon) >= APART_KM]
    return kept


def among(hotspots: Result, countries: pd.DataFrame) -> pd.DataFrame:
    """The worst places of these countries together, with their `rank` and country's `name`."""
    table = hotspots.table("places").merge(countries[["code", "name"]]).head(MOST_PLACES)
    table = table.assign(rank=np.arange(1, len(table) + 1))
    return table[["rank", "code", "name", "pm25_mean", "lat", "lon", "population"]]
