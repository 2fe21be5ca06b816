"""Does the model lean on geography or on weather?"""

import streamlit as st

from pmviz.data import catalogue
from pmviz.errors import PmvizError
from pmviz.figures import attribution as charts
from pmviz.figures import colours, words
from pmviz.studies import model_methods
from pmviz.studies.ablation import Ablation
from pmviz.studies.explanations import (
    ALL_ZONES,
    Dominance,
    Explanations,
    SecondOpinion,
    explain_place,
)
from pmviz.studies.tables import ModelTable
from pmviz.ui import controls, link, mapping, runs, show, work
from pmviz.vocabulary import published
from pmviz.vocabulary.variables import VARIABLES

DELHI = (28.61, 77.21)
VIEWS = {
    "features": "Features",
    "dependence": "Dependence",
    "map": "Which group dominates",
    "place": "One place",
    "partial": "Partial dependence",
    "xgboost": "Against XGBoost",
}

st.title("Explanations", anchor=False)
with st.sidebar:
    run = runs.choose()
    measure = link.choice(
        "Share of a group",
        {"share": "Sum of its features", "net_share": "Net, after they cancel"},
        "measure",
        help="The first adds each feature's mean absolute SHAP value, as the published study "
        "does. The second adds signed values within a row first.",
    )

result = work.require(run, "Your rerun")
with st.sidebar:
    zone = link.choice(
        "Zone for features and dependence", [ALL_ZONES, *result.table("scores")["fold"]], "zone"
    )
provenance = model_methods.transfer(run, "explanations")
attribution = result.table("attribution")
shares = attribution.groupby("group")[measure].mean().sort_values(ascending=False)
rest = words.listed([f"{share:.0%} for {group}" for group, share in shares.iloc[1:].items()])
show.finding(
    f"The model leans most on {shares.index[0]}: {shares.iloc[0]:.0%} of its explanation in the "
    f"average held-out zone{', against ' + rest if rest else ''}.",
    provenance,
)
show.chart(charts.group_shares(attribution, measure), provenance)
if run.features == "baseline" and catalogue.dataset(run.dataset).world == catalogue.EARTH:
    st.caption(
        f"The published share of geography is {published.GEOGRAPHY_SHARE:.0%}. "
        f"{published.TRANSFER_DIFFERS}"
    )

view = link.switch("View", VIEWS, "view")
if view in ("features", "dependence") and (details := work.need(Explanations(run), "Explanations")):
    importance = details.table("importance").query("fold == @zone")
    order = importance.sort_values("mean_abs_shap", ascending=False)["feature"].to_list()
    if view == "features":
        left, right = st.columns([2, 3])
        with left:
            show.chart(charts.feature_ranking(importance), provenance)
        with right:
            show.chart(
                charts.beeswarm(details.table("swarm").query("fold == @zone"), order), provenance
            )
    else:
        feature = link.choice("Feature", {name: VARIABLES[name].label for name in order}, "feature")
        show.chart(
            charts.dependence(details.table("dependence").query("fold == @zone"), feature),
            provenance,
        )

if view == "map" and (dominance := work.need(Dominance(run), "The map")):
    leader = dominance.table("shares").iloc[0]
    st.markdown(
        f"{leader['group'].capitalize()} dominates in {leader['share_of_places']:.0%} of places."
    )
    scale = colours.Scale.of_categories("Group with the largest net effect", colours.GROUP)
    scale = scale.showing(shares.index)
    mapping.show_grid(
        Dominance(run).key,
        dominance.map("map"),
        scale,
        catalogue.dataset(run.dataset).world,
        grey="Not held out, or no data",
    )

if view == "place":
    place = controls.place(DELHI)
    if place and (table := work.need(ModelTable(run.dataset), "One place's explanation")):
        try:
            explained = explain_place(run, result, table, *place)
        except PmvizError as error:
            st.info(str(error))
        else:
            st.markdown(
                f"{explained.when}The model that never saw the {explained.zone} zone predicts "
                f"**{words.concentration(explained.predicted)}** here. The data say "
                f"**{words.concentration(explained.row['pm25'])}**."
            )
            show.chart(charts.waterfall(explained), provenance)

if view in ("partial", "xgboost") and (second := work.need(SecondOpinion(run), "A second opinion")):
    if view == "partial":
        curves = second.table("partial_dependence")
        feature = link.choice(
            "Feature", {name: VARIABLES[name].label for name in curves["feature"]}, "feature"
        )
        show.chart(charts.partial_dependence(curves, feature), provenance)
    else:
        both = second.table("attribution")
        show.chart(
            charts.group_shares(both.query("model == 'XGBoost'"), measure, "XGBoost"), provenance
        )
        means = both.groupby(["group", "model"], as_index=False)[["share", "net_share"]].mean()
        show.table(means, "Both models", provenance)

if refits := work.stored(Ablation(run)):
    r2 = refits.table("summary").set_index("model")["r2"]
    said = words.listed(
        [f"{words.signed(value)} {name.lower()}" for name, value in r2.iloc[1:].items()]
    )
    st.markdown(
        "Larger groups collect more SHAP. Retraining tells more: the mean R² of "
        f"{words.signed(r2.iloc[0])} becomes {said}."
    )

st.subheader("Shares by zone", anchor=False)
show.table(
    attribution.assign(group=attribution["group"].str.capitalize()), "Attribution", provenance
)
show.method(provenance)
