"""What is a feature group worth? Retrain without it, since SHAP favours larger groups."""

from dataclasses import dataclass

import pandas as pd

from pmviz.engine.store import Result
from pmviz.modelling import scores
from pmviz.studies.transfer.loco import OfRun
from pmviz.vocabulary.variables import VARIABLES

EVERYTHING = "All features"


@dataclass(frozen=True)
class Ablation(OfRun):
    def compute(self, table: Result) -> Result:
        rows = table.table("rows")
        columns, folds = self.run.columns(rows), self.run.folds(rows)
        variants = {EVERYTHING: columns} | {
            f"Without {group}": [name for name in columns if VARIABLES[name].group != group]
            for group in dict.fromkeys(VARIABLES[name].group for name in columns)
        }
        by_zone, summaries = [], []
        for model, kept in variants.items():
            if not kept:
                continue
            held_out = self.held_out(rows, folds, kept, self.run.seeds)
            seed_scores = scores.scores_by(held_out, ["fold", "seed"])
            by_zone.append(scores.over_seeds(seed_scores.assign(model=model), ["fold", "model"]))
            mean_of_zones = scores.summarise(held_out, seed_scores).head(1)
            summaries.append(mean_of_zones.assign(model=model))
        summary = pd.concat(summaries)[["model", "r2", "r2_sd", "mae"]]
        return Result(scores=pd.concat(by_zone), summary=summary)
