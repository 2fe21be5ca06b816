"""The Countries page's views of a ranking."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import streamlit as st

from pmviz.data.catalogue import Dataset
from pmviz.data.provenance import Provenance
from pmviz.exposure import inequality
from pmviz.exposure.rankings import Selection
from pmviz.figures import colours, findings, words
from pmviz.figures import countries as charts
from pmviz.store import Result
from pmviz.studies import agreement, methods, rankings
from pmviz.studies.exposure import Exposure
from pmviz.studies.regions import OwnRanking, RegionShapes
from pmviz.ui import controls, mapping, places, show, work
from pmviz.ui.places import Places
from pmviz.ui.views import ranking_table
from pmviz.vocabulary.standards import Standard, above_column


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


def finding(ranking: Ranking) -> None:
    overall = ranking.places.together(ranking.selection)
    who = f"All {len(ranking.table)} together"
    if overall["coverage"] < 0.9:
        who = f"The {words.percent(overall['coverage'])} of people who have data"
    together = f"{who} averaged {words.concentration(overall['pm25_mean'])}"
    if ranking.standard:
        share = words.percent(overall[ranking.above[0]])
        together += f", and {share} of the people lived above {ranking.standard.phrase}"
    show.finding(f"{findings.leader(ranking.table, ranking.by)} {together}.", ranking.provenance)


def exports(ranking: Ranking) -> None:
    everyone = Selection(latest_income=ranking.selection.latest_income)
    regions = ranking.own and ranking.own.regions
    shapes = work.need(RegionShapes(regions), "The outlines") if regions else None
    ranking_table.exports(
        ranking.table.iloc[: ranking.top or None],
        lambda: ranking.of(everyone),
        ranking.columns,
        ranking.by,
        shapes.facts["shapes"] if shapes else None,
    )


def table(ranking: Ranking) -> None:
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


def _against_another(ranking: Ranking) -> None:
    first = ranking.about
    others = agreement.partners(first)
    if not others:
        st.info("No other source of whole countries covers the years of this one.")
        return
    needs = "another source of whole countries for the same year"
    second = controls.dataset(others.__contains__, others[0].name, needs, "versus", "Compare with")
    year = agreement.common_year(first, second, ranking.places.year)
    studies = [rankings.annual_study(about, year) for about in (first, second)]
    if not all(work.need(study, "The other source") for study in studies):
        return
    pair = agreement.side_by_side(
        places.require(studies[0], year, first.title).ranked(ranking.selection),
        places.require(studies[1], year, second.title).ranked(),
    )
    provenance = methods.comparison(first, second, year)
    st.markdown(show.literal(findings.comparison(pair, first.title, second.title, year)))
    st.caption(show.literal(f"{provenance.line} {first.caveat} {second.caveat}"))
    show.chart(charts.source_against_source(pair, first.title, second.title), provenance)
    table = pair.rename(columns=findings.comparison_headings(first.name, second.name))
    show.table(table, "Two sources", provenance, table.columns.drop("code"))


def _region_map(ranking: Ranking) -> None:
    if ranking.own and (outlines := work.stored(RegionShapes(ranking.own.regions))):
        shapes, bounds = outlines.facts["shapes"], outlines.facts["bounds"]
        every = ranking.places.table
        mapping.show_regions(ranking.places.key, shapes, every, colours.CONCENTRATION, bounds)


def views(ranking: Ranking) -> dict[str, tuple[str, Callable[[Ranking], None]]]:
    offered: dict[str, tuple[str, Callable[[Ranking], None]]] = {
        "ranking": ("Most exposed", _most_exposed),
        "income": ("By income group", _by_income),
        "totals": ("Totals", _totals),
    }
    if not ranking.own:
        offered["people"] = "Inequality", _inequality
        offered["sources"] = "Compare two sources", _against_another
    elif ranking.own.regions:
        offered["map"] = "Map", _region_map
    return offered
