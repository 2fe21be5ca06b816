"""Who ranks where, by income group and region?"""

import pandas as pd
import streamlit as st

from pmviz.exposure import inequality
from pmviz.exposure.rankings import Selection, ranking
from pmviz.figures import countries as charts
from pmviz.figures import findings, words
from pmviz.studies import agreement, methods, rankings
from pmviz.studies.exposure import Exposure
from pmviz.studies.regions import OwnRanking
from pmviz.ui import controls, link, ranking_table, show, work
from pmviz.vocabulary.standards import above_column

st.title("Countries and economies", anchor=False)
with st.sidebar:
    about = controls.dataset(
        lambda d: d.kind != "sites", controls.ranking_default(), "whole countries"
    )
    if about.kind == "series":
        st.button(
            "Use pmviz's own grid calculation",
            on_click=link.set_value,
            args=["dataset", rankings.OWN_GRID],
        )
    year = controls.year(about)
    regions, people = controls.own_places(about)
own = OwnRanking(about.name, year, regions, people) if regions or people else None
study = own or rankings.annual_study(about, year)
countries = rankings.places_in(work.require(study, about.title), year)

by, above = "pm25_mean", ""
with st.sidebar:
    selection = controls.selection(countries)
    top = link.choice(
        "List", {0: "Every country"} | {n: f"The top {n}" for n in (10, 20, 50)}, "top"
    )
    if about.kind == "grid" and about.has_years:
        standard = controls.standard()
        above = above_column(standard.annual)
        measures = {"mean": "Average concentration", "above": "Share of people above the standard"}
        by = above if link.choice("Rank by", measures, "by") == "above" else by
compared = (
    work.stored(agreement.Agreement())
    if not own and rankings.is_compared(about) and by == "pm25_mean"
    else None
)


def ranked(chosen: Selection) -> pd.DataFrame:
    table = ranking(countries, chosen, by)
    return agreement.with_ranges(table, compared) if compared else table


table = ranked(selection)
provenance = methods.ranking(table)
overall = ranking(countries, selection, level="world").iloc[0]
together = f" All {len(table)} together averaged {words.concentration(overall['pm25_mean'])}"
if overall["coverage"] < 0.9:
    together = (
        f" The {words.percent(overall['coverage'])} of people who have data averaged "
        f"{words.concentration(overall['pm25_mean'])}"
    )
together += (
    f", and {words.percent(overall[above])} of them lived above {standard.phrase}."
    if above
    else "."
)
show.finding(findings.leader(table, by) + together, provenance)

views = {
    "ranking": "Most exposed",
    "income": "By income group",
    "people": "Inequality",
    "totals": "Totals",
}
if own:
    del views["people"]
view = link.switch("View", views, "view")
if view == "ranking":
    show.chart(charts.ranked_bars(table, by, min(top or 20, 20)), provenance)
elif view == "income":
    show.chart(charts.by_income(table, by), provenance)
elif view == "people":
    grid = work.require(study if isinstance(study, Exposure) else Exposure())
    members = ranking(grid.table("countries"), selection)
    if about.kind != "grid":
        st.caption(
            f"National means cannot show this, so it uses a grid. {methods.ranking(members).line}"
        )
    groups = inequality.by_income(grid.table("distribution"), members)
    show.chart(charts.people_by_exposure(groups), methods.ranking(members))
    show.table(inequality.spread(groups), "Inequality", methods.ranking(members))
else:
    levels = [ranking(countries, selection, by, level) for level in ("income", "region")]
    totals = pd.concat([ranking(countries, Selection(), level="world"), *levels])
    st.caption(
        "Groups and regions count the countries that pass the filters; the world counts all."
    )
    columns = ["name", "countries", "population", "coverage", "pm25_mean", above]
    show.table(totals.filter(columns), "Totals", provenance)

st.subheader("Ranking", anchor=False)
st.caption(
    f"Income groups are those of {table['income_year'].iloc[0]}. A place with data for under half "
    "its people is listed last, without a rank."
)
columns = ["rank", "name", "income_group", "region", "pm25_mean", "population"]
columns += [above, "coverage"] if about.kind == "grid" else []
everyone = Selection(latest_income=selection.latest_income)
ranking_table.show_with_exports(table.iloc[: top or None], lambda: ranked(everyone), columns, by)
show.method(provenance)
