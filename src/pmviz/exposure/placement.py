"""Decide which region each person of a population grid lives in.

The coastal rule: a cell's people are shared among the *land* in it. Sharing them by plain
overlap would leave some 390 million in the sea.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xarray as xr

from pmviz import progress
from pmviz.data import grids

if TYPE_CHECKING:
    import geopandas

# People are placed on a lattice whose step divides both 0.1° and 0.25°.
STEP = 0.05
LAT = (np.arange(3600) + 0.5) * STEP - 90
LON = (np.arange(7200) + 0.5) * STEP - 180


def place_people(regions: "geopandas.GeoDataFrame", people: xr.DataArray) -> pd.DataFrame:
    """A row for each region and lattice cell: `code`, `row`, `column`, `land` (km²), `people`."""
    return share_out(_land_by_cell(regions), people)


def share_out(pieces: pd.DataFrame, people: xr.DataArray) -> pd.DataFrame:
    """Give the people of each cell of a grid of counts to the pieces of land in that cell."""
    lat, lon, counts = people["lat"].to_numpy(), people["lon"].to_numpy(), people.to_numpy()
    if min(lat[1] - lat[0], lon[1] - lon[0]) < STEP - 1e-6:  # finer than the lattice: sum first
        counts = grids.overlap(lat, LAT).T @ counts @ grids.overlap(lon, LON, wrap=True)
        lat, lon = LAT, LON
    lon_edges = grids.edges(lon)
    rows = np.searchsorted(grids.edges(lat), LAT)
    columns = np.searchsorted(lon_edges, (LON - lon_edges[0]) % 360 + lon_edges[0])
    # The border of zeros takes the lattice cells that fall outside a regional grid.
    counts = np.pad(counts, 1)
    home = rows[pieces["row"]] * counts.shape[1] + columns[pieces["column"]]
    land = pieces["land"].to_numpy()
    share = land / np.bincount(home, land)[home]
    return pieces.assign(people=(counts.ravel()[home] * share).astype("float32"))


def within(
    regions: "geopandas.GeoDataFrame", countries: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pieces for regions that need not cover the world, and the country of each region.

    A region gets its share of all the land in a cell, so none of a neighbour's people.
    """
    pieces = _land_by_cell(regions)
    cell, own = (
        t["row"].to_numpy("int32") * len(LON) + t["column"].to_numpy() for t in (countries, pieces)
    )
    nearby = countries.assign(cell=cell)[np.isin(cell, own)].sort_values("land")
    cells = (
        nearby.groupby("cell").agg({"land": "sum", "people": "sum", "code": "last"}).reindex(own)
    )
    land = np.fmax(cells["land"].to_numpy(), pieces["land"].groupby(own).transform("sum"))
    pieces["people"] = np.nan_to_num(cells["people"].to_numpy() * pieces["land"] / land)
    shares = pieces["land"].groupby([pieces["code"].astype(str), cells["code"].to_numpy()]).sum()
    homes = shares.sort_values().rename_axis(["code", "country"]).reset_index()
    return pieces, homes.drop_duplicates("code", keep="last")[["code", "country"]]


def _land_by_cell(regions: "geopandas.GeoDataFrame") -> pd.DataFrame:
    from exactextract import exact_extract
    from exactextract.raster import NumPyRasterSource

    lattice = NumPyRasterSource(np.zeros((len(LAT), len(LON)), "uint8"), -180, -90, 180, 90)
    areas = grids.cell_areas(LAT, LON).ravel()
    tables = []
    for position in progress.track(range(len(regions)), "Placing people", len(regions)):
        # Island by island: a whole country's bounding box can span the globe.
        islands = regions.iloc[[position]].explode()
        found = exact_extract(lattice, islands, ["cell_id", "coverage"], output="pandas")
        cells = np.concatenate(found["cell_id"].to_list())
        cover = pd.Series(np.concatenate(found["coverage"].to_list())).groupby(cells).sum()
        from_top, column = np.divmod(cover.index.to_numpy(), len(LON))
        row = len(LAT) - 1 - from_top
        table = {
            "code": np.full(len(row), position, "int32"),
            "row": row.astype("int16"),
            "column": column.astype("int16"),
            "land": (cover.to_numpy() * areas[row]).astype("float32"),
        }
        tables.append(pd.DataFrame(table).query("land > 0"))
    pieces = pd.concat(tables, ignore_index=True)
    return pieces.assign(code=pd.Categorical.from_codes(pieces["code"], regions["code"]))
