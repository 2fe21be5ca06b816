"""Long work says how far it has got; whoever started it decides how to show that."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(text: str, fraction: float = 0.0) -> None:
    if listener := _listener.get():
        listener(text, fraction)


def track(items: Iterable[T], text: str, total: int) -> Iterator[T]:
    report(text)
    for done, item in enumerate(items, start=1):
        yield item
        report(text, done / total)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
