"""What drives each of six pollutants?"""

from pmviz.figures import validation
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
errors = scores.pivot(index="model", columns="fold", values="rmse")
show.grid(errors.loc[r2.index, scores["fold"].unique()].reset_index())
downloads.table(scores, "Pollutants", provenance)

pollutant = link.switch("Pollutant", {name: name for name in scores["fold"]}, "pollutant")
shap, stages, episodes = (
    result.table(part)[lambda rows: rows["fold"] == pollutant]
    for part in ("attribution", "screening", "episodes")
)
effects = shap.set_index("feature")["mean_abs_shap"].sort_values(ascending=False)
show.chart(Bars(f"What the boosted model of {pollutant} leans on", effects).chart(), provenance)

show.heading(
    f"Screening: {len(stages)} features, {stages['after_correlation'].sum()} after correlation, "
    f"{stages['after_importance'].sum()} after importance"
)
stages = stages.drop(columns="fold").sort_values("importance", ascending=False)
show.table(stages, "Screening", provenance)
if len(episodes):
    show.heading(f"During episodes, above {episodes['above'].iloc[0]:.0f} µg/m³")
    show.table(episodes, "Episodes", provenance, ["model", "n", "rmse", "mae", "bias"])
show.method(provenance)
