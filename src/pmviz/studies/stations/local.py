"""Does one model for each place beat one for all?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pmviz.data import grids
from pmviz.errors import PmvizError, one_of
from pmviz.modelling import evaluation, learners, neighbours, scores, splitters
from pmviz.modelling.learners import Boosting
from pmviz.store import ClassMap, Result
from pmviz.studies.base import Study
from pmviz.studies.stations.base import OfStationDays, conditions, grid_rows
from pmviz.vocabulary.standards import DAILY_EDGES

LEARNERS = {"forest": "Local forest", "lightgbm": "Local LightGBM", "xgboost": "Local XGBoost"}
HOLD_OUTS = {"site": "Sites", "city": "Whole cities"}
GLOBAL, GLOBAL_XYT, IDW, BLEND = "Global", "Global with x, y, t", "Same-day IDW", "Blend"
WITH_NEIGHBOURS = "Global with neighbours"
BANDWIDTHS = ((25, 0.5), (25, 2), (100, 0.5), (100, 2))  # km and days
DENSITY_KM = 30
SHOWN_DAY = "2020-01-15"  # the surface that ships
REACH_KM = 100
_WHERE = ["lat", "lon", "day"]
_GLOBAL = Boosting(trees=150, rate=0.1)
_BANDWIDTH_ROWS = 60  # an inner fold
_MOST_ROWS = 20_000  # for a global model


@dataclass(frozen=True)
class Local(OfStationDays):
    """Every model is scored on the same `targets` rows of each of `repeats` × 5 grouped folds."""

    dataset: str = "bth"
    learner: str = "forest"
    weighted: bool = True
    non_local: bool = True
    repeats: int = 2
    targets: int = 600

    def __post_init__(self) -> None:
        super().__post_init__()
        self.settle(learner=one_of(self.learner, LEARNERS, "learner"))
        if not (1 <= self.repeats <= 10 and 10 <= self.targets <= 100_000):
            raise PmvizError("Repeats must be from 1 to 10, and targets from 10 to 100,000.")

    def estimator(self, bandwidth: tuple[float, float], learner: str | None = None) -> Any:
        from pmviz.modelling.local import LocalTrees

        return LocalTrees(learner or self.learner, *bandwidth, self.weighted, self.non_local)

    def compute(self, *inputs: Result) -> Result:
        rows = self.days(*inputs)
        tasks = [
            (group, repeat, split)
            for group in HOLD_OUTS
            if rows[group].nunique() >= 5
            for repeat in range(self.repeats)
            for split in splitters.grouped_folds(rows[group], seed=repeat).values()
        ]
        if not tasks:
            raise PmvizError(
                f"Local models need five sites or more, and there are {rows['site'].nunique()}."
            )

        def score_fold(task: tuple[str, int, splitters.Split]) -> pd.DataFrame:
            group, repeat, (train, test) = task
            targets = rows.iloc[test].sample(min(self.targets, len(test)), random_state=repeat)
            return self.predict(rows.iloc[train], targets, group).assign(
                fold=HOLD_OUTS[group], seed=repeat
            )

        found = pd.concat(evaluation.in_parallel(score_fold, tasks, "Fitting local models"))
        models = [GLOBAL, GLOBAL_XYT, WITH_NEIGHBOURS, IDW, LEARNERS[self.learner], BLEND]
        found = found.dropna(subset=models)
        held_out = found.melt(["fold", "seed", "pm25"], models, "model", "predicted")
        by_repeat = scores.scores_by(held_out, ["fold", "model", "seed"])
        own = found[found["fold"] == HOLD_OUTS["site"]]
        rmse = own[models].sub(own["pm25"], axis="index").pow(2).groupby(own["site"]).mean() ** 0.5
        sites = (
            rows.groupby("site")[["name", "lat", "lon"]]
            .first()
            .join(
                [
                    (rmse[LEARNERS[self.learner]] - rmse[GLOBAL_XYT]).rename("local_less_global"),
                    own.groupby("site")["leading"].agg(lambda names: names.mode().iloc[0]),
                ]
            )
        )
        bandwidth = own.groupby(["space_km", "time_days"]).size().idxmax()
        return Result(
            scores=scores.over_seeds(by_repeat, ["fold", "model"]),
            sites=sites.reset_index(),
            facts={
                "bandwidth": list(map(float, bandwidth)),
                "worst_day": str(rows.groupby("time")["pm25"].mean().idxmax().date()),
            },
        )

    def predict(self, train: pd.DataFrame, targets: pd.DataFrame, group: str) -> pd.DataFrame:
        """Every model's estimates. Bandwidths and the blend come from folds of `train` alone."""
        inner = []
        for fit_on, check_on in splitters.grouped_folds(train[group], 3).values():
            check = train.iloc[check_on].sample(
                min(self.targets // 2, len(check_on)), random_state=0
            )
            inner.append((train.iloc[fit_on], check))
        columns = conditions(train) + _WHERE

        def error(bandwidth: tuple[float, float]) -> float:
            # The forest is far quicker than boosting, so it chooses for all three learners.
            model = self.estimator(bandwidth, "forest")
            few = [(known, check.head(_BANDWIDTH_ROWS)) for known, check in inner]
            misses = [
                model.fit(t[columns], t["pm25"]).predict(c[columns]) - c["pm25"] for t, c in few
            ]
            return float(pd.concat(misses).pow(2).mean())

        bandwidth = min(BANDWIDTHS, key=error)
        members = [GLOBAL_XYT, WITH_NEIGHBOURS, IDW, LEARNERS[self.learner]]
        checked = pd.concat(self._members(*pair, bandwidth) for pair in inner).dropna(
            subset=members
        )
        found = self._members(train, targets, bandwidth)
        found[GLOBAL] = _global(train, targets, conditions(train))
        found[BLEND] = _by_density(found, members) @ _blend_weights(checked, members)
        return found.assign(space_km=bandwidth[0], time_days=bandwidth[1])

    def _members(
        self, train: pd.DataFrame, targets: pd.DataFrame, bandwidth: tuple[float, float]
    ) -> pd.DataFrame:
        columns = conditions(train) + _WHERE
        local, gains = (
            self.estimator(bandwidth).fit(train[columns], train["pm25"]).explain(targets[columns])
        )
        # Training rows see their neighbours without their own site, and again without their city.
        sample = train.sample(min(_MOST_ROWS // 2, len(train)), random_state=0)
        seen = pd.concat(
            _beside_neighbours(train, sample, km) for km in (0, neighbours.CITY_KM)
        ).dropna(subset=IDW)
        found = _beside_neighbours(train, targets, -1)
        known = [name for name in found if name.startswith("gap_")] + [IDW, "nearest_km"]
        correction = (
            _global(seen.assign(pm25=seen["pm25"] - seen[IDW]), found, known, smooth=True)
            if len(seen)
            else 0
        )
        found[WITH_NEIGHBOURS] = found[IDW] + correction
        found[GLOBAL_XYT] = _global(train, targets, columns)
        return found.assign(**{LEARNERS[self.learner]: local}, leading=gains.idxmax(axis="columns"))


def _global(
    train: pd.DataFrame, targets: pd.DataFrame, columns: list[str], smooth: bool = False
) -> np.ndarray:
    sample = train.sample(min(_MOST_ROWS, len(train)), random_state=0)
    settings = replace(_GLOBAL, trees=80, rate=0.05, least_leaf=100) if smooth else _GLOBAL
    model = learners.lightgbm_regressor(settings, 0, extra_trees=smooth)
    return model.fit(sample[columns].to_numpy(), sample["pm25"]).booster_.predict(
        targets[columns].to_numpy()
    )


def _beside_neighbours(train: pd.DataFrame, rows: pd.DataFrame, beyond_km: float) -> pd.DataFrame:
    """Rows with their neighbours' estimate, and how their own conditions differ from those."""
    near = neighbours.same_day(train, rows, ["pm25", *conditions(train)], beyond_km)
    gaps = (rows[conditions(train)] - near[conditions(train)]).add_prefix("gap_")
    return rows.join(gaps).assign(**{IDW: near["pm25"], "nearest_km": near["nearest_km"]})


def _by_density(rows: pd.DataFrame, members: list[str]) -> np.ndarray:
    """Each member twice: weighted by how close the nearest station is, and by how far."""
    close = np.exp(-rows[["nearest_km"]].to_numpy() / DENSITY_KM)
    return np.hstack([rows[members].to_numpy() * close, rows[members].to_numpy() * (1 - close)])


def _blend_weights(checked: pd.DataFrame, members: list[str]) -> np.ndarray:
    """Non-negative weights that sum to one near stations and far from them, drawn towards IDW."""
    from scipy.optimize import nnls

    prior = np.tile([name == IDW for name in members], 2).astype(float)
    if checked.empty:
        return prior
    design, observed = _by_density(checked, members), checked["pm25"].to_numpy()
    size = np.linalg.norm(design @ prior - observed) + 1e-9
    sums, pull = (
        100 * size * np.kron(np.eye(2), np.ones(len(members))),
        0.2 * size * np.eye(len(prior)),
    )
    return nnls(np.vstack([design, sums, pull]), np.r_[observed, sums @ prior, pull @ prior])[0]


@dataclass(frozen=True)
class LocalDay(Study):
    """One day, from every station: the surface over the paired grid, or one site's samples."""

    run: Local
    day: str
    site: str = ""

    def needs(self) -> tuple[Study, ...]:
        return self.run, *self.run.needs()

    def compute(self, scored: Result, *inputs: Result) -> Result:
        rows = self.run.days(*inputs)
        today = rows[rows["time"] == self.day]
        if self.site:
            rows, today = rows[rows["site"] != self.site], today[today["site"] == self.site]
        if today.empty:
            raise PmvizError(f"There is no reading here on {self.day}. Choose another day.")
        if self.site:
            columns = conditions(rows) + _WHERE
            model = self.run.estimator(tuple(scored.facts["bandwidth"])).fit(
                rows[columns], rows["pm25"]
            )
            ((_, positions, weights),) = model.neighbourhoods(today[columns])
            samples = rows.loc[
                model.rows_.index[positions], ["site", "name", "lat", "lon", "time", "pm25"]
            ]
            facts = {
                "predicted": model.predict(today[columns])[0],
                "observed": today["pm25"].item(),
            }
            return Result(samples=samples.assign(weight=weights), facts=facts)
        field = inputs[2].grid("grid")["pm25"].sel(time=[self.day])
        cells = grid_rows(field, rows.drop_duplicates("site"), inputs[1], REACH_KM)
        columns = conditions(cells) + _WHERE
        model = self.run.estimator(tuple(scored.facts["bandwidth"]), "forest").fit(
            rows[columns], rows["pm25"]
        )
        step = float(field["lon"][1] - field["lon"][0])
        surface = grids.from_cells(
            cells[["lat", "lon"]].assign(pm25=model.predict(cells[columns])), step
        )
        return Result(
            map=ClassMap.of(surface["pm25"].to_numpy(), grids.bounds(surface), DAILY_EDGES)
        )


def usual(dataset: str, learner: str = "forest") -> Local:
    """The stored runs. A booster takes ten times as long for a target, so it gets fewer."""
    return (
        Local(dataset)
        if learner == "forest"
        else Local(dataset, learner=learner, repeats=1, targets=100)
    )
