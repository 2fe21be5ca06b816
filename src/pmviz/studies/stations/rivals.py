"""What a local model has to beat: one model for all places, and the same day's neighbours."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pmviz.modelling import evaluation, learners, neighbours
from pmviz.modelling.learners import Boosting
from pmviz.studies.stations.base import conditions

_GLOBAL = Boosting(trees=150, rate=0.1)
_SMOOTH = replace(_GLOBAL, trees=80, rate=0.05, least_leaf=100)
_MOST_ROWS = 20_000


def global_trees(
    train: pd.DataFrame, targets: pd.DataFrame, columns: list[str], smooth: bool = False
) -> np.ndarray:
    sample = evaluation.at_most(_MOST_ROWS, train)
    model = learners.lightgbm_regressor(_SMOOTH if smooth else _GLOBAL, 0, extra_trees=smooth)
    model.fit(sample[columns].to_numpy(), sample["pm25"])
    return model.booster_.predict(targets[columns].to_numpy())


def from_neighbours(train: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    """`idw`, `nearest_km`, and IDW `corrected` for how a place differs from its neighbours."""
    # Training rows see their neighbours without their own site, and again without their city.
    sample = evaluation.at_most(_MOST_ROWS // 2, train)
    seen = pd.concat(_beside_neighbours(train, sample, km) for km in (0, neighbours.CITY_KM))
    seen = seen.dropna(subset="idw")
    found = _beside_neighbours(train, targets, -1)
    if seen.empty:
        return found.assign(corrected=found["idw"])
    columns = [name for name in found if name.startswith("gap_")] + ["idw", "nearest_km"]
    misses = seen.assign(pm25=seen["pm25"] - seen["idw"])
    return found.assign(corrected=found["idw"] + global_trees(misses, found, columns, smooth=True))


def _beside_neighbours(train: pd.DataFrame, rows: pd.DataFrame, beyond_km: float) -> pd.DataFrame:
    """Rows with their neighbours' estimate, and how their own conditions differ from those."""
    near = neighbours.same_day(train, rows, ["pm25", *conditions(train)], beyond_km)
    gaps = (rows[conditions(train)] - near[conditions(train)]).add_prefix("gap_")
    return rows.join(gaps).assign(idw=near["pm25"], nearest_km=near["nearest_km"])
