"""Grids as CF NetCDF and as GeoTIFF."""

import xarray as xr

from pmviz.data.provenance import Provenance
from pmviz.store.formats import NETCDF_LOCK

_PM25 = "mass_concentration_of_pm2p5_ambient_aerosol_particles_in_air"
_VARIABLES = {
    "pm25": {"long_name": "Mean PM2.5", "units": "ug m-3", "standard_name": _PM25},
    "pm25_mean": {"long_name": "Mean PM2.5", "units": "ug m-3", "standard_name": _PM25},
    "pm25_fires": {"long_name": "PM2.5 due to fires", "units": "ug m-3"},
    "days_over": {"long_name": "Number of days above the threshold", "units": "1"},
    "max_day": {"long_name": "Highest daily mean PM2.5", "units": "ug m-3"},
    "p99": {"long_name": "99th percentile of daily mean PM2.5", "units": "ug m-3"},
    "slope": {"long_name": "Sen's slope of annual mean PM2.5", "units": "ug m-3 year-1"},
    "people": {"long_name": "People in the cell", "units": "1"},
}
_AXES = {
    "lat": {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"},
    "lon": {"standard_name": "longitude", "units": "degrees_east", "axis": "X"},
}


def _notes(field: xr.DataArray, provenance: Provenance) -> dict[str, str]:
    notes = provenance.notes()
    return {
        "title": f"{_VARIABLES[str(field.name)]['long_name']}, {provenance.period}",
        "source": notes["Source"],
        "period": notes["Period"],
        "comment": notes["Method"],
        "references": notes["Citation"],
        "license": notes["Terms"],
    }


def _described(field: xr.DataArray) -> xr.DataArray:
    field = field.reset_coords(drop=True).astype("float32").drop_encoding().drop_attrs()
    field = field.assign_coords({axis: field[axis].assign_attrs(a) for axis, a in _AXES.items()})
    return field.assign_attrs(_VARIABLES[str(field.name)])


def to_netcdf(field: xr.DataArray, provenance: Provenance) -> bytes:
    grid = _described(field).to_dataset()
    grid = grid.assign_attrs(Conventions="CF-1.10", **_notes(field, provenance))
    encoding = {axis: {"_FillValue": None} for axis in _AXES} | {field.name: {"zlib": True}}
    with NETCDF_LOCK:
        return bytes(grid.to_netcdf(engine="netcdf4", encoding=encoding))


def to_geotiff(field: xr.DataArray, provenance: Provenance) -> bytes:
    """North up, in EPSG:4326. A third dimension becomes bands."""
    import rioxarray  # noqa: F401 (adds the .rio accessor)
    from rasterio.io import MemoryFile

    raster = _described(field).sortby("lat", ascending=False).rename(lat="y", lon="x")
    raster = raster.rio.write_crs(4326).rio.write_nodata(float("nan"))
    tags = _notes(field, provenance)
    with MemoryFile() as file:
        raster.rio.to_raster(file.name, driver="GTiff", compress="deflate", tags=tags)
        return file.read()
