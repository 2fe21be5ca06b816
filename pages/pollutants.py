"""What drives each of six pollutants?"""

import streamlit as st

from pmviz.figures import colours, validation
from pmviz.figures.simple import Bars
from pmviz.studies import model_methods
from pmviz.studies.stations.pollutants import LEAKING, PERSISTENCE, Pollutants
from pmviz.ui import downloads, link, screen, show
from pmviz.ui.views import stations

panel = screen.begin("Pollutants")
with panel:
    study = stations.subset(Pollutants(stations.dataset(Pollutants.dataset).name))
result = stations.result_of(study, "The models")
provenance = model_methods.stations(study, "pollutants")

scores = result.table("scores")
first = scores["fold"].iloc[0]
r2 = scores[scores["fold"] == first].set_index("model")["r2"]
show.finding(
    f"For {first}, the best honest model scores an R² of "
    f"{r2.drop([LEAKING, PERSISTENCE]).max():.3f}, and repeating the last value scores "
    f"{r2[PERSISTENCE]:.3f}. Features that leak the answer reach {r2[LEAKING]:.3f}, which is a "
    "mistake and not skill.",
    provenance,
)
show.chart(validation.score_grid(scores, "R² of each model for each pollutant"), provenance)
show.heading("Error (RMSE, µg/m³)")
errors = scores.pivot(index="model", columns="fold", values="rmse").loc[
    r2.index, scores["fold"].unique()
]
show.grid(errors.round(1).reset_index())
downloads.table(scores, "Pollutants", provenance)

pollutant = link.switch("Pollutant", {name: name for name in scores["fold"]}, "pollutant")
shap = result.table("attribution").query("fold == @pollutant").set_index("feature")["mean_abs_shap"]
chart = Bars(
    f"What the boosted model of {pollutant} leans on",
    shap.sort_values(ascending=False),
    [colours.BLUE] * len(shap),
)
show.chart(chart.chart(), provenance)

stages = (
    result.table("screening").query("fold == @pollutant").sort_values("importance", ascending=False)
)
st.subheader(
    f"Screening: {len(stages)} features, {stages['after_correlation'].sum()} after correlation, "
    f"{stages['after_importance'].sum()} after importance",
    anchor=False,
)
show.table(stages.drop(columns="fold"), "Screening", provenance)
episodes = result.table("episodes").query("fold == @pollutant")
if len(episodes):
    show.heading(f"During episodes, above {episodes['above'].iloc[0]:.0f} µg/m³")
    show.table(episodes, "Episodes", provenance, ["model", "n", "rmse", "mae", "bias"])
show.method(provenance)
