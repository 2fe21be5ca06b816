"""Turn background grids into the predictors of the vocabulary, on a target grid."""

import numpy as np
import xarray as xr

from pmviz.data import grids
from pmviz.data.periods import MONTH_DAYS

# Standard deviations of the Gaussian smoothing, in degrees.
PEOPLE_SCALES = {"people_near": 0.25, "people_around": 1.0, "people_far": 4.0}
LAND_SCALE = 1.0
MONTH_LENGTHS = xr.DataArray(list(MONTH_DAYS), dims="month")


def climate(normals: dict[str, xr.DataArray]) -> dict[str, xr.DataArray]:
    """Yearly summaries of monthly normals. Months weigh by their length."""
    monthly = normals | {"wind_speed": (normals["u10"] ** 2 + normals["v10"] ** 2) ** 0.5}
    return {
        name: field.weighted(MONTH_LENGTHS).mean("month") for name, field in monthly.items()
    } | {
        "rain_driest": normals["rain"].min("month"),
        "t2m_range": normals["t2m"].max("month") - normals["t2m"].min("month"),
    }


def surface(people: xr.DataArray, land: xr.DataArray) -> dict[str, xr.DataArray]:
    """Smoothed density and land fraction, from people and km² of land on one global grid."""
    areas = grids.cell_areas(people["lat"].to_numpy(), people["lon"].to_numpy())
    fields = {name: _smooth(people / areas, scale) for name, scale in PEOPLE_SCALES.items()}
    return fields | {"land_fraction": _smooth(land / areas, LAND_SCALE)}


def _smooth(field: xr.DataArray, degrees: float) -> xr.DataArray:
    from scipy.ndimage import gaussian_filter

    cells = degrees / float(np.diff(field["lon"][:2])[0])
    return field.copy(data=gaussian_filter(field.to_numpy(), cells, mode=("nearest", "wrap")))
