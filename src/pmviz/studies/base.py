"""A study is a frozen settings object with a pure function from its inputs to a result."""

import hashlib
import json
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from pmviz import progress
from pmviz.data import download, library
from pmviz.data.catalogue import Pack
from pmviz.data.library import Parts
from pmviz.data.outlines import Outlines
from pmviz.errors import PmvizError
from pmviz.jobs import cluster
from pmviz.store import Result, Store


@dataclass(frozen=True)
class Study(ABC):
    # Raise it whenever the same inputs and settings would give another result.
    version: ClassVar[int] = 1
    # Prepared source data is kept once for all visitors, and is never shipped.
    prepares_data: ClassVar[bool] = False
    # One year of a record, which a cluster may compute beside the others.
    is_one_year: ClassVar[bool] = False
    needs_torch: ClassVar[bool] = False

    @property
    def worth_storing(self) -> bool:
        """False for data that is quicker to make again than to write and read."""
        return True

    @abstractmethod
    def needs(self) -> tuple["Study | Pack | Outlines | Parts", ...]:
        """The inputs, which `compute` receives as results, folders and shapes, in this order."""

    @abstractmethod
    def compute(self, *inputs: Any, **_: Any) -> Result: ...

    def settle(self, **settings: Any) -> None:
        """For `__post_init__`: give settings one spelling, so that equal runs share a key."""
        for name, value in settings.items():
            object.__setattr__(self, name, value)

    @cached_property
    def key(self) -> str:
        """Changes with the settings, the method's version, and anything upstream."""
        recipe = [encode(self), self.version, [needed.key for needed in self.needs()]]
        digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()
        return f"{type(self).__name__.lower()}-{digest[:16]}"

    @cached_property
    def uses_uploads(self) -> bool:
        """Whether anything upstream is the current visitor's own, which no one else may see."""
        return any(
            item.uses_uploads
            if isinstance(item, Study)
            else isinstance(item, Parts) and item.is_upload
            for item in self.needs()
        )

    def missing_extra(self) -> str | None:
        """What to install before this can be computed."""
        if self.needs_torch and not (find_spec("torch") and find_spec("safetensors")):
            return 'Training needs PyTorch. In pmviz\'s folder, run: pip install ".[deep]"'
        return None

    def missing_packs(self, store: Store) -> set[Pack]:
        """The packs that running this would have to fetch."""
        if store.get(self.key):
            return set()
        packs = {item for item in self.needs() if isinstance(item, Pack) and not item.downloaded}
        studies = [item for item in self.needs() if isinstance(item, Study)]
        return packs.union(*(study.missing_packs(store) for study in studies))


def run(study: Study, store: Store | None = None, *, fresh: bool = False) -> Result:
    """The study's result: from the store if it is there, else computed and stored."""
    store = store or Store.open()
    if not fresh and (stored := store.get(study.key)):
        return stored
    if remedy := study.missing_extra():
        raise PmvizError(remedy)
    if cluster.is_active():
        _spread_over_cluster(study, store)
        if study.is_one_year and not fresh and (stored := store.get(study.key)):
            return stored
    result = study.compute(*(_resolve(needed, store) for needed in study.needs()))
    if study.worth_storing:
        store.put(
            study.key, result, about(study), shared=study.prepares_data and not study.uses_uploads
        )
    return result


def _resolve(needed: Study | Pack | Outlines | Parts, store: Store) -> Any:
    if isinstance(needed, Pack):
        return download.fetch(needed)
    if not isinstance(needed, Study):
        return needed.load()
    result = run(needed, store)
    # The stored copy is read part by part, so many years of inputs do not fill the memory.
    return store.get(needed.key) or result


def _spread_over_cluster(study: Study, store: Store) -> None:
    """Compute the missing years on the cluster, after what they all need."""
    candidates = [study] if study.is_one_year else study.needs()
    years = [s for s in candidates if isinstance(s, Study) and s.is_one_year and s.worth_storing]
    years = [year for year in years if not store.get(year.key)]

    def prepare(inputs: Iterable[Any]) -> None:
        for needed in inputs:
            if isinstance(needed, Study) and needed.is_one_year:
                prepare(needed.needs())
            elif isinstance(needed, Pack) or (isinstance(needed, Study) and needed.worth_storing):
                _resolve(needed, store)

    prepare(years[:1])
    tasks = [(encode(year), None) for year in years]
    if tasks:
        list(progress.track(cluster.each(run_encoded, tasks), "Working on the cluster", len(tasks)))


def about(study: Study) -> dict[str, Any]:
    return {"settings": encode(study), "version": study.version}


def run_encoded(study: dict[str, Any], visitor: str | None) -> None:
    """What a job calls. The result reaches the page through the store."""
    library.visitor.set(Path(visitor) if visitor else None)
    run(decode(study), Store.open(library.visitor.get()))


def encode(settings: Any) -> Any:
    """Settings as plain JSON values."""
    if is_dataclass(settings):
        kind = type(settings)
        values = {field.name: encode(getattr(settings, field.name)) for field in fields(settings)}
        return {"type": f"{kind.__module__}:{kind.__qualname__}", **values}
    if isinstance(settings, tuple | list):
        return [encode(item) for item in settings]
    # 1.0 and 1 are one setting, and must give one key.
    return int(settings) if isinstance(settings, float) and settings.is_integer() else settings


def decode(value: Any) -> Any:
    if isinstance(value, dict):
        settings = {name: decode(item) for name, item in value.items() if name != "type"}
        return pkgutil.resolve_name(value["type"])(**settings)
    return tuple(map(decode, value)) if isinstance(value, list) else value
