"""Local forests against one scikit-learn forest for each target, on the same samples."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks.timing import Figures, timed
from pmviz import api, environment
from pmviz.modelling import local, scores, splitters
from pmviz.modelling.local_settings import FOREST_LEAST_LEAF, FOREST_TREES
from pmviz.studies.stations.base import conditions
from pmviz.studies.stations.local import Local

TARGETS = 600


def compare(name: str) -> Figures:
    study = Local(name)
    rows = study.days(*map(api.run, study.needs()))  # type: ignore[arg-type]
    train, test = (rows.iloc[part] for part in splitters.grouped_folds(rows["site"])["Fold 1"])
    columns = [*conditions(rows), "lat", "lon", "day"]
    targets = test.sample(TARGETS, random_state=0)
    model = local.LocalTrees().fit(train[columns], train["pm25"])
    model.predict(targets[columns].head(1))  # numba compiles once, and keeps the result on disk

    def reference(wanted: pd.DataFrame) -> np.ndarray:
        forest = RandomForestRegressor(
            FOREST_TREES, min_samples_leaf=FOREST_LEAST_LEAF, random_state=0
        )
        model.fit(train[columns], train["pm25"])
        return np.array(
            [
                forest.fit(model.x_[s], model.y_[s], w).predict(x[None])[0]
                for x, s, w in model.neighbourhoods(wanted)
            ]
        )

    seconds, ours = timed(
        lambda: model.fit(train[columns], train["pm25"]).predict(targets[columns])
    )
    baseline, theirs = timed(lambda: reference(targets[columns]))
    rmse = [scores.score(targets["pm25"], found)["rmse"] for found in (ours, theirs)]
    yield (
        f"Local forests, {name} ({len(rows):,} station-days): pmviz, scikit-learn",
        f"{seconds:.1f} s, {baseline:.0f} s: {baseline / seconds:.0f} times as fast; RMSE "
        f"{rmse[0]:.2f}, {rmse[1]:.2f}",
    )


def measure() -> Figures:
    yield from compare("bth")
    if files := sorted(
        (Path(environment.mirror() or ".").parent / "samples" / "stations").glob("cnemc*")
    ):
        api.import_files(files, "network")
        yield from compare("network")
