"""The kinds of place that can be ranked, and whom a figure from sites describes."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class PlaceKind:
    name: str  # on the command line and in links
    one: str
    many: str
    country_column: str = ""  # holds the code of the country that such a place lies in
    grouped_by: str = ""  # for a group of places, the column that names its members' group


COUNTRY = PlaceKind("country", "country or economy", "countries and economies", "code")
SITE = PlaceKind("site", "site", "sites", "country")
OWN_REGION = PlaceKind("own", "region", "regions", "country")
UN_REGION = PlaceKind("region", "UN region", "UN regions", grouped_by="region")
INCOME_GROUP = PlaceKind("income", "income group", "income groups", grouped_by="income_group")
WHOLE = PlaceKind("world", "total", "totals", grouped_by="world")
LEVELS = {kind.name: kind for kind in (COUNTRY, INCOME_GROUP, UN_REGION, WHOLE, SITE)}

WORLD = "World"


class Basis(Enum):
    """Whom a figure describes."""

    WHOLE_POPULATION = "whole population"
    NEAR_SITES = "people near sites"


def site_noun(nature: str) -> str:
    """What one site of a dataset may be called. A model's output is never a monitor."""
    nouns = {"measured": "monitor", "modelled": "modelled site", "simulated": "simulated site"}
    return (nouns | {"interpolated from monitors": "town"}).get(nature, "site")
