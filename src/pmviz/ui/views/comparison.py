"""The Countries page's view of two sources side by side."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmviz.exposure.rankings import WELL_COVERED
from pmviz.figures import countries as charts
from pmviz.figures import findings
from pmviz.studies import agreement, methods, rankings
from pmviz.ui import controls, places, show
from pmviz.ui.views.countries import Ranking


def two_sources(ranking: Ranking, head: DeltaGenerator) -> None:
    first, others = ranking.about, agreement.partners(ranking.about)
    if not others:
        st.info("A comparison needs two sources with the mean of the same calendar year.")
        return
    needs = "another source of whole countries for the same year"
    second = controls.dataset(others.__contains__, others[0].name, needs, "versus", "Compare with")
    year = agreement.common_year(first, second, ranking.places.year)
    ours, theirs = (
        places.require(rankings.annual_study(about, year), year, about.title).ranked()
        for about in (first, second)
    )
    listed = ranking.table.iloc[: ranking.top or None]["code"]
    pair = agreement.side_by_side(ours[ours["code"].isin(listed)], theirs)
    if pair.empty:
        st.info(f"In none of these countries do both sources cover {WELL_COVERED:.0%} of people.")
        return

    provenance = methods.comparison(first, second, year)
    with head:
        show.finding(findings.comparison(pair, first.title, second.title, year), provenance)
    notes = [f"{about.title}: {about.caveat}" for about in (first, second) if about.caveat]
    if year != ranking.places.year:
        notes.append(
            f"The countries are those listed for {ranking.places.year}; {year} is the nearest year "
            "that both sources have."
        )
    if left_out := len(listed) - len(pair):
        notes.append(
            f"Left out, since a source covers under {WELL_COVERED:.0%} of their people: {left_out}."
        )
    st.caption(show.literal(" ".join(notes)))
    show.chart(charts.source_against_source(pair, first.title, second.title), provenance)
    table = pair.rename(columns=findings.comparison_headings(first.title, second.title))
    show.table(table, "Two sources", provenance, table.columns.drop("code"))
    show.method(provenance)
