"""The Countries page's views of a ranking."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmviz.data.catalogue import Dataset
from pmviz.data.provenance import Provenance
from pmviz.exposure import inequality
from pmviz.exposure.rankings import WELL_COVERED, Selection
from pmviz.figures import countries as charts
from pmviz.figures import findings, words
from pmviz.store import Result
from pmviz.studies import agreement, methods, rankings
from pmviz.studies.exposure import Exposure
from pmviz.studies.regions import OwnRanking, RegionShapes
from pmviz.ui import mapping, places, show, work
from pmviz.ui.places import Places
from pmviz.ui.views import ranking_table
from pmviz.vocabulary.standards import Standard, above_column

MOST_NUMBERED = 20  # regions on the map


@dataclass(frozen=True)
class Ranking:
    places: Places
    about: Dataset
    selection: Selection
    by: str
    top: int  # 0 lists all
    standard: Standard | None  # a series of means cannot be checked against one

    @property
    def own(self) -> OwnRanking | None:
        return self.places.study if isinstance(self.places.study, OwnRanking) else None

    @property
    def regions(self) -> str:
        """The name of the imported regions that are ranked; empty for countries."""
        return self.own.regions if self.own else ""

    @cached_property
    def _agreement(self) -> Result | None:
        comparable = rankings.is_compared(self.about) and self.by == "pm25_mean" and not self.own
        return work.stored(agreement.Agreement()) if comparable else None

    def of(self, selection: Selection) -> pd.DataFrame:
        table = self.places.ranked(selection, self.by)
        return agreement.with_ranges(table, self._agreement) if self._agreement else table

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.of(self.selection)

    @cached_property
    def provenance(self) -> Provenance:
        return methods.ranking(self.table)

    @property
    def above(self) -> list[str]:
        return [above_column(self.standard.annual)] if self.standard else []

    @property
    def columns(self) -> list[str]:
        coverage = ["coverage"] if self.about.kind == "grid" else []
        measures = ["pm25_mean", *self.above]
        return ["rank", "name", *measures, "income_group", "region", "population", *coverage]


def _finding(ranking: Ranking) -> str:
    leader = findings.leader(ranking.table, ranking.by)
    overall = ranking.places.together(ranking.selection)
    if len(ranking.table) == 1 or not overall["coverage"]:
        return leader
    who = f"All {len(ranking.table)} together"
    if unranked := ranking.table["rank"].isna().sum():
        who += f", {unranked} of them unranked,"
    if overall["coverage"] < WELL_COVERED:
        who = f"Together, the {words.percent(overall['coverage'])} of people who have data"
    together = f"{who} averaged {words.concentration(overall['pm25_mean'])}"
    if ranking.standard:
        share = words.percent(overall[ranking.above[0]])
        together += f", and {share} of the people lived above {ranking.standard.phrase}"
    return f"{leader} {together}."


def _exports(ranking: Ranking) -> None:
    everyone = Selection(latest_income=ranking.selection.latest_income)
    shapes = work.need(RegionShapes(ranking.regions), "The outlines") if ranking.regions else None
    ranking_table.exports(
        ranking.table,
        lambda: ranking.of(everyone),
        ranking.columns,
        ranking.by,
        ranking.top or None,
        shapes.facts["shapes"] if shapes else None,
    )


def _table(ranking: Ranking) -> None:
    note = (
        f"Income groups are those of {ranking.table['income_year'].iloc[0]}. A place with data "
        "for under half its people is listed last, without a rank."
    )
    ranking_table.table(ranking.table.iloc[: ranking.top or None], ranking.columns, note)


def _most_exposed(ranking: Ranking) -> None:
    bars = charts.ranked_bars(ranking.table, ranking.by, min(ranking.top or 20, 20))
    show.chart(bars, ranking.provenance)


def _by_income(ranking: Ranking) -> None:
    show.chart(charts.by_income(ranking.table, ranking.by), ranking.provenance)


def _inequality(ranking: Ranking) -> None:
    on_grid = ranking.about.kind == "grid"
    study = Exposure(ranking.about.name, ranking.places.year) if on_grid else Exposure()
    grid = places.require(study, study.about.year(study.year), "Inequality")
    members = grid.ranked(ranking.selection)
    provenance = methods.ranking(members)
    if not on_grid:
        st.caption(f"National means cannot show this, so it uses a grid. {provenance.line}")
    groups = inequality.by_income(grid.result.table("distribution"), members)
    show.chart(charts.people_by_exposure(groups), provenance)
    show.table(inequality.spread(groups), "Inequality", provenance)


def _totals(ranking: Ranking) -> None:
    ranked = ranking.places.ranked
    groups = [ranked(ranking.selection, ranking.by, level) for level in ("income", "region")]
    totals = pd.concat([ranked(level="world"), *groups])
    st.caption(
        "Groups and regions count the countries that pass the filters; the world counts all."
    )
    columns = ["name", "pm25_mean", *ranking.above, "countries", "population", "coverage"]
    show.table(totals[columns], "Totals", ranking.provenance)


def _region_map(ranking: Ranking) -> None:
    if outlines := work.stored(RegionShapes(ranking.regions)):
        shapes, bounds = outlines.facts["shapes"], outlines.facts["bounds"]
        first = ranking.table.dropna(subset="rank").head(MOST_NUMBERED)[["code", "rank"]]
        numbered = first.merge(pd.DataFrame(shape["properties"] for shape in shapes.values()))
        mapping.show_regions(ranking.places.key, shapes, ranking.places.table, numbered, bounds)


def pictures(ranking: Ranking) -> dict[str, tuple[str, Callable[[Ranking], None]]]:
    offered: dict[str, tuple[str, Callable[[Ranking], None]]] = {
        "ranking": ("Most exposed", _most_exposed)
    }
    if ranking.regions:
        return offered | {"map": ("Map", _region_map)}
    offered |= {"income": ("By income group", _by_income), "totals": ("Totals", _totals)}
    return offered if ranking.own else offered | {"people": ("Inequality", _inequality)}


def ranked(ranking: Ranking, head: DeltaGenerator, picture: Callable[[Ranking], None]) -> None:
    with head:
        show.finding(_finding(ranking), ranking.provenance)
        _exports(ranking)
    picture(ranking)
    if ranking.about.name == rankings.LATEST:
        st.caption(
            "These are the provider's own figures. Overview and Map use pmviz's calculation on an "
            "earlier version of the grid; “Compare two sources” shows the gap."
        )
    _table(ranking)
    show.method(ranking.provenance)
