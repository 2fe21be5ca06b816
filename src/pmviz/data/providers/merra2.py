"""MERRA-2's hourly aerosols, as the world's daily PM2.5. It needs an Earthdata login."""

import re
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pmviz import progress
from pmviz.data.intake.options import Options
from pmviz.data.providers import plans
from pmviz.data.providers.plans import InterruptedTransferError, Plan
from pmviz.errors import PmvizError

FIRST_YEAR = 1980
CREDIT = {
    "title": "MERRA-2 daily PM2.5",
    "nature": "modelled",
    "provider": "NASA Global Modeling and Assimilation Office",
    "citation": "MERRA-2 hourly aerosol diagnostics, M2T1NXAER 5.12.4, NASA GES DISC",
    "terms": "US government data",
}
_LOGIN_HELP = (
    "Set EARTHDATA_USERNAME and EARTHDATA_PASSWORD, or EARTHDATA_TOKEN, or use a .netrc file."
)


def _client() -> Any:
    """Logged in. A client's own messages are never passed on: they can quote a credential."""
    try:
        import earthaccess
    except ImportError:
        raise PmvizError(
            'MERRA-2 needs its client: pip install ".[providers]" in pmviz\'s folder.'
        ) from None
    for strategy in ("environment", "netrc"):  # never "all", which would prompt
        try:
            if earthaccess.login(strategy=strategy).authenticated:
                return earthaccess
        except earthaccess.exceptions.LoginStrategyUnavailable:
            continue
        except earthaccess.exceptions.LoginAttemptFailure:
            raise PmvizError(f"Earthdata refused the login. {_LOGIN_HELP}") from None
        except OSError:
            raise InterruptedTransferError("The connection to Earthdata failed.") from None
    raise PmvizError(f"MERRA-2 needs an Earthdata login. {_LOGIN_HELP}")


def plan(years: list[int]) -> Plan:
    found = Plan("merra2", CREDIT, Options(unit="ug/m3", cadence="daily"))
    if not (needed := plans.still_needed(found.dataset, years)):
        return found
    client = plans.with_retries(_client)
    for year in needed:
        granules = plans.with_retries(partial(_search, client, year))
        days = pd.date_range(f"{year}-01-01", f"{year}-12-31")
        lacking = days[~days.strftime("%Y%m%d").isin(list(granules))].to_period("M").value_counts()
        found.gaps += [
            f"{count} day(s) of {month}" for month, count in lacking.sort_index().items()
        ]
        if granules:
            found.years[year] = partial(_download, client, year, granules)
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                found.bytes += round(sum(granule.size() for granule in granules.values()) * 2**20)
    if not found.years and needed == years:
        raise PmvizError("Earthdata lists no MERRA-2 files for these years.")
    return found


def _search(client: Any, year: int) -> dict[str, Any]:
    """Granules by day. Names change on reprocessing, and the later stream wins."""
    try:
        listed = client.search_data(
            short_name="M2T1NXAER",
            version="5.12.4",
            temporal=(f"{year}-01-01", f"{year}-12-31"),
            count=-1,
        )
    except (OSError, RuntimeError):
        raise InterruptedTransferError("The search of Earthdata failed.") from None
    named = {granule.data_links()[0].rpartition("/")[2]: granule for granule in listed}
    return {
        day[1]: named[name]
        for name in sorted(named)
        if (day := re.search(rf"\.({year}\d{{4}})\.", name))
    }


def _download(client: Any, year: int, granules: dict[str, Any], folder: Path) -> list[Path]:
    def hours(granule: Any, raw: Path) -> Path:
        try:
            return Path(client.download([granule], raw, threads=1, show_progress=False)[0])
        except client.exceptions.EulaNotAccepted:
            raise PmvizError(
                "Approve the NASA GESDISC DATA ARCHIVE in your Earthdata profile."
            ) from None
        except (OSError, IndexError, client.exceptions.DownloadFailure):
            raise InterruptedTransferError("A download from Earthdata failed or was cut.") from None

    listed = progress.track(granules.items(), f"Downloading MERRA-2's {year}", len(granules))
    return [
        plans.reduce_to_days(partial(hours, granule), folder / f"{day}.nc")
        for day, granule in listed
    ]
