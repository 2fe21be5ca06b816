"""A ranking's table as it is shown, and what its reader must know."""

import pandas as pd

from pmviz.data.catalogue import EARTH
from pmviz.exposure.rankings import Ranking
from pmviz.studies.exposure.agreement import Comparison
from pmviz.vocabulary import metrics
from pmviz.vocabulary.places import COUNTRY, SITE, Basis
from pmviz.vocabulary.standards import above_column


def comparison_table(pair: Comparison) -> pd.DataFrame:
    """Under names that `vocabulary.columns` prints as a concentration or a rank from a source."""
    titles = {"first": pair.ranking.dataset.title, "second": pair.second.title}
    names = {side: f"pm25_mean: {title}" for side, title in titles.items()}
    names |= {f"{side}_rank": f"rank: {title}" for side, title in titles.items()}
    return pair.table.drop(columns="code").rename(columns=names)


def displayed(ranking: Ranking) -> pd.DataFrame:
    """The rows and columns of a ranking that a page, a brief and their downloads all hold."""
    rows = ranking.listed
    daily = [name for name in metrics.OF_DAYS if name in rows]
    if "days_over_observed" in rows and (rows["days_over"] > rows["days_over_observed"]).any():
        daily.insert(daily.index("days_over") + 1, "days_over_observed")
    above = [above_column(ranking.standard.annual)] if ranking.standard else []
    labels = ["countries"] if ranking.level.grouped_by else ["income_group", "region"]
    if ranking.places is not COUNTRY:
        labels = [] if ranking.level.grouped_by else ["country_name", "income_group"]
    has_coverage = ranking.dataset.kind != "series" and ranking.level is not SITE
    people = ["population"] + ["coverage"] * has_coverage
    wanted = ["rank", "name", ranking.by.name, "pm25_mean", *daily, *above, *labels, *people]
    if ranking.by.name == "days_over" and "days_over_observed" in daily:
        wanted.insert(3, "days_over_observed")
    if ranking.level is SITE:
        wanted.insert(2, "country_name")
        wanted[4:4] = ["not_ranked_because"] if rows["rank"].isna().any() else []
    if ranking.estimate:
        wanted.insert(3, "error_days")
    table = rows[list(dict.fromkeys(wanted))]
    if not ranking.has_ranges:
        return table
    if ranking.filters:
        table = table.assign(world_rank=rows["world_rank"])
    spans = zip(rows["rank_low"], rows["rank_high"], rows["sources_disagree"], strict=True)
    return table.assign(rank_range=pd.array([_span(*span) for span in spans], "str"))


def _span(low: int, high: int, sharp: bool) -> str | None:
    if pd.isna(low):
        return None
    return (f"{low}" if low == high else f"{low}–{high}") + (", far apart" if sharp else "")


def table_note(ranking: Ranking) -> str:
    """What a reader of the table must know, and nothing that does not apply to it."""
    notes, rows = [], ranking.listed
    if len(rows) < len(ranking.table):
        notes.append(f"The table is cut to {len(rows)} of its {len(ranking.table)} rows.")
    if ranking.dataset.world == EARTH:
        notes.append(f"Income groups are those of {ranking.income_year}.")
    if ranking.basis is Basis.NEAR_SITES:
        notes.append(f"Each row describes {ranking.whom} only.")
    if rows["rank"].isna().any():
        lack = "too few days" if ranking.level is SITE else "data for under half its people"
        if ranking.basis is Basis.NEAR_SITES and ranking.level.grouped_by:
            lack = "no data"
        notes.append(f"A place with {lack} is listed last, without a rank.")
    return " ".join(notes)
