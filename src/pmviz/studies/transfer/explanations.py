"""Why a LOCO model says what it says: SHAP values on the zone that it never saw."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pmviz.data import grids
from pmviz.engine.store import Result
from pmviz.errors import PmvizError
from pmviz.modelling import attribution, evaluation
from pmviz.modelling.learners import load_lightgbm, xgboost_regressor
from pmviz.studies.prepare import tables
from pmviz.studies.transfer.loco import EXPLAINED_ROWS, Loco, OfRun, model_name
from pmviz.vocabulary.months import MONTH_NAMES
from pmviz.vocabulary.variables import FEATURE_GROUPS

ALL_ZONES = "All zones"
FARTHEST_KM = 200
_CHUNK_ROWS = 2000
_MAPPED_ROWS = 10_000  # unless there are more places: each gets a row


@dataclass(frozen=True)
class _OfModels(OfRun):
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

    def samples(self, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {
            zone: evaluation.at_most(EXPLAINED_ROWS, own) for zone, own in self.zones(rows).items()
        }


@dataclass(frozen=True)
class Explanations(_OfModels):
    """Feature ranking, beeswarm and dependence, from the rows behind the run's attribution."""

    def compute(self, run: Result, table: Result) -> Result:
        samples = self.samples(table.table("rows"))
        shap = self.explain(run, list(samples.values()))
        views = {ALL_ZONES: pd.concat(samples.values())} | samples
        importance, swarm, dependence = [], [], []
        for zone, rows in views.items():
            own = shap.loc[rows.index]
            importance.append(attribution.importance(own).assign(fold=zone))
            swarm.append(attribution.swarm(own, rows).assign(fold=zone))
            dependence.append(attribution.dependence(own, rows).assign(fold=zone))
        return Result(
            importance=pd.concat(importance),
            swarm=pd.concat(swarm),
            dependence=pd.concat(dependence),
        )


@dataclass(frozen=True)
class Dominance(_OfModels):
    """At every held-out place, the feature group whose summed SHAP values are largest."""

    def compute(self, run: Result, table: Result) -> Result:
        rows = table.table("rows").sample(frac=1, random_state=0)
        places = rows.groupby(["lat", "lon"])
        rows = places.head(max(1, _MAPPED_ROWS // places.ngroups))
        chunks = [
            zone.iloc[start : start + _CHUNK_ROWS]
            for zone in self.zones(rows).values()
            for start in range(0, len(zone), _CHUNK_ROWS)
        ]
        sizes = attribution.by_group(self.explain(run, chunks)).abs()
        leader = sizes.groupby([rows["lat"], rows["lon"]]).mean().idxmax(axis="columns")
        edges = tuple(np.arange(1, len(FEATURE_GROUPS)) - 0.5)
        shares = leader.value_counts(normalize=True).rename_axis("group")
        classes = leader.map(FEATURE_GROUPS.index)
        return Result(
            map=tables.draw(table, leader.index.to_frame(), classes, edges, "last"),
            shares=shares.reset_index(name="share_of_places"),
        )


@dataclass(frozen=True)
class SecondOpinion(_OfModels):
    """XGBoost's SHAP shares on the same rows as LightGBM's, and LightGBM's partial dependence."""

    def compute(self, run: Result, table: Result) -> Result:
        rows = table.table("rows")
        columns, samples = self.run.columns(rows), self.samples(rows)
        learner = partial(xgboost_regressor, self.run.boosting)
        fits = evaluation.cross_validate(learner, rows[columns], rows["pm25"], self.run.folds(rows))
        steps = rows[columns].quantile(np.linspace(0.02, 0.98, 15))

        def explain(fit: evaluation.Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
            sample = samples[fit.fold][columns]
            shares = attribution.group_shares(attribution.xgboost_shap_values(fit.model, sample))
            model = load_lightgbm(run.model(model_name(fit.fold)))
            curves = attribution.partial_dependence(model, sample.head(300), steps)
            return shares.assign(fold=fit.fold), curves.assign(fold=fit.fold)

        shares, curves = zip(*evaluation.in_parallel(explain, fits, "Explaining"), strict=True)
        both = [
            run.table("attribution").assign(model="LightGBM"),
            pd.concat(shares).assign(model="XGBoost"),
        ]
        return Result(attribution=pd.concat(both), partial_dependence=pd.concat(curves))


@dataclass(frozen=True)
class PlaceExplanation:
    row: pd.Series
    zone: str
    base: float
    shap: pd.Series
    predicted: float

    @property
    def when(self) -> str:
        """For a place with many rows, which one this is."""
        if "month" not in self.row:
            return ""
        date = self.row.get("time")
        month = f"{MONTH_NAMES[int(self.row['month']) - 1]} {self.row.get('year', '')}".strip()
        return f"The worst row here is {month if date is None else date.date()}. "


def explain_place(
    settings: Loco, run: Result, table: Result, lat: float, lon: float
) -> PlaceExplanation:
    """One prediction taken apart, for the row nearest to a place."""
    rows = table.table("rows")
    distances = grids.great_circle_km(lat, lon, rows["lat"].to_numpy(), rows["lon"].to_numpy())
    if distances.min() > FARTHEST_KM:
        raise PmvizError(
            f"The table has no row within {FARTHEST_KM} km. Choose a place on land, or a site."
        )
    here = rows[distances == distances.min()]
    nearest = here.nlargest(1, "pm25")  # of a place with many dates, the worst
    zone = nearest[settings.scheme].iloc[0]
    if pd.isna(zone) or model_name(zone) not in run:
        raise PmvizError(
            f"This place is not in a zone that the run holds out: {', '.join(settings.held_out)}."
        )
    model = load_lightgbm(run.model(model_name(zone)))
    shap, base = attribution.shap_values(model, nearest)
    predicted = np.asarray(model.predict(nearest[model.feature_name()], num_threads=1))
    return PlaceExplanation(nearest.iloc[0], zone, base, shap.iloc[0], float(predicted[0]))
