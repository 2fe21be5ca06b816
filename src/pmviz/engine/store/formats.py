"""How each kind of part is written to a file and read back. All formats are open."""

import gzip
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from pmviz.engine.store.classmap import ClassMap

MODEL_SUFFIXES = (".txt.gz", ".safetensors")

NETCDF_LOCK = threading.Lock()  # the NetCDF library is not thread-safe, and pages are threads


@dataclass(frozen=True)
class Format:
    holds: type
    write: Callable[[Any, Path], object]
    read: Callable[[Path], Any]


def _write_grid(grid: xr.Dataset, path: Path) -> None:
    with NETCDF_LOCK:
        packed = {name: {"zlib": True, "complevel": 1} for name in grid.data_vars}
        grid.drop_encoding().to_netcdf(path, engine="netcdf4", encoding=packed)


def _read_grid(path: Path) -> xr.Dataset:
    with NETCDF_LOCK:
        return xr.load_dataset(path, engine="netcdf4")


FORMATS = {
    ".parquet": Format(
        pd.DataFrame,
        lambda table, path: table.to_parquet(path, index=False, compression="zstd"),
        pd.read_parquet,
    ),
    ".nc": Format(xr.Dataset, _write_grid, _read_grid),
    ".png": Format(ClassMap, ClassMap.save, ClassMap.load),
    ".json": Format(
        dict,
        lambda facts, path: path.write_bytes(json.dumps(facts, indent=1).encode()),
        lambda path: json.loads(path.read_bytes()),
    ),
    ".safetensors": Format(bytes, lambda weights, path: path.write_bytes(weights), Path.read_bytes),
    ".txt.gz": Format(
        str,
        lambda model, path: path.write_bytes(gzip.compress(model.encode(), 6, mtime=0)),
        lambda path: gzip.decompress(path.read_bytes()).decode(),
    ),
}


def suffix_for(part: object) -> str:
    return next(suffix for suffix, format in FORMATS.items() if isinstance(part, format.holds))


def read(path: Path) -> Any:
    return FORMATS["".join(path.suffixes)].read(path)
