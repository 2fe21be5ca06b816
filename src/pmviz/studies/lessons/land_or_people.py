from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from pmviz.engine.store import Result
from pmviz.engine.study import Study
from pmviz.exposure.rankings import totals
from pmviz.studies.exposure.annual import Exposure
from pmviz.studies.exposure.zones import ZoneExposure
from pmviz.studies.lessons.base import Answer, Lesson
from pmviz.vocabulary.variables import UNIT
from pmviz.vocabulary.zones import ZONES

BANDS = ZONES["latitude"]


@dataclass(frozen=True)
class LandOrPeople(Lesson):
    number = 7
    title = "An average over land is not an average over people"
    question = (
        "We average the same map twice: once over square kilometres, and once over people. How "
        "does the people's average compare?"
    )
    guesses = ("Over 10% lower", "Within 10%", "Over 10% higher")
    control = "Where"
    choices = MappingProxyType({"world": "The world"} | {band: band for band in BANDS})
    takeaway = (
        "People are not spread evenly, and neither is pollution. For health, weigh by people."
    )
    discussion = (
        "Name a country where the land's average would be the higher one. Why?",
        "Which average suits a question about crops or forests?",
    )
    method = (
        "Means of the cells with data, weighted by their land or by their people. Nothing is "
        "random."
    )

    def needs(self) -> tuple[Study, ...]:
        return Exposure(self.dataset), ZoneExposure(self.dataset)

    def teach(self, exposure: Result, zones: Result) -> Answer:
        parts = zones.table("parts").merge(exposure.table("countries")[["code", "population"]])
        parts = parts[parts["zone"].isin(BANDS if self.choice == "world" else [self.choice])]
        parts = parts.assign(population=parts["population"] * parts["share"])
        both = totals(parts, ["scheme"], {"land_mean": "land", "pm25_mean": "people"}).iloc[0]
        land, people = both["land_mean"], both["pm25_mean"]
        text = (
            f"The average square kilometre has {land:.1f} {UNIT}. The average person breathes "
            f"{people:.1f}."
        )
        guess = int(np.searchsorted([0.9, 1.1], people / land))
        return Answer(
            text,
            guess,
            "Two averages of one map",
            "pm25_mean",
            {"Over land": land, "Over people": people},
        )
