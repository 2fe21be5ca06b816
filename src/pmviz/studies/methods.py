"""Each study's method in a few sentences, as pages and exports print it."""

import pandas as pd

from pmviz.data import catalogue
from pmviz.data.provenance import Provenance
from pmviz.studies.loco import EXPLAINED_ROWS, Loco

_PEOPLE = ("people", "population", "income", "regions", "outlines")
_PREDICTORS = ("normals", "elevation", "people", "koppen")


def ranking(table: pd.DataFrame) -> Provenance:
    """For a table that `rankings.ranking` made, with its `dataset`."""
    dataset, year, income_year = table.iloc[0][["dataset", "year", "income_year"]]
    method = (
        "A country's value is the mean of its grid cells, weighted by the people in each. A "
        "cell's people are shared among the land in it. Coverage is the share of people in "
        "cells with data; a place with under half is listed but not ranked. Rank 1 is the most "
        "exposed. Shares above a standard are of the people with data. The population grid "
        "gives the pattern within a country and the World Bank its total, where it has one. "
        f"Income groups are the World Bank's for calendar year {income_year}; regions follow "
        "UN M49."
    )
    return Provenance(catalogue.dataset(dataset), str(year), method, _PEOPLE)


def transfer(run: Loco) -> Provenance:
    dataset = catalogue.dataset(run.dataset)
    method = (
        "Leave one climate out (LOCO): LightGBM is fitted on the training zones and scored on "
        "a zone that it never saw. Rows are grid cells 0.5° apart; the weather is climate "
        "normals, not that year's. R² is 1 for a perfect model and 0 for guessing the zone's own "
        "mean; in a clean zone it divides by a tiny variance, so read MAE beside it. Scores are "
        "means over seeds, and the 95% interval resamples 10° blocks. Bias is predicted minus "
        "observed. The chart and the map show the first seed."
    )
    return Provenance(dataset, dataset.period, method, _PREDICTORS)


def explanations(run: Loco) -> Provenance:
    dataset = catalogue.dataset(run.dataset)
    method = (
        "SHAP splits each prediction into one exact contribution for each feature. Each zone is "
        f"explained by the first seed's model that never saw it, on up to {EXPLAINED_ROWS:,} "
        "random rows; the map uses every row. A group's share adds its features' mean absolute "
        "contributions. Its net share first lets them cancel within each row. Larger groups "
        "collect more, and SHAP describes the model, not the causes of pollution."
    )
    return Provenance(dataset, dataset.period, method, _PREDICTORS)
