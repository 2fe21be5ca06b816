"""A study is a frozen settings object with a pure function from its inputs to a result."""

import hashlib
import json
import pkgutil
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pmviz.data import download
from pmviz.data.catalogue import Pack
from pmviz.data.outlines import Outlines
from pmviz.store import Result, Store


@dataclass(frozen=True)
class Study(ABC):
    # Raise it whenever the same inputs and settings would give another result.
    version: ClassVar[int] = 1
    # Prepared source data is kept once for all visitors, and is never shipped.
    prepares_data: ClassVar[bool] = False

    @property
    def worth_storing(self) -> bool:
        """False for data that is quicker to make again than to write and read."""
        return True

    @abstractmethod
    def needs(self) -> tuple["Study | Pack | Outlines", ...]:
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
    result = study.compute(*(_resolve(needed, store) for needed in study.needs()))
    if study.worth_storing:
        store.put(study.key, result, about(study), shared=study.prepares_data)
    return result


def _resolve(needed: Study | Pack | Outlines, store: Store) -> Any:
    if isinstance(needed, Pack):
        return download.fetch(needed)
    return needed.load() if isinstance(needed, Outlines) else run(needed, store)


def about(study: Study) -> dict[str, Any]:
    return {"settings": encode(study), "version": study.version}


def run_encoded(study: dict[str, Any], visitor: str | None) -> None:
    """What a job calls. The result reaches the page through the store."""
    run(decode(study), Store.open(Path(visitor) if visitor else None))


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
