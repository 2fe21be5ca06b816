from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd

from pmviz.data.catalogue import SANDBOX
from pmviz.engine.store import Result
from pmviz.modelling import attribution
from pmviz.studies.lessons.base import PLACE, WEATHER, Answer, Lesson, later_days

EXPLAINED = 500


@dataclass(frozen=True)
class WrongDate(Lesson):
    number = 3
    title = "Weather joined to the wrong date looks unimportant"
    question = (
        "A script joins weather to PM2.5 but gets the dates wrong. It runs without an error. What "
        "happens to the weather's share of the model's explanation?"
    )
    guesses = ("It falls by over 5 points", "It stays within 5 points", "It rises by over 5 points")
    control = "The mistake"
    choices = MappingProxyType(
        {"shuffled": "Dates shuffled", "week": "A week late", "place": "Joined on place alone"}
    )
    takeaway = (
        "A wrong join gives no error, only a wrong conclusion. Join on place and on time, and "
        "check a few rows by hand."
    )
    discussion = (
        "Why does the wrong weather still get some of the credit?",
        "How could you spot this mistake from the table alone?",
    )
    method = "LightGBM on coordinates, month and weather. Shares add mean |SHAP| on the last days."
    datasets = ("cities", SANDBOX)
    dated = True

    def teach(self, table: Result) -> Answer:
        right = table.table("rows").sort_values(["site", "time"], ignore_index=True)
        by_site = right.groupby("site")[WEATHER]
        if self.choice == "place":
            weather = by_site.transform("first")
        elif self.choice == "week":
            weather = by_site.shift(7)
        else:
            weather = by_site.sample(frac=1, random_state=self.seed).set_axis(right.index)
        cases = {
            "The right day's weather": right,
            self.choices[self.choice]: right.assign(**weather),
        }
        bars = {name: self._weather_share(self.sample(rows)) for name, rows in cases.items()}
        before, after = bars.values()
        text = (
            f"The weather's share is {before:.0%} with the right dates, and {after:.0%} with the "
            "mistake."
        )
        if self.choice == "place":
            text += " With one value for each place, the weather is now just a name for the place."
        guess = int(np.searchsorted([-0.05, 0.05], after - before))
        return Answer(text, guess, "The weather's share of the explanation", "share", bars)

    def _weather_share(self, rows: pd.DataFrame) -> float:
        (fit,) = self.fits(rows, [*PLACE, "month", *WEATHER], later_days(rows))
        shap, _ = attribution.shap_values(fit.model.booster_, rows.iloc[fit.test[:EXPLAINED]])
        return attribution.group_shares(shap).set_index("group").at["meteorology", "share"]
