"""The packs of sites.

Each gives `sites` (site, name, code, lat, lon) and `readings` (site, time, pm25, and more).
Times are local.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from pmviz.data.country_names import code_of
from pmviz.data.readers import rds
from pmviz.engine.store import Result

# Where a file's own coordinates are wrong.
KRASNOYARSK = (56.0, 92.9)
BIRMINGHAM_LON = -1.89

_CITY_WEATHER = {
    "air_temp": "t2m",
    "atmos_pres": "ps",
    "precip": "rain",
    "ws": "wind_speed",
    "RH": "humidity",
    "pbl_max": "boundary_layer",
    "fire_frp": "fire_power",
}

_COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()  # noqa: SIM905
_BEIJING_COLUMNS = {
    "station": "site",
    "pm2.5": "pm25",
    "temp": "t2m",
    "pres": "ps",
    "dewp": "dew_point",
    "wspm": "wind_speed",
}
# In the order of their codes, 1001A to 1012A.
_BEIJING_SITES = (
    *("Wanshouxigong", "Dingling", "Dongsi", "Tiantan", "Nongzhanguan", "Guanyuan"),
    *("Wanliu", "Shunyi", "Huairou", "Changping", "Aotizhongxin", "Gucheng"),
)


def sites_and_readings(sites: pd.DataFrame, readings: pd.DataFrame) -> Result:
    """The two tables in order, without the sites that have no reading."""
    sites = sites.loc[
        sites["site"].isin(readings["site"].unique()), ["site", "name", "code", "lat", "lon"]
    ]
    return Result(
        sites=sites.sort_values("name", ignore_index=True),
        readings=readings.sort_values(["site", "time"], ignore_index=True),
    )


def cities(folder: Path) -> Result:
    readings = pd.read_csv(folder / "data.csv", parse_dates=["ts"])
    readings = readings.rename(columns={"city": "site", "ts": "time"})
    sites = pd.read_csv(folder / "cities_filled.csv", index_col="City")
    sites.loc["Krasnoyarsk", ["lat", "lon"]] = KRASNOYARSK
    # The readings spell Colombia correctly; the list of cities does not.
    sites["code"] = readings.groupby("site")["country"].first().map(code_of)
    weather = _city_weather(folder / "weather.trend.fire.trajectory.RDS")
    readings = readings[["site", "time", "pm25"]].merge(weather, "left", ["site", "time"])
    return sites_and_readings(sites.assign(site=sites.index, name=sites.index), readings)


def _city_weather(path: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about R classes that are not needed here
        nested = rdata.read_rds(path)
    tables = zip(nested["station_id"], nested["meas_weather"], strict=True)
    days = pd.concat([table.assign(site=str(site)) for site, table in tables], ignore_index=True)
    days = days.where(days.notna())  # R's NA is a kind of NaN that makes numpy warn
    weather = days[list(_CITY_WEATHER)].rename(columns=_CITY_WEATHER).astype(float)
    blows_from = np.radians(days["wd"])
    return weather.assign(
        site=days["site"],
        time=pd.to_datetime(days["date"], unit="D"),
        u10=-days["ws"] * np.sin(blows_from),
        v10=-days["ws"] * np.cos(blows_from),
    ).rename(columns=str)


def europe(folder: Path) -> Result:
    sites = pd.read_csv(folder / "CAMS_AQ_LOCATIONS_V1.csv")
    sites = sites.rename(columns={"id": "site", "latitude": "lat", "longitude": "lon"})
    sites.loc[sites["name"] == "Birmingham", "lon"] = BIRMINGHAM_LON
    files = sorted(folder.glob("cams_air_quality_analysis_*.csv"))
    readings = pd.concat(pd.read_csv(file, parse_dates=["basetime"]) for file in files)
    readings = readings.rename(columns={"basetime": "time", "city_id": "site", "PM2.5": "pm25"})
    return sites_and_readings(
        sites.assign(code=sites["country"].map(code_of)), readings.rename(columns=str.lower)
    )


def china(folder: Path) -> Result:
    columns = ["seconds", "pollutant", "unit", "site", "process", "source", "zone", "value"]
    rows = rds.read_columns(folder / "m.station.obs.RDS", columns)
    rows["time"] = pd.to_datetime(rows["seconds"], unit="s") + pd.Timedelta(hours=8)
    rows["site"] = rows["site"].str.upper()
    readings = rows.pivot(index=["site", "time"], columns="pollutant", values="value")
    sites = pd.read_csv(folder / "station_key2018.csv")
    sites = sites.rename(columns={"station_code": "site", "Lat": "lat", "Lon": "lon"})
    sites = sites.assign(name=sites["CityEN"] + " " + sites["site"], code="CHN")
    return sites_and_readings(sites, readings.rename_axis(columns=None).reset_index())


def beijing(folder: Path, china_pack: Path) -> Result:
    readings = pd.concat(pd.read_csv(file) for file in sorted(folder.glob("PRSA_Data_*.csv")))
    readings["time"] = pd.to_datetime(readings[["year", "month", "day", "hour"]])
    blows_from = np.radians(readings["wd"].map(_COMPASS.index, na_action="ignore") * 22.5)
    readings = readings.rename(columns=str.lower).rename(columns=_BEIJING_COLUMNS)
    speed = readings["wind_speed"]
    readings = readings.assign(u10=-speed * np.sin(blows_from), v10=-speed * np.cos(blows_from))
    key = pd.read_csv(china_pack / "station_key2018.csv", index_col="station_code")
    sites = key.loc[[f"{1001 + k}A" for k in range(12)]].rename(columns=str.lower)
    sites = sites.assign(site=_BEIJING_SITES, name=_BEIJING_SITES, code="CHN")
    return sites_and_readings(
        sites, readings.drop(columns=["no", "year", "month", "day", "hour", "wd"])
    )
