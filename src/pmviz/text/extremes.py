"""What can be said of one place's days, and of ranks between years."""

import pandas as pd

from pmviz.exposure.rankings import Ranking
from pmviz.studies.exposure.episodes import UNUSUAL, PlaceYear
from pmviz.text import methods, words
from pmviz.text.provenance import Provenance
from pmviz.vocabulary.variables import UNIT


def bad_day(place: PlaceYear) -> str:
    """What makes a day a bad one here."""
    own = f", its own {words.ordinal(round(100 * UNUSUAL))} percentile" if place.unusual else ""
    return f"above {place.limit:g} {UNIT}{own}"


def episodes(place: PlaceYear) -> str:
    runs, days = place.episodes, place.days.dropna()
    start = f"{words.capitalised(words.when(place.source.period))}, {place.name} had"
    highest = f"The highest was {words.concentration(days.max())}, on {days.idxmax():%Y-%m-%d}."
    bad = words.counted(runs["days"].sum(), "day") if len(runs) else "no day"
    in_runs = f" in {words.counted(len(runs), 'episode')}," if len(runs) else ""
    return f"{start} {bad} {bad_day(place)},{in_runs} out of {len(days)} with data. {highest}"


def of_episodes(place: PlaceYear) -> Provenance:
    method = (
        "An episode is an unbroken run of bad days, and a missing day ends it. One that runs into "
        "another year is cut there, so the days add up to the year's count."
    )
    settings = {"Place": place.name, "A bad day is": bad_day(place)}
    return Provenance(place.source.dataset, place.source.period, method, settings=settings)


def leaders_by_year(years: pd.DataFrame, ranking: Ranking) -> str:
    """From a ranking's tables for every year: who led, and how often."""
    # A year in which every place scored zero has no leader.
    led = years[(years["rank"] == 1) & (years[ranking.by.name] > 0)]
    firsts = led["code"].map(years.groupby("code")["name"].last()).value_counts()
    if years["rank"].isna().all():
        return f"None of these {ranking.level.many} has enough data to be ranked in any year."
    if firsts.empty:
        return (
            f"In every year, all of these {ranking.level.many} had {words.phrase(0, ranking.by)}."
        )
    count, most = years.dropna(subset="rank")["year"].nunique(), firsts.max()
    who = words.listed(firsts.index[firsts == most].to_list(), most=3)
    often = f"in {most} of {count} years" if most < count else "in every year"
    among = f" ({'; '.join(ranking.filters)})" if ranking.filters else ""
    return (
        f"By {ranking.by.definition}, {who} ranked first among these {ranking.level.many}{among} "
        f"{often if count > 1 else 'in the only year with data'}."
    )


def of_years(ranking: Ranking) -> Provenance:
    method = (
        "Each year is ranked by itself, so a rank also moves when another place gains or loses "
        "its data, or changes its income group."
    )
    return methods.provenance(ranking).over(ranking.dataset.period).adding(method)
