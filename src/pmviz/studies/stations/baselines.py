"""Forecasts that need no model. Each learns from `training` steps and answers for `cases`."""

import numpy as np
import pandas as pd

from pmviz.studies.stations.forecaster import Inputs


def damped_persistence(inputs: Inputs, training: range, cases: pd.DataFrame) -> pd.Series:
    """For each lead, a line on the present value."""
    damped = pd.Series(np.nan, cases.index)
    for lead, rows in cases.groupby("lead"):
        past = inputs.cases(training, range(lead, lead + 1))
        damped[rows.index] = np.polyval(np.polyfit(past["now"], past["pm25"], 1), rows["now"])
    return damped


def climatology(inputs: Inputs, training: range, cases: pd.DataFrame) -> np.ndarray:
    """The site's mean for the month; failing that its mean, and failing that everyone's."""
    history = pd.DataFrame(inputs.observed[training])
    normals = history.groupby(inputs.times[training].month).mean().reindex(range(1, 13))
    normals = normals.fillna(history.mean()).fillna(np.nanmean(history)).to_numpy()
    months = inputs.times[cases["step"] + cases["lead"]].month
    return normals[months - 1, cases["site"]]
