"""ACAG V6: satellite-derived PM2.5 at 0.1°, by year or by month, with no login."""

import re
from functools import partial
from pathlib import Path

from pmviz import progress
from pmviz.data import defaults
from pmviz.data.intake.options import Options
from pmviz.data.providers import plans
from pmviz.data.providers.buckets import Bucket
from pmviz.data.providers.plans import Plan
from pmviz.errors import PmvizError

FIRST_YEAR = 1998
BUCKET, VERSION = Bucket("satpmdata"), "V6GL03"
# The folders have moved before, so only the name is trusted.
_NAME = re.compile(rf"{VERSION}\.CNNPM25\.0p10\.GL\.(\d{{4}})(\d\d)-\1(\d\d)\.nc$")
CREDIT = {
    "nature": "satellite-derived",
    "provider": "Atmospheric Composition Analysis Group, Washington University in St. Louis",
    "citation": "Shen et al. (2024), ACS ES&T Air, doi:10.1021/acsestair.3c00054",
    "terms": "CC BY 4.0",
}


def plan(years: list[int], cadence: str = "annual") -> Plan:
    credit = CREDIT | {"title": f"ACAG V6.GL.03 {cadence} grids"}
    options = Options(unit="ug/m3", variable="PM25", dates_from_names=True, cadence=cadence)
    found = Plan(f"acag-{cadence}", credit, options)
    if not (needed := plans.still_needed(found.dataset, years)):
        return found
    sizes = BUCKET.listing(f"{VERSION}/")
    keys = {tuple(map(int, match.groups())): key for key in sizes if (match := _NAME.search(key))}
    for year in needed:
        if cadence == "annual":
            spans = {f"{year}": (year, 1, 12)}
        else:
            spans = {f"{year}-{month:02}": (year, month, month) for month in range(1, 13)}
        found.gaps += [label for label, span in spans.items() if span not in keys]
        if files := {keys[span]: sizes[keys[span]] for span in spans.values() if span in keys}:
            found.years[year] = partial(_download, year, files)
            found.bytes += sum(files.values())
    if not found.years and needed == years:
        raise PmvizError(
            f"ACAG's bucket lists no {cadence} 0.1° files for these years. Try earlier ones, or "
            "download the files and import them."
        )
    return found


def adopt_latest() -> None:
    """Fetch the latest annual grid that ACAG lists, and make it the default source."""
    plans.require_network("acag")
    spans = filter(None, map(_NAME.search, BUCKET.listing(f"{VERSION}/")))
    years = [int(span[1]) for span in spans if (span[2], span[3]) == ("01", "12")]
    if not years:
        raise PmvizError("ACAG's bucket lists no annual 0.1° file. Download one, and import it.")
    latest = plan([max(years)])
    latest.carry_out()
    defaults.use(latest.dataset)


def _download(year: int, files: dict[str, int], folder: Path) -> list[Path]:
    listed = progress.track(files.items(), f"Downloading ACAG's {year}", len(files))
    return [BUCKET.download(key, size, folder / key.rpartition("/")[2]) for key, size in listed]
