"""What drives each of six pollutants? No feature holds any pollutant's present value."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pmviz.errors import PmvizError
from pmviz.modelling import attribution, evaluation, learners, scores, screening
from pmviz.modelling.learners import Boosting
from pmviz.store import Result
from pmviz.studies.stations import panels
from pmviz.studies.stations.base import WEATHER, OfStations
from pmviz.vocabulary.variables import POLLUTANTS, label_of

LAGS = (1, 3, 6, 12, 24)
KEPT_SHARE, LEAST_KEPT = 0.15, 3
EPISODE_QUANTILE = 0.95
TRAINING_ROWS, TEST_ROWS, DRAWS = 15_000, 40_000, 5
PERSISTENCE, LEAKING = "Persistence", "With leaking features (a mistake)"


def _models() -> dict[str, tuple[Any, dict[str, Any]]]:
    """Each with its library's usual settings, and the space that tuning searches."""
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.tree import DecisionTreeRegressor

    trees = {"max_depth": [6, 8, 10, 14], "min_samples_leaf": [5, 10, 20, 50]}
    boosting = {
        "num_leaves": [8, 16, 31],
        "learning_rate": [0.03, 0.05, 0.1],
        "min_child_samples": [5, 20, 50],
    }
    return {
        "Decision tree": (DecisionTreeRegressor(random_state=0), trees),
        "Random forest": (RandomForestRegressor(30, max_samples=0.5, random_state=0), trees),
        "Gradient boosting": (learners.lightgbm_regressor(Boosting(), 0), boosting),
    }


@dataclass(frozen=True)
class Pollutants(OfStations):
    dataset: str = "beijing"

    def compute(self, source: Result, background: Result) -> Result:
        sites, readings = self.subset(source, background)
        hourly = self.about.cadence == "hourly"
        panel = panels.panel(sites, readings, self.about.cadence)
        features = _features(panel, "h" if hourly else "days")
        times, cut = panel["pm25"].index, round(0.8 * len(panel["pm25"]))

        def study(pollutant: str) -> dict[str, pd.DataFrame]:
            values, random = panel[pollutant].to_numpy(), np.random.default_rng(0)
            before = np.vstack([np.full_like(values[:1], np.nan), values[:-1]])
            usable = np.argwhere(~np.isnan(values + before))
            sets = []
            for part, most in (
                (usable[:, 0] < cut, TRAINING_ROWS),
                (usable[:, 0] >= cut, TEST_ROWS),
            ):
                step, site = usable[np.sort(random.permutation(np.flatnonzero(part))[:most])].T
                rows = panels.rows_at(features, step, site).assign(
                    Site=site, **panels.cycles(times[step], hourly)
                )
                sets.append(rows.assign(pm25=values[step, site], before=before[step, site]))
            if len(sets[0]) < 100 or len(sets[1]) < 10:
                return {}
            return {
                name: table.assign(fold=POLLUTANTS[pollutant])
                for name, table in _study(*sets).items()
            }

        found = list(
            filter(
                None,
                evaluation.in_parallel(
                    study, [p for p in POLLUTANTS if p in panel], "Modelling pollutants"
                ),
            )
        )
        if not found:
            raise PmvizError("This needs over a hundred readings that follow one another.")
        tables = {
            name: pd.concat([own[name] for own in found], ignore_index=True) for name in found[0]
        }
        tables["scores"] = tables["scores"][["fold", *tables["scores"].columns.drop("fold")]]
        return Result(sites=sites[["site", "name", "lat", "lon"]], **tables)


def _features(panel: dict[str, pd.DataFrame], unit: str) -> dict[str, pd.DataFrame]:
    """Other pollutants are lagged too: this hour's PM10 contains this hour's PM2.5."""
    features = {name: panel[name] for name in WEATHER if name in panel}
    for name in filter(panel.__contains__, POLLUTANTS):
        features |= {f"{name}, {lag} {unit} ago": panel[name].shift(lag) for lag in LAGS}
    for first, second in (("t2m", "wind_speed"), ("dew_point", "wind_speed"), ("t2m", "humidity")):
        if first in panel and second in panel:
            features[f"{label_of(first)} × {label_of(second).lower()}"] = (
                panel[first] * panel[second]
            )
    return features


def _study(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """One pollutant, whose values are in the column `pm25`. Training rows are in time order."""
    from sklearn.model_selection import RandomizedSearchCV, TimeSeriesSplit

    every, target = train.columns.drop(["pm25", "before"]), train["pm25"]
    distinct = screening.uncorrelated(train[every], target)
    importance = screening.forest_importance(train[distinct], target)
    kept = importance.nlargest(
        max(LEAST_KEPT, math.ceil(KEPT_SHARE * len(distinct)))
    ).index.to_list()
    x, new = train[kept].to_numpy(), test[kept].to_numpy()

    predicted = {PERSISTENCE: test["before"]}
    for name, (model, space) in _models().items():
        search = RandomizedSearchCV(
            model, space, n_iter=DRAWS, cv=TimeSeriesSplit(3), random_state=0
        )
        predicted[f"{name}, tuned"] = search.fit(x, target).predict(new)
        predicted[name] = model.fit(x, target).predict(new)
    booster = search.best_estimator_.booster_
    sample = pd.DataFrame(new[:: math.ceil(len(new) / 1000)], columns=booster.feature_name())
    shap = attribution.shap_values(booster, sample)[0].set_axis(kept, axis="columns")

    def leaking(rows: pd.DataFrame) -> np.ndarray:
        """The published study's two features, both built from the value to be predicted."""
        wind = rows.get("wind_speed", pd.Series(1.0, rows.index)) + 0.1
        other = rows.filter(regex="^(no2|pm25), 1 ").iloc[:, -1].fillna(0)
        return np.column_stack([rows[kept], rows["pm25"] / wind, 0.6 * rows["pm25"] + 0.4 * other])

    predicted[LEAKING] = model.fit(leaking(train), target).predict(leaking(test))
    held_out = pd.concat(
        test[["pm25"]].assign(model=name, predicted=p) for name, p in predicted.items()
    )
    level = target.quantile(EPISODE_QUANTILE)
    stages = {
        "feature": every.map(label_of),
        "after_correlation": every.isin(distinct),
        "after_importance": every.isin(kept),
    }
    return {
        "scores": scores.scores_by(held_out, ["model"]),
        "episodes": scores.scores_by(held_out[held_out["pm25"] > level], ["model"]).assign(
            above=level
        ),
        "screening": pd.DataFrame(stages).assign(importance=importance.reindex(every).to_numpy()),
        "attribution": attribution.importance(shap.rename(columns=label_of)),
    }
