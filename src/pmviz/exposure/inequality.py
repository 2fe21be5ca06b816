"""How exposure is spread among people, and not only its mean."""

import numpy as np
import pandas as pd
from scipy import sparse

from pmviz.exposure.weights import Weights

RATIO = 1.04  # each bin is this much higher than the one below
PERCENTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}


def distribution(pm25: np.ndarray, weights: Weights) -> pd.DataFrame:
    """The share of each region's covered people in each bin, named by its upper edge."""
    links = weights.matrix.tocoo()
    values = pm25.ravel()[links.col].astype(float).clip(min=1)
    rows = {
        "region": links.row,
        "bin": np.ceil(np.log(values) / np.log(RATIO)),
        "people": links.data,
    }
    people = pd.DataFrame(rows).query("people > 0").groupby(["region", "bin"])["people"].sum()
    table = (people / people.groupby("region").transform("sum")).reset_index(name="share")
    codes = weights.totals.index[table["region"]]
    return pd.DataFrame({"code": codes, "up_to": RATIO ** table["bin"], "share": table["share"]})


def scaled_to(bins: pd.DataFrame, mean: float) -> tuple[np.ndarray, Weights]:
    """One region's bins as levels and the people at each, all scaled so as to have this mean."""
    shares, levels = bins["share"].to_numpy(), bins["up_to"].to_numpy()
    people = Weights(sparse.csr_array(shares[None]), pd.Series([shares.sum()]))
    return levels * mean / np.average(levels, weights=shares), people


def by_income(bins: pd.DataFrame, countries: pd.DataFrame) -> pd.DataFrame:
    """The same for the people of each income group, with the share at or below each bin."""
    rows = bins.merge(countries[["code", "income_group", "population", "coverage"]])
    rows["people"] = rows["share"] * rows["population"] * rows["coverage"]
    people = rows.groupby(["income_group", "up_to"])["people"].sum()
    share = people / people.groupby("income_group").transform("sum")
    return pd.DataFrame(
        {"share": share, "below": share.groupby("income_group").cumsum()}
    ).reset_index()


def spread(groups: pd.DataFrame) -> pd.DataFrame:
    """Each group's percentiles, to within a bin, and the Gini coefficient of its exposure."""
    rows = []
    for group, bins in groups.groupby("income_group"):
        middle, share = bins["up_to"].to_numpy() / np.sqrt(RATIO), bins["share"].to_numpy()
        cuts = {name: middle[bins["below"].searchsorted(q)] for name, q in PERCENTILES.items()}
        gini = share @ np.abs(middle[:, None] - middle) @ share / (2 * share @ middle)
        rows.append({"income_group": group, **cuts, "gini": gini})
    return pd.DataFrame(rows)
