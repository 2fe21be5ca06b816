"""What is the state of the air, and where do I go next?"""

from typing import Any

import streamlit as st

from pmviz.figures import words
from pmviz.studies import methods
from pmviz.studies.exposure import Exposure
from pmviz.studies.loco import Loco
from pmviz.ui import places, screen, show, work
from pmviz.ui.views import exposure_map
from pmviz.vocabulary.standards import STANDARDS, above_column

LIMITS = {
    "the WHO guideline": STANDARDS["who"].annual,
    "WHO's first target": STANDARDS["who-it1"].annual,
}
WAYS_IN = {
    "Analysts": {"map": "Open the map", "data": "Add your own data"},
    "Policy staff": {"countries": "Rank countries", "profile": "Print a country brief"},
    "Teachers": {"classroom": "Open the classroom", "transfer": "Test a model live"},
}


def remember_country(_: str, clicked: dict[str, Any]) -> None:
    st.session_state["open_country"] = clicked["properties"]["code"]


if country := st.session_state.pop("open_country", None):
    st.switch_page("pages/map.py", query_params={"country": country})

st.title("Who breathes how much PM2.5", anchor=False)
study = Exposure()
everywhere = places.require(study, study.about.year(None), "This page")
world, worst = everywhere.together(), everywhere.ranked().iloc[0]
provenance = methods.ranking(everywhere.ranked())

show.finding(
    f"In {world['year']} the average person breathed {words.concentration(world['pm25_mean'])} of "
    f"fine particles, {world['pm25_mean'] / STANDARDS['who'].annual:.1f} times the WHO guideline.",
    provenance,
)
with st.container(horizontal=True):
    for name, limit in LIMITS.items():
        share = words.percent(world[above_column(limit)])
        st.metric(f"People above {name}, {limit:g} µg/m³", share, border=True)
    highest = words.concentration(worst["pm25_mean"])
    st.metric(f"Most exposed: {worst['name']}", highest, border=True)
    st.metric(
        "A model's R² in an unseen climate",
        words.signed(work.require(Loco()).table("scores")["r2"].mean()),
        help="The mean over held-out climate zones. 1 is perfect; 0 is no better than a guess.",
        border=True,
    )

picture, ways_in = screen.columns(3, 1)
with picture:
    exposure_map.draw(exposure_map.View(study), everywhere.result, None, remember_country)
for who, pages in WAYS_IN.items():
    with ways_in, st.container(border=True, gap="xsmall"):
        st.markdown(f"**{who}**")
        for page, label in pages.items():
            show.link_to(page, label, **({"view": "import"} if page == "data" else {}))

show.heading("By income group")
columns = ["name", "pm25_mean", *map(above_column, LIMITS.values()), "countries", "population"]
show.table(everywhere.ranked(level="income"), "Income groups", provenance, columns)
show.method(provenance)
