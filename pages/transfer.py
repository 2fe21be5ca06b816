"""Does a model work in a climate it never saw?"""

import pandas as pd
import streamlit as st

from pmviz.figures import colours, validation, words
from pmviz.studies import loco, methods
from pmviz.ui import link, mapping, runs, show, work

st.title("Climate transfer", anchor=False)
with st.sidebar:
    run = runs.choose()
    st.subheader("Rerun it your way", anchor=False)
    runs.rerun_controls(run)

result = work.require(run, "Your rerun")
provenance = methods.transfer(run)
scores, summary = result.table("scores"), result.table("summary")
mean, pooled = summary.iloc[0], summary.iloc[1]
best, worst = scores.loc[scores["r2"].idxmax()], scores.loc[scores["r2"].idxmin()]
extremes = (
    f": from {words.signed(best['r2'])} in the {best['fold']} zone down to "
    f"{words.signed(worst['r2'])} in the {worst['fold']} zone"
)
show.finding(
    f"In a climate that it never saw, the model scores a mean R² of {words.signed(mean['r2'])}"
    f"{extremes if len(scores) > 1 else ''}.",
    provenance,
)

before = runs.previous(run)
earlier = before and work.stored(before)
changes = loco.change(result, earlier) if earlier else pd.DataFrame()
with st.container(horizontal=True):
    spread = f" ± {mean['r2_sd']:.3f}" if run.seeds > 1 else ""
    st.metric(
        f"Mean R² of zones, {run.seeds} seed{'s' * (run.seeds > 1)}",
        words.signed(mean["r2"]) + spread,
        f"{changes['r2'].mean():+.2f}" if len(changes) else None,
        delta_description="from the previous run" if len(changes) else None,
        help="± is the standard deviation between seeds. The change compares only the zones and "
        "seeds that both runs have.",
        border=True,
        height="stretch",
    )
    st.metric("R² of all zones pooled", words.signed(pooled["r2"]), border=True, height="stretch")
    st.metric(
        "Mean absolute error", words.concentration(pooled["mae"]), border=True, height="stretch"
    )

left, right = st.columns(2)
with left:
    show.chart(validation.scores_by_zone(scores), provenance)
with right:
    picture = st.container()
    zone = link.choice(
        "Zone",
        {"all": "All held-out zones"} | {z: z for z in run.held_out},
        "zone",
        label_visibility="collapsed",
    )
    with picture:
        density = result.table("density")
        show.chart(
            validation.predicted_against_observed(density, None if zone == "all" else zone),
            provenance,
        )

st.subheader("Where it goes wrong", anchor=False)
errors = result.map("errors")
scale = colours.Scale.between("Predicted minus observed (µg/m³)", errors.edges, colours.DIVERGING)
mapping.show_grid(run.key, errors, scale, grey="Not held out, or no data")

st.subheader("Scores", anchor=False)
table = pd.concat([scores, summary], ignore_index=True).drop(columns=["model", "seeds"])
if len(changes):
    table = table.merge(changes[["fold", "r2", "mae"]], "left", "fold", suffixes=("", "_change"))
show.table(table.dropna(axis="columns", how="all"), "Scores", provenance)
st.page_link(
    "pages/explanations.py", label="Why does it predict that?", icon=":material/arrow_forward:"
)
show.method(provenance)
