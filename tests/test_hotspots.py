import numpy as np
import pandas as pd
import pytest
import xarray as xr

from pmviz import api
from pmviz.data import grids
from pmviz.studies import hotspots


def test_a_citys_neighbouring_cells_count_once():
    # On the equator a degree is 111 km.
    places = pd.DataFrame({"lat": 0, "lon": [0, 0.5, 1, 1.5, 179.9, -179.9]}, list("abcdef"))
    assert hotspots.worst_apart(places) == ["a", "c", "e"]


def test_the_worst_places_are_the_raw_files_cells_and_lie_apart(core):
    raw = xr.load_dataset(next(core.glob("V5GL03*")))["GWRPM25"]
    result, countries = api.run(hotspots.Hotspots()), api.rank("acag-2021")
    for code in ("IND", "NER", "USA"):
        worst = hotspots.among(result, countries[countries["code"] == code])
        lat, lon = worst["lat"].to_numpy(), worst["lon"].to_numpy()
        cells = raw.sel(lat=xr.DataArray(lat), lon=xr.DataArray(lon), method="nearest")
        assert worst["pm25_mean"].tolist() == pytest.approx(cells.to_numpy())
        assert worst["pm25_mean"].is_monotonic_decreasing and worst["population"].min() > 3000
        km = grids.great_circle_km(lat[:, None], lon[:, None], lat, lon)
        assert km[np.triu_indices(len(worst), 1)].min() >= 100
