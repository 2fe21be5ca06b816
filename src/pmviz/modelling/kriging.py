"""Ordinary kriging of a long record, with one spherical variogram for all of it.

Weights then depend only on which sites report, so each pattern of gaps is solved once.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmviz.modelling.neighbours import distances


def _spherical(km: np.ndarray, nugget: float, sill: float, reach: float) -> np.ndarray:
    ratio = np.minimum(km / reach, 1)
    return np.where(km > 0, nugget + sill * (1.5 * ratio - 0.5 * ratio**3), 0)


@dataclass(frozen=True)
class Kriging:
    sites: pd.DataFrame
    variogram: tuple[float, float, float]  # nugget, partial sill, range in km

    @classmethod
    def fitted(cls, sites: pd.DataFrame, values: np.ndarray) -> "Kriging":
        """To a time × site array, which must be the training period's alone."""
        from scipy.optimize import curve_fit

        sample, km = values[:: max(1, len(values) // 200)], distances(sites, sites)
        squares = (sample[:, :, None] - sample[:, None, :]) ** 2
        with np.errstate(invalid="ignore"):
            half = np.nansum(squares, axis=0) / np.isfinite(squares).sum(axis=0) / 2
        pairs = (km > 0) & np.isfinite(half)
        gamma = half[pairs] / (half[pairs].max() or 1)
        limits = ([1e-3, 1e-3, 1], [1, 4, 4 * km.max() + 2])
        return cls(
            sites,
            tuple(
                curve_fit(_spherical, km[pairs], gamma, [0.1, 1, km.max() + 1], bounds=limits)[0]
            ),
        )

    def __call__(self, values: np.ndarray, places: pd.DataFrame) -> np.ndarray:
        """Time × site values at the places; NaN at a time when no site reports."""
        between, towards = (
            _spherical(distances(self.sites, to), *self.variogram) for to in (self.sites, places)
        )
        patterns, pattern = np.unique(np.isfinite(values), axis=0, return_inverse=True)
        found = np.full((len(values), len(places)), np.nan, "float32")
        for number, times in pd.Series(pattern).groupby(pattern).indices.items():
            if (used := patterns[number]).any():
                system = np.pad(between[np.ix_(used, used)], (0, 1), constant_values=1)
                system[-1, -1] = 0
                weights = np.linalg.lstsq(
                    system, np.pad(towards[used], ((0, 1), (0, 0)), constant_values=1)
                )[0]
                found[times] = values[times][:, used] @ weights[:-1]
        return found
