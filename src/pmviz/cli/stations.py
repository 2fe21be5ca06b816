"""`pmviz run local`, `pollutants`, `bias`, `forecast` and `ensemble`."""

from pathlib import Path
from typing import Annotated

import typer

from pmviz.cli import terminal
from pmviz.cli.studies import Dataset, Fresh, Out, report, run

Sites = Annotated[list[str] | None, typer.Option(help="A site; repeat for more. By default, all.")]
Day = Annotated[str, typer.Option(help="A date, to use only part of the record.")]
Grid = Annotated[str, typer.Option(help="A chemistry model's daily grid, to pair with the sites.")]

Neural = Annotated[bool, typer.Option("--neural", help="Score the networks instead.")]


@run.command()
def local(
    dataset: Dataset = "bth",
    learner: Annotated[str, typer.Option(help="forest, lightgbm or xgboost.")] = "forest",
    weighted: bool = True,
    non_local: bool = True,
    repeats: Annotated[int | None, typer.Option(help="Of the five grouped folds.")] = None,
    targets: Annotated[int | None, typer.Option(help="Rows scored in each fold.")] = None,
    grid: Grid = "",
    site: Sites = None,
    first: Day = "",
    last: Day = "",
    fresh: Fresh = False,
    out: Out = Path("local"),
) -> None:
    """Local trees against global models, same-day IDW and their blend."""
    from pmviz.studies.stations.local import Local, usual

    stored = usual(dataset, learner)
    sizes = (
        stored.repeats if repeats is None else repeats,
        stored.targets if targets is None else targets,
    )
    report(
        Local(dataset, tuple(site or ()), first, last, grid, learner, weighted, non_local, *sizes),
        fresh,
        out,
    )


@run.command()
def pollutants(
    dataset: Dataset = "beijing",
    site: Sites = None,
    first: Day = "",
    last: Day = "",
    fresh: Fresh = False,
    out: Out = Path("pollutants"),
) -> None:
    """Three tree models for each of six pollutants."""
    from pmviz.studies.stations.pollutants import Pollutants

    report(Pollutants(dataset, tuple(site or ()), first, last), fresh, out)


@run.command()
def bias(
    dataset: Dataset = "bth",
    grid: Grid = "",
    site: Sites = None,
    first: Day = "",
    last: Day = "",
    neural: Neural = False,
    save_as: Annotated[str, typer.Option(help="Store the corrected grid under this name.")] = "",
    fresh: Fresh = False,
    out: Out = Path("bias"),
) -> None:
    """Correct a chemistry model against stations."""
    from pmviz import api
    from pmviz.errors import PmvizError
    from pmviz.export import rasters
    from pmviz.studies import model_methods
    from pmviz.studies.neural.stations import NeuralBias
    from pmviz.studies.stations.bias import Bias, CorrectedGrid

    settings = dataset, tuple(site or ()), first, last, grid
    if save_as and not Bias(*settings).grid:
        raise PmvizError(f"{dataset} has no grid to correct and save. Give one with --grid.")
    report((NeuralBias if neural else Bias)(*settings), fresh, out)
    if save_as:
        field = api.run(CorrectedGrid(*settings), fresh=fresh).grid("grid")["pm25"]
        terminal.write(
            out / "corrected.nc",
            rasters.to_netcdf(field, model_methods.stations(Bias(*settings), "bias")),
        )
        api.import_files([out / "corrected.nc"], save_as, nature="modelled", cadence="daily")
        terminal.say(f"Stored as {save_as}.")


@run.command()
def forecast(
    dataset: Dataset = "beijing",
    at: Annotated[
        str, typer.Option(help="Also write the forecast issued at this time, or 'last'.")
    ] = "",
    neural: Neural = False,
    drivers: Annotated[
        bool, typer.Option("--drivers", help="Compare feature groups instead.")
    ] = False,
    site: Sites = None,
    first: Day = "",
    last: Day = "",
    fresh: Fresh = False,
    out: Out = Path("forecast"),
) -> None:
    """The 24-hour forecast, against persistence and climatology."""
    from pmviz import api
    from pmviz.export import rasters, tables
    from pmviz.studies import model_methods
    from pmviz.studies.neural.stations import NeuralForecast
    from pmviz.studies.stations.drivers import Drivers
    from pmviz.studies.stations.forecast import Forecast, Issue

    settings = dataset, tuple(site or ()), first, last
    scored = NeuralForecast(Forecast(*settings)) if neural else Forecast(*settings)
    report(Drivers(*settings) if drivers else scored, fresh, out)
    if at:
        issue = api.run(Issue(Forecast(*settings), "" if at == "last" else at))
        provenance = model_methods.stations(Forecast(*settings), "forecast").over(
            f"issued {issue.facts['issued']}"
        )
        terminal.write(
            out / "forecast.csv",
            tables.to_csv(tables.with_source(issue.table("forecast"), provenance)),
        )
        for suffix, write in (
            {"nc": rasters.to_netcdf, "tif": rasters.to_geotiff}.items() if "grid" in issue else ()
        ):
            terminal.write(
                out / f"forecast.{suffix}", write(issue.grid("grid")["pm25"], provenance)
            )


@run.command()
def ensemble(
    dataset: Dataset = "beijing",
    stations: Annotated[str, typer.Option(help="Sites to shift a grid's predictions to.")] = "",
    epochs: Annotated[int, typer.Option(min=1, help="At most; training stops early.")] = 20,
    fresh: Fresh = False,
    out: Out = Path("ensemble"),
) -> None:
    """The neural ensemble for the next day's field. An interrupted run resumes."""
    from pmviz.studies.neural.ensemble import Ensemble

    report(Ensemble(dataset, stations, epochs), fresh, out)
