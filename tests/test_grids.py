import numpy as np
import pytest
import xarray as xr

from pmviz.data import grids, outlines
from pmviz.vocabulary import zones


def test_madrid_stays_west_of_greenwich_and_latitude_ascends():
    coords = {"latitude": [40.4, 0], "longitude": [0, 180, 356.3]}
    grid = grids.normalise(xr.DataArray([[1, 2, 3], [4, 5, 6]], coords))
    assert grid["lon"].values.tolist() == [-180, -3.7, 0]
    assert grid["lat"].values.tolist() == [0, 40.4]
    assert grid.sel(lat=40.4, lon=-3.7) == 3


def test_interpolation_wraps_at_the_date_line():
    field = xr.DataArray([[10.0, 0, 0, 20]] * 2, {"lat": [-1, 1], "lon": [-135, -45, 45, 135]})
    values = grids.interpolate(field, np.array([0.0]), np.array([-180, 157.5]))
    assert values.values.ravel() == pytest.approx([15, 17.5])


def test_cell_areas_add_up_to_the_earth():
    areas = grids.cell_areas(np.arange(-90, 90.1, 0.5), np.arange(-180, 180, 0.625))
    assert areas.sum() * 576 == pytest.approx(510.066e6, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_regridding_round_the_globe_loses_nothing(seed):
    random = np.random.default_rng(seed)
    source, target = (
        -180 + (np.arange(count) + random.random()) * 360 / count
        for count in random.integers(4, 700, 2)
    )
    assert grids.overlap(source, target, wrap=True).sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_london_to_new_york_is_5570_km():
    assert grids.great_circle_km(51.5074, -0.1278, 40.7128, -74.006) == pytest.approx(5570, abs=1)


def test_a_limit_belongs_to_the_zone_nearer_the_equator():
    assert zones.latitude_band([-23.5, 23.6, 35, -50, 60, 60.1]).tolist() == [0, 1, 1, 2, 3, 4]


def test_koppen_groups_match_the_providers_legend(core):
    lines = (core / "koppen_geiger_legend.txt").read_text("utf-8").splitlines()
    legend = dict(line.split()[:2] for line in lines if line.strip()[:3].split(":")[0].isdigit())
    groups = zones.koppen_group(np.array([int(number[:-1]) for number in legend]))
    assert len(legend) == 30
    assert ["ABCDE"[group] for group in groups] == [name[0] for name in legend.values()]


@pytest.mark.parametrize("code", ["RUS", "FJI"])
def test_no_outline_streaks_across_the_date_line(code):
    for polygon in outlines.display_features()[code]["geometry"]["coordinates"]:
        assert np.abs(np.diff(np.array(polygon[0])[:, 0])).max() < 30
