"""A LOCO rerun: five folds, scores, and SHAP values for 1,000 rows a zone."""

import time
from functools import partial

import numpy as np

from benchmarks import client
from benchmarks.timing import Figures, timed
from pmviz.engine.running import run
from pmviz.modelling import learners
from pmviz.studies.prepare.tables import ModelTable
from pmviz.studies.transfer.loco import EXPLAINED_ROWS, Loco

READING_SECONDS = 3  # meanwhile a worker imports LightGBM


def notebook(study: Loco) -> float:
    """The same work as one would write it: fold after fold on all cores, with `shap`."""
    import shap

    rows, scores = run(ModelTable()).table("rows"), []
    columns = study.columns(rows)
    for positions in study.folds(rows).values():
        train, test = (rows.iloc[part] for part in positions)
        model = learners.lightgbm_regressor(study.boosting, 0).set_params(n_jobs=None)
        scores.append(model.fit(train[columns], train["pm25"]).score(test[columns], test["pm25"]))
        shap.TreeExplainer(model).shap_values(test[columns].sample(EXPLAINED_ROWS, random_state=0))
    return float(np.mean(scores))


def measure() -> Figures:
    run(ModelTable())
    notebook(Loco(held_out=("Polar",)))  # so that neither side pays for its imports
    with client.server() as server, client.visit(server.address) as visitor:
        visitor.open("transfer")
        time.sleep(READING_SECONDS)
        for features in ("baseline", "extended"):
            visitor.choose("Features", features.capitalize())
            waited = visitor.press("Rerun") + visitor.wait()
            yield f"Rerun with {features} features, from the click to the page", f"{waited:.1f} s"
    for features in ("baseline", "extended"):
        study = Loco(features=features, seeds=1)
        seconds, result = timed(partial(run, study, fresh=True))
        baseline, theirs = timed(partial(notebook, study))
        yield (
            f"The computation alone, {features} features: pmviz, a notebook's loop",
            f"{seconds:.1f} s, {baseline:.1f} s; "
            f"R² {result.table('scores')['r2'].mean():.3f}, {theirs:.3f}",
        )
