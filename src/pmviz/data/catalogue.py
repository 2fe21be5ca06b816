"""What exists: the packs that can be fetched, and the datasets in them."""

import hashlib
import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from pmviz import environment
from pmviz.data.periods import Period, periods_of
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
    reader: str | None = None  # module:function under pmviz.data.readers
    world: str = EARTH
    caveat: str = ""
    total_mass: bool = True  # False where part of PM2.5 is left out

    @property
    def periods(self) -> dict[int, Period]:
        """What can be ranked or mapped, by year."""
        if self.cadence == "climatology":
            return {self.last.year: Period(self.first, self.last)}
        return periods_of(self.first, self.last)

    @property
    def period(self) -> str:
        return Period(self.first, self.last).label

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
            covered = years[0] if len(years) == 1 else f"{years[0]} to {years[-1]}"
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
def datasets() -> dict[str, Dataset]:
    listed = _read("catalogue.toml")["datasets"]
    return {name: Dataset(name=name, **entry) for name, entry in listed.items()}


def pack(name: str) -> Pack:
    return packs()[one_of(name, packs(), "pack")]


def dataset(name: str) -> Dataset:
    return datasets()[one_of(name, datasets(), "dataset")]


def credit(name: str) -> Credit:
    """The credit for supporting data, such as "people" or "income"."""
    return Credit(**_read("catalogue.toml")["supporting"][name])
