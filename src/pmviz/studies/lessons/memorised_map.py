from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from pmviz.engine.store import Result
from pmviz.modelling.splitters import grouped_folds
from pmviz.studies.lessons.base import PLACE, QUICK, WEATHER, Answer, Lesson, pooled_r2, zone_folds


@dataclass(frozen=True)
class MemorisedMap(Lesson):
    number = 2
    title = "A model can memorise the map"
    question = (
        "We take away all the weather, and give a model only latitude and longitude. How does its "
        "R² on random rows compare with that of the model that has the weather too?"
    )
    guesses = ("Within 0.1 of it", "0.1 to 0.4 lower", "More than 0.4 lower")
    control = "The model's memory: leaves in each tree"
    choices = MappingProxyType({"64": "64", "16": "16", "2": "2"})
    takeaway = (
        "Coordinates let a model look the answer up. A high score need not mean that it has "
        "learnt anything about the air."
    )
    discussion = (
        "What would this model predict if every factory closed?",
        "When is looking the answer up exactly what you want?",
    )
    method = "LightGBM with and without weather. R² pools the held-out rows of every fold."

    def teach(self, table: Result) -> Answer:
        rows = self.sample(table.table("rows"))
        boosting = replace(QUICK, leaves=int(self.choice), depth=12, column_fraction=1.0)
        random = grouped_folds(rows.index, 3, self.seed)
        cases = {
            "With weather, on random rows": (PLACE + WEATHER, random),
            "Coordinates only, on random rows": (PLACE, random),
            "Coordinates only, in a new climate": (PLACE, zone_folds(rows)),
        }
        bars = {
            name: pooled_r2(rows, self.fits(rows, *case, boosting)) for name, case in cases.items()
        }
        full, bare, away = bars.values()
        text = (
            f"Coordinates alone score {bare:.2f}, against {full:.2f} with the weather. In a "
            f"climate that the model never saw, they score {away:.2f}."
        )
        return Answer(
            text, int(np.searchsorted([0.1, 0.4], full - bare)), "Score of each model", "r2", bars
        )
