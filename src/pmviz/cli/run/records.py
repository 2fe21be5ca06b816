"""`pmviz run trends`, `seasons` and `extremes`."""

from pathlib import Path
from typing import Annotated

import typer

from pmviz.cli import terminal
from pmviz.cli.run.common import Dataset, Fresh, Out, report
from pmviz.data import defaults
from pmviz.vocabulary.metrics import DEFAULT_THRESHOLD


def trends(
    dataset: Dataset = defaults.HISTORIES[0],
    fresh: Fresh = False,
    out: Out = Path("trends"),
    scheduler: terminal.Scheduler = None,
) -> None:
    """Slopes, group series and decadal means."""
    from pmviz.studies.exposure.trends import Trends

    report(Trends(dataset), fresh, out, scheduler)


def seasons(
    dataset: Dataset = "cesm-seasons",
    fresh: Fresh = False,
    out: Out = Path("seasons"),
    scheduler: terminal.Scheduler = None,
) -> None:
    """Each country's calendar months, and the part due to fires."""
    from pmviz.studies.exposure.seasons import Seasons

    report(Seasons(dataset), fresh, out, scheduler)


def extremes(
    dataset: Dataset = defaults.DAILY,
    threshold: Annotated[float, typer.Option(help="In µg/m³.")] = DEFAULT_THRESHOLD,
    fresh: Fresh = False,
    out: Out = Path("extremes"),
    scheduler: terminal.Scheduler = None,
) -> None:
    """The daily metrics, for every country and year."""
    from pmviz.studies.exposure.extremes import Extremes

    report(Extremes(dataset, threshold), fresh, out, scheduler)
