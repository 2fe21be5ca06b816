"""`pmviz rank`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from pmviz.cli import terminal
from pmviz.cli.exports import WithMap


def rank(
    dataset: Annotated[str | None, typer.Option(help="By default, the latest that suits.")] = None,
    year: Annotated[int | None, typer.Option(help="By default, the latest.")] = None,
    by: Annotated[
        str, typer.Option(help="pm25_mean, days_over, max_day, p99 or people_above_N.")
    ] = "pm25_mean",
    income: Annotated[list[str] | None, typer.Option(help="Such as lower-middle.")] = None,
    region: Annotated[list[str] | None, typer.Option(help="A UN region or subregion.")] = None,
    level: Annotated[str, typer.Option(help="country, region, income, world or site.")] = "country",
    least_population: Annotated[int, typer.Option(help="Leave out smaller countries.")] = 0,
    latest_income: Annotated[
        bool, typer.Option("--latest-income", help="Use the latest income groups, not the year's.")
    ] = False,
    threshold: Annotated[float | None, typer.Option(help="For days_over; 35.5 µg/m³.")] = None,
    regions: Annotated[
        str | None, typer.Option(help="A file of polygons, or imported ones.")
    ] = None,
    population: Annotated[str | None, typer.Option(help="An imported population grid.")] = None,
    scheduler: terminal.Scheduler = None,
    top: Annotated[int | None, typer.Option(min=1, help="Keep only this many.")] = None,
    with_map: WithMap = True,
    out: Annotated[Path | None, typer.Option(help="A .csv, .xlsx, .geojson or .html file.")] = None,
) -> None:
    """Rank places by population-weighted exposure, most exposed first."""
    from pmviz import api
    from pmviz.export import briefs, geojson, tables
    from pmviz.exposure.rankings import LEADING_COLUMNS
    from pmviz.jobs import cluster
    from pmviz.studies import methods

    writers: dict[str, Callable[[], bytes]] = {
        ".csv": lambda: tables.to_csv(tables.with_source(table, provenance)),
        ".xlsx": lambda: tables.to_excel({"Ranking": table}, provenance),
        ".geojson": lambda: geojson.to_geojson(table, provenance),
        ".html": lambda: briefs.ranking_brief(whole, by, with_map, top),
    }
    build = out and terminal.by_suffix(out, writers)
    by = by.casefold().replace("-", "_")
    with cluster.scheduler(scheduler):
        whole = api.rank(
            dataset,
            year,
            by=by,
            level=level,
            income=income or (),
            region=region or (),
            least_population=least_population,
            latest_income=latest_income,
            threshold=threshold,
            regions=regions,
            population=population,
        )
    table = whole.iloc[:top]
    provenance = methods.ranking(table)
    if out and build:
        terminal.write(out, build())
        return
    terminal.print_table(table[[name for name in table if name in (*LEADING_COLUMNS, by)]])
    scope = f" Each row describes {table['describes'].iloc[0]}." if "describes" in table else ""
    terminal.say(f"\n{provenance.line}{scope}")
