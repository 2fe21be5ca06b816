"""Which inputs help a forecast one day ahead: variable screening, and six feature groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from pmviz.errors import PmvizError
from pmviz.modelling import attribution, evaluation, learners, scores, screening
from pmviz.store import Result
from pmviz.studies.stations import forecaster
from pmviz.studies.stations.base import LAND
from pmviz.studies.stations.forecast import OfForecast
from pmviz.vocabulary.variables import label_of

GROUPS = {
    "Lags": (),
    "Weather": ("weather",),
    "Weather and fire": ("weather", "fire"),
    "Weather and land": ("weather", "land"),
}
ROWS, MOST_SCREENED = 30_000, 20
LEARNERS: dict[str, Callable[[int], Any]] = {
    "Random forest": learners.forest,
    "XGBoost": partial(learners.xgboost_regressor, forecaster.SMOOTH),
    "Linear regression": learners.linear,
}


@dataclass(frozen=True)
class Drivers(OfForecast):
    def compute(self, source: Result, background: Result) -> Result:
        inputs, training, scoring = self.inputs(source, background)
        day_ahead = range(inputs.clock.a_day, inputs.clock.a_day + 1)
        past, tested = (inputs.cases(steps, day_ahead, ROWS) for steps in (training, scoring))
        if len(past) < 30 or tested.empty:
            raise PmvizError("The record is too short, or too broken, to compare features.")
        known, new, target = inputs.of(past), inputs.of(tested), past["pm25"]
        known = known.loc[:, known.std() > 0]

        few = known.iloc[:: max(1, len(known) // 6000)]
        trees = forecaster.fit_trees(known, target)
        shap = attribution.shap_values(trees, few.iloc[::6].set_axis(trees.feature_name(), axis=1))[
            0
        ]
        table = pd.DataFrame(
            {
                "correlation": known.corrwith(target),
                "vif": screening.variance_inflation(few),
                "importance": screening.forest_importance(few, target[few.index]),
                "mean_abs_shap": shap.abs().mean().set_axis(known.columns),
            }
        ).sort_values("mean_abs_shap", ascending=False)
        screened = screening.independent(few, table.index[:MOST_SCREENED].to_list())

        families = {name: list(tables) for name, tables in inputs.families.items()} | {"land": LAND}
        always = known.columns.difference(
            [n for key, names in families.items() if key != "lags" for n in names]
        )
        groups = {
            name: [
                *always,
                *(feature for family in wanted for feature in families[family] if feature in known),
            ]
            for name, wanted in GROUPS.items()
            if all(families[family] for family in wanted)
        } | {"All": list(known), "SHAP and VIF": screened}

        def predict(task: tuple[str, str]) -> pd.DataFrame:
            group, learner = task
            x, asked = known[groups[group]], new[groups[group]].to_numpy()
            model = (
                LEARNERS[learner](0).fit(x.to_numpy(), target)
                if learner in LEARNERS
                else forecaster.fit_trees(x, target)
            )
            return tested.assign(fold=group, model=learner, predicted=model.predict(asked))

        tasks = [(group, "LightGBM") for group in groups] + [
            ("SHAP and VIF", name) for name in LEARNERS
        ]
        held_out = pd.concat(evaluation.in_parallel(predict, tasks, "Comparing feature groups"))
        table = (
            table.assign(kept=table.index.isin(screened)).rename(label_of).rename_axis("feature")
        )
        return Result(
            scores=scores.forecast_scores(held_out, ["fold", "model"]),
            screening=table.reset_index(),
            facts={"unavailable": [name for name in GROUPS if name not in groups]},
        )
