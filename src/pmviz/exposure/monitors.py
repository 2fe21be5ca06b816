"""People near monitors: the populated cells within reach of sites, and their daily values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pmviz.data import grids
from pmviz.exposure.weights import Weights

REACH_KM = 50
STEP = 0.1
LAT = ((np.arange(1800) + 0.5) * STEP - 90).round(4)
LON = ((np.arange(3600) + 0.5) * STEP - 180).round(4)
_NEAREST_KM = 0.1  # a site at a cell's very centre must not divide by zero


@dataclass(frozen=True)
class Neighbourhood:
    cells: pd.DataFrame  # lat and lon
    closeness: sparse.csr_array  # cell × site, 1 / km²
    weights: Weights  # country × cell

    @classmethod
    def around(cls, sites: pd.DataFrame, pieces: pd.DataFrame) -> "Neighbourhood":
        people = Weights.on_grid(pieces, LAT, LON)
        populated = people.per_cell().reshape(len(LAT), len(LON)) > 0
        links = []
        for position, (lat, lon) in enumerate(sites[["lat", "lon"]].to_numpy()):
            rows = np.flatnonzero(np.abs(LAT - lat) < REACH_KM / 100)
            km = grids.great_circle_km(lat, lon, LAT[rows, None], LON)
            row, column = np.nonzero((km <= REACH_KM) & populated[rows])
            link = {"cell": rows[row] * len(LON) + column, "site": position, "km": km[row, column]}
            links.append(pd.DataFrame(link))
        table = pd.concat(links)
        cells, cell = np.unique(table["cell"], return_inverse=True)
        closeness = table["km"].clip(lower=_NEAREST_KM) ** -2
        return cls(
            pd.DataFrame({"lat": LAT[cells // len(LON)], "lon": LON[cells % len(LON)]}),
            sparse.csr_array((closeness, (cell, table["site"])), shape=(len(cells), len(sites))),
            Weights(people.matrix[:, cells], people.totals),
        )

    def spread(self, days: np.ndarray) -> np.ndarray:
        """Day × site readings to day × cell values, from the sites that report on each day."""
        reporting = ~np.isnan(days.T)
        with np.errstate(invalid="ignore"):
            values = self.closeness @ np.where(reporting, days.T, 0) / (self.closeness @ reporting)
        return values.T.round(8)  # a lone site's 35.5 must come out as 35.5, not a hair above

    def people_near_sites(self) -> np.ndarray:
        return self.weights.per_cell() @ (self.closeness > 0)
