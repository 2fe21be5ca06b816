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
    """A row for each region and lattice cell: `code`, `row`, `column`, `land` (km²), `people`.

    `people` holds counts on a grid whose cell edges lie on the lattice.
    """
    pieces = _land_by_cell(regions)
    rows = np.searchsorted(grids.edges(people["lat"].to_numpy()), LAT) - 1
    columns = np.searchsorted(grids.edges(people["lon"].to_numpy()), LON) - 1
    # The border of zeros takes the lattice cells that fall outside a regional grid.
    counts = np.pad(people.to_numpy(), 1)
    home = (rows[pieces["row"]] + 1) * counts.shape[1] + columns[pieces["column"]] + 1
    land = pieces["land"].to_numpy()
    share = land / np.bincount(home, land)[home]
    return pieces.assign(people=(counts.ravel()[home] * share).astype("float32"))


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
