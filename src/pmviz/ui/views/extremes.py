"""The Extremes page's controls and views. Each view puts its own finding in `head`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
import xarray as xr
from streamlit.delta_generator import DeltaGenerator

from pmviz.data.catalogue import Dataset
from pmviz.exposure.near_sites import REACH_KM
from pmviz.exposure.rankings import Ranking
from pmviz.figures import calendars, colours, hover, maps
from pmviz.figures import countries as charts
from pmviz.studies.exposure import cells, episodes
from pmviz.studies.exposure.extremes import HIGHEST_THRESHOLD
from pmviz.studies.exposure.rankings import RankingRequest
from pmviz.text import extremes as text
from pmviz.text import methods, words
from pmviz.ui import controls, downloads, link, mapping, rankings, screen, show, work
from pmviz.vocabulary import metrics
from pmviz.vocabulary.metrics import DEFAULT_THRESHOLD
from pmviz.vocabulary.places import COUNTRY, INCOME_GROUP, SITE, UN_REGION, site_noun
from pmviz.vocabulary.standards import STANDARDS
from pmviz.vocabulary.variables import UNIT

View = Callable[[RankingRequest, DeltaGenerator], None]


def threshold() -> float:
    chosen = link.number(
        f"Threshold ({UNIT})",
        "threshold",
        0,
        HIGHEST_THRESHOLD,
        DEFAULT_THRESHOLD,
        step=0.5,
        format="%g",
    )
    usual = {"Study's": DEFAULT_THRESHOLD, "WHO's": float(STANDARDS["who"].daily or 0)}
    with st.container(horizontal=True, gap="xsmall"):
        for name, value in usual.items():
            st.button(f"{name} {value:g}", on_click=link.set_value, args=["threshold", value])
    return DEFAULT_THRESHOLD if chosen is None else chosen


def metric() -> str:
    labels = {name: metrics.named(name).label for name in metrics.OF_DAYS}
    labels[metrics.MEAN.name] = "Mean"
    return link.choice("Measure", labels, "index", "days_over", widget=st.radio)


def level(about: Dataset, own_regions: bool) -> str:
    labels = {COUNTRY.name: "Your regions" if own_regions else "Countries"}
    labels |= {SITE.name: "Sites"} if about.kind == "sites" else {}
    labels |= {kind.name: words.capitalised(kind.many) for kind in (UN_REGION, INCOME_GROUP)}
    return link.choice("Rank", labels, "level")


def _listed(
    picture: Callable[[RankingRequest, Ranking], None],
    request: RankingRequest,
    head: DeltaGenerator,
) -> None:
    ranking = rankings.require(request)
    with head:
        rankings.finding(ranking)
        rankings.exports(ranking)
    if ranking.table["rank"].notna().any():
        picture(request, ranking)
    rankings.table(ranking)
    show.method(methods.provenance(ranking))


def _field(request: RankingRequest) -> xr.DataArray:
    return _selected_field(request.study.key, request)


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={RankingRequest: hash})
def _selected_field(key: str, request: RankingRequest) -> xr.DataArray:
    """`key` only tells the cache when the data behind an equal request have changed."""
    return cells.selected_field(rankings.require(request), work.reader())


def _has_field(ranking: Ranking) -> bool:
    return all(work.need(study, "The map") for study in cells.behind_the_field(ranking))


def _cell_map(request: RankingRequest, ranking: Ranking) -> None:
    if not _has_field(ranking):
        return
    field, scale = _field(request), colours.scale_of(ranking.by)
    options: dict[str, Any] = {"grey": "No data"}
    if ranking.dataset.kind == "sites":
        sites = rankings.require(replace(request, level=SITE.name)).members
        options["sites"] = hover.sites(sites, ranking.by.name, scale)
        options["bounds"] = maps.around(sites)
        options["grey"] = f"No {site_noun(ranking.dataset.nature)} within {REACH_KM} km"
    options["grey"] += ", or not selected" if ranking.filters or ranking.regions else ""
    key = request.study.key, hash(request)
    classes = mapping.classes(key, lambda: field, scale.edges)
    mapping.show_grid(key, classes, scale, ranking.dataset.world, **options)
    downloads.grid(lambda: field, ranking.by.name, methods.of_cells(ranking))


def _place_map(_: RankingRequest, ranking: Ranking) -> None:
    mapping.show_ranking(ranking)


def _by_income(_: RankingRequest, ranking: Ranking) -> None:
    provenance = methods.provenance(ranking)
    if ranking.level.grouped_by:
        show.chart(charts.ranked_bars(ranking), provenance)
        return
    left, right = screen.columns(3, 2)
    with left:
        show.chart(charts.ranked_bars(ranking), provenance)
    with right:
        show.chart(charts.by_income(ranking), provenance)


def _between_years(request: RankingRequest, head: DeltaGenerator) -> None:
    ranking, get = rankings.require(request), partial(work.require, what="Every year")
    years, provenance = request.over_the_years(get), text.of_years(ranking)
    with head:
        show.finding(text.leaders_by_year(years, ranking), provenance)
    if years["rank"].notna().any():
        show.chart(charts.rank_moves(years), provenance)
    table = years.sort_values("year", ascending=False, kind="stable")
    show.table(table[["period", "rank", "name", ranking.by.name]], "Ranks by year", provenance)
    show.method(provenance)


def one_place(request: RankingRequest, head: DeltaGenerator) -> None:
    source, get = request.source, partial(work.require, what="A place's own days")
    if source.dataset.kind == "sites":
        sites = rankings.require(replace(request, level=SITE.name)).table
        names = sites.sort_values("name").set_index("code")["name"].to_dict()
        site = link.choice("Place", names, "site", sites["code"].iloc[0], pinned=True)
        name, record = names[site], episodes.site_record(source, site, get)
    else:
        if not _has_field(rankings.require(request)):
            return
        if not (place := controls.place(cells.worst_cell(_field(request)))):
            return
        name, record = words.place(*place), episodes.cell_record(source, *place, get)
    limit = DEFAULT_THRESHOLD if request.threshold is None else request.threshold
    usual = episodes.PlaceYear(name, source, record, limit)
    ways = {"threshold": usual, "unusual": replace(usual, unusual=True)}
    labels = {way: text.bad_day(own) for way, own in ways.items()}
    days = ways[link.choice("A bad day is", labels, "episodes", widget=st.radio, horizontal=True)]

    provenance = text.of_episodes(days)
    with head:
        show.finding(text.episodes(days), provenance)
    show.chart(calendars.calendar(days.days, name), provenance)
    if len(days.episodes):
        show.table(days.episodes, "Episodes", provenance)
    show.method(provenance)


VIEWS: dict[str, tuple[str, View]] = {
    "cells": ("Map", partial(_listed, _cell_map)),
    "countries": ("Map by place", partial(_listed, _place_map)),
    "ranking": ("Most exposed", partial(_listed, _by_income)),
    "years": ("Between years", _between_years),
    "place": ("One place", one_place),
}
