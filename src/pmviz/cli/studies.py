"""`pmviz run STUDY` and `pmviz build`."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pmviz.cli import terminal
from pmviz.modelling.learners import Boosting

if TYPE_CHECKING:
    from pmviz.studies.base import Study

run = typer.Typer(help="Run a study and write its tables.", no_args_is_help=True)

Dataset = Annotated[str, typer.Option(help="See `pmviz datasets`.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Compute even if the result is stored.")]
Out = Annotated[Path, typer.Option(help="The folder for scores.csv and the other tables.")]
Features = Annotated[str, typer.Option(help="baseline, extended or regional.")]
Zones = Annotated[list[str] | None, typer.Option(help="A zone; repeat for more. By default, all.")]


def report(study: "Study", fresh: bool, out: Path, scheduler: str | None = None) -> None:
    from pmviz import api
    from pmviz.export import tables
    from pmviz.jobs import cluster

    with cluster.scheduler(scheduler):
        result = api.run(study, fresh=fresh)
    for name in filter(result.__contains__, ("scores", "summary")):
        terminal.print_table(result.table(name))
        terminal.say("")
    for name, table in result.tables().items():
        terminal.write(out / f"{name}.csv", tables.to_csv(table, for_excel=False))


def _transfer(
    context: typer.Context,
    dataset: Dataset = "acag-2021",
    features: Features = "baseline",
    without: Annotated[
        list[str] | None, typer.Option(help="geography, meteorology, time or surface.")
    ] = None,
    zones: Annotated[str, typer.Option(help="latitude or koppen.")] = "latitude",
    hold_out: Zones = None,
    train_on: Zones = None,
    trees: int = Boosting.trees,
    depth: int = Boosting.depth,
    rate: float = Boosting.rate,
    leaves: int = Boosting.leaves,
    least_leaf: int = Boosting.least_leaf,
    row_fraction: float = Boosting.row_fraction,
    column_fraction: float = Boosting.column_fraction,
    seeds: Annotated[int, typer.Option(help="Scores are means over this many fits.")] = 5,
    fresh: Fresh = False,
    out: Annotated[
        Path | None, typer.Option(help="By default, a folder of the study's name.")
    ] = None,
) -> None:
    from pmviz.studies.loco import Loco

    study = Loco(
        dataset=dataset,
        features=features,
        without=tuple(without or ()),
        scheme=zones,
        held_out=tuple(hold_out or ()),
        training=tuple(train_on or ()),
        boosting=Boosting(trees, depth, rate, leaves, least_leaf, row_fraction, column_fraction),
        seeds=seeds,
    )
    name = str(context.info_name)
    question = (
        pkgutil.resolve_name(f"pmviz.studies.{QUESTIONS[name][0]}") if name != "loco" else None
    )
    report(question(study) if question else study, fresh, out or Path(name))


# Each is asked of a LOCO run, so all take the same options.
QUESTIONS = {
    "loco": ("", "Leave one climate out, with LightGBM and SHAP."),
    "tuning": ("tuning:Tuning", "LightGBM with nested tuning."),
    "models": ("models:Models", "Five learners, tuning, a stack, IDW and RBF, with tests."),
    "ablation": ("ablation:Ablation", "Retrain without each feature group."),
    "validation": ("validation:Validation", "Random, block, climate and temporal folds."),
    "applicability": ("trust:Applicability", "Who lives outside the area of applicability."),
    "intervals": ("trust:Intervals", "Prediction intervals and their coverage."),
    "policy": ("policy:Policy", "The country ranking from held-out predictions."),
    "explanations": ("explanations:Explanations", "Feature ranking, beeswarm and dependence."),
    "shap": ("explanations:SecondOpinion", "XGBoost's SHAP shares, and partial dependence."),
}
for _name, (_, _help) in QUESTIONS.items():
    run.command(_name, help=_help)(_transfer)


@run.command()
def transfer(
    dataset: Dataset = "acag-2021",
    without: Annotated[list[str] | None, typer.Option(help="A feature group.")] = None,
    fresh: Fresh = False,
    out: Out = Path("transfer"),
) -> None:
    """Better transfer: regional features, with the loss chosen by nested search."""
    from pmviz.studies.tuning import better_transfer

    report(better_transfer(dataset, tuple(without or ())), fresh, out)


@run.command()
def table(dataset: Dataset = "acag-2021", fresh: Fresh = False, out: Out = Path("table")) -> None:
    """The sample's Kolmogorov–Smirnov check, and how the two kinds of zone overlap."""
    from pmviz.studies.tables import TableSummary

    report(TableSummary(dataset), fresh, out)


@run.command()
def trends(
    dataset: Dataset = "acag-history",
    fresh: Fresh = False,
    out: Out = Path("trends"),
    scheduler: terminal.Scheduler = None,
) -> None:
    """Slopes, group series and decadal means."""
    from pmviz.studies.trends import Trends

    report(Trends(dataset), fresh, out, scheduler)


@run.command()
def seasons(
    dataset: Dataset = "cesm-seasons",
    fresh: Fresh = False,
    out: Out = Path("seasons"),
    scheduler: terminal.Scheduler = None,
) -> None:
    """Each country's calendar months, and the part due to fires."""
    from pmviz.studies.seasons import Seasons

    report(Seasons(dataset), fresh, out, scheduler)


@run.command()
def extremes(
    dataset: Dataset = "cities",
    threshold: Annotated[float, typer.Option(help="In µg/m³.")] = 35.5,
    fresh: Fresh = False,
    out: Out = Path("extremes"),
    scheduler: terminal.Scheduler = None,
) -> None:
    """The four indices, for every country and year."""
    from pmviz.studies.extremes import Extremes

    report(Extremes(dataset, threshold), fresh, out, scheduler)


def build(
    only_missing: Annotated[
        bool, typer.Option("--only-missing", help="Keep the results that are up to date.")
    ] = False,
) -> None:
    """Recompute the shipped results in data/ and models/."""
    from pmviz.studies import shipped

    for key in shipped.build(only_missing=only_missing):
        terminal.say(f"Built {key}")
