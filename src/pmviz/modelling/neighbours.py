"""What other stations measured on the same day, and kriged maps of it."""

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data import grids
from pmviz.modelling.interpolators import NEIGHBOURS

CITY_KM = 25
_CANDIDATES = 48


def distances(places: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    lat, lon = places["lat"].to_numpy()[:, None], places["lon"].to_numpy()[:, None]
    return grids.great_circle_km(lat, lon, others["lat"].to_numpy(), others["lon"].to_numpy())


def nearest_km(places: pd.DataFrame, sites: pd.DataFrame) -> np.ndarray:
    from scipy.spatial import KDTree

    chords, _ = KDTree(grids.unit_vectors(sites)).query(grids.unit_vectors(places))
    return 2 * grids.EARTH_RADIUS_KM * np.arcsin(chords / 2)


def cities(sites: pd.DataFrame) -> np.ndarray:
    """A number for each cluster of sites that are linked by steps of 25 km or less."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(distances(sites, sites) <= CITY_KM)[1]


def same_day(
    known: pd.DataFrame, wanted: pd.DataFrame, columns: list[str], beyond_km: float = -1
) -> pd.DataFrame:
    """Inverse-distance means from the eight nearest sites that report, and `nearest_km`.

    Sites within `beyond_km` are ignored, which lets a training row leave out its own site or city.
    """
    sites, places = (rows.drop_duplicates(["lat", "lon"]) for rows in (known, wanted))
    site, place = (
        rows.groupby(["lat", "lon"], sort=False).ngroup().to_numpy() for rows in (known, wanted)
    )
    km = distances(places, sites)
    km[km <= beyond_km] = np.inf
    order = np.argsort(km, axis=1)[:, :_CANDIDATES]
    km = np.take_along_axis(km, order, axis=1)[place]
    days = pd.Index(np.union1d(known["day"], wanted["day"]))
    found = {}
    for name in columns:
        values = np.full((len(days), len(sites)), np.nan)
        values[days.get_indexer(known["day"]), site] = known[name]
        near = values[days.get_indexer(wanted["day"])[:, None], order[place]]
        used = ~np.isnan(near) & np.isfinite(km)
        used &= used.cumsum(axis=1) <= NEIGHBOURS
        weights = np.where(used, km.clip(min=0.1) ** -2, 0)
        with np.errstate(invalid="ignore"):
            found[name] = (weights * np.nan_to_num(near)).sum(axis=1) / weights.sum(axis=1)
    return pd.DataFrame(found, wanted.index).assign(nearest_km=km[:, 0].clip(max=20_000))


def kriged(sites: pd.DataFrame, values: pd.DataFrame, reach_km: float = 50) -> xr.DataArray:
    """Ordinary kriging with a spherical variogram, of each row of a time × site table."""
    from pykrige.ok import OrdinaryKriging

    step = round(max(np.ptp(sites["lat"]), np.ptp(sites["lon"]), 0.5) / 50, 3)
    lat, lon = (
        np.arange(sites[a].min() - 8 * step, sites[a].max() + 8 * step, step).round(4)
        for a in ("lat", "lon")
    )
    cells = pd.MultiIndex.from_product([lat, lon], names=["lat", "lon"]).to_frame()
    within = nearest_km(cells, sites) <= reach_km
    fields = np.full((len(values), len(cells)), np.nan, "float32")
    for field, (_, row) in zip(fields, values.iterrows(), strict=True):
        points = (
            sites.assign(value=row.to_numpy())
            .dropna(subset="value")
            .groupby(["lon", "lat"], as_index=False)["value"]
            .mean()
        )
        if len(points) < 4 or points["value"].std() == 0:
            field[within] = points["value"].mean()
            continue
        model = OrdinaryKriging(*points.to_numpy().T, "spherical", coordinates_type="geographic")
        field[within] = model.execute(
            "points", cells["lon"][within].to_numpy(), cells["lat"][within].to_numpy()
        )[0].clip(min=0)
    axes = {"time": values.index.to_numpy(), "lat": lat, "lon": lon}
    return xr.DataArray(fields.reshape(-1, len(lat), len(lon)), axes, name="pm25")
