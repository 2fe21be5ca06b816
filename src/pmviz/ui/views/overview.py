"""The Overview page: its key figures, and its ways in."""

from typing import Any

import streamlit as st

from pmviz import environment
from pmviz.data import defaults
from pmviz.data.providers import acag
from pmviz.exposure.rankings import Ranking
from pmviz.studies.transfer.loco import Loco
from pmviz.text import rankings as text
from pmviz.text import words
from pmviz.ui import link, show, visitor, work
from pmviz.vocabulary.standards import STANDARDS

LIMITS = {
    STANDARDS["who"].annual: "People above WHO's",
    STANDARDS["who-it1"].annual: "People above",
}
WAYS_IN = {
    "Analysts": {"map": "Open the map", "data": "Add your own data"},
    "Policy staff": {"countries": "Rank countries", "profile": "Print a country brief"},
    "Teachers": {"classroom": "Open the classroom", "transfer": "Test a model live"},
}
SCORE = "R² in a new climate"
LATEST = "latest grid"


def limits(ranking: Ranking) -> dict[float, str]:
    """Shares above a limit need the cells of a grid, and a whole year."""
    return LIMITS if ranking.dataset.kind == "grid" and ranking.dataset.has_years else {}


def key_figures(ranking: Ranking) -> None:
    figures = text.key_figures(ranking, limits(ranking))
    run = Loco()
    figures[SCORE] = words.signed(work.require(run).table("summary")["r2"].iloc[0])
    explanation = (
        f"A model's mean score in the held-out climate zones of {run.dataset}. 1 is perfect; 0 is "
        "no better than a guess."
    )
    with st.container(horizontal=True):
        for label, value in figures.items():
            why = explanation if label == SCORE else None
            st.metric(show.literal(label), value, help=why, border=True)


def ways_in() -> None:
    for who, pages in WAYS_IN.items():
        with st.container(gap="xxsmall"):
            st.markdown(f"**{who}**")
            for page, label in pages.items():
                show.link_to(page, label, **({"view": "import"} if page == "data" else {}))


def adopt_latest_grid() -> None:
    """Once the owner's fetch has finished, show the new default. Call it before the controls."""
    if work.has_succeeded(LATEST):
        work.clear(LATEST)
        link.reset("dataset")
        link.reset("year")


def offer_latest_grid() -> None:
    """One button for the owner. Nothing is fetched, and no default changes, without it."""
    if visitor.is_served():
        return
    explanation = (
        "Downloads ACAG's latest annual grid, one file at 0.1°, and makes it the default source. "
        f"`pmviz use {defaults.GRID}` undoes that."
    )
    offline = environment.offline()
    if st.button(
        "Use ACAG's latest year",
        icon=":material/download:",
        disabled=offline,
        help="This needs the internet, and PMVIZ_OFFLINE is set." if offline else explanation,
    ):
        work.start(LATEST, acag.adopt_latest)
    work.outcome(LATEST, "Fetching")


def remember_country(_: str, clicked: dict[str, Any]) -> None:
    if clicked["properties"]["name"]:  # the source has this country
        st.session_state["open_country"] = clicked["properties"]["code"]
