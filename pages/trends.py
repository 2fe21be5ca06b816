"""Is it getting better, and in which season is it worst?"""

import streamlit as st

from pmviz.studies import methods, rankings
from pmviz.studies.trends import Trends, has_trend, windows
from pmviz.ui import controls, link, screen, show, work
from pmviz.ui.views import seasons, trends

VIEWS = {
    "series": "Over the years",
    "map": "Map of trends",
    "decades": "Decades",
    "seasons": "Seasons",
    "fires": "Fires",
}

panel = screen.begin("Trends")
view = link.switch("View", VIEWS, "view")
if view in ("seasons", "fires"):
    with panel:
        cycle = seasons.choose()
    {"seasons": seasons.season, "fires": seasons.fires}[view](cycle, work.require(cycle, "Seasons"))
    st.stop()

with panel:
    about = controls.dataset(has_trend, rankings.LATEST, "five years or more for whole countries")
study = Trends(about.name)
result = work.require(study, "Trends")
provenance = methods.trends(about)
slopes = result.table("slopes")
with panel:
    names = trends.places(slopes)
    spans = {window: f"{years[0]}–{years[-1]}" for window, years in windows(about).items()}
    labels = {
        "recent": f"Last ten years, {spans['recent']}",
        "whole": f"Whole record, {spans['whole']}",
    }
    window = link.choice("Period of the map and table", labels, "window", widget=st.radio)

show.finding(trends.finding(slopes, names.index[0]), provenance)
if view == "series":
    trends.series(study, result, names)
elif view == "map":
    trends.slope_map(study, result, window)
else:
    trends.decades(study, result, names)

show.heading(f"Trends over {spans[window]}")
st.caption(
    f"Groups keep the same members throughout: the income groups of {result.facts['income_year']}."
)
table = slopes[slopes["window"] == window].assign(country=slopes["level"] == "country")
table = table.sort_values(["country", "slope"]).drop(columns="country")
columns = ["name", "slope", "slope_low", "slope_high", "p", "significant", "peak_year"]
show.table(table, "Trends", provenance.over(spans[window]), columns)
show.method(provenance)
