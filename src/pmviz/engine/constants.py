"""The constants that a computation reads, found by following the names in its code.

They join a study's key, so that editing a standard or a limit cannot leave a stale result in
use. A list kept by hand would be right only until someone forgot it.
"""

import hashlib
import inspect
import json
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
import pandas as pd

# These decide where things are kept and found, and never what a number is.
_PLUMBING = (
    "pmviz.engine",
    "pmviz.environment",
    "pmviz.errors",
    "pmviz.progress",
    "pmviz.data.catalogue",
    "pmviz.data.library",
    "pmviz.data.packs",
)


def read_by(function: Any, owner: type = object, stop_at: type = NoneType) -> list[str]:
    """Each constant that a function can reach, as `name = value`, in alphabetical order.

    Parameters
    ----------
    function
        Where the search starts.
    owner
        The class whose methods and attributes the function may use through `self`.
    stop_at
        The search does not enter subclasses of this.
    """
    search = _Search(owner, stop_at)
    search.follow(function)
    return sorted(search.found)


def defined_in(module: ModuleType) -> list[str]:
    """A module's own constants, for code that is imported too late for `read_by` to see it."""
    search = _Search(object, NoneType)
    for name, value in vars(module).items():
        search.meet(name, value)
    return sorted(search.found)


class _Search:
    def __init__(self, owner: type, stop_at: type) -> None:
        self.owner, self.stop_at = owner, stop_at
        self.found: set[str] = set()
        self._seen: set[Any] = set()

    def meet(self, name: str, value: Any) -> None:
        if name.isupper():
            self._note(name, value)
        else:
            self.follow(value)

    def follow(self, code: Any) -> None:
        code = _unwrapped(code)
        is_code = isinstance(code, FunctionType | type)
        if not is_code or code in self._seen or not _is_ours(code.__module__):
            return
        self._seen.add(code)
        if isinstance(code, FunctionType):
            self._follow_function(code)
        elif not issubclass(code, self.stop_at):
            self._follow_class(code)

    def _follow_function(self, function: FunctionType) -> None:
        names = set(_names_in(function.__code__))
        near = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        modules = [m for m in near.values() if isinstance(m, ModuleType) and _is_ours(m.__name__)]
        spaces = [near, *map(vars, modules)]
        for name, value in [(n, space[n]) for space in spaces for n in names & space.keys()]:
            self.meet(name, value)
        for name in names:
            self.follow(inspect.getattr_static(self.owner, name, None))
        if defaults := [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]:
            self._note(f"defaults of {function.__name__}", defaults)

    def _follow_class(self, kind: type) -> None:
        for base in kind.__bases__:
            self.follow(base)
        for name, value in vars(kind).items():
            # What a dataclass writes for itself differs between versions of Python.
            if not name.startswith("__") or name in ("__init__", "__call__"):
                self.follow(value)

    def _note(self, name: str, value: Any) -> None:
        self.found.add(f"{name} = {json.dumps(value, default=self._plain)}")

    def _plain(self, value: Any) -> Any:
        """What JSON cannot write itself. Functions are followed; paths and the like say nothing."""
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, np.ndarray):
            rounded = value.round(9).astype("<f8")  # the last bits differ between processors
            return hashlib.sha256(rounded.tobytes()).hexdigest()
        if isinstance(value, pd.DataFrame):
            return value.to_dict("list")
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, range | set | frozenset):
            return sorted(value)
        if is_dataclass(value) and not isinstance(value, type):
            self.follow(type(value))
            return [getattr(value, field.name) for field in fields(value) if field.compare]
        self.follow(value)
        return None


def _is_ours(module: str) -> bool:
    return module.startswith("pmviz.") and not module.startswith(_PLUMBING)


def _unwrapped(code: Any) -> Any:
    if isinstance(code, property | cached_property):
        code = code.fget if isinstance(code, property) else code.func
    is_wrapper = callable(code) or isinstance(code, classmethod)
    return inspect.unwrap(code) if is_wrapper and not isinstance(code, type) else code


def _names_in(code: CodeType) -> Iterator[str]:
    if code.co_filename != "<string>":  # not the `__init__` that a dataclass writes
        yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
