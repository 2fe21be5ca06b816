"""Satellite-derived PM2.5 from the Atmospheric Composition Analysis Group."""

from pathlib import Path

import pandas as pd
import xarray as xr

from pmviz.data import grids
from pmviz.engine.store import Result


def annual_grid(folder: Path) -> Result:
    file = xr.load_dataset(folder / "V5GL03.HybridPM25c_0p10.Global.202101-202112.nc")
    pm25 = grids.normalise(file["GWRPM25"]).drop_attrs()
    start = pd.Timestamp(file.attrs["Start_Date"])  # the file has no time axis
    return Result(grid=pm25.where(pm25 >= 0).expand_dims(time=[start]).to_dataset(name="pm25"))
