"""A LOCO rerun: five folds, scores, and SHAP values for 1,000 rows a zone."""

from functools import partial

from benchmarks.timing import Figures, timed
from pmviz.modelling import learners
from pmviz.studies.base import run
from pmviz.studies.loco import Loco
from pmviz.studies.tables import ModelTable


def measure() -> Figures:
    run(ModelTable("acag-2021"))
    seconds, _ = timed(learners.preload)
    yield "Importing LightGBM (a worker does this while the page is read)", f"{seconds:.1f} s"
    for features in ("baseline", "extended"):
        seconds, _ = timed(partial(run, Loco(features=features, seeds=1), fresh=True))
        yield f"Five LOCO folds with explanations, {features} features", f"{seconds:.1f} s"
