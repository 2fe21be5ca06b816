"""A year of a result's places. Each ranking of them is worked out once for all visitors."""

from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd

from pmviz.exposure.rankings import Selection, ranking
from pmviz.store import Result
from pmviz.studies import rankings
from pmviz.studies.base import Study
from pmviz.ui import work

EVERYONE = Selection()


@dataclass(frozen=True)
class Places:
    study: Study = field(compare=False)
    result: Result = field(compare=False)
    key: str
    year: int
    part: str

    @property
    def table(self) -> pd.DataFrame:
        return rankings.places_in(self.result, self.year, self.part)

    def ranked(
        self, selection: Selection = EVERYONE, by: str = "pm25_mean", level: str = "country"
    ) -> pd.DataFrame:
        return _ranked(self, selection, by, level).copy(deep=False)

    def together(self, selection: Selection = EVERYONE) -> pd.Series:
        return self.ranked(selection, level="world").iloc[0]


@lru_cache(maxsize=64)
def _ranked(places: Places, selection: Selection, by: str, level: str) -> pd.DataFrame:
    return ranking(places.table, selection, by, level)


def require(study: Study, year: int, what: str, part: str = "countries") -> Places:
    return Places(study, work.require(study, what), study.key, year, part)
