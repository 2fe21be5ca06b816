"""Why a LOCO model says what it says: SHAP values on the zone that it never saw."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pmviz.data import grids
from pmviz.errors import PmvizError
from pmviz.modelling import attribution, evaluation
from pmviz.modelling.learners import load_lightgbm
from pmviz.store import Result
from pmviz.studies import tables
from pmviz.studies.base import Study
from pmviz.studies.loco import EXPLAINED_ROWS, Loco, model_name
from pmviz.vocabulary.variables import FEATURE_GROUPS

ALL_ZONES = "All zones"
FARTHEST_KM = 100
_CHUNK_ROWS = 2000


@dataclass(frozen=True)
class _OfRun(Study):
    run: Loco = field(default_factory=Loco)

    def needs(self) -> tuple[Loco, tables.ModelTable]:
        return self.run, tables.ModelTable(self.run.dataset)

    def explain(self, run: Result, chunks: list[pd.DataFrame]) -> pd.DataFrame:
        """SHAP values for chunks of rows, each from a single zone, by that zone's model."""

        def explain_chunk(rows: pd.DataFrame) -> pd.DataFrame:
            model = load_lightgbm(run.model(model_name(rows[self.run.scheme].iloc[0])))
            return attribution.shap_values(model, rows)[0]

        return pd.concat(evaluation.in_parallel(explain_chunk, chunks, "Explaining"))

    def zones(self, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {zone: rows.iloc[test] for zone, (_, test) in self.run.folds(rows).items()}


@dataclass(frozen=True)
class Explanations(_OfRun):
    """Feature ranking, beeswarm and dependence, from the rows behind the run's attribution."""

    def compute(self, run: Result, table: Result) -> Result:
        samples = {
            zone: rows.sample(min(EXPLAINED_ROWS, len(rows)), random_state=0)
            for zone, rows in self.zones(table.table("rows")).items()
        }
        shap = self.explain(run, list(samples.values()))
        views = {ALL_ZONES: pd.concat(samples.values())} | samples
        summaries = {
            "importance": lambda rows: attribution.importance(shap.loc[rows.index]),
            "swarm": lambda rows: attribution.swarm(shap.loc[rows.index], rows),
            "dependence": lambda rows: attribution.dependence(shap.loc[rows.index], rows),
        }
        return Result(
            **{
                name: pd.concat(summarise(rows).assign(fold=zone) for zone, rows in views.items())
                for name, summarise in summaries.items()
            }
        )


@dataclass(frozen=True)
class Dominance(_OfRun):
    """For every held-out row, the feature group whose summed SHAP values are largest."""

    def compute(self, run: Result, table: Result) -> Result:
        rows = table.table("rows")
        chunks = [
            zone.iloc[start : start + _CHUNK_ROWS]
            for zone in self.zones(rows).values()
            for start in range(0, len(zone), _CHUNK_ROWS)
        ]
        leader = attribution.by_group(self.explain(run, chunks)).abs().idxmax(axis="columns")
        edges = tuple(np.arange(1, len(FEATURE_GROUPS)) - 0.5)
        shares = leader.value_counts(normalize=True).rename_axis("group")
        return Result(
            map=tables.draw(table, rows.loc[leader.index], leader.map(FEATURE_GROUPS.index), edges),
            shares=shares.reset_index(name="share_of_rows"),
        )


@dataclass(frozen=True)
class PlaceExplanation:
    row: pd.Series
    zone: str
    base: float
    shap: pd.Series
    predicted: float


def explain_place(
    settings: Loco, run: Result, table: Result, lat: float, lon: float
) -> PlaceExplanation:
    """One prediction taken apart, for the row nearest to a place."""
    rows = table.table("rows")
    distances = grids.great_circle_km(lat, lon, rows["lat"].to_numpy(), rows["lon"].to_numpy())
    if distances.min() > FARTHEST_KM:
        raise PmvizError(f"The table has no row within {FARTHEST_KM} km. Choose a place on land.")
    nearest = rows.iloc[[distances.argmin()]]
    zone = nearest[settings.scheme].iloc[0]
    if zone not in settings.held_out:
        raise PmvizError(
            f"This place is not in a zone that the run holds out: {', '.join(settings.held_out)}."
        )
    model = load_lightgbm(run.model(model_name(zone)))
    shap, base = attribution.shap_values(model, nearest)
    predicted = np.asarray(model.predict(nearest[model.feature_name()], num_threads=1))
    return PlaceExplanation(nearest.iloc[0], zone, base, shap.iloc[0], float(predicted[0]))
