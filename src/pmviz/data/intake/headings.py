"""What each column of a user's table is, by its heading."""

import re
from collections.abc import Iterable

from pmviz.errors import letters

# Within a role, the earlier spelling wins.
_ROLES = {
    "when": "datetimelocal localdatetime datelt datetimebegin datetime timestamp datelocal date "
    "fromdate start begin basetime validtime ts datum fecha datetimeutc dateutc utc time day month",
    "clock": "timelocal time hour hr",
    "year": "year yr",
    "month": "month mo",
    "day": "day",
    "site": "siteid stationid locationid stationcode sitecode airqualitystation samplingpoint "
    "station site sitenum location sitename stationname locationname cityid city name",
    "name": "sitename locationname stationname localsitename name",
    "listed": "id code",
    "lat": "lat latitude sitelatitude stationlatitude",
    "lon": "lon longitude lng long sitelongitude stationlongitude",
    "parameter": "parameter parametername airpollutant pollutant species variable",
    "value": "rawconc value concentration samplemeasurement arithmeticmean conc",
    "unit": "unit units concunit unitofmeasurement unitsofmeasure",
    "flag": "qcname validity valid isvalid",
    "zone": "timezone",
    "pm10": "pm10",
    "no2": "no2",
    "so2": "so2",
    "co": "co",
    "o3": "o3 ozone",
    "t2m": "t2m temperature temp airtemperature at",
    "ps": "ps sp pressure pres surfacepressure",
    "u10": "u10 u10m",
    "v10": "v10 v10m",
    "rain": "rain precipitation",
    "wind_speed": "windspeed ws wspm",
    "humidity": "humidity rh relativehumidity",
}
OTHER_POLLUTANTS = ("pm10", "no2", "so2", "co", "o3")
WEATHER = ("t2m", "ps", "u10", "v10", "rain", "wind_speed", "humidity")
_KNOWN = {spelling for spellings in _ROLES.values() for spelling in spellings.split()}
_UNIT = re.compile(r"[(\[]([^)\]]*)[)\]]")
_PM25 = re.compile(r"pm2p?5")
_INDEX = re.compile(r"aqi|nowcast|index")
_ABOUT_PM25 = re.compile(r"hours|count|flag|code|qc|status|unit|desc")
_OTHER_POLLUTANT = re.compile(r"pm10?|no[2x]?|so2|o3|ozone|co")


def _spellings(heading: str) -> set[str]:
    return {letters(heading), letters(_UNIT.sub("", heading))}


def find(columns: Iterable[str], role: str) -> str | None:
    spelled = {spelling: name for name in reversed(list(columns)) for spelling in _spellings(name)}
    return next((spelled[name] for name in _ROLES[role].split() if name in spelled), None)


def is_known(heading: str) -> bool:
    return len(heading) < 60 and bool(
        _spellings(heading) & _KNOWN or names_pm25(heading) or is_index(heading)
    )


def names_pm25(text: str) -> bool:
    return bool(_PM25.search(letters(text)))


def is_index(heading: str) -> bool:
    return bool(_INDEX.search(letters(heading))) and letters(heading) != "index"


def is_concentration(heading: str) -> bool:
    return (
        names_pm25(heading) and not is_index(heading) and not _ABOUT_PM25.search(letters(heading))
    )


def is_other_measure(heading: str) -> bool:
    return is_index(heading) or any(map(_OTHER_POLLUTANT.fullmatch, _spellings(heading)))


def unit_in(heading: str) -> str | None:
    """The unit in "PM2.5 (µg/m³)" or "pm25_mg_m3". A note in brackets is no unit."""
    bracketed = [
        text for text in _UNIT.findall(heading) if re.search(r"/|m.?-?[3³]|pp[mb]|%", text)
    ]
    trailing = re.search(r"[ _]([umnkµμ]g[ _/]?m.?[3³])$", heading, re.IGNORECASE)
    return bracketed[0] if bracketed else trailing[1] if trailing else None


def listed(names: Iterable[object]) -> str:
    """The first few, for a message."""
    return ", ".join(map(str, list(names)[:12]))
