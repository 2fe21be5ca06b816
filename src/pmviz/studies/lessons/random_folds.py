from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from pmviz.engine.store import Result
from pmviz.modelling.splitters import grouped_folds, spatial_blocks
from pmviz.studies.lessons.base import PLACE, WEATHER, Answer, Lesson, pooled_r2, zone_folds


@dataclass(frozen=True)
class RandomFolds(Lesson):
    number = 1
    title = "Random folds flatter a model"
    question = (
        "We test a model on random rows that it has not seen. Then we test it on whole blocks of "
        "the map that it has not seen. What happens to its score, R², where 1 is perfect?"
    )
    guesses = ("It stays within 0.05", "It drops by 0.05 to 0.2", "It drops by more than 0.2")
    control = "Width of a held-out block"
    choices = MappingProxyType({"45": "45°", "15": "15°", "5": "5°"})
    takeaway = (
        "A random test row has near copies of itself in the training set. Hold out what the model "
        "will not have when it is used."
    )
    discussion = (
        "Which test matches a country that has no monitors?",
        "When would random folds be the honest test?",
    )
    method = "LightGBM on coordinates and weather. R² pools the held-out rows of five folds."

    def teach(self, table: Result) -> Answer:
        rows = self.sample(table.table("rows"))
        schemes = {
            "Random rows": grouped_folds(rows.index, seed=self.seed),
            f"{self.choice}° blocks": grouped_folds(
                spatial_blocks(rows, int(self.choice)), seed=self.seed
            ),
            "Climate zones": zone_folds(rows),
        }
        bars = {
            name: pooled_r2(rows, self.fits(rows, PLACE + WEATHER, f))
            for name, f in schemes.items()
        }
        random, blocks, _ = bars.values()
        text = (
            f"The same model scores {random:.2f} on random rows and {blocks:.2f} on {self.choice}° "
            "blocks."
        )
        return Answer(
            text,
            int(np.searchsorted([0.05, 0.2], random - blocks)),
            "Score by what was held out",
            "r2",
            bars,
        )
