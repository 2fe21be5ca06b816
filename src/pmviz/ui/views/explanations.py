"""The Explanations page's closer looks at a run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from pmviz.data import catalogue
from pmviz.engine.store import Result
from pmviz.errors import PmvizError
from pmviz.figures import attribution as charts
from pmviz.figures import colours
from pmviz.modelling import attribution
from pmviz.studies.prepare.tables import ModelTable
from pmviz.studies.transfer.explanations import (
    Dominance,
    Explanations,
    SecondOpinion,
    explain_place,
)
from pmviz.studies.transfer.loco import Loco
from pmviz.text import transfer as text
from pmviz.text.provenance import Provenance
from pmviz.ui import controls, link, mapping, screen, show, work
from pmviz.vocabulary.variables import VARIABLES

DELHI = (28.61, 77.21)


@dataclass(frozen=True)
class Subject:
    run: Loco
    result: Result
    measure: str
    zone: str

    @property
    def provenance(self) -> Provenance:
        return text.provenance(self.run, "explanations").adding(
            share_of_a_group=self.measure.replace("_", " "), zone_of_the_features=self.zone
        )

    def of_zone(self, details: Result, part: str) -> pd.DataFrame:
        table = details.table(part)
        return table[table["fold"] == self.zone]

    def features_in_order(self, details: Result) -> list[str]:
        importance = self.of_zone(details, "importance")
        return importance.sort_values("mean_abs_shap", ascending=False)["feature"].to_list()


def _feature(names: Iterable[str]) -> str:
    return link.choice("Feature", {name: VARIABLES[name].label for name in names}, "feature")


def features(subject: Subject) -> None:
    if details := work.need(Explanations(subject.run), "Explanations"):
        importance, swarm = (subject.of_zone(details, part) for part in ("importance", "swarm"))
        left, right = screen.columns(2, 3)
        with left:
            show.chart(charts.feature_ranking(importance), subject.provenance)
        with right:
            show.chart(
                charts.beeswarm(swarm, subject.features_in_order(details)), subject.provenance
            )


def dependence(subject: Subject) -> None:
    if details := work.need(Explanations(subject.run), "Explanations"):
        feature = _feature(subject.features_in_order(details))
        curves = subject.of_zone(details, "dependence")
        show.chart(charts.dependence(curves, feature), subject.provenance)


def dominance(subject: Subject) -> None:
    study = Dominance(subject.run)
    if found := work.need(study, "The map"):
        st.markdown(text.dominance(found.table("shares")))
        scale = colours.Scale.of_categories("Group with the largest net effect", colours.GROUP)
        scale = scale.showing(subject.result.table("attribution")["group"])
        world = catalogue.dataset(subject.run.dataset).world
        mapping.show_grid(
            study.key, found.map("map"), scale, world, grey="Not held out, or no data"
        )


def one_place(subject: Subject) -> None:
    place = controls.place(DELHI)
    table = place and work.need(ModelTable(subject.run.dataset), "One place's explanation")
    if not place or not table:
        return
    try:
        explained = explain_place(subject.run, subject.result, table, *place)
    except PmvizError as error:
        st.info(str(error))
        return
    st.markdown(text.one_place(explained))
    show.chart(charts.waterfall(explained), subject.provenance)


def partial_dependence(subject: Subject) -> None:
    if second := work.need(SecondOpinion(subject.run), "A second opinion"):
        curves = second.table("partial_dependence")
        chart = charts.partial_dependence(curves, _feature(curves["feature"].unique()))
        show.chart(chart, subject.provenance)


def against_xgboost(subject: Subject) -> None:
    if second := work.need(SecondOpinion(subject.run), "A second opinion"):
        both = second.table("attribution")
        chart = charts.group_shares(both[both["model"] == "XGBoost"], subject.measure, "XGBoost")
        show.chart(chart, subject.provenance)
        means = attribution.over_zones(both, ["group", "model"])
        show.table(means, "Both models", subject.provenance)


VIEWS: dict[str, tuple[str, Callable[[Subject], None]]] = {
    "features": ("Features", features),
    "dependence": ("Dependence", dependence),
    "map": ("Which group dominates", dominance),
    "place": ("One place", one_place),
    "partial": ("Partial dependence", partial_dependence),
    "xgboost": ("Against XGBoost", against_xgboost),
}
