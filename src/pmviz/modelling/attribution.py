"""SHAP values, and summaries of them that are small enough to ship."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pmviz.vocabulary.variables import VARIABLES

if TYPE_CHECKING:
    import lightgbm

SWARM_BINS = 60
SWARM_LEVELS = 5
DEPENDENCE_BINS = 24


def shap_values(model: "lightgbm.Booster", rows: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Exact TreeSHAP values by feature, and the base value. Together they sum to the prediction."""
    features = model.feature_name()
    values = np.asarray(model.predict(rows[features], pred_contrib=True, num_threads=1))
    return pd.DataFrame(values[:, :-1], rows.index, features), float(values[0, -1])


def by_group(shap: pd.DataFrame) -> pd.DataFrame:
    """Each row's values summed within each feature group."""
    groups = [VARIABLES[feature].group for feature in shap]
    return shap.T.groupby(groups, sort=False).sum().T


def group_shares(shap: pd.DataFrame) -> pd.DataFrame:
    """`share` adds the features' mean |SHAP|; `net_share` lets a group's features cancel first."""
    gross, net = by_group(shap.abs()).mean(), by_group(shap).abs().mean()
    shares = pd.DataFrame({"share": gross / gross.sum(), "net_share": net / net.sum()})
    return shares.rename_axis("group").reset_index()


def importance(shap: pd.DataFrame) -> pd.DataFrame:
    return shap.abs().mean().rename_axis("feature").reset_index(name="mean_abs_shap")


def swarm(shap: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """A binned beeswarm: rows counted by feature, SHAP value, and fifth of the feature's value."""
    width = float(np.ptp(shap.to_numpy())) / SWARM_BINS or 1.0
    levels = np.ceil(rows[shap.columns].rank(pct=True).fillna(0.5) * SWARM_LEVELS)
    binned = {"shap": ((shap / width).round() * width).stack(), "level": levels.stack()}
    table = pd.DataFrame(binned).rename_axis([None, "feature"]).reset_index("feature")
    counts = table.groupby(["feature", "shap", "level"]).size().reset_index(name="rows")
    return counts.assign(width=width)


def dependence(shap: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The median SHAP value and its 10–90% range, in bins of equal count along each feature."""
    tables = []
    for feature in rows[shap.columns].dropna(axis="columns", how="all"):
        bins = np.ceil(rows[feature].rank(pct=True) * DEPENDENCE_BINS)
        spread = shap[feature].groupby(bins).quantile([0.1, 0.5, 0.9]).unstack()
        table = spread.set_axis(["low", "median", "high"], axis="columns")
        tables.append(table.assign(feature=feature, value=rows[feature].groupby(bins).mean()))
    return pd.concat(tables, ignore_index=True)


def xgboost_shap_values(model: Any, rows: pd.DataFrame) -> pd.DataFrame:
    from xgboost import DMatrix

    values = model.get_booster().predict(DMatrix(rows), pred_contribs=True)
    return pd.DataFrame(values[:, :-1], rows.index, rows.columns)


def partial_dependence(
    model: "lightgbm.Booster", rows: pd.DataFrame, values: pd.DataFrame
) -> pd.DataFrame:
    """The mean prediction for `rows`, with each feature in turn set to each of its `values`."""
    curves = []
    for feature, steps in values.items():
        changed = pd.concat([rows] * len(steps)).assign(
            **{feature: np.repeat(steps.to_numpy(), len(rows))}
        )
        predicted = np.asarray(model.predict(changed, num_threads=1)).reshape(len(steps), -1)
        curves.append(
            pd.DataFrame({"feature": feature, "value": steps, "predicted": predicted.mean(axis=1)})
        )
    return pd.concat(curves).drop_duplicates(["feature", "value"])


def over_zones(shares: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Both kinds of share, as means over the held-out zones."""
    return shares.groupby(by, as_index=False)[["share", "net_share"]].mean()
