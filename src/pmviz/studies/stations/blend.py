"""A weighted mean of models, whose weights shift with the distance to the nearest station."""

import numpy as np
import pandas as pd

DENSITY_KM = 30


def estimate(
    checked: pd.DataFrame, targets: pd.DataFrame, members: list[str], favourite: str
) -> np.ndarray:
    """Both tables have `nearest_km` and a column a member. Weights are fitted to `checked`."""
    weights = _weights(checked.dropna(subset=members), members, favourite)
    return _by_density(targets, members) @ weights


def _by_density(rows: pd.DataFrame, members: list[str]) -> np.ndarray:
    """Each member twice: weighted by how close the nearest station is, and by how far."""
    close = np.exp(-rows[["nearest_km"]].to_numpy() / DENSITY_KM)
    return np.hstack([rows[members].to_numpy() * close, rows[members].to_numpy() * (1 - close)])


def _weights(checked: pd.DataFrame, members: list[str], favourite: str) -> np.ndarray:
    """Non-negative, summing to one near stations and far from them, and drawn to the favourite."""
    from scipy.optimize import nnls

    prior = np.tile([name == favourite for name in members], 2).astype(float)
    if checked.empty:
        return prior
    design, observed = _by_density(checked, members), checked["pm25"].to_numpy()
    size = np.linalg.norm(design @ prior - observed) + 1e-9
    # Both are extra equations: a heavy pair for the two sums, and a light one for each weight.
    sums = 100 * size * np.kron(np.eye(2), np.ones(len(members)))
    pull = 0.2 * size * np.eye(len(prior))
    return nnls(np.vstack([design, sums, pull]), np.r_[observed, sums @ prior, pull @ prior])[0]
