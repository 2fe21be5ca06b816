"""The Map page: its finding, and the figures around its picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmviz.data import catalogue, grids
from pmviz.data.catalogue import Dataset
from pmviz.data.provenance import Provenance
from pmviz.export import geojson
from pmviz.exposure.rankings import WELL_COVERED, Selection
from pmviz.figures import colours, maps, words
from pmviz.store import Result
from pmviz.studies import hotspots, methods, profile
from pmviz.studies.exposure import Exposure
from pmviz.studies.sources import Cells
from pmviz.ui import controls, downloads, link, mapping, show, work
from pmviz.ui.places import Places
from pmviz.ui.views import exposure_map
from pmviz.vocabulary import zones
from pmviz.vocabulary.standards import STANDARDS, Standard, above_column
from pmviz.vocabulary.variables import UNIT


@dataclass(frozen=True)
class Area:
    """What the map is zoomed to."""

    everywhere: Places
    chosen: str | None  # a country's code, a region's name, or None for the world

    @cached_property
    def country(self) -> str | None:
        return self.chosen if self.chosen in self.everywhere.ranked()["code"].to_list() else None

    @cached_property
    def selection(self) -> Selection:
        return Selection(regions=(self.chosen,) if self.chosen and not self.country else ())

    @cached_property
    def countries(self) -> pd.DataFrame:
        ranked = self.everywhere.ranked(self.selection)
        return ranked[ranked["code"] == self.country] if self.country else ranked

    @cached_property
    def outlined(self) -> list[str]:
        return self.countries["code"].to_list() if self.chosen else []

    @cached_property
    def people(self) -> pd.Series:
        return self.countries.iloc[0] if self.country else self.everywhere.together(self.selection)

    @cached_property
    def about(self) -> Dataset:
        return catalogue.dataset(self.people["dataset"])

    @cached_property
    def provenance(self) -> Provenance:
        return methods.ranking(self.everywhere.ranked(self.selection))

    @cached_property
    def bounds(self) -> Sequence[float] | None:
        if self.country:
            return maps.focus(self.country, self.about.world)
        return maps.focus_on_all(self.countries, self.about.world) if self.chosen else None

    @cached_property
    def where(self) -> str:
        name, share = self.people["name"] if self.country else self.chosen, self.people["coverage"]
        if share >= WELL_COVERED:
            return f"In {name}" if self.chosen else "Worldwide"
        whose = f"the population of {name}" if self.chosen else "the world's population"
        return f"Where these data reach, which is {words.percent(share)} of {whose}"


def by_country(area: Area) -> None:
    year, mean = area.everywhere.year, words.concentration(area.people["pm25_mean"])
    show.finding(f"{area.where}, the average was {mean} in {year}.", area.provenance)
    mapping.show_countries(
        area.everywhere.key,
        area.everywhere.result.table("countries"),
        "pm25_mean",
        colours.CONCENTRATION,
        ("year", year),
        area.about.world,
        area.outlined,
        bounds=area.bounds or maps.WORLD,
        on_click=exposure_map.choose_clicked,
    )
    if area.country:
        _country_card(area)
    _country_table(area)


def by_cell(area: Area, panel: DeltaGenerator) -> None:
    about, result = area.about, area.everywhere.result
    with panel:
        view, standard = _choose_view(area)
    by_zone = result.table("zones")
    by_zone = by_zone[by_zone["scheme"] == view.scheme]
    show.finding(
        _finding(area, by_zone[by_zone["zone"].isin(view.zones)], standard), area.provenance
    )

    if view.zones and area.chosen:
        st.caption("The zones filter the map. The figures are for the whole region or country.")

    cells = worst = None
    with st.container():  # always there, so that a progress bar's leaving does not redraw the map
        if area.chosen or view.place or (view.zones and view.scheme == "koppen"):
            what = "Cell values, worst places and Köppen–Geiger outlines"
            cells = work.need(Cells(about.name, view.study.year), what)
        if area.chosen and cells:
            found = work.need(hotspots.Hotspots(about.name, view.study.year), "The worst places")
            worst = hotspots.among(found, area.countries) if found else None
    if view.scheme == "koppen" and not cells:
        view = replace(view, zones=())
    exposure_map.draw(view, result, cells, exposure_map.choose_clicked, worst)

    if view.place and cells:
        _place_card(cells, *view.place)
    if area.country:
        _country_card(area, standard if about.has_years else None)
    if not area.chosen:
        st.caption("Zoom to a region, or click a country, to list its worst places.")
    if worst is not None and len(worst):
        _worst_places(worst, area)
    if area.chosen and not area.country:
        _country_table(area)
    _downloads(area)
    show.heading("All of the data, by climate zone")
    above = [above_column(standard.annual)] * about.has_years
    columns = ["zone", "pm25_mean", "land_mean", *above, "population"]
    show.table(by_zone, "Zones", methods.ranking(area.everywhere.ranked()), columns)


def _choose_view(area: Area) -> tuple[exposure_map.View, Standard]:
    about, by_zone = area.about, area.everywhere.result.table("zones")
    layers = dict(exposure_map.LAYERS)
    if not about.has_years:  # annual standards say nothing about the mean of a few weeks
        del layers["above"]
    layer = link.choice("Show", layers, "layer", widget=st.radio)
    standard = controls.standard() if about.has_years else STANDARDS["who"]
    schemes = {name: zones.SCHEMES[name] for name in by_zone["scheme"]}
    scheme = link.choice("Kind of climate zone", schemes, "scheme")
    offered = by_zone.loc[by_zone["scheme"] == scheme, "zone"].to_list()
    unzoned = layer == "countries"
    chosen = link.choices("Zones", offered, "zone", placeholder="All zones", disabled=unzoned)
    st.markdown("**Read the value at a place**")
    view = exposure_map.View(
        Exposure(about.name, area.everywhere.year),
        layer,
        standard.annual,
        scheme,
        () if unzoned else chosen,
        area.country,
        area.outlined,
        area.bounds,
        controls.place(),
    )
    return view, standard


def _finding(area: Area, chosen_zones: pd.DataFrame, standard: Standard) -> str:
    where, people, measures = area.where, area.people, ["pm25_mean", above_column(standard.annual)]
    if not people["coverage"] > 0:
        return f"These data have no value for {people['name'] if area.country else area.chosen}."
    mean, share = people[measures]
    if len(chosen_zones) and not area.chosen:
        mean, share = np.average(chosen_zones[measures], 0, chosen_zones["population"])
        names = words.listed(chosen_zones["zone"].to_list())
        where = f"In the world's {names} zone{'s' * (len(chosen_zones) > 1)}"
    average = f"{where}, people breathe {words.concentration(mean)} on average"
    if not area.about.has_years:
        return f"{average} over {area.about.period}."
    return f"{average}, and {words.percent(share)} live above {standard.phrase}."


def _worst_places(worst: pd.DataFrame, area: Area) -> None:
    provenance = methods.hotspots(area.about, area.everywhere.year)
    show.heading("The worst places, as numbered on the map")
    st.caption(provenance.method)
    table = worst.rename(columns={"name": "country", "population": "people_in_the_cell"})
    show.table(table, "Worst places", provenance, table.columns.drop("code"))


def _country_table(area: Area) -> None:
    show.heading("Countries and economies")
    columns = ["rank", "name", "pm25_mean", "population"]
    show.table(area.everywhere.ranked(area.selection), "Countries", area.provenance, columns)


def _country_card(area: Area, standard: Standard | None = None) -> None:
    row, ranked = area.people, area.everywhere.ranked()["rank"].count()
    with st.container(border=True):
        st.markdown(f"**{row['name']}** · {row['income_group']} · {row['subregion']}")
        with st.container(horizontal=True):
            st.metric("Population-weighted mean", words.concentration(row["pm25_mean"]))
            rank = "Not ranked" if pd.isna(row["rank"]) else f"{row['rank']} of {ranked}"
            st.metric("Rank, most exposed first", rank)
            if standard:
                above = words.percent(row[above_column(standard.annual)])
                st.metric(f"People above {standard.annual:g} {UNIT}", above)
            st.metric("Population", words.people(row["population"]))
            st.metric("People with data", words.percent(row["coverage"]))
        if profile.suits(area.about):
            query = {"country": row["code"], "dataset": row["dataset"], "year": str(row["year"])}
            show.link_to("profile", "Open its profile", **query)


def _place_card(cells: Result, lat: float, lon: float) -> None:
    cell = grids.cell_at(cells.grid("grid"), lat, lon)
    if cell is None or cell["pm25"].isnull():
        st.info(f"There is no value at {words.place(lat, lon)}: it is at sea or beyond the grid.")
        return
    climate = [zones.ZONES["latitude"][int(zones.latitude_band(lat))] + " band"]
    climate += [zones.ZONES["koppen"][int(cell["koppen"])]] if cell["koppen"] >= 0 else []
    with st.container(border=True):
        st.markdown(
            f"**{words.concentration(float(cell['pm25']))}** in the cell at "
            f"{words.place(float(cell['lat']), float(cell['lon']))} · "
            f"{words.people(float(cell['people']))} people · {' · '.join(climate)}"
        )


def _downloads(area: Area) -> None:
    folded = st.expander("Download the data behind this map", key="map_files", on_change="rerun")
    if not folded.open:
        return
    about, year, provenance = area.about, area.everywhere.year, area.provenance
    countries = area.everywhere.ranked(area.selection)
    with folded:
        outlines = {"geojson": lambda: geojson.to_geojson(countries, provenance)}
        downloads.buttons(outlines, "Countries", provenance, "Country values,")
        if cells := work.need(Cells(about.name, year), "The grid"):
            downloads.grid(lambda: cells.grid("grid")["pm25"], "Grid", methods.grid(about, year))
