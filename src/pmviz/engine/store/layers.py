"""The store's three layers: shipped, the owner's, and one for each visitor of a served app."""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from pmviz import environment
from pmviz.engine.store import files, formats
from pmviz.engine.store.result import Result
from pmviz.errors import PmvizError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Layer:
    """A folder for each key. Its manifest is written last, so an entry is whole or absent."""

    results: Path
    models: Path

    @classmethod
    def under(cls, root: Path) -> "Layer":
        return cls(root / "results", root / "models")

    @classmethod
    def shipped(cls, root: Path = environment.APP_ROOT) -> "Layer":
        return cls(root / "data" / "results", root / "models")

    def _path(self, key: str, file: str) -> Path:
        return (self.models if file.endswith(formats.MODEL_SUFFIXES) else self.results) / key / file

    def get(self, key: str) -> Result | None:
        """The stored result; None if there is none, or if a file of it is missing or cut short."""
        try:
            manifest = json.loads(self._path(key, MANIFEST).read_bytes())
            if manifest["format"] > FORMAT_VERSION:
                raise PmvizError(f"A newer pmviz wrote {self.results / key}. Upgrade to open it.")
            sizes = {self._path(key, file): size for file, size in manifest["files"].items()}
            if any(path.stat().st_size != size for path, size in sizes.items()):
                return None
        except (FileNotFoundError, NotADirectoryError, json.JSONDecodeError):
            return None
        return Result(**{path.name.partition(".")[0]: path for path in sizes})

    def put(self, key: str, result: Result, made_by: dict[str, Any]) -> None:
        """Write every part aside, and only then move them into place."""
        self.results.mkdir(parents=True, exist_ok=True)
        draft = self.results / f".{key}.draft"
        with FileLock(self.results / f".{key}.lock"):
            draft.mkdir(exist_ok=True)
            try:
                sizes = {}
                for name, part in result.parts().items():
                    suffix = formats.suffix_for(part)
                    formats.FORMATS[suffix].write(part, draft / (name + suffix))
                    sizes[name + suffix] = (draft / (name + suffix)).stat().st_size
                manifest = {"format": FORMAT_VERSION, **made_by, "files": sizes}
                formats.FORMATS[".json"].write(manifest, draft / MANIFEST)
                for file in [*sizes, MANIFEST]:
                    self._path(key, file).parent.mkdir(parents=True, exist_ok=True)
                    files.replace(draft / file, self._path(key, file))
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def trim(self, most_bytes: int) -> None:
        """Drop the oldest entries beyond the limit. The newest always stays."""
        entries = []
        for path in self.results.glob(f"[!.]*/{MANIFEST}"):
            with suppress(FileNotFoundError):  # another thread is trimming too
                size = sum(json.loads(path.read_bytes())["files"].values())
                entries.append((path.stat().st_mtime_ns, size, path.parent.name))
        total = 0
        for position, (_, size, key) in enumerate(sorted(entries, reverse=True)):
            total += size
            if position and total > most_bytes:
                for root in (self.results, self.models):
                    shutil.rmtree(root / key, ignore_errors=True)

    def keep_only(self, keys: set[str]) -> None:
        for entry in [*self.results.glob("*"), *self.models.glob("*")]:
            if entry.suffix == ".lock":
                entry.unlink()
            elif entry.is_dir() and entry.name not in keys:
                shutil.rmtree(entry)


@dataclass(frozen=True)
class Store:
    """Reads from every layer, shipped first, and writes to the visitor's or else the owner's."""

    shipped: Layer | None
    owner: Layer
    visitor: Layer | None = None

    @classmethod
    def open(cls, visitor: Path | None = None) -> "Store":
        own = Layer.under(environment.home())
        return cls(Layer.shipped(), own, Layer.under(visitor) if visitor else None)

    def get(self, key: str) -> Result | None:
        for layer in (self.shipped, self.owner, self.visitor):
            if layer and (result := layer.get(key)):
                return result
        return None

    def layer_for(self, *, shared: bool) -> Layer:
        """Where to write. `shared` results come from public data alone, so all may reuse them."""
        return self.owner if shared or self.visitor is None else self.visitor
