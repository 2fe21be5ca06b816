"""A country's profile in words. Each passage comes with the table that it was built from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.data.defaults import SourceYear
from pmviz.exposure.rankings import WELL_COVERED, Ranking
from pmviz.studies.exposure.profile import Lent, Profile, Spread
from pmviz.text import methods, trends, words
from pmviz.text.provenance import PEOPLE, Provenance
from pmviz.vocabulary.groups import UNCLASSIFIED
from pmviz.vocabulary.metrics import DEFAULT_THRESHOLD
from pmviz.vocabulary.months import MONTH_NAMES
from pmviz.vocabulary.standards import WHO_LIMITS
from pmviz.vocabulary.variables import UNIT

NEEDS_A_PACK = "Its data are not on this machine, and could not be downloaded."


@dataclass(frozen=True, eq=False)
class Passage:
    text: str
    provenance: Provenance
    table: pd.DataFrame

    def adding(self, method: str) -> "Passage":
        return replace(self, provenance=self.provenance.adding(method))


def _provenance(
    profile: Profile, dataset: Dataset, period: str, method: str, units: str = Provenance.units
) -> Provenance:
    settings = {
        "Country": profile.row["name"],
        "Peers": "; ".join(list(profile.names.values())[1:]),
        "Standard": profile.standard.phrase,
    }
    return Provenance(dataset, period, method, PEOPLE, units, settings, countries=[profile.code])


def _when(profile: Profile) -> str:
    return words.capitalised(words.when(profile.source.period))


def _well_covered(profile: Profile) -> bool:
    return bool(profile.row["coverage"] >= WELL_COVERED)


def level(profile: Profile) -> Passage:
    row, ranking, source = profile.row, profile.ranking, profile.source
    mean, covered = row["pm25_mean"], words.percent(row["coverage"])
    who = f"people in {row['name']}"
    if not _well_covered(profile):
        who = f"the {covered} of {who} who have data"
    text = (
        f"{_when(profile)}, {who} breathed {words.concentration(mean)} on average, "
        f"{words.times(mean / profile.standard.annual)} {profile.standard.phrase}. "
    )
    if pd.isna(row["rank"]):
        text += "With under half its people covered, it is not ranked."
    else:
        count = ranking.table["rank"].count()
        ranked = words.counted(count, ranking.level.one, ranking.level.many)
        text += f"It ranks {row['rank']} of the {ranked} in this source, most exposed first"
        if row["income_group"] != UNCLASSIFIED:
            place, among = profile.rank_in_income_group
            text += f", and {place} of {among} in its income group ({row['income_group'].lower()})"
        text += "."
    method = (
        f"{methods.averaging(source.dataset)} Population totals, and income groups as of "
        f"{ranking.income_year}, are the World Bank's where it has them."
    )
    provenance = _provenance(profile, source.dataset, source.period, method)
    table = profile.beside_peers[["name", "pm25_mean", "rank", "income_group"]]
    return Passage(text, replace(provenance, notice=methods.notice(source)), table)


def agreement(profile: Profile, sources: pd.DataFrame) -> Passage:
    row, datasets = profile.row, [catalogue.dataset(name) for name in sources["dataset"]]
    low, high = row["rank_low"], row["rank_high"]
    span = f"at {low}" if low == high else f"between {low} and {high}"
    count = profile.ranking.ranked_in_all
    text = (
        f"For {profile.source.period}, {len(sources)} comparable sources put its rank among the "
        f"same {count} countries and economies {span}."
    )
    if row["sources_disagree"]:
        text += " Their levels disagree sharply, so quote one with care."
    if sources["pm25_mean"].isna().any():
        text += " A level is blank where its source's data are not on this machine."
    table = sources.drop(columns="dataset").rename(columns={"rank": f"rank among the {count}"})
    table.insert(0, "source", [dataset.title for dataset in datasets])
    provenance = _provenance(profile, datasets[0], profile.source.period, methods.RANGES)
    return Passage(text, replace(provenance, others=tuple(datasets[1:])), table)


def _of_spread(profile: Profile, spread: Spread, method: str) -> tuple[str, Provenance]:
    """The clause that names a borrowed pattern, and the provenance with it."""
    source, pattern = profile.source, spread.pattern
    provenance = _provenance(profile, source.dataset, source.period, method)
    if pattern.dataset == source.dataset:
        return "", provenance
    scaled = (
        f"The pattern within the country is that of {pattern.dataset.title} in {pattern.period}, "
        "scaled to this source's national mean."
    )
    return f" {scaled}", replace(provenance.adding(scaled), others=(pattern.dataset,))


def bands(profile: Profile, spread: Spread) -> Passage:
    above, edges = spread.above, list(WHO_LIMITS)
    labels = [f"up to {edges[0]}", *map("{} to {}".format, edges, edges[1:]), f"over {edges[-1]}"]
    shares = np.abs(np.diff([1, *above[edges], 0]))
    table = pd.DataFrame({"band": [f"{label} {UNIT}" for label in labels], "share": shares})
    largest = table.loc[table["share"].idxmax()]
    borrowed, provenance = _of_spread(profile, spread, "A band includes its upper limit.")
    people = "people" if _well_covered(profile) else "people who have data"
    text = (
        f"{_when(profile)}, {words.percent(above[profile.standard.annual])} of its {people} lived "
        f"above {profile.standard.phrase}. The largest share, {words.percent(largest['share'])}, "
        f"breathed {largest['band']}.{borrowed}"
    )
    return Passage(text, provenance, table.assign(band=table["band"].map(words.capitalised)))


def health(profile: Profile, spread: Spread) -> Passage:
    now, met = spread.health.iloc[0], spread.health.iloc[1]
    cut, standard = 1 - met["pm25_mean"] / now["pm25_mean"], profile.standard
    whose = "" if _well_covered(profile) else " among the people who have data"
    text = (
        f"At the level of {profile.source.period}, PM2.5 accounts for {now['attributable']:.1%} of "
        f"adult deaths from non-communicable disease and lower respiratory infection{whose}"
    )
    low, high = (f"{now[f'attributable_{end}']:.1%}" for end in ("low", "high"))
    text += f" (95% interval {low} to {high}). " if low != high else ". "
    if not spread.above[standard.annual] > 0:
        where = "people live" if _well_covered(profile) else "there are data"
        text += f"It already meets {standard.phrase} wherever {where}."
    else:
        fraction = f"{met['attributable']:.1%}"
        same = fraction == f"{now['attributable']:.1%}"
        text += (
            f"Meeting {standard.phrase} everywhere would cut mean exposure by "
            f"{words.percent(cut)}, and {'leave' if same else 'take'} that fraction "
            f"{'at' if same else 'to'} {fraction}."
        )
    method = (
        "The attributable fraction follows GEMM (Burnett et al. 2018): one minus the inverse of "
        "the hazard ratio averaged over people. Its interval reflects only the error of the "
        "model's slope. Meeting a standard lowers every place above it to the limit."
    )
    borrowed, provenance = _of_spread(profile, spread, method)
    table = spread.health.drop(columns="pm25_mean").reset_index(drop=True)
    table.insert(0, "case", ["As it was", "Standard met"])
    return Passage(text + borrowed, provenance, table.assign(mean_cut=[np.nan, cut]))


def trend(profile: Profile, lent: Lent) -> Passage:
    dataset, slopes = lent.dataset, lent.table.drop_duplicates("period")
    borrowed = dataset != profile.source.dataset
    text, method = trends.history(slopes, relative=borrowed), trends.slope_method(dataset)
    table = trends.slopes_table(slopes).drop(columns=["name", "p"])
    if borrowed:
        text = f"According to {dataset.title}, {text}"
        method += " A borrowed trend is given as a percentage of its period's mean."
        rates = slopes.filter(like="relative_")
        table = table[["period", "verdict"]].join(rates).assign(peak_year=table["peak_year"])
    if lent.lines is None:
        text += " Its yearly values are not on this machine, so there is no chart."
    units = "Change in PM2.5" if borrowed else Provenance.units
    provenance = _provenance(profile, dataset, dataset.period, method, units)
    return Passage(words.capitalised(text), provenance, table)


def _whose(dataset: Dataset, row: pd.Series) -> str:
    text = f"According to {dataset.title}"
    if dataset.kind != "sites" and row["coverage"] >= WELL_COVERED:
        return text
    whom = trends.whom(dataset) if dataset.kind == "sites" else "people who have data"
    return f"{text}, for {whom} ({words.percent(row['coverage'])} of the population)"


def season(profile: Profile, lent: Lent) -> Passage:
    dataset, ratios = lent.dataset, lent.table.set_index("month")["of_annual_mean"]
    worst, best = (MONTH_NAMES[month - 1] for month in (ratios.idxmax(), ratios.idxmin()))
    said = (
        f"{worst} is the worst month, at {ratios.max():.0%} of the annual mean, and {best} the "
        f"best, at {ratios.min():.0%}"
    )
    if round(ratios.max(), 2) == round(ratios.min(), 2):
        said = "every month is like the others"
    table = pd.DataFrame({"month": [worst, best], "of_annual_mean": [ratios.max(), ratios.min()]})
    method, units = trends.season_method(dataset), "PM2.5 against its annual mean"
    provenance = _provenance(profile, dataset, dataset.period, method, units)
    return Passage(f"{_whose(dataset, lent.table.iloc[0])}, {said}.", provenance, table)


def bad_days(profile: Profile, lent: Lent) -> Passage:
    dataset, row = lent.dataset, lent.table.iloc[0]
    period = dataset.periods[int(row["year"])].label
    share = words.percent(row["share_of_days"]) if row["share_of_days"] else "none"
    text = (
        f"{_whose(dataset, row)}, {share} of the days {words.when(period)} were above "
        f"{DEFAULT_THRESHOLD:g} {UNIT}. The highest day was {row['highest_to_mean']:.1f} times the "
        "mean."
    ) + (" This is not a national figure." if dataset.kind == "sites" else "")
    table = lent.table.sort_values("year")
    periods = [dataset.periods[year].label for year in table.pop("year")]
    table = table.assign(period=periods)[["period", "share_of_days", "highest_to_mean", "coverage"]]
    method = f"{methods.averaging(dataset)} Each month's share of bad days weighs by its length."
    span = "–".join(dict.fromkeys([periods[0], periods[-1]]))
    provenance = _provenance(profile, dataset, span, method, "Daily PM2.5, in ratios")
    return Passage(text, provenance, table)


def estimated_days(profile: Profile, alone: Ranking) -> Passage:
    row = alone.table.iloc[0]
    whom = "its people" if _well_covered(profile) else "its people who have data"
    text = f"{_when(profile)}, {whom} had {words.phrase(row['days_over'], alone.by)}, on average."
    method = methods.estimate_method(alone.dataset)
    own = _provenance(profile, alone.dataset, alone.source.period, method, "Days a year")
    provenance = replace(
        own,
        metrics=alone.metrics,
        notice=methods.estimate_error(alone),
        lenders=methods.estimate_lenders(),
    )
    return Passage(text, provenance, alone.table[["days_over", "error_days"]])


def provinces(profile: Profile, source: SourceYear, table: pd.DataFrame, listed: int) -> Passage:
    """The table keeps the first `listed`, and the last."""
    most, least = table.iloc[0], table.iloc[-1]
    text = (
        f"According to {source.dataset.title}, in {source.period} its {len(table)} provinces ran "
        f"from {least['of_national']:.0%} of the national mean, in {least['name']}, to "
        f"{most['of_national']:.0%}, in {most['name']}."
    )
    method = "Provinces are the provider's, each against the provider's own national value."
    units = "PM2.5 against the national mean"
    provenance = _provenance(profile, source.dataset, source.period, method, units)
    numbered = [f"{place}. {name}" for place, name in enumerate(table["name"], 1)]
    table = pd.DataFrame({"province": numbered, "of_national": table["of_national"].to_numpy()})
    return Passage(
        text, provenance, table[(table.index < listed) | (table.index == len(table) - 1)]
    )
