"""Each exposure study's method in a few sentences, as pages and exports print it."""

import pandas as pd

from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.data.provenance import Provenance
from pmviz.exposure.monitors import REACH_KM
from pmviz.studies.agreement import SHARP_GAP, SHARP_RATIO
from pmviz.studies.hotspots import APART_KM, LEAST_DENSITY

_PEOPLE = ("people", "population", "income", "regions", "outlines")


_WEIGHTING = (
    "A place's value is the mean of its grid cells, weighted by the people in each. A cell's "
    "people are shared among the land in it. Coverage is the share of people in cells with data; "
    "a place with under half is listed but not ranked. Shares above a standard are of the people "
    "with data."
)
_PUBLISHED = (
    "Country values are the provider's own; it states no coverage, so that is taken as complete. "
    "Groups weigh countries by population."
)
_MONITORS = (
    "These figures describe people near monitors, not whole countries. Each day, a populated 0.1° "
    f"cell within {REACH_KM} km of a reporting site takes the mean of such sites, weighted by "
    "inverse squared distance. Coverage is the share of a country's people in those cells. A "
    "site's own row uses its own readings, and its population is the people within reach. Places "
    "are ranked only among themselves, and a country needs a site of its own."
)
_INDICES = (
    "Each cell has four indices: the mean, the days above {threshold:g} µg/m³, the highest day and "
    "the 99th percentile of days. A place's value is the mean of its cells' indices, weighted by "
    "people. A year needs data on 75% of its days; missing days are not counted as bad."
)
RANGES = (
    "The range of world ranks compares ACAG V6, pmviz's calculation on ACAG V5 and MERRA-2 (which "
    "seems to average over land) for one year: the ranking's own if two of them have it, else the "
    f"year with the most sources. They disagree sharply when the highest is over {SHARP_RATIO} "
    f"times the lowest and {SHARP_GAP} µg/m³ above it. AQLI leaves out dust and sea salt, and is "
    "not compared."
)


def _averaging(dataset: Dataset) -> str:
    return {"grid": _WEIGHTING, "series": _PUBLISHED, "sites": _MONITORS}[dataset.kind]


def ranking(table: pd.DataFrame, *, ranked: bool = True) -> Provenance:
    """For figures by place for one year, with or without their ranks."""
    first = table.iloc[0]
    dataset = catalogue.dataset(first["dataset"])
    method = [_averaging(dataset)]
    if "threshold" in table:
        method.append(_INDICES.format(threshold=first["threshold"]))
    if ranked and dataset.world == catalogue.EARTH:
        method.append(
            "Rank 1 is the most exposed. Population totals and income groups, for "
            f"{first['income_year']}, are the World Bank's where it has them; regions follow UN "
            "M49."
        )
    if (among := first.get("ranked_among", "all")) != "all":
        method.append(f"Ranks count only within this selection: {among}. World ranks count all.")
    if "places_from" in table:
        method.append(f"The places are the imported regions {first['places_from']}.")
    if "people_from" in table:
        source = first["people_from"]
        method.append(f"People, and so the population totals, come from the grid {source}.")
    if "rank_low" in table:
        method.append(RANGES)
    return Provenance(dataset, first["period"], " ".join(method), _PEOPLE)


def grid(dataset: Dataset, year: int) -> Provenance:
    method = "The mean over the period. Months weigh by their length, and 75% of days are needed."
    return Provenance(dataset, dataset.periods[year].label, method)


def trends(dataset: Dataset) -> Provenance:
    method = (
        f"{_averaging(dataset)} The trend is Sen's slope with its 95% interval. Significance is by "
        "the Mann–Kendall test, with the false discovery rate held to 5% among the places of one "
        "level (Benjamini–Hochberg); years are treated as independent. A group's members are "
        "fixed: the latest income groups, and countries with every year. Any policy milestones are "
        "those that the published exposure study names, and show timing, not effect."
    )
    return Provenance(dataset, dataset.period, method, _PEOPLE)


def seasons(dataset: Dataset, *, fires: bool = False) -> Provenance:
    method = (
        f"{_averaging(dataset)} Each calendar month is averaged over the record; a month needs 75% "
        "of its days."
    )
    method += " The part due to fires is a model run with fires less one without." * fires
    return Provenance(dataset, dataset.period, method, _PEOPLE)


def health(dataset: Dataset, year: int) -> Provenance:
    method = (
        "The attributable fraction is the share of adult deaths from non-communicable disease and "
        "lower respiratory infection that is due to PM2.5 under GEMM (Burnett et al. 2018): one "
        "minus the inverse of the hazard ratio averaged over people. The interval reflects only "
        "the error of the model's slope. Meeting a standard lowers every cell above it to the "
        "limit."
    )
    return Provenance(dataset, dataset.periods[year].label, method, _PEOPLE)


def hotspots(dataset: Dataset, year: int) -> Provenance:
    method = (
        f"The most polluted grid cells with at least {LEAST_DENSITY} people per km², each at least "
        f"{APART_KM} km from a worse one in the same country."
    )
    return Provenance(dataset, dataset.periods[year].label, method, ("people", "outlines"))


def comparison(first: Dataset, second: Dataset, year: int) -> Provenance:
    method = (
        "Both sources are for the same year, the nearest to the chosen one that both cover. Ranks "
        "count only the countries where both cover 90% of the people. The difference is the "
        f"second source less the first. The second is {second.source}. {second.caveat} "
        f"{second.provider}. {second.citation}. Terms: {second.terms}."
    )
    return Provenance(first, str(year), method, _PEOPLE, sources=f"{first.source}; {second.source}")
