"""Nested tuning: settings are chosen inside the training zones, and only then scored."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from pmviz.modelling import evaluation, scores, tuning
from pmviz.modelling.splitters import inner_folds
from pmviz.store import Result
from pmviz.studies.loco import Loco, OfRun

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

        def tune(task: tuple[int, str]) -> evaluation.Fit:
            seed, zone = task
            train, test = (rows.iloc[positions] for positions in folds[zone])
            target = train["pm25"].clip(lower=tuning.LEAST_POSITIVE if self.wide else None)
            candidates, inner = tuning.draw(seed, self.wide), inner_folds(train, self.run.scheme)
            finalists = tuning.search(self.library, candidates, train[columns], target, inner, seed)
            chosen = finalists if self.wide else finalists[:1]
            models = [tuning.LIBRARIES[self.library].learner(c, seed) for c, _ in chosen]
            guesses = [model.fit(train[columns], target).predict(test[columns]) for model in models]
            return evaluation.Fit(zone, seed, chosen, folds[zone][1], np.mean(guesses, axis=0))

        tasks = [(seed, zone) for seed in range(self.seeds) for zone in folds]
        fits = evaluation.in_parallel(tune, tasks, f"Tuning {self.library}")
        held_out = evaluation.predictions(rows[["pm25"]], fits)
        seed_scores = scores.scores_by(held_out, ["fold", "seed"])
        labelled = seed_scores.assign(model=f"{self.library}, tuned")
        return Result(
            scores=scores.over_seeds(labelled, ["fold", "model"]),
            summary=scores.summarise(held_out, seed_scores),
            settings=_chosen_settings(fits),
        )


def _chosen_settings(fits: list[evaluation.Fit]) -> pd.DataFrame:
    rows = []
    for fit in fits:
        for candidate, r2 in fit.model:
            settings = asdict(candidate.boosting) | dict(candidate.extras)
            rows.append({"fold": fit.fold, "seed": fit.seed, **settings, "inner_r2": r2})
    return pd.DataFrame(rows)


def better_transfer(dataset: str = "acag-2021", without: tuple[str, ...] = ()) -> Tuning:
    """Regional features, fixed beforehand, with the loss and the trees chosen by nested search."""
    return Tuning(Loco(dataset, "regional", without), wide=True, seeds=BETTER_TRANSFER_SEEDS)
