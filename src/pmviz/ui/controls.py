"""Controls that several pages share."""

from collections.abc import Callable
from itertools import chain

import pandas as pd
import streamlit as st

from pmviz.data import catalogue, library
from pmviz.data.catalogue import Dataset
from pmviz.exposure.rankings import Selection
from pmviz.studies import rankings
from pmviz.studies.exposure import Published
from pmviz.ui import link, work
from pmviz.vocabulary.groups import INCOME_GROUPS
from pmviz.vocabulary.standards import STANDARDS, Standard

WORLD = "world"


def standard() -> Standard:
    labels = {code: standard.label for code, standard in STANDARDS.items()}
    explanation = "A limit on the annual mean. The figures come from secondary sources."
    return STANDARDS[link.choice("Standard", labels, "standard", help=explanation)]


def dataset(
    suits: Callable[[Dataset], bool],
    default: str,
    needs: str,
    key: str = "dataset",
    label: str = "Data",
) -> Dataset:
    """One of the datasets that can answer the page's question. The help says why others cannot."""
    every = catalogue.datasets()
    offered = {name: about.label for name, about in every.items() if suits(about)}
    others = ", ".join(link.plain(name) for name in every if name not in offered)
    why = f"This view needs {needs}, so it does not offer {others}." if others else None
    return every[link.choice(label, offered, key, default, pinned=True, help=why)]


def ranking_default() -> str:
    """The provider's latest year if its pack is here or comes quickly; else the shipped grid."""
    find = work.stored if "dataset" in st.query_params else work.soon
    return rankings.LATEST if find(Published(rankings.LATEST)) else rankings.OWN_GRID


def own_places(about: Dataset) -> tuple[str, str]:
    """The imported regions and population grid to rank with, each empty for the usual ones."""
    chosen = []
    for kind, label, usual in [
        ("regions", "Places", "Countries"),
        ("population", "People", "GPW, 2020"),
    ]:
        names = [n for n, entry in library.entries().items() if entry.manifest["kind"] == kind]
        offered = names and about.kind == "grid" and about.world == catalogue.EARTH
        chosen.append(
            link.choice(label, {"": usual} | {n: n for n in names}, f"own_{kind}")
            if offered
            else ""
        )
    return chosen[0], chosen[1]


def year(about: Dataset) -> int:
    years = list(about.periods)[::-1]
    if len(years) == 1:
        link.write("year", None)
        return years[0]
    return link.choice("Year", years, "year", pinned=True)


def selection(places: pd.DataFrame, by_size: bool = True) -> Selection:
    groups = {group: group.removesuffix(" income") for group in INCOME_GROUPS}
    income = link.choices(
        "Income group", groups, "income", widget=st.pills, selection_mode="multi", wrap=True
    )
    regions = link.choices("Region", _regions(places), "region", placeholder="All", help="UN M49.")
    sizes = {0: "Any"} | {10**power: f"{10**power:,} or more" for power in (5, 6, 7)}
    least = link.choice("Population", sizes, "population") if by_size else 0
    latest_year = places["latest_income_year"].iloc[0]
    latest = latest_year != places["income_year"].iloc[0] and link.toggle(
        f"Income groups of {latest_year}",
        "latest",
        help="By default a country is in the group that it had in the year of the data.",
    )
    return Selection(income, regions, least, bool(latest))


def _regions(places: pd.DataFrame) -> list[str]:
    names = (sorted(places[level].unique()) for level in ("region", "subregion"))
    return list(dict.fromkeys(chain(*names)))


def country_names(countries: pd.DataFrame) -> dict[str, str]:
    return dict(
        sorted(
            zip(countries["code"].to_list(), countries["name"].to_list(), strict=True),
            key=lambda pair: pair[1],
        )
    )


def area(countries: pd.DataFrame) -> str | None:
    """A country's code or a UN region's name; None for the whole world."""
    offered = {WORLD: "Whole world"} | {name: name for name in _regions(countries)}
    chosen = link.choice(
        "Zoom to a region or country", offered | country_names(countries), "country"
    )
    return None if chosen == WORLD else chosen


def place(default: tuple[float, float] | None = None) -> tuple[float, float] | None:
    left, right = st.columns(2)
    with left:
        lat = link.number("Latitude", "lat", -90, 90, default and default[0], placeholder="28.61")
    with right:
        lon = link.number(
            "Longitude", "lon", -180, 180, default and default[1], placeholder="77.21"
        )
    return None if lat is None or lon is None else (lat, lon)
