"""Is it getting better, and in which season is it worst?"""

import streamlit as st

from pmviz.figures import words
from pmviz.studies import methods, rankings
from pmviz.studies.trends import Trends, has_trend, windows
from pmviz.ui import controls, link, screen, show, work
from pmviz.ui.views import trends

VIEWS = {
    "series": "Over the years",
    "map": "Map of trends",
    "decades": "Decades",
    "seasons": "Seasons",
    "fires": "Fires",
}

panel = screen.begin("Trends")
view = link.switch("View", VIEWS, "view")
with panel:
    about = controls.dataset(has_trend, rankings.LATEST, "five years or more for whole countries")

if view in ("seasons", "fires"):
    with panel:
        cycle = trends.season_source(about)
    (trends.season if view == "seasons" else trends.fires)(cycle, work.require(cycle, "Seasons"))
    st.stop()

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

own = slopes[slopes["code"] == names.index[0]].set_index("window")
lead = own.iloc[0]
whole = (
    f" Over {spans['whole']} it {words.trend(own.iloc[-1])}." if own["period"].nunique() > 1 else ""
)
show.finding(
    f"{lead['name']}: over {lead['period']}, exposure {words.trend(lead)}. "
    f"It peaked in {lead['peak_year']}.{whole}",
    provenance,
)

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
