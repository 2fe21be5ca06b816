"""People near sites: the populated cells within reach of sites, and their daily values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pmviz.data import grids, inverse_distance
from pmviz.exposure.weights import Weights

REACH_KM = 50
STEP = 0.1
LAT = ((np.arange(1800) + 0.5) * STEP - 90).round(4)
LON = ((np.arange(3600) + 0.5) * STEP - 180).round(4)


@dataclass(frozen=True)
class Neighbourhood:
    cells: pd.DataFrame  # lat and lon
    closeness: sparse.csr_array  # cell × site, 1 / km²
    weights: Weights  # country × cell

    @classmethod
    def around(cls, sites: pd.DataFrame, pieces: pd.DataFrame) -> "Neighbourhood":
        from scipy.spatial import KDTree

        people = Weights.on_grid(pieces, LAT, LON)
        populated = np.flatnonzero(people.per_cell())
        places = pd.DataFrame({"lat": LAT[populated // len(LON)], "lon": LON[populated % len(LON)]})
        chord = 2 * np.sin(REACH_KM / grids.EARTH_RADIUS_KM / 2)
        trees = [
            KDTree(grids.unit_vectors(table), balanced_tree=False) for table in (places, sites)
        ]
        links = trees[0].sparse_distance_matrix(trees[1], chord, output_type="ndarray")
        closeness = inverse_distance.weights(grids.arc_km(links["v"]))
        near, cell = np.unique(links["i"], return_inverse=True)
        return cls(
            places.iloc[near].reset_index(drop=True),
            sparse.csr_array((closeness, (cell, links["j"])), shape=(len(near), len(sites))),
            Weights(people.matrix[:, populated[near]], people.totals),
        )

    def spread(self, days: np.ndarray) -> np.ndarray:
        """Day × site readings to day × cell values, from the sites that report on each day."""
        values = inverse_distance.mean(self.closeness, days.T)
        return values.T.round(8)  # a lone site's 35.5 must come out as 35.5, not a hair above

    def people_near_sites(self) -> np.ndarray:
        return self.weights.per_cell() @ (self.closeness > 0)

    def countries(self) -> pd.Index:
        """For each cell, the country that has most of its people."""
        return self.weights.totals.index[self.weights.matrix.argmax(axis=0)]
