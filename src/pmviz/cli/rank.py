"""`pmviz rank`."""

from pathlib import Path
from typing import Annotated

import typer

from pmviz.cli import terminal
from pmviz.errors import PmvizError


def rank(
    dataset: Annotated[str, typer.Option(help="See `pmviz datasets`.")] = "acag-2021",
    year: Annotated[int | None, typer.Option(help="By default, the latest.")] = None,
    by: Annotated[str, typer.Option(help="pm25_mean, or such as people_above_35.")] = "pm25_mean",
    income: Annotated[list[str] | None, typer.Option(help="Such as lower-middle.")] = None,
    region: Annotated[list[str] | None, typer.Option(help="A UN region or subregion.")] = None,
    level: Annotated[str, typer.Option(help="country, region, income or world.")] = "country",
    least_population: Annotated[int, typer.Option(help="Leave out smaller countries.")] = 0,
    latest_income: Annotated[
        bool, typer.Option("--latest-income", help="Use the latest income groups, not the year's.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="A .csv or .xlsx file to write.")] = None,
) -> None:
    """Rank places by population-weighted exposure, most exposed first."""
    from pmviz import api
    from pmviz.export import tables
    from pmviz.exposure.rankings import LEADING_COLUMNS
    from pmviz.studies import methods

    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise PmvizError(f"Cannot tell the format of {out.name}. End its name in .csv or .xlsx.")
    table = api.rank(
        dataset,
        year,
        by=by,
        level=level,
        income=income or (),
        region=region or (),
        least_population=least_population,
        latest_income=latest_income,
    )
    provenance = methods.ranking(table)
    if out is None:
        terminal.print_table(table[[c for c in table if c in LEADING_COLUMNS or c == by]])
        terminal.say(f"\n{provenance.line}")
    elif out.suffix.lower() == ".csv":
        terminal.write(out, tables.to_csv(table))
    else:
        terminal.write(out, tables.to_excel({"Ranking": table}, provenance))
