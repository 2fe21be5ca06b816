from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.studies.exposure import Exposure, zone_of_cells
from pmviz.studies.lessons.base import Answer, Lesson
from pmviz.studies.sources import Cells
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
        return Cells(self.dataset), Exposure(self.dataset)

    def teach(self, cells: Result, exposure: Result) -> Answer:
        grid = cells.grid("grid")
        bands = exposure.table("zones").query("scheme == 'latitude'")
        inside = grid["pm25"].notnull().to_numpy()
        if self.choice != "world":
            bands = bands[bands["zone"] == self.choice]
            inside = inside & (zone_of_cells(grid, "latitude") == BANDS.index(self.choice))
        pm25, area = (grid[name].to_numpy()[inside].astype(float) for name in ("pm25", "land"))
        land = np.average(pm25, weights=area)
        people = np.average(bands["pm25_mean"], weights=bands["population"])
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
