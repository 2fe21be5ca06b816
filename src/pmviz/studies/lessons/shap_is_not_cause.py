from dataclasses import asdict, dataclass
from types import MappingProxyType

import numpy as np

from pmviz.data.catalogue import SANDBOX
from pmviz.data.sandbox.air import Shares
from pmviz.engine.store import Result
from pmviz.engine.study import Study
from pmviz.modelling import attribution
from pmviz.modelling.splitters import grouped_folds
from pmviz.studies.lessons.base import PLACE, WEATHER, Answer, Lesson, SandboxRows

EXPLAINED = 1000
FIXED = 0.1  # the true share of time, and of the surface


@dataclass(frozen=True)
class ShapIsNotCause(Lesson):
    number = 4
    title = "SHAP is not cause"
    question = (
        "On a made-up planet we set how much of the pollution the weather causes. How close does "
        "SHAP's share for the weather come to the truth?"
    )
    guesses = ("Within 3 points", "3 to 10 points off", "More than 10 points off")
    control = "The weather's true share; geography takes what it leaves"
    choices = MappingProxyType({str(share): f"{share}%" for share in (0, 20, 40, 60, 80)})
    takeaway = (
        "SHAP says what a model uses, not what causes the outcome. Features that move together, "
        "such as latitude and temperature, share the credit."
    )
    discussion = (
        "Why can the weather get credit when it causes nothing?",
        "What would you need to show that the weather is a cause?",
    )
    method = (
        "LightGBM on the logarithm of PM2.5 without smoke, where the true causes add up. Both "
        "kinds of share are of mean absolute contributions."
    )
    datasets = (SANDBOX,)  # only there is the truth known

    @property
    def shares(self) -> Shares:
        weather = int(self.choice) / 100
        return Shares(round(1 - 2 * FIXED - weather, 2), weather, FIXED, FIXED)

    def needs(self) -> tuple[Study]:
        return (SandboxRows(self.seed, True, self.shares),)

    def teach(self, table: Result) -> Answer:
        rows = self.sample(table.table("rows"))
        rows["pm25"] = np.log(rows["pm25"] - rows["pm25_fires"])
        folds = {"first": grouped_folds(rows.index, seed=self.seed)["Fold 1"]}
        (fit,) = self.fits(rows, [*PLACE, *WEATHER, "wind_speed", "month", "people_near"], folds)
        shap, _ = attribution.shap_values(fit.model.booster_, rows.iloc[fit.test[:EXPLAINED]])
        found = attribution.group_shares(shap).set_index("group")["share"]
        bars: dict[str, float] = {}
        for group, share in asdict(self.shares).items():
            bars |= {
                f"{group.capitalize()}, true": share,
                f"{group.capitalize()}, by SHAP": found[group],
            }
        gap = abs(found["meteorology"] - self.shares.meteorology)
        text = (
            f"The weather truly causes {self.choice}%, and SHAP gives it "
            f"{found['meteorology']:.0%}."
        )
        return Answer(
            text, int(np.searchsorted([0.03, 0.1], gap)), "True shares, and SHAP's", "share", bars
        )
