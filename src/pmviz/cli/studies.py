"""`pmviz run STUDY` and `pmviz build`."""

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
Features = Annotated[str, typer.Option(help="baseline or extended.")]
Zones = Annotated[list[str] | None, typer.Option(help="A zone; repeat for more. By default, all.")]


def report(study: "Study", fresh: bool, out: Path, shown: tuple[str, ...] = ("scores",)) -> None:
    from pmviz import api
    from pmviz.export import tables

    result = api.run(study, fresh=fresh)
    for name in shown:
        terminal.print_table(result.table(name))
        terminal.say("")
    for name, table in result.tables().items():
        terminal.write(out / f"{name}.csv", tables.to_csv(table, for_excel=False))


@run.command()
def loco(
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
    out: Out = Path("loco"),
) -> None:
    """Leave one climate out, with LightGBM and SHAP."""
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
    report(study, fresh, out, ("scores", "summary"))


@run.command()
def trends(
    dataset: Dataset = "acag-history", fresh: Fresh = False, out: Out = Path("trends")
) -> None:
    """Slopes, group series and decadal means."""
    from pmviz.studies.trends import Trends

    report(Trends(dataset), fresh, out, shown=())


@run.command()
def seasons(
    dataset: Dataset = "cesm-seasons", fresh: Fresh = False, out: Out = Path("seasons")
) -> None:
    """Each country's calendar months, and the part due to fires."""
    from pmviz.studies.seasons import Seasons

    report(Seasons(dataset), fresh, out, shown=())


def build(
    only_missing: Annotated[
        bool, typer.Option("--only-missing", help="Keep the results that are up to date.")
    ] = False,
) -> None:
    """Recompute the shipped results in data/ and models/."""
    from pmviz.studies import shipped

    for key in shipped.build(only_missing=only_missing):
        terminal.say(f"Built {key}")
