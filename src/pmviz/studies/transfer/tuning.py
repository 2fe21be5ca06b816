"""Nested tuning: settings are chosen inside the training zones, and only then scored."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from pmviz.engine.store import Result
from pmviz.modelling import evaluation, scores, tuning
from pmviz.modelling.splitters import inner_folds
from pmviz.studies.transfer.loco import Loco, OfRun

BETTER_TRANSFER_SEEDS = 3


@dataclass(frozen=True)
class Tuning(OfRun):
    """`wide` also searches the loss and smoother trees, and averages the two finalists."""

    library: str = "LightGBM"
    wide: bool = False
    seeds: int = 1

    def compute(self, table: Result) -> Result:
        rows = table.table("rows")
        columns, folds = self.run.columns(rows), self.run.folds(rows)

        search = partial(_NestedSearch, self, rows[["lat", "lon", self.run.scheme]])
        fits = evaluation.cross_validate(
            search, rows[columns], rows["pm25"], folds, range(self.seeds), f"Tuning {self.library}"
        )
        held_out = evaluation.predictions(rows[["pm25"]], fits)
        seed_scores = scores.scores_by(held_out, ["fold", "seed"])
        labelled = seed_scores.assign(model=f"{self.library}, tuned")
        return Result(
            scores=scores.over_seeds(labelled, ["fold", "model"]),
            summary=scores.summarise(held_out, seed_scores),
            settings=_chosen_settings(fits),
        )


class _NestedSearch:
    """An estimator that chooses its settings on inner folds of the rows that it is fitted on."""

    def __init__(self, study: Tuning, places: pd.DataFrame, seed: int) -> None:
        self.study, self.places, self.seed = study, places, seed

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        library, wide, seed = self.study.library, self.study.wide, self.seed
        target = y.clip(lower=tuning.LEAST_POSITIVE if wide else None)
        inner = inner_folds(self.places.loc[X.index], self.study.run.scheme)
        finalists = tuning.search(library, tuning.draw(seed, wide), X, target, inner, seed)
        self.chosen_ = finalists if wide else finalists[:1]
        learner = tuning.LIBRARIES[library].learner
        self.models_ = [learner(candidate, seed).fit(X, target) for candidate, _ in self.chosen_]
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return np.mean([model.predict(X) for model in self.models_], axis=0)


def _chosen_settings(fits: list[evaluation.Fit]) -> pd.DataFrame:
    rows = []
    for fit in fits:
        for candidate, r2 in fit.model.chosen_:
            settings = asdict(candidate.boosting) | dict(candidate.extras)
            rows.append({"fold": fit.fold, "seed": fit.seed, **settings, "inner_r2": r2})
    return pd.DataFrame(rows)


def better_transfer(dataset: str = "acag-2021", without: tuple[str, ...] = ()) -> Tuning:
    """Regional features, fixed beforehand, with the loss and the trees chosen by nested search."""
    return Tuning(Loco(dataset, "regional", without), wide=True, seeds=BETTER_TRANSFER_SEEDS)
