"""Turn background grids into the predictors of the vocabulary, on a target grid."""

import numpy as np
import xarray as xr

from pmviz.data import grids
from pmviz.vocabulary.months import MONTH_DAYS

# Standard deviations of the Gaussian smoothing, in degrees.
PEOPLE_SCALES = {"people_near": 0.25, "people_around": 1.0, "people_far": 4.0}
LAND_SCALE, FAR, CONTINENT = 1.0, 4.0, 10.0
DESERT_RAIN = 0.7  # mm a day, or 250 mm a year


def weather(normals: dict[str, xr.DataArray], by_month: bool) -> dict[str, xr.DataArray]:
    """Normals for each calendar month, or their yearly means, in which months weigh by length."""
    fields = normals | {"wind_speed": (normals["u10"] ** 2 + normals["v10"] ** 2) ** 0.5}
    if not by_month:
        fields = {name: f.weighted(_month_lengths()).mean("month") for name, f in fields.items()}
    return fields | {
        "rain_driest": normals["rain"].min("month"),
        "rain_swing": normals["rain"].max("month") - normals["rain"].min("month"),
        "t2m_range": normals["t2m"].max("month") - normals["t2m"].min("month"),
    }


def surface(
    people: xr.DataArray, land: xr.DataArray, elevation: xr.DataArray
) -> dict[str, xr.DataArray]:
    """From people and km² of land on one global grid, and metres on another."""
    areas = grids.cell_areas(people["lat"].to_numpy(), people["lon"].to_numpy())
    fields = {name: _smooth(people / areas, scale) for name, scale in PEOPLE_SCALES.items()}
    return fields | {
        "people_continent": _smooth(people / areas, CONTINENT),
        "land_fraction": _smooth(land / areas, LAND_SCALE),
        "land_far": _smooth(land / areas, FAR),
        "land_continent": _smooth(land / areas, CONTINENT),
        "elevation": elevation,
        "relief": elevation - _smooth(elevation, 2),  # basins trap pollution
    }


def dryness(rain: xr.DataArray, land: xr.DataArray) -> dict[str, xr.DataArray]:
    """Dust travels far, so what matters is how much dry land lies around."""
    lat, lon = land["lat"].to_numpy(), land["lon"].to_numpy()
    yearly = grids.interpolate(rain.weighted(_month_lengths()).mean("month"), lat, lon)
    desert = (yearly < DESERT_RAIN) * land / grids.cell_areas(lat, lon)
    return {
        "rain_far": _smooth(yearly, FAR),
        "desert_far": _smooth(desert, FAR),
        "desert_continent": _smooth(desert, CONTINENT),
    }


def _smooth(field: xr.DataArray, degrees: float) -> xr.DataArray:
    from scipy.ndimage import gaussian_filter

    cells = degrees / float(np.diff(field["lon"][:2])[0])
    return field.copy(data=gaussian_filter(field.to_numpy(), cells, mode=("nearest", "wrap")))


def _month_lengths() -> xr.DataArray:
    """Not a constant: the first array that xarray makes imports dask, which would slow a page."""
    return xr.DataArray(list(MONTH_DAYS), dims="month")
