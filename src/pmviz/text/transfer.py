"""What can be said of a leave-one-climate-out run, and of each further question about it."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import pandas as pd

from pmviz.data import catalogue
from pmviz.engine.store import Result
from pmviz.modelling.interpolators import NEIGHBOURS
from pmviz.modelling.splitters import BLOCK_DEGREES
from pmviz.modelling.tuning import DRAWS
from pmviz.studies.prepare.tables import MOST_ROWS, SAMPLE_ROWS
from pmviz.studies.transfer import trust
from pmviz.studies.transfer.explanations import PlaceExplanation
from pmviz.studies.transfer.loco import EXPLAINED_ROWS, Loco, OfRun
from pmviz.studies.transfer.models import REFERENCE
from pmviz.studies.transfer.tuning import Tuning
from pmviz.text import words
from pmviz.text.provenance import Provenance
from pmviz.vocabulary.zones import SCHEMES, ZONES

_PREDICTORS = ("normals", "elevation", "people", "koppen")
_BLOCKS = f"{BLOCK_DEGREES}° blocks"
_TUNING = f"Tuning draws {DRAWS} settings, and scores them on inner folds of the training rows."
_QUESTIONS = {
    "zones": (
        "The model is LightGBM. R² is 1 for a perfect model and 0 for guessing the zone's own "
        "mean; in a clean zone it divides by a tiny variance, so read MAE beside it. The 95% "
        f"interval resamples {_BLOCKS}. Bias is predicted minus observed."
    ),
    "tuning": _TUNING,
    "models": (
        f"{_TUNING} The stack blends the tuned boosters and the forest linearly, on the same "
        "inner folds. IDW and RBF use only places, and the month if there is one. Wilcoxon tests "
        f"compare each model's MAE with LightGBM's over {_BLOCKS}, with Holm's correction."
    ),
    "ablation": "LightGBM is retrained without each of the run's feature groups.",
    "validation": (
        f"The same LightGBM is also scored on five folds of random rows and on five of {_BLOCKS}, "
        "which use every zone. Data with years are also scored on the last two fifths of them."
    ),
    "applicability": (
        "A row's distance is to the nearest training row, with features standardised and weighted "
        "by mean absolute SHAP value. It is outside when that passes Q3 + 1.5 IQR of the same "
        "distance between folds of the training rows (Meyer and Pebesma). Those folds hold out "
        "either random rows or zones, and the area is where that kind of score can be expected to "
        "hold."
    ),
    "intervals": (
        "An interval comes from the 5th and 95th percentiles of relative errors on inner folds of "
        "the training rows. Those folds hold out either zones or random rows."
    ),
    "policy": (
        "Held-out predictions and observed values are averaged over the same rows, weighted by "
        "people, for countries with half their people in those rows. Values differ a little from "
        "the Countries page, which uses every cell."
    ),
    "better": (
        "The search uses the regional features, which were fixed beforehand: the extended set, "
        "with rain, desert, land and people over wider regions, and relief. The loss (squared, "
        "Poisson or gamma) and the trees' settings are chosen on inner folds of the training "
        "zones, and the two finalists are averaged."
    ),
    "table": (
        f"A table of over {MOST_ROWS:,} rows is sampled to {SAMPLE_ROWS:,}, keeping each latitude "
        "band's share."
    ),
    "explanations": (
        "SHAP splits each prediction into one exact contribution for each feature. Each zone is "
        f"explained by the first seed's model that never saw it, on up to {EXPLAINED_ROWS:,} "
        "random rows; the map covers every place. A group's share adds its features' mean "
        "absolute contributions. Its net share first lets them cancel within each row. Larger "
        "groups collect more, and SHAP describes the model, not the causes of pollution."
    ),
}
_OVER_SEEDS = (
    "zones",
    "ablation",
    "tuning",
    "better",
)  # the other questions use the first seed alone


def provenance(run: Loco, question: str = "zones") -> Provenance:
    """The method of one question about a run, with the settings that it was run with."""
    dataset = catalogue.dataset(run.dataset)
    rows = "days at sites" if dataset.kind == "sites" and dataset.has_days else "sites"
    if dataset.kind == "grid":
        rows = "grid cells" if dataset.cadence == "annual" else "grid cells by month"
    weather = "their own weather" if dataset.has_weather else "climate normals for weather"
    used = "" if "meteorology" in run.without else f", with {weather}"
    seeds = run.seeds if question in _OVER_SEEDS else 1
    method = (
        "Leave one climate out (LOCO): a model is fitted on the training zones and scored on a "
        f"zone that it never saw. Rows are {rows}{used}. {_QUESTIONS[question]}"
    )
    if seeds > 1:
        method += " Scores are means over seeds; a map or a chart of rows shows the first seed."
    settings = {} if question == "table" else _settings(run, seeds)
    return Provenance(dataset, dataset.period, method, _PREDICTORS, settings=settings)


def of_question(study: OfRun) -> Provenance:
    """The same for a study that asks something further of a run."""
    if isinstance(study, Tuning):
        question = "better" if study.wide else "tuning"
        searched = provenance(replace(study.run, seeds=study.seeds), question)
        return searched.adding(library=study.library)
    name = type(study).__name__.lower()
    return provenance(study.run, name if name in _QUESTIONS else "explanations")


def _settings(run: Loco, seeds: int) -> dict[str, object]:
    every = ZONES[run.scheme]
    trees = [f"{name.replace('_', ' ')} {value:g}" for name, value in asdict(run.boosting).items()]
    return {
        "Features": run.features
        + (f", without {words.listed(run.without)}" if run.without else ""),
        "Kind of zone": SCHEMES[run.scheme],
        "Held out in turn": "every zone" if run.held_out == every else ", ".join(run.held_out),
        "Trained on": "the other zones" if run.training == every else ", ".join(run.training),
        "Untuned trees": ", ".join(trees),
        "Seeds": seeds,
    }


def by_zone(result: Result) -> str:
    ordered, mean = result.table("scores").sort_values("r2"), result.table("summary").iloc[0]
    best, worst = (
        f"{words.signed(zone['r2'])} in the {zone['fold']} zone"
        for zone in (ordered.iloc[-1], ordered.iloc[0])
    )
    span = f": from {best} down to {worst}" if len(ordered) > 1 else f" ({ordered['fold'].item()})"
    return (
        "In a climate that it never saw, the model scores a mean R² of "
        f"{words.signed(mean['r2'])}{span}."
    )


def sample(sampling: pd.DataFrame) -> str:
    check = sampling.iloc[0]
    if check["n"] == check["all_rows"]:
        return f"The table is {check['n']:,} rows, with no sampling."
    return (
        f"The table is a sample of {check['n']:,} out of {check['all_rows']:,} rows, whose PM2.5 "
        f"is within {check['ks']:.3f} of the whole by Kolmogorov–Smirnov (p = {check['p_ks']:.2f})."
    )


def models(summary: pd.DataFrame) -> str:
    r2 = summary.set_index("model")["r2"]
    return (
        f"{r2.idxmax()} transfers best, with a mean R² of {words.signed(r2.max())}. Tuning takes "
        f"LightGBM from {words.signed(r2[REFERENCE])} to {words.signed(r2['LightGBM, tuned'])}; "
        f"averaging {NEIGHBOURS} neighbours scores {words.signed(r2['IDW of 8 neighbours'])}."
    )


def zones_differ(facts: Mapping[str, float]) -> str:
    verdict = "differ" if facts["zones_p"] < 0.05 else "do not differ significantly"
    return (
        f"LightGBM's errors {verdict} between zones: Kruskal–Wallis p = {facts['zones_p']:.2g}, "
        f"over {facts['blocks']} blocks."
    )


def ablation(summary: pd.DataFrame, run: Loco) -> str:
    r2 = summary.set_index("model")["r2"]
    whole = f"{words.signed(r2.iloc[0])} with {'the run’s' if run.without else 'all'} features"
    others = [f"{words.signed(value)} {name.lower()}" for name, value in r2.iloc[1:].items()]
    return f"The mean R² is {words.listed([whole, *others])}."


def better(summary: pd.DataFrame) -> str:
    start, *extended, best, bare = map(words.signed, summary["r2"])
    return (
        f"Regional features and a nested search take the mean R² from {start} to {best}; without "
        f"coordinates it is {bare}."
    ) + "".join(f" The extended features score {r2} with no search." for r2 in extended)


def validation(summary: pd.DataFrame) -> str:
    said = [f"{words.signed(row.pooled_r2)} on {row.model.lower()}" for row in summary.itertuples()]
    return f"One model scores a pooled R² of {words.listed(said)}."


def applicability(scores: pd.DataFrame) -> str:
    outside = scores[scores["fold"] == trust.ALL].set_index("calibrated_on")["people_outside"]
    random, zones = (words.percent(outside[trust.CALIBRATIONS[way]]) for way in ("random", "zones"))
    return (
        f"In the held-out zones, {random} of people live outside the area where the model's score "
        f"on random rows applies. For its score on held-out zones, {zones} do."
    )


def intervals(scores: pd.DataFrame) -> str:
    said = []
    for name, covered in scores.groupby("calibrated_on")["covered"]:
        span = " to ".join(dict.fromkeys([f"{covered.min():.0%}", f"{covered.max():.0%}"]))
        said.append(f"{span} when calibrated on {name.lower()}")
    return f"In a new climate, {trust.LEVEL:.0%} intervals cover {words.listed(said)}."


def policy(summary: pd.Series) -> str:
    top = words.counted(summary["top"], "most exposed country", "most exposed countries")
    return (
        f"A ranking from held-out predictions finds {summary['top_found']:.0f} of the {top}, and "
        f"moves the typical country by {words.counted(round(summary['median_shift']), 'place')} "
        f"out of {summary['countries']:.0f}."
    )


def leaning(shares: pd.Series) -> str:
    """From each feature group's mean share, the largest first."""
    rest = words.listed([f"{share:.0%} for {group}" for group, share in shares.iloc[1:].items()])
    return (
        f"The model leans most on {shares.index[0]}: {shares.iloc[0]:.0%} of its explanation in "
        f"the average held-out zone{', against ' + rest if rest else ''}."
    )


def dominance(shares: pd.DataFrame) -> str:
    group, share = shares.iloc[0]
    return f"{group.capitalize()} dominates in {share:.0%} of places."


def one_place(place: PlaceExplanation) -> str:
    return (
        f"{place.when}The model that never saw the {place.zone} zone predicts "
        f"**{words.concentration(place.predicted)}** here. The data say "
        f"**{words.concentration(place.row['pm25'])}**."
    )
