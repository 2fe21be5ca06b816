"""Correct a chemistry model against stations, and score that on sites and days it never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pmviz.errors import PmvizError
from pmviz.modelling import evaluation, learners, scores, splitters
from pmviz.store import Result
from pmviz.studies.stations.base import OfStationDays, conditions, grid_rows

RAW = "Uncorrected"
REACH_KM = 100
_BLOCK_DAYS = 6  # the weather of one day is much like the next one's
CORRECTORS: dict[str, Callable[[int], Any]] = {
    "Linear regression": learners.linear,
    "Random forest": learners.forest,
    "XGBoost": partial(learners.xgboost_regressor, learners.Boosting()),
}


@dataclass(frozen=True)
class _OfPairs(OfStationDays):
    def pairs(self, *inputs: Result) -> pd.DataFrame:
        rows = self.days(*inputs)
        if "chemistry" not in rows:
            raise PmvizError(
                f"{self.dataset} has no chemistry model to correct. Pair it with a daily grid: "
                "--grid."
            )
        return rows


@dataclass(frozen=True)
class Bias(_OfPairs):
    dataset: str = "bth"

    def correctors(self) -> dict[str, Callable[[int], Any]]:
        return CORRECTORS

    def compute(self, *inputs: Result) -> Result:
        rows = self.pairs(*inputs)
        sites = splitters.grouped_folds(rows["site"])
        days = splitters.grouped_folds(rows["day"] // _BLOCK_DAYS)
        both = {
            name: (
                np.intersect1d(sites[name][0], days[name][0]),
                np.intersect1d(sites[name][1], days[name][1]),
            )
            for name in sites
            if name in days
        }
        tested = []
        for fold, folds in {"Sites": sites, "Days": days, "Sites and days": both}.items():
            usable = {
                name: split for name, split in folds.items() if len(split[0]) > 20 and len(split[1])
            }
            for model, learner in self.correctors().items() if usable else ():
                fits = evaluation.cross_validate(
                    learner, rows[[*conditions(rows), "lat", "lon"]], rows["pm25"], usable
                )
                tested.append(evaluation.predictions(rows, fits).assign(fold=fold, model=model))
            if usable:
                tested.insert(
                    -len(self.correctors()),
                    tested[-1].assign(model=RAW, predicted=tested[-1]["chemistry"]),
                )
        if not tested:
            raise PmvizError("There are too few sites and days to hold any out.")
        held_out = pd.concat(tested, ignore_index=True)
        shown = held_out[
            (held_out["fold"] == held_out["fold"].iloc[-1])
            & held_out["model"].isin([RAW, "Random forest"])
        ]
        return Result(
            scores=scores.forecast_scores(held_out, ["fold", "model"]),
            density=scores.density(shown.assign(fold=shown["model"]), bins=40),
            sites=rows.groupby("site", as_index=False)[["name", "lat", "lon"]].first(),
        )


@dataclass(frozen=True)
class CorrectedGrid(_OfPairs):
    """The paired grid after a forest's correction, where a station is within 100 km."""

    prepares_data = True
    dataset: str = "china"

    def compute(self, source: Result, background: Result, grid: Result) -> Result:
        rows, field = self.pairs(source, background, grid), grid.grid("grid")["pm25"]
        cells = grid_rows(field, rows.drop_duplicates("site"), background, REACH_KM)
        columns = [*conditions(cells), "lat", "lon"]
        cells["pm25"] = learners.forest(0).fit(rows[columns], rows["pm25"]).predict(cells[columns])
        corrected = cells.set_index(["time", "lat", "lon"])[["pm25"]].to_xarray().astype("float32")
        extent = {
            axis: slice(corrected[axis].min() - 1, corrected[axis].max() + 1)
            for axis in ("lat", "lon")
        }
        return Result(grid=corrected.reindex_like(field.sel(extent)))
