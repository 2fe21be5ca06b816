"""Geographically and temporally weighted trees: one small model for each place and day."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, RegressorMixin

from pmviz.data import grids
from pmviz.modelling import learners, path_forest
from pmviz.modelling.local_settings import (
    BOOSTING,
    FOREST_TREES,
    LOCAL_SAMPLES,
    NEAREST_SITES,
    PAST_DAYS,
    SIMILAR_SAMPLES,
)
from pmviz.modelling.neighbours import PLACE_AND_DAY


class LocalTrees(RegressorMixin, BaseEstimator):
    """Rows need `lat`, `lon` and a whole-numbered `day`; every column is a feature.

    A target's model sees nearby samples from no later than its own day, under Gaussian weights.
    With `non_local`, the three most similar earlier samples from anywhere join at full weight.
    """

    def __init__(
        self,
        learner: str = "forest",
        space_km: float = 50,
        time_days: float = 1,
        weighted: bool = True,
        non_local: bool = True,
        seed: int = 0,
    ) -> None:
        self.learner, self.space_km, self.time_days = learner, space_km, time_days
        self.weighted, self.non_local, self.seed = weighted, non_local, seed

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        by_day = np.argsort(X["day"].to_numpy(), kind="stable")
        self.rows_, self.fill_ = X.iloc[by_day], X.median().fillna(0)
        self.x_, self.y_ = self._matrix(self.rows_), np.asarray(y, float)[by_day]
        self.days_ = self.rows_["day"].to_numpy(int)
        site = self.rows_.groupby(["lat", "lon"], sort=False).ngroup().to_numpy()
        self.sites_ = KDTree(grids.unit_vectors(self.rows_.drop_duplicates(["lat", "lon"])))
        self.sample_at_ = np.full((site.max() + 1, np.ptp(self.days_) + 1), -1)
        self.sample_at_[site, self.days_ - self.days_[0]] = np.arange(len(site))
        # Similarity is of conditions, not of place, and no unit may outweigh another.
        varies = self.x_.std(axis=0) > 0
        self.conditions_ = np.flatnonzero(varies & ~X.columns.isin(PLACE_AND_DAY))
        self.scale_ = self.x_[:, self.conditions_].std(axis=0)
        self.standard_ = np.ascontiguousarray(self.x_[:, self.conditions_] / self.scale_)
        return self

    def _matrix(self, rows: pd.DataFrame) -> np.ndarray:
        return np.ascontiguousarray(rows[self.fill_.index].fillna(self.fill_).to_numpy(float))

    def neighbourhoods(
        self, X: pd.DataFrame
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each target: its features, its samples' positions in `rows_`, and their weights."""
        count = min(NEAREST_SITES, self.sites_.n)
        chords, sites = self.sites_.query(grids.unit_vectors(X), np.arange(count) + 1)
        away = (chords * grids.EARTH_RADIUS_KM / self.space_km) ** 2
        targets = zip(self._matrix(X), X["day"].astype(int), sites, away, strict=True)
        for target, day, near, distance in targets:
            last = min(day, self.days_[-1]) - self.days_[0]
            days = np.arange(max(last - PAST_DAYS + 1, 0), last + 1)
            samples = self.sample_at_[near[:, None], days].ravel()
            ages = ((day - self.days_[0] - days) / self.time_days) ** 2
            exponent = (distance[:, None] + ages).ravel()[samples >= 0]
            closest = np.argsort(exponent, kind="stable")[:LOCAL_SAMPLES]
            samples, exponent = samples[samples >= 0][closest], exponent[closest]
            weights = np.ones(len(samples))
            if self.weighted:
                weights = np.exp(exponent[:1] - exponent).clip(min=1e-6)
            if self.non_local and len(self.conditions_):
                earlier = self.standard_[: np.searchsorted(self.days_, day)]
                standard = target[self.conditions_] / self.scale_
                similar = path_forest.most_similar(earlier, standard, SIMILAR_SAMPLES)
                samples, weights = np.r_[samples, similar], np.r_[weights, np.ones(len(similar))]
            yield target, samples, weights

    def explain(self, X: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
        """Predictions, NaN where there is no sample yet, and each feature's share of the gain."""
        predicted, gains = np.full(len(X), np.nan), np.zeros((len(X), len(self.fill_)))
        for row, (target, samples, weights) in enumerate(self.neighbourhoods(X)):
            if len(samples):
                x, y = self.x_[samples], self.y_[samples]
                predicted[row], gains[row] = self._one(x, y, weights, target)
        shares = gains / gains.sum(axis=1, keepdims=True).clip(min=1e-12)
        return predicted, pd.DataFrame(shares, X.index, self.fill_.index)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.explain(X)[0]

    def _one(
        self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, target: np.ndarray
    ) -> tuple[float, Any]:
        if self.learner == "forest" or len(y) < 2 * BOOSTING.least_leaf:
            return path_forest.predict(x, y, weights, target, FOREST_TREES, self.seed)
        if self.learner == "lightgbm":
            model = learners.lightgbm_regressor(
                BOOSTING, self.seed, importance_type="gain", min_data_in_bin=1
            )
        else:
            model = learners.xgboost_regressor(BOOSTING, self.seed)
            model.set_params(min_child_weight=0.5, max_bin=32)
        booster = model.fit(x, y, sample_weight=weights)
        predictor = booster.booster_ if self.learner == "lightgbm" else booster
        return float(predictor.predict(target[None])[0]), np.nan_to_num(model.feature_importances_)
