"""What exists: the packs that can be fetched, and the datasets in them."""

import hashlib
import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from pmviz import environment
from pmviz.data import library
from pmviz.data.periods import LEAST_COMPLETE, Period, periods_of
from pmviz.errors import PmvizError, one_of

EARTH, SANDBOX = "earth", "sandbox"
COPY_NOTE = (
    "Files come from third parties' copies of the providers' data, pinned by checksum; "
    "many of those copies state no terms."
)


@dataclass(frozen=True)
class PackFile:
    name: str
    bytes: int
    sha256: str
    url: str
    member: str = ""  # where the address is a zip file, the file's path in it


@dataclass(frozen=True)
class Pack:
    name: str
    files: tuple[PackFile, ...]

    @property
    def key(self) -> str:
        return hashlib.sha256("".join(file.sha256 for file in self.files).encode()).hexdigest()

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.files)

    @property
    def folder(self) -> Path:
        return environment.home() / "packs" / self.name

    @property
    def downloaded(self) -> bool:
        """A quick look for display. Checksums are verified whenever the files are read."""
        paths = {self.folder / file.name: file.bytes for file in self.files}
        return all(path.is_file() and path.stat().st_size == size for path, size in paths.items())


@dataclass(frozen=True)
class Credit:
    title: str
    provider: str
    citation: str
    terms: str


@dataclass(frozen=True)
class Dataset(Credit):
    name: str
    kind: str  # grid, sites or series
    cadence: str  # hourly, daily, monthly, annual, or climatology: twelve months with no year
    nature: str  # measured, satellite-derived, modelled or simulated
    first: date
    last: date
    pack: str | None = None
    second_pack: str | None = None
    made_by: str | None = None  # module:class under pmviz.studies, for data that pmviz derives
    reader: str | None = None  # module:function under pmviz.data.readers
    world: str = EARTH
    caveat: str = ""
    whole_years: tuple[int, ...] = ()  # of a record with gaps
    has_weather: bool = False
    total_mass: bool = True  # False where part of PM2.5 is left out

    @property
    def periods(self) -> dict[int, Period]:
        """What can be ranked or mapped, by year."""
        if self.cadence == "climatology":
            return {self.last.year: Period(self.first, self.last)}
        periods = periods_of(self.first, self.last)
        return {year: periods[year] for year in self.whole_years if year in periods} or periods

    @property
    def is_imported(self) -> bool:
        return self.name not in built_in()

    @property
    def period(self) -> str:
        """Of an imported record, only the whole years, since only those are used."""
        used = list(self.periods.values()) if self.whole_years else [Period(self.first, self.last)]
        return Period(used[0].first, used[-1].last).label

    @property
    def has_years(self) -> bool:
        """Whether its means are annual, as annual standards and health effects assume."""
        return all(period.days >= 365 for period in self.periods.values())

    @property
    def label(self) -> str:
        return f"{self.title}, {self.period} ({self.nature})"

    @property
    def has_days(self) -> bool:
        return self.cadence in ("daily", "hourly")

    def year(self, asked: int | None) -> int:
        """The year that was asked for, or else the latest."""
        years = list(self.periods)
        if asked is not None and asked not in years:
            unbroken = len(years) > 2 and years[-1] - years[0] < len(years)
            covered = f"{years[0]} to {years[-1]}" if unbroken else " or ".join(map(str, years))
            raise PmvizError(f"{self.name} has no data for {asked}. Choose {covered}.")
        return years[-1] if asked is None else int(asked)

    @property
    def source(self) -> str:
        return f"{self.title}, {self.nature}"


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((environment.SHIPPED_DATA / name).read_text(encoding="utf-8"))


@cache
def packs() -> dict[str, Pack]:
    return {
        name: Pack(name, tuple(PackFile(**file) for file in files))
        for name, files in _read("packs.toml").items()
    }


@cache
def built_in() -> dict[str, Dataset]:
    listed = _read("catalogue.toml")["datasets"]
    return {name: Dataset(name=name, **entry) for name, entry in listed.items()}


def datasets() -> dict[str, Dataset]:
    """pmviz's own datasets, then those that the user imported or fetched."""
    own = [e for e in library.entries().values() if e.manifest["kind"] in ("grid", "sites")]
    return built_in() | {entry.name: _imported(entry) for entry in own}


def _imported(entry: library.Entry) -> Dataset:
    manifest = entry.manifest
    dated = [p for name, p in manifest["parts"].items() if name.startswith(("pm25", "readings"))]
    whole = [int(p["first"][:4]) for p in dated if p.get("days", 0) >= LEAST_COMPLETE * 365]
    return Dataset(
        name=entry.name,
        title=manifest.get("title", entry.name),
        provider=manifest["provider"],
        citation=manifest.get("citation", "No citation was given"),
        terms=manifest.get("terms", "Those of the files' maker"),
        kind=manifest["kind"],
        cadence=manifest["cadence"],
        nature=manifest["nature"],
        first=date.fromisoformat(min(part["first"] for part in dated)),
        last=date.fromisoformat(max(part["last"] for part in dated)),
        has_weather=manifest.get("has_weather", "weather_cadence" in manifest),
        whole_years=tuple(manifest.get("years", whole)),
    )


def pack(name: str) -> Pack:
    return packs()[one_of(name, packs(), "pack")]


def dataset(name: str) -> Dataset:
    known = built_in() if name in built_in() else datasets()
    return known[one_of(name, known, "dataset")]


def credit(name: str) -> Credit:
    """The credit for supporting data, such as "people" or "income"."""
    return Credit(**_read("catalogue.toml")["supporting"][name])
