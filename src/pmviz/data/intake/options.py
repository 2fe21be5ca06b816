"""What a user can say about their files, what pmviz says back, and how much it accepts."""

from dataclasses import dataclass, field

from pmviz.errors import PmvizError

# Each is checked from a file's header or index, before its content is decoded.
MOST_TABLE_BYTES = 500_000_000
MOST_TABLE_CELLS = 100_000_000
MOST_ARCHIVE_BYTES = 10_000_000_000
MOST_GRID_CELLS = 40_000_000
MOST_VALUES_A_YEAR = 1_000_000_000
MOST_REGIONS = 20_000

FREQUENCIES = {"hourly": "h", "daily": "D", "monthly": "M", "annual": "Y"}  # as pandas spells them
CADENCES = tuple(FREQUENCIES)
NATURES = ("measured", "satellite-derived", "modelled", "simulated")


@dataclass(frozen=True)
class Options:
    unit: str | None = None
    variable: str | None = None
    lat: float | None = None
    lon: float | None = None
    year: int | None = None
    cadence: str | None = None
    dates_from_names: bool = False
    day_first: bool | None = None
    decimal: str | None = None
    hour_ending: bool | None = None
    wide: bool = False
    population: bool = False
    nature: str | None = None


@dataclass
class Report:
    understood: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.understood:
            self.understood.append(text)

    def drop(self, count: int, what: str) -> None:
        if count:
            self.dropped.append(f"{count:,} × {what}")


def within_limit(amount: float, limit: float, what: str, remedy: str) -> None:
    if amount > limit:
        raise PmvizError(f"{what} comes to {amount:,.0f}, and the limit is {limit:,.0f}. {remedy}")
