"""Each modelling study's method in a few sentences, as pages and exports print it."""

from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.data.provenance import Provenance
from pmviz.studies.loco import EXPLAINED_ROWS, Loco
from pmviz.studies.stations.base import OfStations
from pmviz.vocabulary.variables import UNIT

_PREDICTORS = ("normals", "elevation", "people", "koppen")
_LOCO = (
    "Leave one climate out (LOCO): a model is fitted on the training zones and scored on a zone "
    "that it never saw."
)
_QUESTIONS = {
    "zones": (
        "The model is LightGBM. R² is 1 for a perfect model and 0 for guessing the zone's own "
        "mean; in a clean zone it divides by a tiny variance, so read MAE beside it. Scores are "
        "means over seeds, and the 95% interval resamples 10° blocks. Bias is predicted minus "
        "observed. The chart and the map show the first seed."
    ),
    "models": (
        "Each model has one seed. Tuning draws 30 settings and scores them on three inner folds "
        "that hold out training zones. The stack blends the tuned boosters and the forest "
        "linearly, on the same inner folds. IDW and RBF use only places, and the month if there "
        "is one. Wilcoxon tests compare each model's MAE with LightGBM's over 10° blocks, with "
        "Holm's correction."
    ),
    "ablation": "LightGBM is retrained without each feature group. Scores are means over seeds.",
    "validation": (
        "The same LightGBM is also scored on five folds of random rows, on five folds of 10° "
        "blocks, and on the last two fifths of the years. The zones' mean R² is comparable across "
        "all of these."
    ),
    "applicability": (
        "A row's distance is to the nearest training row, with features standardised and weighted "
        "by mean absolute SHAP value. It is outside when that passes Q3 + 1.5 IQR of the same "
        "distance between folds of the training rows (Meyer and Pebesma). Those folds hold out "
        "either random rows or zones, and the area is where that kind of score can be expected to "
        "hold."
    ),
    "intervals": (
        "An interval comes from the 5th and 95th percentiles of relative errors on three inner "
        "folds of the training rows. Those folds hold out either zones or random rows."
    ),
    "policy": (
        "Held-out predictions and observed values are averaged over the same rows, weighted by "
        "people, for countries with half their people in the table. From sites, only people near "
        "monitors count. Values differ a little from the Countries page, which uses every cell."
    ),
    "better": (
        "The features were fixed beforehand: the extended set, with rain, desert, land and people "
        "over wider regions, and relief. The loss (squared, Poisson or gamma) and the trees' "
        "settings are chosen on inner folds of the training zones, and the two finalists are "
        "averaged."
    ),
    "table": (
        "A table of over 60,000 rows is sampled to 50,000, keeping each latitude band's share."
    ),
    "explanations": (
        "SHAP splits each prediction into one exact contribution for each feature. Each zone is "
        f"explained by the first seed's model that never saw it, on up to {EXPLAINED_ROWS:,} "
        "random rows; the map covers every place. A group's share adds its features' mean "
        "absolute contributions. Its net share first lets them cancel within each row. Larger "
        "groups collect more, and SHAP describes the model, not the causes of pollution."
    ),
}


def transfer(run: Loco, question: str = "zones") -> Provenance:
    dataset = catalogue.dataset(run.dataset)
    rows = "days at sites" if dataset.kind == "sites" else "grid cells"
    rows += " by month" if dataset.kind == "grid" and dataset.cadence != "annual" else ""
    weather = "their own weather" if dataset.has_weather else "climate normals for weather"
    method = f"{_LOCO} Rows are {rows}, with {weather}. {_QUESTIONS[question]}"
    return Provenance(dataset, dataset.period, method, _PREDICTORS)


_STATIONS = {
    "local": (
        "A local model is fitted for each place and day, on the 150 nearby samples of the last "
        "eight days that weigh most under Gaussian weights, and the three most similar earlier "
        "samples. Bandwidths and the blend's weights, which follow the distance to the nearest "
        "station, come from inner folds of the training sites. Scores are means over repeats of "
        "five grouped folds, on the same random rows for every model. A city is a cluster of "
        "sites linked by steps of 25 km."
    ),
    "pollutants": (
        "The first 80% of the record trains and the rest is scored, on random samples of up to "
        "15,000 and 40,000 rows. Features are weather, cyclic time, the site, interactions, and "
        "every pollutant's lags. Of two features correlated above 0.8 the more predictive stays, "
        "and then the top 15% by forest importance. Tuning tries five settings on three "
        "time-ordered folds. Episodes, above the training rows' 95th percentile, are kept. The "
        "leaking features are the published study's: the target over wind speed, and a blend that "
        "is 60% target."
    ),
    "bias": (
        "Each model predicts a station's day from the chemistry model's value, the place, the "
        "land around it and any weather. It is scored on five folds of sites, of six-day blocks, "
        "and of both at once."
    ),
    "forecast": (
        "The forecast is the mean of a ridge regression and LightGBM, on what was measured up to "
        "the issue time. It is scored at stations on the last year, or the last quarter of a "
        "short record, after a gap. Intervals and chances come from the errors of an earlier "
        "model on the end of the training period. Damped persistence is a line on the present "
        "value; climatology is a site's mean for the month. Maps use ordinary kriging with a "
        "spherical variogram."
    ),
    "drivers": (
        "Every group includes PM2.5's own past and the calendar; “All” adds other pollutants and "
        "any chemistry model. Screening uses training rows only. “SHAP and VIF” takes the 20 "
        "features with the largest SHAP values, passing over any that would push a variance "
        "inflation factor above 10."
    ),
}


def stations(study: OfStations, question: str) -> Provenance:
    dataset = study.about
    period = f"{study.first or dataset.first} to {study.last or dataset.last}"
    method = _STATIONS[question] + (
        f" Only {len(study.sites)} chosen sites are used." if study.sites else ""
    )
    if grid := getattr(study, "grid", ""):
        paired = catalogue.dataset(grid)
        period, method = paired.period, f"{method} The chemistry model is {paired.title}."
    units = f"Concentrations in {UNIT}"
    return Provenance(dataset, period, method, ("people", "elevation"), units)


def ensemble(dataset: Dataset) -> Provenance:
    method = (
        "Each network predicts the next day's field from the days before, their weather and the "
        "season. The record is split in time: training days, validation days that set the "
        "stopping point, the weights (1/RMSE) and the shift to stations, and scored days. Sites "
        "are kriged first, and a large grid is averaged into blocks. Indices are means over cells."
    )
    return Provenance(dataset, dataset.period, method)
