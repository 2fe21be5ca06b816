"""Ways to hold data out. Each follows scikit-learn's splitter interface."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

Split = tuple[np.ndarray, np.ndarray]

BLOCK_DEGREES = 10


@dataclass(frozen=True)
class LeaveOneZoneOut:
    """Score each held-out zone with a model that has seen only the other training zones.

    Neighbouring cells are near copies of each other. Random folds put a copy of almost every
    test row in the training set, and so reward memory. A whole zone has no such copies.

    >>> splitter = LeaveOneZoneOut(held_out=["Polar"], training=["Boreal", "Polar"])
    >>> zones = ["Tropical", "Boreal", "Polar", "Polar"]
    >>> [(train.tolist(), test.tolist()) for train, test in splitter.split(groups=zones)]
    [([1], [2, 3])]
    """

    held_out: Sequence[str]
    training: Sequence[str]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.held_out)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Split]:
        zones = pd.Series(groups)
        for zone in self.held_out:
            train = zones.isin(self.training) & (zones != zone)
            yield np.flatnonzero(train), np.flatnonzero(zones == zone)


def spatial_blocks(rows: pd.DataFrame, degrees: float = BLOCK_DEGREES) -> np.ndarray:
    """A number for the square of latitude and longitude that holds each row."""
    row, column = (rows["lat"] + 90) // degrees, (rows["lon"] + 180) // degrees
    return (row * np.ceil(360 / degrees + 1) + column).to_numpy("int64")
