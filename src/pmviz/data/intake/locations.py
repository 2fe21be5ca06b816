"""Where each site of a user's table is, and in which country."""

import pandas as pd

from pmviz.data.intake import numbers
from pmviz.data.intake.headings import find
from pmviz.data.intake.options import Options, Report
from pmviz.data.intake.readings import ONLY_SITE
from pmviz.data.intake.sheets import Sheet
from pmviz.data.outlines import Outlines
from pmviz.errors import PmvizError

_SAME_PLACE_DEGREES = 0.01


def located(
    rows: pd.DataFrame, lists: list[Sheet], options: Options, report: Report
) -> pd.DataFrame:
    """The readings that have a place, with `name`, `lat` and `lon`, and one `site` a place."""
    rows = rows.reindex(columns=list(dict.fromkeys([*rows, "name", "lat", "lon"])))
    rows["name"] = rows["name"].astype("str").replace("", None)
    # " Delhi" and "DELHI" are one site, under its first spelling.
    keys = rows["site"].map({site: _key(site) for site in rows["site"].unique()})
    rows["site"] = rows["site"].groupby(keys).transform("first")
    for sheet in lists:
        listed = _coordinates(sheet, options, set(keys))
        for column in listed:
            rows[column] = rows[column].fillna(keys.map(listed[column]))
    rows = _at_given_place(rows, options)
    rows = _on_the_globe(_with_coordinates(rows, report))
    rows["site"] = _labels(rows)
    return rows.assign(name=rows["name"].fillna(rows["site"]))


def _key(site: str) -> str:
    return " ".join(site.casefold().split()).rstrip(".")


def _coordinates(sheet: Sheet, options: Options, wanted: set[str]) -> pd.DataFrame:
    """By site, from whichever column names the most of the sites that have readings."""
    cells = sheet.cells.loc[:, ~sheet.cells.columns.duplicated()]
    candidates = (column.map(_key) for _, column in cells.items())
    keys = max(candidates, key=lambda column: column.isin(wanted).sum())
    axes = {role: cells[find(cells, role)] for role in ("lat", "lon")}
    listed, _ = numbers.parse_columns(axes, options.decimal, sheet.name)
    if name := find(cells, "name"):
        listed["name"] = cells[name].replace("", None)
    return listed.groupby(keys).first()


def _at_given_place(rows: pd.DataFrame, options: Options) -> pd.DataFrame:
    if options.lat is None and options.lon is None:
        return rows
    if options.lat is None or options.lon is None or rows["site"].nunique() > 1:
        raise PmvizError(
            "--lat and --lon go together, and place one site. For several, add a file with "
            "the columns site, lat and lon."
        )
    return rows.assign(lat=options.lat, lon=options.lon)


def _with_coordinates(rows: pd.DataFrame, report: Report) -> pd.DataFrame:
    """A row without coordinates takes its site's first; one that still has none is dropped."""
    if rows.empty:
        raise PmvizError(f"No valid PM2.5 value is left. Dropped: {'; '.join(report.dropped)}.")
    if (rows["site"] != ONLY_SITE).all():
        first = rows.groupby("site")[["lat", "lon"]].transform("first")
        rows = rows.assign(**rows[["lat", "lon"]].fillna(first))
    placed = rows["lat"].notna() & rows["lon"].notna()
    if not placed.any():
        raise PmvizError(
            "The sites have no coordinates. Give --lat and --lon for one site, or add a second "
            "file with the columns site, lat and lon."
        )
    examples = rows["site"][~placed].head(3).drop_duplicates().to_list()
    report.drop((~placed).sum(), f"reading at a site without coordinates, such as {examples}")
    return rows[placed]


def _on_the_globe(rows: pd.DataFrame) -> pd.DataFrame:
    possible = rows["lat"].between(-90, 90) & rows["lon"].between(-180, 360)
    if not possible.all():
        lat, lon = rows[~possible].iloc[0][["lat", "lon"]]
        raise PmvizError(
            f"Latitude {lat:g}, longitude {lon:g} is not on the globe. Are they swapped, or in "
            "metres?"
        )
    return rows.assign(lon=rows["lon"].mask(rows["lon"] >= 180, rows["lon"] - 360))


def _labels(rows: pd.DataFrame) -> pd.Series:
    """One label at places far apart, or no label at all, means several sites."""
    by_site = rows.groupby("site")[["lat", "lon"]]
    spread = by_site.transform("max") - by_site.transform("min")
    scattered = spread.max(axis="columns") > _SAME_PLACE_DEGREES
    position = " " + rows["lat"].round(3).astype(str) + ", " + rows["lon"].round(3).astype(str)
    return rows["site"].mask(scattered, rows["site"] + position)


def countries(sites: pd.DataFrame) -> pd.Series:
    """The country that holds each site; for one just offshore, the nearest."""
    import shapely

    parts = Outlines().load().explode(ignore_index=True)
    points, tree = shapely.points(sites["lon"], sites["lat"]), shapely.STRtree(parts.geometry)
    part, inside = shapely.STRtree(points).query(parts.geometry, "intersects")
    owners = pd.Series(part, inside).groupby(level=0).first().reindex(sites.index)
    if (offshore := owners.isna().to_numpy()).any():
        owners[offshore] = tree.nearest(points[offshore])
    return pd.Series(parts["code"].to_numpy()[owners.astype(int)], sites.index)
