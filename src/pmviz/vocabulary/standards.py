"""Air-quality standards in µg/m³, from secondary sources, each with its date."""

from dataclasses import dataclass

from pmviz.vocabulary.variables import UNIT


@dataclass(frozen=True)
class Standard:
    name: str
    annual: float
    daily: float | None

    @property
    def label(self) -> str:
        return f"{self.annual:g} {UNIT}: {self.name}"

    @property
    def phrase(self) -> str:
        return f"the {self.name} of {self.annual:g} {UNIT}"


STANDARDS = {
    "who": Standard("WHO guideline (2021)", 5, 15),
    "who-it4": Standard("WHO interim target 4 (2021)", 10, 25),
    "who-it3": Standard("WHO interim target 3 (2021)", 15, 37.5),
    "who-it2": Standard("WHO interim target 2 (2021)", 25, 50),
    "who-it1": Standard("WHO interim target 1 (2021)", 35, 75),
    "us": Standard("US standard (2024)", 9, 35),
    "eu": Standard("EU limit (until 2029)", 25, None),
    "eu-2030": Standard("EU limit (from 2030)", 10, 25),
    "india": Standard("India standard (2009)", 40, 60),
    "china": Standard("China standard (until February 2026)", 35, 75),
    "china-2026": Standard("China standard (from March 2026)", 30, 60),
}
WHO_LIMITS = tuple(s.annual for code, s in STANDARDS.items() if code.startswith("who"))
ANNUAL_LIMITS = tuple(sorted({standard.annual for standard in STANDARDS.values()}))

# The WHO guideline and interim targets, then two more steps to tell the worst places apart.
CONCENTRATION_EDGES = (5.0, 10.0, 15.0, 25.0, 35.0, 50.0, 75.0)
DAILY_EDGES = (15, 25, 37.5, 50, 75, 150, 250)  # WHO's 24-hour levels, then two more


def above_column(limit: float, of: str = "people") -> str:
    """The name of the column that holds the share of people, or of land, above a limit."""
    return f"{of}_above_{limit:g}"
