"""How many bad days, and how bad?"""

import streamlit as st

from pmviz.exposure.rankings import Selection
from pmviz.figures import findings
from pmviz.studies import rankings
from pmviz.studies.extremes import Extremes
from pmviz.ui import controls, link, places, screen, show
from pmviz.ui.views import extremes, ranking_table

INDICES = {
    "days_over": "Days above the threshold",
    "pm25_mean": "Mean",
    "max_day": "Highest day",
    "p99": "99th percentile of days",
}
LEVELS = {"country": "Countries", "site": "Sites"}

panel = screen.begin("Extremes")
with panel:
    about = controls.dataset(lambda d: d.has_days, rankings.MEASURED, "daily values")
    year = controls.year(about)
    index = link.choice("Measure", INDICES, "index", widget=st.radio)
    study, level = Extremes(about.name, extremes.threshold()), "country"
    if about.kind == "sites":
        level = link.choice("Rank", LEVELS, "level", widget=st.radio, horizontal=True)
what = f"{about.title}, with a threshold of {study.threshold:g} µg/m³"
everywhere = places.require(study, year, what, LEVELS[level].lower())
with panel:
    selection = controls.selection(everywhere.table, by_size=False)
table = everywhere.ranked(selection, index, level)
subject = extremes.Subject(study, everywhere.result, year, index, level, table)

show.finding(findings.leader(table, index), subject.provenance)
if about.kind == "sites":
    st.caption(
        "These figures describe people near monitors, not whole countries, and are ranked only "
        "among themselves."
    )
columns = list(
    dict.fromkeys(["rank", "name", index, *INDICES, "coverage", "income_group", "threshold"])
)
everyone = Selection(latest_income=selection.latest_income)
ranking_table.exports(table, lambda: everywhere.ranked(everyone, index, level), columns, index)
link.view(extremes.VIEWS)(subject)
ranking_table.table(table, columns)
show.method(subject.provenance)
