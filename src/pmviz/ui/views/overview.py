"""The Overview page: its key figures, and its ways in."""

from typing import Any

import streamlit as st

from pmviz import environment
from pmviz.data import defaults
from pmviz.data.providers import acag
from pmviz.exposure.rankings import Ranking
from pmviz.studies.transfer.loco import Loco
from pmviz.text import words
from pmviz.ui import link, show, visitor, work
from pmviz.vocabulary.standards import STANDARDS, above_column
from pmviz.vocabulary.variables import UNIT

LIMITS = {
    STANDARDS["who"].annual: "People above WHO's guideline",
    STANDARDS["who-it1"].annual: "Above WHO's first target",
}
WAYS_IN = {
    "Analysts": {"map": "Open the map", "data": "Add your own data"},
    "Policy staff": {"countries": "Rank countries", "profile": "Print a country brief"},
    "Teachers": {"classroom": "Open the classroom", "transfer": "Test a model live"},
}
SCORE = "A model's R² in an unseen climate"
LATEST = "latest grid"


def shares_above(ranking: Ranking) -> dict[str, str]:
    """The columns of the shares that this source can give, with their labels."""
    if ranking.dataset.kind != "grid" or not ranking.dataset.has_years:
        return {}
    return {above_column(x): f"{label} of {x:g} {UNIT}" for x, label in LIMITS.items()}


def key_figures(ranking: Ranking) -> None:
    ranked = ranking.table.dropna(subset="rank")
    shares = shares_above(ranking)
    figures = {label: words.percent(ranking.together[name]) for name, label in shares.items()}
    ends = {"Most exposed": 0} if shares else {"Most exposed": 0, "Least exposed": -1}
    for label, position in list(ends.items())[: len(ranked)]:
        row = ranked.iloc[position]
        figures[f"{label}: {show.literal(row['name'])}"] = words.concentration(row["pm25_mean"])
    run = Loco()
    figures[SCORE] = words.signed(work.require(run).table("summary")["r2"].iloc[0])
    explanation = (
        f"The mean over the held-out climate zones of {run.dataset}. 1 is perfect; 0 is no better "
        "than a guess."
    )
    for column, (label, value) in zip(
        st.columns(len(figures), border=True), figures.items(), strict=True
    ):
        column.metric(label, value, help=explanation if label == SCORE else None)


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
