"""A user's provinces or districts, from GeoJSON, a GeoPackage or a shapefile in any CRS."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from pmviz.data.intake import files
from pmviz.data.intake.options import MOST_REGIONS, MOST_TABLE_BYTES, Options, Report, within_limit
from pmviz.errors import PmvizError, letters

if TYPE_CHECKING:
    import geopandas

# Naming the driver keeps GDAL from following a file that only points at other files.
_DRIVERS = {".geojson": "GeoJSON:", ".json": "GeoJSON:", ".gpkg": "", ".shp": ""}
_MAGIC = {".gpkg": b"SQLite format 3", ".shp": b"\x00\x00\x27\x0a"}
SUFFIXES = tuple(_DRIVERS)


def read(path: Path, options: Options, report: Report) -> "geopandas.GeoDataFrame":
    """A unique name, as `code`, and a polygon in latitude and longitude for each region."""
    import geopandas

    suffix = path.suffix.lower()
    size = path.stat().st_size
    within_limit(size, MOST_TABLE_BYTES, f"The size of {path.name} in bytes", "Simplify it.")
    with files.naming(path):
        with path.open("rb") as file:
            if not file.read(16).startswith(_MAGIC.get(suffix, b"")):
                raise ValueError("it does not begin as this format does")
        source = _DRIVERS[suffix] + str(path.resolve())
        layers = geopandas.list_layers(source).dropna()
        if len(layers) > 1:
            report.note(f"Of {len(layers)} layers, the first is used: {layers['name'].iloc[0]}.")
        shapes = geopandas.read_file(
            source, layer=layers["name"].iloc[0], rows=MOST_REGIONS + 1, on_invalid="fix"
        )
    within_limit(len(shapes), MOST_REGIONS, f"The number of regions in {path.name}", "Split it.")
    shapes = shapes.set_crs(4326) if shapes.crs is None else shapes.to_crs(4326)
    shapes.geometry = shapes.make_valid(method="structure", keep_collapsed=False)
    areas = shapes.geom_type.isin(["Polygon", "MultiPolygon"]) & ~shapes.is_empty
    report.drop((~areas).sum(), "feature that is not an area")
    shapes = shapes[areas]
    if shapes.empty:
        raise PmvizError(f"{path.name} has no polygons, so no regions to rank.")
    if not (abs(shapes.total_bounds) <= [180.01, 90.01, 180.01, 90.01]).all():
        raise PmvizError(
            f"The coordinates in {path.name} are not degrees, and it does not name their CRS."
        )
    attributes = pd.DataFrame(shapes.drop(columns=shapes.geometry.name))
    names = _names(attributes, options, path.name, report)
    # Two districts may share a name; they are still two.
    number = names.groupby(names).cumcount() + 1
    codes = names.mask(names.duplicated(keep=False), names + " (" + number.astype(str) + ")")
    report.note(f"{len(shapes):,} regions, such as {', '.join(codes.head(3))}.")
    return geopandas.GeoDataFrame({"code": codes}, geometry=shapes.geometry).reset_index(drop=True)


def _names(table: pd.DataFrame, options: Options, where: str, report: Report) -> pd.Series:
    if options.variable:
        columns = [name for name in table if letters(name) == letters(options.variable)]
        if not columns:
            raise PmvizError(
                f"{where} has no column {options.variable!r}. It has: {', '.join(table)}."
            )
    else:
        texts = list(table.select_dtypes(exclude="number"))
        columns = [name for name in texts if "name" in letters(name)] or texts or list(table)
    numbered = pd.Series([f"Region {k + 1}" for k in range(len(table))], table.index)
    if not columns:
        return numbered
    column = max(columns, key=lambda name: table[name].astype(str).nunique())
    report.note(f"Names come from the column {column!r}; --variable chooses another.")
    return table[column].astype("str").fillna(numbered)
