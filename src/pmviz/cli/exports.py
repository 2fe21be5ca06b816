"""`pmviz brief` and `pmviz export`."""

from pathlib import Path
from typing import Annotated

import typer

from pmviz.cli import terminal
from pmviz.errors import PmvizError, one_of
from pmviz.vocabulary.standards import STANDARDS

Year = Annotated[int | None, typer.Option(help="By default, the latest.")]
WithMap = Annotated[bool, typer.Option("--map/--no-map", help="Whether a brief has a map.")]


def brief(
    country: Annotated[str, typer.Argument(help="A name or an ISO alpha-3 code.")],
    dataset: Annotated[str | None, typer.Option(help="By default, as for `rank`.")] = None,
    year: Year = None,
    peer: Annotated[list[str] | None, typer.Option(help="A country; repeat for more.")] = None,
    standard: Annotated[str, typer.Option(help=", ".join(STANDARDS))] = "who",
    with_map: WithMap = True,
    out: Annotated[Path | None, typer.Option(help="By default, CODE.html.")] = None,
) -> None:
    """Write a country brief: one HTML file that prints on A4."""
    from pmviz import api
    from pmviz.data import catalogue
    from pmviz.export import briefs
    from pmviz.store import Result
    from pmviz.studies import profile
    from pmviz.studies.base import Study

    def get(study: Study) -> Result | None:
        try:
            return api.run(study)
        except PmvizError:  # no pack, or no answer from these data: the brief does without
            return None

    if dataset and not profile.suits(catalogue.dataset(dataset)):
        raise PmvizError(
            f"{dataset} does not give annual means of total PM2.5 for real countries. Try "
            "acag-history."
        )
    ranking = api.rank(dataset, year)
    code = profile.find_country(ranking, country)
    named = dict.fromkeys(profile.find_country(ranking, name) for name in peer or ())
    peers = tuple(other for other in named if other != code) or profile.default_peers(ranking, code)
    chosen = STANDARDS[one_of(standard, STANDARDS, "standard")]
    subject = profile.Profile(ranking, code, peers, chosen, get)
    terminal.write(out or Path(f"{code}.html"), briefs.country_brief(subject, with_map))


def export(
    dataset: Annotated[str, typer.Argument(help="A grid, or daily sites.")],
    out: Annotated[Path, typer.Option(help="A .nc or .tif file to write.")],
    year: Year = None,
    index: Annotated[
        str, typer.Option(help="pm25_mean, months, slope, days_over, max_day or p99.")
    ] = "pm25_mean",
    threshold: Annotated[float, typer.Option(help="For days_over, in µg/m³.")] = 35.5,
) -> None:
    """Write a grid as CF NetCDF or GeoTIFF."""
    from pmviz.export import fields, rasters

    writers = {".nc": rasters.to_netcdf, ".tif": rasters.to_geotiff, ".tiff": rasters.to_geotiff}
    write = terminal.by_suffix(out, writers)
    terminal.write(out, write(*fields.field(dataset, year, index, threshold)))
