"""The clean-air policy milestones that the exposure study names."""

from collections.abc import Collection
from dataclasses import dataclass

_EU = (
    "AUT BEL BGR CYP CZE DEU DNK ESP EST FIN FRA GBR GRC HRV HUN IRL ITA LTU LUX LVA MLT NLD POL "
    "PRT ROU SVK SVN SWE Europe"
)


@dataclass(frozen=True)
class Milestone:
    year: int
    name: str
    places: str  # country codes and regions


MILESTONES = (
    Milestone(1970, "US Clean Air Act", "USA Americas"),
    Milestone(1990, "US Acid Rain Program", "USA Americas"),
    Milestone(1996, "EU ambient air directive", _EU),
    Milestone(2001, "EU emission ceilings", _EU),
    Milestone(2009, "EU clean vehicles directive", _EU),
    Milestone(2013, "China's action plan", "CHN Asia"),
    Milestone(2015, "US Clean Power Plan", "USA Americas"),
    Milestone(2019, "India's clean air programme", "IND Asia"),
)


def milestones_for(codes: Collection[str], years: Collection[int]) -> list[Milestone]:
    """Those within the years that concern any of the places. All concern the world."""
    return [
        milestone
        for milestone in MILESTONES
        if milestone.year in years and {"World", *milestone.places.split()}.intersection(codes)
    ]
