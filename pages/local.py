"""Does one model for each place beat one for all?"""

from dataclasses import replace

import streamlit as st

from pmviz.figures import stations as charts
from pmviz.figures import words
from pmviz.studies import model_methods
from pmviz.studies.stations import local
from pmviz.ui import link, screen, show
from pmviz.ui.views import local_maps, stations

panel = screen.begin("Local models")
with panel:
    about = stations.dataset(local.Local.dataset)
    stored = local.usual(
        about.name, link.choice("Learner", local.LEARNERS, "learner", widget=st.radio)
    )
    equal = link.toggle(
        "Weigh all samples equally", "equal", help="By default, nearer samples count more."
    )
    alone = link.toggle(
        "Use only nearby samples",
        "alone",
        help="By default, three similar ones from anywhere join them.",
    )
    study = replace(stations.subset(stored), weighted=not equal, non_local=not alone)
if study != stored:
    study = replace(study, repeats=1, targets=min(stored.targets, 150))  # a rerun should be quick

result = stations.result_of(study, "Local models")
provenance = model_methods.stations(study, "local")
scores, ours = result.table("scores"), (local.LEARNERS[study.learner], local.BLEND)
rmse = scores[scores["fold"] == local.HOLD_OUTS["site"]].set_index("model")["rmse"]
show.finding(
    f"At sites it never saw, the {ours[0].replace('Local', 'local')} errs by "
    f"{words.concentration(rmse[ours[0]])} and one global model by {rmse[local.GLOBAL_XYT]:.1f}. "
    f"Averaging that day's neighbours gives {rmse[local.IDW]:.1f}, and a blend "
    f"{rmse[local.BLEND]:.1f}.",
    provenance,
)
for column, (fold, rows) in screen.in_pairs(scores.groupby("fold", sort=False)):
    with column:
        show.chart(charts.error_bars(rows, f"Held out: {fold.lower()}", ours), provenance)

link.view(local_maps.VIEWS)(study, result, provenance)

show.heading("Scores")
table = scores.sort_values("fold", kind="stable").rename(columns={"seeds": "repeats"})
show.table(
    table,
    "Local models",
    provenance,
    ["fold", "model", "rmse", "mae", "bias", "r2", "n", "repeats"],
)
show.method(provenance)
