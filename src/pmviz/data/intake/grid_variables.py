"""Which of a gridded file's variables make PM2.5, people or weather, and by what factors."""

import xarray as xr

from pmviz.data.intake import headings, units
from pmviz.data.intake.options import Options
from pmviz.errors import PmvizError, letters

# Sulphate is stored as the ion, and counts as ammonium sulphate.
MERRA2_SPECIES = {
    "DUSMASS25": 1,
    "SSSMASS25": 1,
    "BCSMASS": 1,
    "OCSMASS": 1,
    "SO4SMASS": 132.14 / 96.06,
}
_WEATHER = {
    "t2m": "t2m",
    "ps": "ps",
    "sp": "ps",
    "u10": "u10",
    "u10m": "u10",
    "v10": "v10",
    "v10m": "v10",
    "blh": "boundary_layer",
    "pblh": "boundary_layer",
}

Recipe = dict[str, float]  # a sum of the file's variables, each times a factor


def recipes(grid: xr.Dataset, options: Options, where: str) -> dict[str, Recipe]:
    """How to get `pm25`, or `people`, and each weather variable from the file."""
    fields = [str(name) for name in grid.data_vars if {"lat", "lon"} <= set(grid[name].dims)]
    found = {_WEATHER[letters(name)]: {name: 1.0} for name in fields if letters(name) in _WEATHER}
    named = _candidates(grid, fields, options)
    if len(named) > 1:
        raise PmvizError(
            f"{where} has several PM2.5 variables: {', '.join(named)}. Choose one with --variable."
        )
    if options.population:
        return {"people": {named[0]: 1.0}} if named else {}
    species = {name: float(share) for name, share in MERRA2_SPECIES.items() if name in fields}
    if not named and species and (lacking := MERRA2_SPECIES.keys() - species):
        raise PmvizError(
            f"{where} lacks {', '.join(sorted(lacking))}. MERRA-2's PM2.5 needs all five species."
        )
    if parts := dict.fromkeys(named, 1.0) or species:
        found["pm25"] = {
            name: share * _factor(grid[name], options, where) for name, share in parts.items()
        }
    return found


def _candidates(grid: xr.Dataset, fields: list[str], options: Options) -> list[str]:
    """The fields that could by themselves be what the user is importing."""
    if fields == ["band_data"] or (options.population and len(fields) == 1):
        return fields
    if options.variable:
        return [name for name in fields if letters(name) == letters(options.variable)]
    likely = [
        name
        for name in fields
        if headings.is_concentration(name) or "pm2p5" in grid[name].attrs.get("standard_name", "")
    ]
    return [name for name in likely if letters(name) in ("pm25", "pm2p5")] or likely


def _factor(field: xr.DataArray, options: Options, where: str) -> float:
    if headings.is_index(str(field.name)):
        raise PmvizError(
            f"{field.name} in {where} is an air quality index (AQI), not a concentration."
        )
    unit = options.unit or field.attrs.get("units") or field.attrs.get("Units")
    if not unit:
        raise PmvizError(
            f"{where} does not give the unit of its PM2.5. Give --unit, such as ug/m3."
        )
    return units.factor(str(unit), f"{field.name} in {where}")
