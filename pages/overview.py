"""What is the state of the air, and where do I go next?"""

from typing import Any

import streamlit as st

from pmviz.exposure.rankings import Selection, ranking
from pmviz.figures import words
from pmviz.studies import methods
from pmviz.studies.exposure import Exposure
from pmviz.studies.loco import Loco
from pmviz.ui import exposure_map, show, work
from pmviz.vocabulary.standards import STANDARDS, above_column

st.title("Who breathes how much PM2.5", anchor=False)
study = Exposure()
exposure, loco = work.require(study), work.require(Loco())

countries = ranking(exposure.table("countries"), Selection())
world = ranking(exposure.table("countries"), Selection(), level="world").iloc[0]
provenance = methods.ranking(countries)
guideline, first_target = STANDARDS["who"].annual, STANDARDS["who-it1"].annual
show.finding(
    f"In {world['year']} the average person breathed {words.concentration(world['pm25_mean'])} of "
    f"fine particles, {world['pm25_mean'] / guideline:.1f} times the WHO guideline.",
    provenance,
)

with st.container(horizontal=True):
    for name, limit in {"the WHO guideline": guideline, "WHO's first target": first_target}.items():
        share = words.percent(world[above_column(limit)])
        st.metric(f"People above {name}, {limit:g} µg/m³", share, border=True)
    worst = countries.iloc[0]
    st.metric(
        f"Most exposed: {worst['name']}", words.concentration(worst["pm25_mean"]), border=True
    )
    st.metric(
        "A model's R² in an unseen climate",
        words.signed(loco.table("scores")["r2"].mean()),
        help="The mean over held-out climate zones. 1 is perfect; 0 is no better than a guess.",
        border=True,
    )


def remember_country(_: str, clicked: dict[str, Any]) -> None:
    st.session_state["open_country"] = clicked["properties"]["code"]


if country := st.session_state.pop("open_country", None):
    st.session_state.setdefault("shared", {})["country"] = country
    st.switch_page("pages/map.py")

picture, ways_in = st.columns([3, 1])
with picture:
    exposure_map.draw(exposure_map.View(study), exposure, None, remember_country)
with ways_in:
    for who, what, page, label in [
        ("Analysts", "See where it is polluted and where people live.", "map", "Open the map"),
        ("Policy staff", "Rank countries and export the table.", "countries", "Rank countries"),
        ("Teachers", "Show a class how models mislead.", "classroom", "Open the classroom"),
    ]:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{who}**  \n{what}")
            st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")

st.subheader("By income group", anchor=False)
columns = [
    "name",
    "countries",
    "population",
    "pm25_mean",
    *map(above_column, (guideline, first_target)),
]
groups = ranking(exposure.table("countries"), Selection(), level="income")
show.table(groups, "Income groups", provenance, columns)
show.method(provenance)
