"""Putting a finished file in its place, in one step."""

import time
from contextlib import suppress
from pathlib import Path

_RETRIES, _PAUSE_SECONDS = 20, 0.05


def replace(source: Path, target: Path) -> None:
    for _ in range(_RETRIES):
        with suppress(PermissionError):  # Windows refuses for as long as a page is reading it
            source.replace(target)
            return
        time.sleep(_PAUSE_SECONDS)
    source.replace(target)
