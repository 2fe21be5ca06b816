from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np

from pmviz.engine.store import Result
from pmviz.modelling import evaluation, learners
from pmviz.modelling.evaluation import Trial
from pmviz.modelling.splitters import grouped_folds
from pmviz.studies.lessons.base import PLACE, QUICK, WEATHER, Answer, Lesson
from pmviz.vocabulary.variables import UNIT

ROWS = 5000  # a stack fits each member four times


@dataclass(frozen=True)
class NoExtrapolation(Lesson):
    number = 6
    title = "Trees cannot extrapolate, and stacking does not save them"
    question = (
        "We train on the cleaner places only, and stack two tree models. In the most polluted "
        "places, how much of the real level does the stack predict?"
    )
    guesses = ("Under 60%", "60% to 90%", "Over 90%")
    control = "Places kept out of training"
    choices = MappingProxyType({str(share): f"The worst {share}%" for share in (20, 5, 40)})
    takeaway = (
        "A tree predicts averages of what it has seen, so it stays near or below its training "
        "range. A blend of models that share a blind spot has it too."
    )
    discussion = (
        "Monitors are scarcest where the air is worst. What does that do to a global map?",
        "What kind of model, or what feature, could reach beyond the training range?",
    )
    method = "Trained on coordinates and weather below a cut in PM2.5, and scored above it."

    def teach(self, table: Result) -> Answer:
        rows = self.sample(table.table("rows")).head(ROWS)
        worst = rows["pm25"] > rows["pm25"].quantile(1 - int(self.choice) / 100)
        train, test, columns = rows[~worst], rows[worst], PLACE + WEATHER

        members: dict[str, Callable[[int], Any]] = {
            "LightGBM": partial(learners.lightgbm_regressor, QUICK),
            "Random forest": learners.forest,
        }

        def stack(seed: int) -> Any:
            folds = list(grouped_folds(np.arange(len(train)), 3, seed).values())
            return learners.stack({name: make(seed) for name, make in members.items()}, folds)

        models = members | {"Stack of both": stack}
        split = np.flatnonzero(~worst), np.flatnonzero(worst)
        trials = [Trial(make, rows[columns], split, seed=self.seed) for make in models.values()]
        fits = evaluation.fit_each(trials, rows["pm25"], "Fitting")
        means = [fit.predicted.mean() for fit in fits]
        real, highest = test["pm25"].mean(), train["pm25"].max()
        bars = {"The real level there": real, "Highest value in training": highest}
        bars |= dict(zip(models, means, strict=True))
        text = (
            f"Those places average {real:.0f} {UNIT}. The stack predicts {means[-1]:.0f}, which is "
            f"{means[-1] / real:.0%} of it; training went no higher than {highest:.0f}."
        )
        guess = int(np.searchsorted([0.6, 0.9], means[-1] / real))
        return Answer(text, guess, "Mean in the places kept out", "pm25_mean", bars)
