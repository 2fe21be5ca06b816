"""What model error does to policy: the ranking from held-out predictions, against the true one."""

from dataclasses import dataclass

import pandas as pd

from pmviz.data import catalogue
from pmviz.engine.store import Result
from pmviz.engine.study import Study
from pmviz.errors import PmvizError
from pmviz.exposure.rankings import LEAST_COVERAGE
from pmviz.studies.prepare.sources import Countries
from pmviz.studies.transfer.loco import OfRun


@dataclass(frozen=True)
class Policy(OfRun):
    """Both rankings weigh the same rows by the same people, so only the model differs."""

    def needs(self) -> tuple[Study, ...]:
        return *super().needs(), Countries(catalogue.dataset(self.run.dataset).world)

    def compute(self, table: Result, reference: Result) -> Result:
        rows, people = table.table("rows"), table.table("people")
        held_out = self.held_out(rows, self.run.folds(rows), self.run.columns(rows))
        means = _national_means(held_out, people)
        countries = reference.table("places")[["code", "name", "region"]].merge(means.reset_index())
        if len(countries) < 3:
            raise PmvizError("The held-out zones cover too few countries to rank. Hold out more.")
        ranks = countries[["observed", "predicted"]].rank(method="min", ascending=False).astype(int)
        countries = countries.assign(true_rank=ranks["observed"], model_rank=ranks["predicted"])
        top = min(20, len(countries) // 3)
        summary = {
            "countries": len(countries),
            "spearman": countries["observed"].corr(countries["predicted"], "spearman"),
            "median_shift": (ranks["observed"] - ranks["predicted"]).abs().median(),
            "top": top,
            "top_found": (ranks <= top).all(axis="columns").sum(),
        }
        return Result(countries=countries.sort_values("true_rank"), summary=pd.DataFrame([summary]))


def _national_means(held_out: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """`observed` and `predicted` over people, for the countries that the rows cover well."""
    values = ["pm25", "predicted"]
    places = people.merge(held_out.groupby(["lat", "lon"], as_index=False)[values].mean())
    covered = places.groupby("code")["people"].sum()
    coverage = covered / people.groupby("code")["people"].sum()[covered.index]
    totals = places[values].mul(places["people"], axis="index").groupby(places["code"]).sum()
    means = totals.div(covered, axis="index").rename(columns={"pm25": "observed"})
    return means[coverage >= LEAST_COVERAGE]
