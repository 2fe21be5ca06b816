"""Does the model lean on geography or on weather?"""

import streamlit as st

from pmviz.errors import PmvizError
from pmviz.figures import attribution as charts
from pmviz.figures import colours, words
from pmviz.studies import methods
from pmviz.studies.explanations import ALL_ZONES, Dominance, Explanations, explain_place
from pmviz.studies.tables import ModelTable
from pmviz.ui import controls, link, mapping, runs, show, work
from pmviz.vocabulary.variables import VARIABLES

DELHI = (28.61, 77.21)
VIEWS = {
    "features": "Features",
    "dependence": "Dependence",
    "map": "Which group dominates",
    "place": "One place",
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
    zone = link.choice("Zone for features and dependence", [ALL_ZONES, *run.held_out], "zone")

result = work.require(run, "Your rerun")
provenance = methods.explanations(run)
attribution = result.table("attribution")
shares = attribution.groupby("group")[measure].mean().sort_values(ascending=False)
rest = words.listed([f"{share:.0%} for {group}" for group, share in shares.iloc[1:].items()])
show.finding(
    f"The model leans most on {shares.index[0]}: {shares.iloc[0]:.0%} of its explanation in the "
    f"average held-out zone{', against ' + rest if rest else ''}.",
    provenance,
)
show.chart(charts.group_shares(attribution, measure), provenance)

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
        f"{leader['group'].capitalize()} dominates in {leader['share_of_rows']:.0%} of cells."
    )
    scale = colours.Scale.of_categories("Group with the largest net effect", colours.GROUP)
    scale = scale.showing(shares.index)
    mapping.show_grid(
        Dominance(run).key, dominance.map("map"), scale, grey="Not held out, or no data"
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
                f"The model that never saw the {explained.zone} zone predicts "
                f"**{words.concentration(explained.predicted)}** here. The data say "
                f"**{words.concentration(explained.row['pm25'])}**."
            )
            show.chart(charts.waterfall(explained), provenance)

st.subheader("Shares by zone", anchor=False)
show.table(
    attribution.assign(group=attribution["group"].str.capitalize()), "Attribution", provenance
)
show.method(provenance)
