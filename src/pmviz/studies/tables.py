"""The modelling table: PM2.5 beside its predictors and its climate zones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pmviz import progress
from pmviz.data import catalogue, grids
from pmviz.data.catalogue import Pack
from pmviz.data.readers import earth
from pmviz.exposure.weights import Weights
from pmviz.modelling import predictors
from pmviz.store import ClassMap, Result
from pmviz.studies.base import Study
from pmviz.studies.sources import Cells, People
from pmviz.vocabulary import zones

TABLE_DEGREES = 0.5


@dataclass(frozen=True)
class ModelTable(Study):
    """Cells of a grid about 0.5° apart, with climate normals and surface features."""

    prepares_data = True
    dataset: str

    def needs(self) -> tuple[Cells, People, Pack]:
        return Cells(self.dataset), People(), catalogue.pack("core")

    def compute(self, cells: Result, people: Result, core: Path) -> Result:
        progress.report("Joining the predictors")
        grid = cells.grid("grid")[["pm25", "koppen"]]
        stride = max(1, round(TABLE_DEGREES / float(grid["lon"][1] - grid["lon"][0])))
        middles = slice(stride // 2, None, stride)
        grid = grid.isel(lat=middles, lon=middles)
        lat, lon = grid["lat"].to_numpy(), grid["lon"].to_numpy()

        counts = earth.people(core)
        axes = counts["lat"].to_numpy(), counts["lon"].to_numpy()
        land = Weights.on_grid(people.table("pieces"), *axes, "land").per_cell()
        fields = predictors.climate(earth.normals(core)) | {"elevation": earth.elevation(core)}
        fields |= predictors.surface(counts, counts.copy(data=land.reshape(counts.shape)))
        grid = grid.assign({name: grids.interpolate(f, lat, lon) for name, f in fields.items()})

        rows = grid.to_dataframe(["lat", "lon"]).dropna(subset="pm25").reset_index()
        rows["latitude"] = pd.Categorical.from_codes(
            zones.latitude_band(rows["lat"]), zones.ZONES["latitude"]
        )
        rows["koppen"] = pd.Categorical.from_codes(rows["koppen"], zones.ZONES["koppen"])
        return Result(
            rows=rows, facts={"bounds": grids.bounds(grid), "shape": [len(lat), len(lon)]}
        )


def draw(
    table: Result, rows: pd.DataFrame, values: pd.Series, edges: tuple[float, ...]
) -> ClassMap:
    """Put a value for each row back on the table's grid, in colour classes."""
    west, south, east, north = bounds = tuple(table.facts["bounds"])
    height, width = table.facts["shape"]
    row = ((rows["lat"] - south) / (north - south) * height).astype(int)
    column = ((rows["lon"] - west) / (east - west) * width).astype(int)
    field = np.full((height, width), np.nan)
    field[row, column] = values
    return ClassMap.of(field, bounds, edges)
