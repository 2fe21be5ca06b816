"""A stored year of a grid: a NetCDF file that is named by its content."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr

from pmviz.data.intake import files
from pmviz.data.intake.options import FREQUENCIES
from pmviz.errors import PmvizError


class PartWriter:
    """Writes a year's variables one at a time, into a file that is then named by their values."""

    def __init__(self, folder: Path, name: str, cadence: str) -> None:
        self.path, self.cadence = folder / f"{name}.part", cadence
        self.digest, self.times = hashlib.sha256(), pd.DatetimeIndex([])

    def add(self, field: xr.DataArray) -> None:
        values = np.ascontiguousarray(field.to_numpy(), "float32")
        filled = field.indexes["time"][[not np.isnan(step).all() for step in values]]
        self.times = self.times.union(filled)
        axes = {axis: index.astype(str).to_list() for axis, index in field.indexes.items()}
        self.digest.update(json.dumps([field.name, axes], sort_keys=True).encode())
        self.digest.update(values.data)
        packing = {"zlib": True, "complevel": 1, "chunksizes": (1, *values.shape[1:])}
        mode: Literal["a", "w"] = "a" if self.path.exists() else "w"
        with files.writing():
            plain = field.drop_encoding()
            plain.to_netcdf(self.path, mode, engine="netcdf4", encoding={field.name: packing})

    def finish(self) -> dict[str, Any] | None:
        if self.times.empty:
            return None
        file = self.path.replace(self.path.with_name(f"{self.digest.hexdigest()[:32]}.nc"))
        ends = pd.DatetimeIndex(self.times).to_period(FREQUENCIES[self.cadence]).end_time
        days = int(((ends - self.times).days + 1).to_numpy().sum())
        return {
            "file": file.name,
            "first": str(self.times[0].date()),
            "last": str(ends[-1].date()),
            "days": days,
        }


def merge(old: Path, new: Path, cadence: str, draft: Path, name: str) -> dict[str, Any] | None:
    """One year from two files. Where both have a value, they must agree."""
    writer = PartWriter(draft, "merged", cadence)
    with xr.open_dataset(old, cache=False) as kept, xr.open_dataset(new, cache=False) as added:
        times = kept.indexes["time"].union(added.indexes["time"])
        for variable in dict.fromkeys([*kept.data_vars, *added.data_vars]):
            first, *others = (grid[variable] for grid in (kept, added) if variable in grid)
            merged = first.load().reindex(time=times)
            for step in (step for other in others for step in other):
                stored = merged.to_numpy()[times.get_loc(step["time"].values)]
                values = step.to_numpy()
                if (np.abs(stored - values) > 1e-4 * (1 + np.abs(values))).any():
                    raise PmvizError(
                        f"{name} already has other values for {str(step['time'].values)[:10]}. "
                        "Choose another name, or replace the whole dataset with --replace."
                    )
                np.copyto(stored, values, where=np.isnan(stored))
            writer.add(merged)
    return writer.finish()


def axes(path: Path) -> list[list[float]]:
    with xr.open_dataset(path) as grid:
        return [grid[axis].to_numpy().tolist() for axis in ("lat", "lon")]
