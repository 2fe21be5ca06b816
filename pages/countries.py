"""Who ranks where, by income group and region?"""

import pandas as pd
import streamlit as st

from pmviz.exposure.rankings import Selection, ranking
from pmviz.figures import countries as charts
from pmviz.figures import words
from pmviz.studies import methods
from pmviz.studies.exposure import Exposure
from pmviz.ui import controls, link, show, work
from pmviz.vocabulary.groups import INCOME_GROUPS, REGIONS
from pmviz.vocabulary.standards import above_column

st.title("Countries and economies", anchor=False)
countries = work.require(Exposure()).table("countries")

with st.sidebar:
    income = link.choices("Income group", INCOME_GROUPS, "income", placeholder="All")
    places = [*REGIONS, *sorted(countries["subregion"].unique())]
    regions = link.choices("UN region", places, "region", placeholder="All")
    sizes = {
        0: "Any",
        100_000: "100,000 or more",
        10**6: "1 million or more",
        10**7: "10 million or more",
    }
    least = link.choice("Population", sizes, "population")
    top = link.choice(
        "List", {0: "Every country"} | {n: f"The top {n}" for n in (10, 20, 50)}, "top"
    )
    standard = controls.standard()
    above = above_column(standard.annual)
    measures = {"mean": "Average concentration", "above": "Share of people above the standard"}
    by = "pm25_mean" if link.choice("Rank by", measures, "by") == "mean" else above
    latest = link.toggle(
        f"Income groups of {countries['latest_income_year'].max()}",
        "latest",
        help="By default a country is in the group that it had in the year of the data.",
    )

selection = Selection(income, regions, least, latest)
table = ranking(countries, selection, by)
provenance = methods.ranking(table)
first, ranked = table.iloc[0], table["rank"].count()
overall = ranking(countries, selection, level="world").iloc[0]
tied = (table["rank"] == 1).sum()
value = (
    words.concentration(first[by])
    if by == "pm25_mean"
    else f"{words.percent(first[by])} above the standard"
)
lead = f"{first['name']} is" if tied == 1 else f"{tied} tie as"
show.finding(
    f"{lead} the most exposed of {ranked} ranked places, at {value}. Together "
    f"they average {words.concentration(overall['pm25_mean'])}, and "
    f"{words.percent(overall[above])} of their people live above {standard.phrase}."
    if ranked
    else "None of these places has data for half its people, so none is ranked.",
    provenance,
)

left, right = st.columns([3, 2])
with left:
    show.chart(charts.ranked_bars(table, by, min(top or 20, 20)))
with right:
    show.chart(charts.by_income(table, by))

st.subheader("Ranking", anchor=False)
st.caption(
    f"World Bank income groups for {first['income_year']}. "
    "A place with data for under half its people is listed last, without a rank."
)
columns = ["rank", "name", "income_group", "region", "pm25_mean", above, "population", "coverage"]
displayed = table.head(top or None)
show.grid(displayed[columns])
with st.container(horizontal=True):
    kept = [name for name in table if "_above_" not in name or name == above]
    show.downloads(displayed[kept], "Ranking", provenance, "Displayed table,")
    full = ranking(countries, Selection(latest_income=latest), by)
    show.downloads(full, "Full ranking", provenance, "Full table,")

st.subheader("Totals", anchor=False)
everyone = ranking(countries, Selection(), level="world")
groups = [ranking(countries, selection, by, level) for level in ("income", "region")]
if income or regions or least:
    st.caption(
        "Groups and regions count only the countries that pass the filters; the world counts all."
    )
columns = ["name", "countries", "population", "coverage", "pm25_mean", above]
show.table(pd.concat([everyone, *groups])[columns], "Totals", provenance)
show.method(provenance)
