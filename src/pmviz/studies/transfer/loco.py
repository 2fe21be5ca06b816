"""Leave one climate out: does a model work in a climate that it never saw?"""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from pmviz.engine.store import Result
from pmviz.engine.study import Study
from pmviz.errors import PmvizError, one_of
from pmviz.modelling import attribution, evaluation, scores
from pmviz.modelling.learners import Boosting, lightgbm_regressor
from pmviz.modelling.splitters import LeaveOneZoneOut, Split
from pmviz.studies.prepare import tables
from pmviz.vocabulary.variables import FEATURE_GROUPS, FEATURE_SETS, features_of
from pmviz.vocabulary.zones import ZONES

ERROR_EDGES = (-20, -10, -3, 3, 10, 20)
EXPLAINED_ROWS = 1000  # a zone
MOST_SEEDS = 10
LEAST_ROWS = 20


@dataclass(frozen=True)
class Loco(Study):
    """LightGBM, trained on some climate zones and scored on another.

    Empty `held_out` or `training` means every zone. Scores are means over `seeds` fits; the
    stored models, the map and the attribution are those of the first seed.
    """

    dataset: str = "acag-2021"
    features: str = "baseline"
    without: tuple[str, ...] = ()
    scheme: str = "latitude"
    held_out: tuple[str, ...] = ()
    training: tuple[str, ...] = ()
    boosting: Boosting = field(default_factory=Boosting)
    seeds: int = 5

    def __post_init__(self) -> None:
        scheme = one_of(self.scheme, ZONES, "kind of zone")
        tidy = {
            "dataset": tables.ModelTable(self.dataset).dataset,
            "features": one_of(self.features, FEATURE_SETS, "feature set"),
            "without": _ordered(self.without, FEATURE_GROUPS, "feature group"),
            "scheme": scheme,
            "held_out": _ordered(self.held_out, ZONES[scheme], "zone") or ZONES[scheme],
            "training": _ordered(self.training, ZONES[scheme], "zone") or ZONES[scheme],
        }
        self.settle(**tidy)
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise PmvizError(f"Seeds must be from 1 to {MOST_SEEDS}, not {self.seeds}.")
        if len(self.training) == 1 and self.training[0] in self.held_out:
            raise PmvizError(
                f"Holding out {self.training[0]} leaves nothing to train on. Add a training zone."
            )

    def needs(self) -> tuple[tables.ModelTable]:
        return (tables.ModelTable(self.dataset),)

    def columns(self, rows: pd.DataFrame) -> list[str]:
        columns = [name for name in features_of(self.features, self.without) if name in rows]
        if not columns:
            raise PmvizError(f"No feature of {self.dataset} is left. Keep another feature group.")
        return columns

    def folds(self, rows: pd.DataFrame) -> dict[str, Split]:
        splits = LeaveOneZoneOut(self.held_out, self.training).split(groups=rows[self.scheme])
        folds = dict(zip(self.held_out, splits, strict=True))
        # Not every dataset reaches every zone: no city is polar.
        folds = {zone: split for zone, split in folds.items() if min(map(len, split)) >= LEAST_ROWS}
        if not folds:
            raise PmvizError(
                f"{self.dataset} has under {LEAST_ROWS} rows in the held-out zones or in the "
                "training zones. Choose other zones, or another kind of zone."
            )
        return folds

    def compute(self, table: Result) -> Result:
        rows = table.table("rows")
        columns, folds = self.columns(rows), self.folds(rows)
        learner, seeds = partial(lightgbm_regressor, self.boosting), range(self.seeds)
        fits = evaluation.cross_validate(learner, rows[columns], rows["pm25"], folds, seeds)
        held_out = evaluation.predictions(rows[["lat", "lon", "pm25"]], fits)
        seed_scores = scores.scores_by(held_out, ["fold", "seed"])
        intervals = [scores.r2_interval(held_out[held_out["fold"] == z]) for z in folds]
        by_zone = scores.over_seeds(seed_scores.assign(model="LightGBM"), ["fold", "model"])

        first, first_fits = held_out[held_out["seed"] == 0], fits[: len(folds)]
        shares = evaluation.in_parallel(partial(_shares, rows), first_fits, "Explaining")
        return Result(
            scores=by_zone.join(pd.DataFrame(intervals)),
            summary=scores.summarise(held_out, seed_scores),
            seed_scores=seed_scores,
            attribution=pd.concat(shares, ignore_index=True),
            density=scores.density(first),
            errors=tables.draw(table, first, first["predicted"] - first["pm25"], ERROR_EDGES),
            facts={"features": columns, "rows": len(rows)},
            **{model_name(fit.fold): fit.model.booster_.model_to_string() for fit in first_fits},
        )


@dataclass(frozen=True)
class OfRun(Study):
    """A further question about a run, asked with its data, zones, features and settings."""

    run: Loco = field(default_factory=Loco)

    def needs(self) -> tuple[Study, ...]:
        return (tables.ModelTable(self.run.dataset),)

    def held_out(
        self, rows: pd.DataFrame, folds: dict[str, Split], columns: list[str], seeds: int = 1
    ) -> pd.DataFrame:
        """The predictions of the run's LightGBM for the held-out rows of each fold."""
        learner = partial(lightgbm_regressor, self.run.boosting)
        fits = evaluation.cross_validate(learner, rows[columns], rows["pm25"], folds, range(seeds))
        return evaluation.predictions(rows, fits)


def preload() -> None:
    """As a job, this has a worker import the study and LightGBM before a rerun needs them."""
    import lightgbm  # noqa: F401


def model_name(zone: str) -> str:
    """The part of the result that holds the model fitted without this zone."""
    return f"without_{zone.split()[0].lower()}"


def change(now: Result, before: Result) -> pd.DataFrame:
    """The change in each zone's scores, over the seeds that both runs have: like for like."""
    indexed = [run.table("seed_scores").set_index(["fold", "seed"]) for run in (now, before)]
    new, old = indexed[0].align(indexed[1], join="inner")
    return (new - old)[scores.METRICS].groupby("fold", sort=False).mean().reset_index()


def _ordered(chosen: tuple[str, ...], options: tuple[str, ...], what: str) -> tuple[str, ...]:
    return tuple(sorted({one_of(name, options, what) for name in chosen}, key=options.index))


def _shares(rows: pd.DataFrame, fit: evaluation.Fit) -> pd.DataFrame:
    sample = evaluation.at_most(EXPLAINED_ROWS, rows.iloc[fit.test])
    shap, _ = attribution.shap_values(fit.model.booster_, sample)
    shares = attribution.group_shares(shap)
    shares.insert(0, "fold", fit.fold)
    return shares
