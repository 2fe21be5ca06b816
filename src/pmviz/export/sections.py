"""A country's profile in sections. The Profile page and the country brief show the same ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pmviz.errors import PackUnavailableError, PmvizError
from pmviz.figures import colours
from pmviz.figures.simple import Bars, Lines
from pmviz.studies.exposure.profile import Profile
from pmviz.text import profile as text
from pmviz.text.provenance import Provenance
from pmviz.text.trends import MILESTONES
from pmviz.vocabulary.months import MONTHS
from pmviz.vocabulary.variables import UNIT

MOST_PROVINCES = 10


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    text: str
    provenance: Provenance
    table: pd.DataFrame
    picture: Bars | Lines | None = None


@dataclass(frozen=True, eq=False)
class Story:
    """The sections that the data can fill, the level first, and why each other one is missing."""

    profile: Profile
    sections: list[Section]
    omissions: dict[str, str]

    @classmethod
    def of(cls, profile: Profile) -> "Story":
        sections, omissions = [], {}
        for title, part in _PARTS.items():
            try:
                passage, picture = part(profile)
            except PackUnavailableError:
                omissions[title] = text.NEEDS_A_PACK
            except PmvizError as reason:
                omissions[title] = str(reason)
            else:
                sections.append(
                    Section(title, passage.text, passage.provenance, passage.table, picture)
                )
        return cls(profile, sections, omissions)


Part = tuple[text.Passage, Bars | Lines | None]


def _level(profile: Profile) -> Part:
    table = profile.beside_peers.dropna(subset="pm25_mean")
    shades = np.where(table["code"] == profile.code, colours.BLUE, colours.GREY).tolist()
    bars = Bars("Beside its peers", table.set_index("name")["pm25_mean"], shades)
    return text.level(profile), bars if len(table) else None


def _agreement(profile: Profile) -> Part:
    return text.agreement(profile, profile.other_sources()), None


def _bands(profile: Profile) -> Part:
    passage = text.bands(profile, profile.spread)
    shares = passage.table.set_index("band")["share"]
    title = "People between the WHO guideline and interim targets"
    return passage, Bars(title, shares, colours.HEAT[: len(shares)])


def _health(profile: Profile) -> Part:
    return text.health(profile, profile.spread), None


def _trend(profile: Profile) -> Part:
    lent = profile.trend()
    passage, years = text.trend(profile, lent), lent.lines
    if years is None:
        return passage, None
    title, unit = "Annual mean", UNIT
    if lent.dataset != profile.source.dataset:
        base, years = lent.against_year(profile.source.year)
        title, unit = f"Annual mean against that of {base}", f"% of {base}"
    lines = Lines.of_countries(title, years, profile.names, unit)
    own = {name: marks for name, marks in lines.milestones.items() if name == profile.row["name"]}
    lines = replace(lines, milestones=own, from_zero=unit == UNIT)
    return passage.adding(MILESTONES) if lines.milestones else passage, lines


def _season(profile: Profile) -> Part:
    lent = profile.season()
    assert lent.lines is not None
    months = (100 * lent.lines).set_axis(MONTHS).rename(columns=profile.names)
    return text.season(profile, lent), Lines("Mean by month", months, "% of the annual mean")


def _bad_days(profile: Profile) -> Part:
    return text.bad_days(profile, profile.bad_days()), None


def _estimated_days(profile: Profile) -> Part:
    return text.estimated_days(profile, profile.estimated_days()), None


def _provinces(profile: Profile) -> Part:
    passage = text.provinces(profile, *profile.provinces(), MOST_PROVINCES)
    worst = passage.table.head(MOST_PROVINCES).set_index("province")["of_national"]
    return passage, Bars("The most exposed provinces", worst)


_PARTS: dict[str, Callable[[Profile], Part]] = {
    "Level and rank": _level,
    "People by WHO band": _bands,
    "How far sources agree": _agreement,
    "Health, and meeting the standard": _health,
    "Trend": _trend,
    "Season": _season,
    "Bad days": _bad_days,
    "Estimated bad days": _estimated_days,
    "Provinces": _provinces,
}
