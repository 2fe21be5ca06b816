"""The models. Each follows scikit-learn's estimator interface, and loads its library on use."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from pmviz.errors import PmvizError

if TYPE_CHECKING:
    import lightgbm

LIMITS = {
    "trees": (10, 1000),
    "depth": (2, 12),
    "rate": (0.01, 0.5),
    "leaves": (2, 128),
    "least_leaf": (1, 200),
    "row_fraction": (0.1, 1.0),
    "column_fraction": (0.1, 1.0),
}


@dataclass(frozen=True)
class Boosting:
    """Settings of gradient-boosted trees. The defaults are the first study's untuned model."""

    trees: int = 200
    depth: int = 6
    rate: float = 0.05
    leaves: int = 31
    least_leaf: int = 20
    row_fraction: float = 1.0
    column_fraction: float = 0.8

    def __post_init__(self) -> None:
        for field in fields(self):
            value, (low, high) = getattr(self, field.name), LIMITS[field.name]
            if not low <= value <= high:
                name = field.name.replace("_", " ").capitalize()
                raise PmvizError(f"{name} must be from {low} to {high}, not {value}.")


def lightgbm_regressor(settings: Boosting, seed: int) -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(
        n_estimators=settings.trees,
        max_depth=settings.depth,
        learning_rate=settings.rate,
        num_leaves=settings.leaves,
        min_child_samples=settings.least_leaf,
        subsample=settings.row_fraction,
        subsample_freq=1,  # without it, LightGBM ignores subsample
        colsample_bytree=settings.column_fraction,
        random_state=seed,
        # Folds run side by side, one thread each, so a result does not depend on the core count.
        n_jobs=1,
        force_col_wise=True,
        verbose=-1,
    )


def load_lightgbm(text: str) -> "lightgbm.Booster":
    from lightgbm import Booster

    return Booster(model_str=text)


def preload() -> None:
    """Pay for the import now, so that a rerun does not."""
    import lightgbm  # noqa: F401
