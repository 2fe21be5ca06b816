from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from pmviz.data.catalogue import SANDBOX
from pmviz.engine.store import Result
from pmviz.studies.lessons.base import PLACE, WEATHER, Answer, Lesson, later_days, pooled_r2


@dataclass(frozen=True)
class LeakingFeature(Lesson):
    number = 5
    title = "A feature that contains the target"
    question = (
        "To predict today's PM2.5, we add one engineered feature to the weather, and test properly "
        "on later days. What R² will the model score, where 1 is perfect?"
    )
    guesses = ("Below 0.6", "0.6 to 0.9", "Above 0.9")
    control = "The added feature"
    choices = MappingProxyType(
        {
            "blend": "0.6 × PM2.5 + 0.4 × temperature",
            "ratio": "PM2.5 ÷ wind speed",
            "yesterday": "Yesterday's PM2.5",
        }
    )
    takeaway = (
        "No way of splitting rows can save a feature that is built from the answer. Ask of each "
        "one: would I know this when I make the prediction? Treat a near-perfect score as a fault."
    )
    discussion = (
        "Yesterday's PM2.5 is built from the target too. Why is it fair?",
        "Is this hour's PM10 a fair feature for this hour's PM2.5?",
    )
    method = (
        "LightGBM, scored on the last fifth of the days. Leaks appear here as the mistake that "
        "they are."
    )
    datasets = ("cities", SANDBOX)
    dated = True

    def teach(self, table: Result) -> Answer:
        rows = table.table("rows")
        if self.choice == "blend":
            added = 0.6 * rows["pm25"] + 0.4 * rows["t2m"]
        elif self.choice == "ratio":
            added = rows["pm25"] / (rows["wind_speed"] + 0.1)
        else:
            days_before = [rows["site"], rows["time"] - np.timedelta64(1, "D")]
            added = rows.set_index(["site", "time"])["pm25"].reindex(days_before).to_numpy()
        rows = self.sample(rows.assign(added=added))
        honest = [*PLACE, *WEATHER, "wind_speed", "month"]
        cases = {
            "Place, month and weather": honest,
            f"With {self.choices[self.choice]}": [*honest, "added"],
        }
        bars = {
            name: pooled_r2(rows, self.fits(rows, c, later_days(rows))) for name, c in cases.items()
        }
        before, after = bars.values()
        verdict = (
            "It is known in time, so this is fair."
            if self.choice == "yesterday"
            else "It holds the answer."
        )
        text = f"The feature takes the score from {before:.2f} to {after:.2f}. {verdict}"
        return Answer(
            text, int(np.searchsorted([0.6, 0.9], after)), "Score on later days", "r2", bars
        )
