"""The Global Exposure Mortality Model (Burnett et al. 2018), for adults.

It covers deaths from non-communicable disease and lower respiratory infection. There is no
baseline mortality here, so it gives fractions and never counts.
"""

import numpy as np
import pandas as pd

from pmviz.exposure.weights import Weights

THETA, THETA_ERROR, ALPHA, MU, NU = 0.143, 0.01807, 1.6, 15.5, 36.8
NO_RISK_BELOW = 2.4
_THETAS = {
    "attributable": THETA,
    "attributable_low": THETA - 1.96 * THETA_ERROR,
    "attributable_high": THETA + 1.96 * THETA_ERROR,
}


def hazard_ratio(pm25: np.ndarray, theta: float = THETA) -> np.ndarray:
    z = np.maximum(pm25 - NO_RISK_BELOW, 0)
    return np.exp(theta * np.log1p(z / ALPHA) / (1 + np.exp(-(z - MU) / NU)))


def burden(pm25: np.ndarray, weights: Weights, cap: float = np.inf) -> pd.DataFrame:
    """Each region's mean and attributable fraction, if no cell were above `cap`.

    The curve bends, so hazard ratios are averaged over people, not taken at the mean.
    """
    used, weights = weights.compact()
    capped = np.minimum(pm25.ravel()[used].astype(float), cap)
    ratios = [hazard_ratio(capped, theta) for theta in _THETAS.values()]
    means = weights.means(np.stack([capped, *ratios])).set_axis(["pm25_mean", *_THETAS], axis=1)
    return means.assign(**{name: 1 - 1 / means[name] for name in _THETAS})
