"""The one loop that fits on training rows and predicts held-out rows."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pmviz import progress
from pmviz.modelling.splitters import Split

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Fit:
    fold: str
    seed: int
    model: Any
    test: np.ndarray
    predicted: np.ndarray


def in_parallel(function: Callable[[T], R], items: Iterable[T], text: str) -> list[R]:
    """Map over threads, with progress. The model libraries release Python's lock as they work."""
    tasks = list(items)
    # Five folds on two cores go three and two, since two, two and one would leave a core idle.
    rounds = max(len(tasks) // (os.cpu_count() or 1), 1)
    pool = ThreadPoolExecutor(max(math.ceil(len(tasks) / rounds), 1))
    try:
        return list(progress.track(pool.map(function, tasks), text, len(tasks)))
    finally:
        pool.shutdown(cancel_futures=True)  # after an error or Ctrl-C, start nothing more


def at_most(count: int, rows: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """A repeatable random sample; all of the rows, shuffled, if there are no more than `count`."""
    return rows.sample(min(count, len(rows)), random_state=seed)


def cross_validate(
    learner: Callable[[int], Any],
    features: pd.DataFrame,
    target: pd.Series,
    folds: Mapping[str, Split],
    seeds: Iterable[int] = (0,),
) -> list[Fit]:
    """A fit for each seed and fold. `learner(seed)` makes a model, which sees no test row."""

    def fit(task: tuple[int, str]) -> Fit:
        seed, fold = task
        train, test = folds[fold]
        model = learner(seed).fit(features.iloc[train], target.iloc[train])
        return Fit(fold, seed, model, test, np.asarray(model.predict(features.iloc[test])))

    return in_parallel(fit, [(seed, fold) for seed in seeds for fold in folds], "Fitting folds")


def predictions(rows: pd.DataFrame, fits: Iterable[Fit]) -> pd.DataFrame:
    """The held-out rows of every fit, with `fold`, `seed` and `predicted`."""
    return pd.concat(
        rows.iloc[fit.test].assign(fold=fit.fold, seed=fit.seed, predicted=fit.predicted)
        for fit in fits
    )
