"""The CAMS reanalysis EAC4: three-hourly PM2.5 as days. It needs an Atmosphere Data Store key."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pmviz import progress
from pmviz.data.intake.options import Options
from pmviz.data.providers import plans
from pmviz.data.providers.plans import InterruptedTransferError, Plan
from pmviz.errors import PmvizError

FIRST_YEAR = 2003
URL = "https://ads.atmosphere.copernicus.eu/api"
BYTES_A_YEAR = 241 * 480 * 8 * 365 * 4  # uncompressed; the store states no size beforehand
CREDIT = {
    "title": "CAMS reanalysis (EAC4) daily PM2.5",
    "nature": "modelled",
    "provider": "Copernicus Atmosphere Monitoring Service",
    "citation": "CAMS global reanalysis (EAC4), Atmosphere Data Store",
    "terms": "The licence accepted at the Atmosphere Data Store",
}
_KEY_HELP = (
    "Put your Atmosphere Data Store key in CDSAPI_KEY or .cdsapirc, and accept EAC4's licence "
    "there."
)


def plan(years: list[int]) -> Plan:
    found = Plan("cams", CREDIT, Options(unit="ug/m3", cadence="daily"))
    if not (needed := plans.still_needed(found.dataset, years)):
        return found
    try:
        import cdsapi
    except ImportError:
        raise PmvizError(
            'CAMS needs its client: pip install ".[providers]" in pmviz\'s folder.'
        ) from None
    try:
        # Left alone, the client would retry 500 times.
        client = cdsapi.Client(url=URL, quiet=True, progress=False, retry_max=2, sleep_max=10)
    except Exception:  # it raises plain Exception, and may quote the key
        raise PmvizError(f"CAMS needs a key. {_KEY_HELP}") from None
    found.years = {year: partial(_download, client, year, found.gaps) for year in needed}
    found.bytes = BYTES_A_YEAR * len(needed)
    return found


class _NoSuchMonthError(Exception):
    pass


def _month(client: Any, month: pd.Period, raw: Path) -> Path:
    request = {
        "variable": ["particulate_matter_2.5um"],
        "date": [f"{month.start_time:%Y-%m-%d}/{month.end_time:%Y-%m-%d}"],
        "time": [f"{hour:02}:00" for hour in range(0, 24, 3)],
        "data_format": "netcdf_zip",
    }
    try:
        client.retrieve("cams-global-reanalysis-eac4", request, str(raw / f"{month}.zip"))
    except Exception as error:  # its message is only searched, never shown
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403):
            raise PmvizError(f"The Atmosphere Data Store refused the key. {_KEY_HELP}") from None
        says_none = re.search("no data|valid combination", str(error), re.IGNORECASE)
        if status in (400, 404) or says_none:
            raise _NoSuchMonthError from None
        raise InterruptedTransferError(
            "A download from the Atmosphere Data Store failed or was cut."
        ) from None
    return raw / f"{month}.zip"


def _download(client: Any, year: int, gaps: list[str], folder: Path) -> list[Path]:
    paths = []
    months = pd.period_range(f"{year}-01", periods=12, freq="M")
    # A month at a time, since larger requests are refused.
    for month in progress.track(months, f"Downloading CAMS's {year}", 12):
        download = partial(_month, client, month)
        try:
            paths.append(plans.reduce_to_days(download, folder / f"{month}.nc"))
        except _NoSuchMonthError:
            gaps.append(str(month))
    if not paths:
        raise PmvizError(
            f"The Atmosphere Data Store has no EAC4 data for {year}. Earlier years are kept."
        )
    return paths
