"""Source data, read once into the user's store in pmviz's conventions."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import xarray as xr

from pmviz import progress
from pmviz.data import catalogue
from pmviz.data.catalogue import Pack
from pmviz.data.outlines import Outlines
from pmviz.data.readers import countries, earth
from pmviz.exposure.placement import place_people
from pmviz.exposure.weights import Weights
from pmviz.store import Result
from pmviz.studies.base import Study
from pmviz.vocabulary import zones

if TYPE_CHECKING:
    import geopandas


@dataclass(frozen=True)
class Source(Study):
    """A dataset of the catalogue, as its reader returns it."""

    prepares_data = True
    dataset: str

    def needs(self) -> tuple[Pack]:
        return (catalogue.pack(catalogue.dataset(self.dataset).pack),)

    def compute(self, folder: Path) -> Result:
        progress.report(f"Reading {self.dataset}")
        reader = catalogue.dataset(self.dataset).reader
        return pkgutil.resolve_name(f"pmviz.data.readers.{reader}")(folder)


@dataclass(frozen=True)
class Countries(Study):
    """Names, regions, income groups and official populations."""

    prepares_data = True

    def needs(self) -> tuple[Pack]:
        return (catalogue.pack("core"),)

    def compute(self, core: Path) -> Result:
        return countries.reference_tables(core)


@dataclass(frozen=True)
class People(Study):
    """The population grid, shared out among countries."""

    prepares_data = True

    def needs(self) -> tuple[Pack, Outlines]:
        return catalogue.pack("core"), Outlines()

    def compute(self, core: Path, outlines: "geopandas.GeoDataFrame") -> Result:
        people = earth.people(core)
        pieces = place_people(outlines, people)
        totals = pieces["people"].astype(float).groupby(pieces["code"].astype(str)).sum()
        facts = {"grid_people": float(people.astype(float).sum()), "placed_people": totals.sum()}
        return Result(pieces=pieces, totals=totals.reset_index(), facts=facts)


@dataclass(frozen=True)
class Cells(Study):
    """A dataset's grid with the people, land and Köppen–Geiger group of each cell."""

    prepares_data = True
    dataset: str

    def needs(self) -> tuple[Source, People, Pack]:
        return Source(self.dataset), People(), catalogue.pack("core")

    def compute(self, source: Result, people: Result, core: Path) -> Result:
        progress.report("Matching people to cells")
        grid, pieces = source.grid("grid"), people.table("pieces")
        lat, lon = grid["lat"].to_numpy(), grid["lon"].to_numpy()
        classes = earth.koppen_classes(core).sel(lat=lat, lon=lon, method="nearest")
        layers = {"koppen": zones.koppen_group(classes.to_numpy())}
        for name in ("people", "land"):
            amounts = Weights.on_grid(pieces, lat, lon, name).per_cell()
            layers[name] = amounts.reshape(len(lat), len(lon)).astype("float32")
        extra = xr.Dataset({name: (("lat", "lon"), layer) for name, layer in layers.items()})
        return Result(grid=grid.merge(extra))
