"""Ordinary kriging of a long record, with one spherical variogram for all of it.

Weights then depend only on which sites report, so each pattern of gaps is solved once.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data import grids
from pmviz.modelling.neighbours import distances


def _spherical(km: np.ndarray, nugget: float, sill: float, range_km: float) -> np.ndarray:
    ratio = np.minimum(km / range_km, 1)
    return np.where(km > 0, nugget + sill * (1.5 * ratio - 0.5 * ratio**3), 0)


@dataclass(frozen=True)
class Kriging:
    sites: pd.DataFrame
    variogram: tuple[float, float, float]  # nugget, partial sill, range in km

    @classmethod
    def fitted(cls, sites: pd.DataFrame, values: np.ndarray) -> "Kriging":
        """To a time × site array, which must hold nothing that is to be predicted."""
        from scipy.optimize import curve_fit

        sample, km = values[:: max(1, len(values) // 200)], distances(sites, sites)
        squares = (sample[:, :, None] - sample[:, None, :]) ** 2
        with np.errstate(invalid="ignore"):
            half = np.nansum(squares, axis=0) / np.isfinite(squares).sum(axis=0) / 2
        pairs = (km > 0) & np.isfinite(half)
        guess = (0.1, 1, km.max() + 1)
        if not pairs.any():  # one place, whose value any variogram spreads evenly
            return cls(sites, guess)
        gamma = half[pairs] / (half[pairs].max() or 1)
        limits = ([1e-3, 1e-3, 1], [1, 4, 4 * km.max() + 2])
        variogram, _ = curve_fit(_spherical, km[pairs], gamma, guess, bounds=limits)
        return cls(sites, tuple(variogram))

    def __call__(self, values: np.ndarray, places: pd.DataFrame) -> np.ndarray:
        """Time × site values at the places; NaN at a time when no site reports."""
        between = _spherical(distances(self.sites, self.sites), *self.variogram)
        towards = _spherical(distances(self.sites, places), *self.variogram)
        patterns, pattern = np.unique(np.isfinite(values), axis=0, return_inverse=True)
        found = np.full((len(values), len(places)), np.nan, "float32")
        for number, times in pd.Series(pattern).groupby(pattern).indices.items():
            if (used := patterns[number]).any():
                system = np.pad(between[np.ix_(used, used)], (0, 1), constant_values=1)
                system[-1, -1] = 0
                wanted = np.pad(towards[used], ((0, 1), (0, 0)), constant_values=1)
                weights = np.linalg.lstsq(system, wanted)[0]
                found[times] = values[times][:, used] @ weights[:-1]
        return found


def maps(sites: pd.DataFrame, values: pd.DataFrame, reach_km: float = 50) -> xr.DataArray:
    """Each row of a time × site table as a map, blank where no site is within reach."""
    step = round(max(np.ptp(sites["lat"]), np.ptp(sites["lon"]), 0.5) / 50, 3)
    lat, lon = (
        np.arange(sites[axis].min() - 8 * step, sites[axis].max() + 8 * step, step).round(4)
        for axis in ("lat", "lon")
    )
    cells = grids.to_cells(lat, lon)
    within = grids.nearest_km(cells, sites) <= reach_km
    reporting = values.notna().any().to_numpy()
    known = values.to_numpy()[:, reporting]
    fields = np.full((len(values), len(cells)), np.nan, "float32")
    fields[:, within] = Kriging.fitted(sites[reporting], known)(known, cells[within]).clip(min=0)
    axes = {"time": values.index.to_numpy(), "lat": lat, "lon": lon}
    return xr.DataArray(fields.reshape(-1, len(lat), len(lon)), axes, name="pm25")
