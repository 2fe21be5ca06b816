"""Readings as time × site tables, and features that look only backwards from each time."""

import numpy as np
import pandas as pd

from pmviz.errors import PmvizError

MOST_VALUES = 3_000_000  # times × sites; each feature is a table of this size


def panel(sites: pd.DataFrame, readings: pd.DataFrame, cadence: str) -> dict[str, pd.DataFrame]:
    """Every step is present, so shifting by a row is shifting by a step."""
    step = "h" if cadence == "hourly" else "D"
    times = pd.date_range(readings["time"].min(), readings["time"].max(), freq=step)
    if len(times) * len(sites) > MOST_VALUES:
        raise PmvizError(f"This is over {MOST_VALUES:,} site-steps. Choose fewer sites or days.")
    values = readings.set_index(["time", "site"]).astype("float32")
    wide = values.dropna(axis="columns", how="all").unstack()
    return {
        name: wide[name].reindex(index=times, columns=sites["site"])
        for name in wide.columns.levels[0]
    }


def cycles(times: pd.DatetimeIndex, hourly: bool) -> dict[str, np.ndarray]:
    turns = {"Season": times.day_of_year / 365.25, "Weekday": times.day_of_week / 7}
    turns |= {"Hour": times.hour / 24} if hourly else {}
    waves = {"sine": np.sin, "cosine": np.cos}
    return {
        f"{name}, {wave}": f(2 * np.pi * turn.to_numpy())
        for name, turn in turns.items()
        for wave, f in waves.items()
    }


def rows_at(features: dict[str, pd.DataFrame], step: np.ndarray, site: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({name: table.to_numpy()[step, site] for name, table in features.items()})
