"""What can be said of a ranking: its findings, its table as it is shown, and its method."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
import xarray as xr

from pmviz.data import catalogue, grids
from pmviz.data.catalogue import EARTH, Dataset
from pmviz.data.defaults import SourceYear
from pmviz.exposure.indices import LEAST_HOURS
from pmviz.exposure.inequality import RATIO
from pmviz.exposure.near_sites import REACH_KM
from pmviz.exposure.rankings import WELL_COVERED, Ranking
from pmviz.studies.exposure import agreement, cells
from pmviz.studies.exposure.agreement import Comparison
from pmviz.text import words
from pmviz.text.provenance import PEOPLE, Provenance
from pmviz.vocabulary import metrics
from pmviz.vocabulary.places import COUNTRY, SITE, WHOLE, Basis, site_noun
from pmviz.vocabulary.standards import STANDARDS, above_column
from pmviz.vocabulary.variables import UNIT
from pmviz.vocabulary.zones import ZONES, latitude_band

RANGES = (
    "The range of world ranks comes from ranking the same countries, for the same year, by "
    f"{words.listed([catalogue.dataset(name).title for name in agreement.COMPARED])}, where they "
    "have that year. A country that one of them lacks keeps its own value there. Sources disagree "
    f"sharply when the highest is over {agreement.SHARP_RATIO} times the lowest and "
    f"{agreement.SHARP_GAP} {UNIT} above it."
)


def leader(ranking: Ranking) -> str:
    """Who comes first, with how much."""
    table, kind, when = ranking.table, ranking.level, words.when(ranking.source.period)
    first, ranked, tied = table.iloc[0], table["rank"].count(), (table["rank"] == 1).sum()
    among = f" ({'; '.join(ranking.filters)})" if ranking.filters else ""
    if not ranked:
        return f"None of these {kind.many}{among} has enough data to be ranked {when}."
    value = words.phrase(first[ranking.by.name], ranking.by)
    if ranked > 1 and tied == ranked and first[ranking.by.name] == 0:
        claim = f"all {ranked} ranked {kind.many}{among} had {value}"
    elif kind is WHOLE:
        claim = f"the figure for “{first['name']}” was {value}"
    elif ranked == 1:
        among = "" if kind.grouped_by else among  # a group's name says what was selected
        claim = f"{first['name']} was the only {kind.one} ranked{among}, with {value}"
    else:
        lead = f"{first['name']} was" if tied == 1 else f"{tied} places tied as"
        claim = f"{lead} the most exposed of {ranked} {kind.many}{among}, with {value}"
    return f"{words.capitalised(when)}, {claim}{_for_whom(ranking, first, tied == 1)}."


def _for_whom(ranking: Ranking, row: pd.Series, alone: bool) -> str:
    covered = words.percent(row["coverage"])
    if ranking.level is SITE or (ranking.level is WHOLE and ranking.basis is Basis.NEAR_SITES):
        return ""
    if ranking.basis is Basis.NEAR_SITES:
        # A group's coverage counts only its countries that have a site within reach.
        own_share = alone and not ranking.level.grouped_by
        return f" for {ranking.whom}" + (f" ({covered} of its people)" if own_share else "")
    partly = alone and row["coverage"] < WELL_COVERED
    return f" for the {covered} of its people who have data" if partly else ""


def finding(ranking: Ranking) -> str:
    """The leader, and then all the selected places together."""
    count, sentence = len(ranking.members), leader(ranking)
    alone = count == 1 or ranking.level is WHOLE
    if alone or ranking.basis is Basis.NEAR_SITES or not ranking.together["coverage"] > 0:
        return sentence
    total = ranking.together
    who = f"{'The' if count == 2 else 'All'} {count} {ranking.places.many} together"
    if not ranking.level.grouped_by and (unranked := ranking.table["rank"].isna().sum()):
        who += f", {unranked} of them unranked,"
    if total["coverage"] < WELL_COVERED:
        who = f"Together, the {words.percent(total['coverage'])} of people who have data"
    if ranking.by.needs == "days":
        return f"{sentence} {who} averaged {words.phrase(total[ranking.by.name], ranking.by)}."
    return f"{sentence} {who} averaged {words.concentration(total['pm25_mean'])}{_above(ranking)}."


def _above(ranking: Ranking) -> str:
    if not ranking.standard:
        return ""
    share = words.percent(ranking.together[above_column(ranking.standard.annual)])
    return f", and {share} of the people lived above {ranking.standard.phrase}"


def scope(ranking: Ranking) -> str:
    """The selection as a place, such as "the Tropical zone of Southern Asia"."""
    chosen = ranking.selection
    if chosen.income or chosen.least_population:
        return (
            f"the selected {ranking.extent or ranking.places.many} ({'; '.join(ranking.filters)})"
        )
    countries = [ranking.country_names[code] for code in chosen.countries]
    area = words.listed(countries or chosen.regions)
    if ranking.extent:
        return f"the {ranking.extent}" + (f" within {area}" if area else "")
    area = area or "the world"
    if not chosen.zones:
        return area
    return f"the {words.listed(chosen.zones)} zone{'s' * (len(chosen.zones) > 1)} of {area}"


def level(ranking: Ranking) -> str:
    """What the people of the whole selection breathed."""
    if ranking.places is SITE:
        return leader(ranking)
    total, place, when = ranking.together, scope(ranking), words.when(ranking.source.period)
    if not total["coverage"] > 0:
        return f"{ranking.dataset.title} has no value for {place} {when}."
    mean = words.concentration(total["pm25_mean"])
    if not _is_breathed(ranking.dataset):
        return f"{_where(ranking)}, {ranking.dataset.title} gives a mean of {mean} {when}."
    return f"{_where(ranking)}, {ranking.whom} breathed {mean} on average {when}{_above(ranking)}."


def _is_breathed(dataset: Dataset) -> bool:
    return dataset.total_mass and dataset.over_people


def _where(ranking: Ranking) -> str:
    """How a sentence about the whole selection opens, so that it claims no more than is covered."""
    place, coverage = scope(ranking), ranking.together["coverage"]
    if ranking.basis is Basis.NEAR_SITES:
        return f"In {place if ranking.filters else ranking.dataset.title}"
    if coverage < WELL_COVERED:
        covered = words.percent(coverage)
        return f"Where these data reach, which is {covered} of the population of {place}"
    return f"In {place}" if ranking.filters or ranking.extent else "Worldwide"


def headline(ranking: Ranking) -> str:
    """For a ranking of all countries."""
    total, dataset = ranking.together, ranking.dataset
    whole = ranking.basis is Basis.WHOLE_POPULATION and total["coverage"] >= WELL_COVERED
    if not (whole and dataset.has_years and _is_breathed(dataset)):
        return level(ranking)
    mean, guideline = total["pm25_mean"], STANDARDS["who"].annual
    return (
        f"{words.capitalised(words.when(ranking.source.period))} the average person breathed "
        f"{words.concentration(mean)} of fine particles, "
        f"{words.times(mean / guideline)} the WHO guideline."
    )


def key_figures(ranking: Ranking, limits: Mapping[float, str]) -> dict[str, str]:
    """By label: the share of people above each named limit, and the ends of the ranking."""
    total, ranked = ranking.together, ranking.table.dropna(subset="rank")
    figures = {
        f"{label} {limit:g} {UNIT}": words.percent(total[above_column(limit)])
        for limit, label in limits.items()
    }
    ends = {"Most exposed": 0} if limits else {"Most exposed": 0, "Least exposed": -1}
    whom = f", {ranking.whom}" if ranking.basis is Basis.NEAR_SITES else ""
    for label, position in list(ends.items())[: len(ranked)]:
        row = ranked.iloc[position]
        figures[f"{label}: {row['name']}{whom}"] = words.concentration(row["pm25_mean"])
    return figures


def country_figures(ranking: Ranking) -> dict[str, str]:
    """By label, for a ranking that selects one country."""
    row = ranking.table.iloc[0]
    rank = f"{row['world_rank']} of {ranking.ranked_in_all}"
    figures = {
        "Population-weighted mean": words.concentration(row["pm25_mean"]),
        "Rank, most exposed first": "Not ranked" if pd.isna(row["world_rank"]) else rank,
    }
    if standard := ranking.standard:
        above = words.percent(row[above_column(standard.annual)])
        figures[f"People above {standard.annual:g} {UNIT}"] = above
    figures["Population"] = words.people(row["population"])
    if ranking.dataset.kind == "grid":
        figures["People with data"] = words.percent(row["coverage"])
    return figures


def cell(grid: xr.Dataset, lat: float, lon: float) -> str:
    """What a `Cells` grid holds at a place, in Markdown."""
    found = grids.cell_at(grid, lat, lon)
    if found is None or found["pm25"].isnull():
        return f"There is no value at {words.place(lat, lon)}: it is at sea or beyond the grid."
    climate = [ZONES["latitude"][int(latitude_band(lat))] + " band"]
    climate += [ZONES["koppen"][int(found["koppen"])]] if found["koppen"] >= 0 else []
    return (
        f"**{words.concentration(float(found['pm25']))}** in the cell at "
        f"{words.place(float(found['lat']), float(found['lon']))} · "
        f"{words.people(float(found['people']))} people · {' · '.join(climate)}"
    )


def totals(groups: pd.DataFrame, ranking: Ranking) -> str:
    """From the table of a selection's groups: the whole, and its most and least exposed parts."""
    sentences = [level(ranking)]
    for kind, rows in groups.dropna(subset="rank").groupby("kind", sort=False):
        if len(rows) > 1:
            most, least = (
                f"{row['code']} ({words.phrase(row[ranking.by.name], ranking.by)})"
                for row in (rows.iloc[0], rows.iloc[-1])
            )
            sentences.append(f"By {kind}, exposure runs from {most} down to {least}.")
    return " ".join(sentences)


def inequality(spread: pd.DataFrame, ranking: Ranking) -> str:
    """From each income group's percentiles: the group in which exposure is least equal."""
    row = spread.loc[spread["gini"].idxmax()]
    group = row["income_group"].lower()
    lead = f"exposure is least equal in the {group} group" if len(spread) > 1 else "exposure varies"
    if round(row["p10"]) == round(row["p90"]):
        return f"{_where(ranking)}, nearly everyone breathed about {row['median']:.0f} {UNIT}."
    return (
        f"{_where(ranking)}, {lead}: {words.when(ranking.source.period)} its cleanest tenth "
        f"breathed under {row['p10']:.0f} {UNIT}, and its worst tenth over {row['p90']:.0f}."
    )


def comparison(pair: Comparison) -> str:
    first, second, widest = pair.ranking.dataset.title, pair.second.title, pair.widest
    values = f"{widest['second']:.1f} against {words.concentration(widest['first'])}"
    count, ratio = len(pair.table), pair.median_ratio - 1
    if count == 1:
        return f"For {widest['name']} in {pair.year}, {second} gives {values} from {first}."
    if abs(widest["difference"]) < 0.05:
        return f"For {pair.year}, {second} and {first} agree on all {count} countries."
    gap = f"{abs(ratio):.0%} {'higher' if ratio > 0 else 'lower'} than"
    return (
        f"For {pair.year}, {second} puts the median of {count} countries "
        f"{gap if abs(ratio) >= 0.005 else 'level with'} {first}. They differ most on "
        f"{widest['name']}: {values}."
    )


def comparison_caveats(pair: Comparison) -> str:
    notes, asked = [], pair.ranking.source.year
    if pair.year != asked:
        notes.append(
            f"The countries are those listed for {asked}; {pair.year} is the nearest year that "
            "both sources have."
        )
    if pair.left_out:
        notes.append(
            f"Left out, since a source covers under {WELL_COVERED:.0%} of their people: "
            f"{words.listed(pair.left_out, most=5)}."
        )
    return " ".join(notes)


def comparison_table(pair: Comparison) -> pd.DataFrame:
    """Under names that `vocabulary.columns` prints as a concentration or a rank from a source."""
    titles = {"first": pair.ranking.dataset.title, "second": pair.second.title}
    names = {side: f"pm25_mean: {title}" for side, title in titles.items()}
    names |= {f"{side}_rank": f"rank: {title}" for side, title in titles.items()}
    return pair.table.drop(columns="code").rename(columns=names)


def displayed(ranking: Ranking) -> pd.DataFrame:
    """The rows and columns of a ranking that a page, a brief and their downloads all hold."""
    rows = ranking.listed
    daily = metrics.OF_DAYS if ranking.threshold is not None else ()
    above = [above_column(ranking.standard.annual)] if ranking.standard else []
    labels = ["countries"] if ranking.level.grouped_by else ["income_group", "region"]
    if ranking.places is not COUNTRY:
        labels = [] if ranking.level.grouped_by else ["country_name", "income_group"]
    has_coverage = ranking.dataset.kind != "series" and ranking.level is not SITE
    people = ["population"] + ["coverage"] * has_coverage
    wanted = ["rank", "name", ranking.by.name, "pm25_mean", *daily, *above, *labels, *people]
    table = rows[list(dict.fromkeys(wanted))]
    if not has_ranges(ranking):
        return table
    if ranking.filters:
        table = table.assign(world_rank=rows["world_rank"])
    spans = zip(rows["rank_low"], rows["rank_high"], rows["sources_disagree"], strict=True)
    return table.assign(rank_range=pd.array([_span(*span) for span in spans], "str"))


def has_ranges(ranking: Ranking) -> bool:
    return ranking.level is COUNTRY and ranking.ranges is not None and len(ranking.ranges) > 0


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
        notes.append(
            f"Each row describes {ranking.whom}, not a whole country, and rows are ranked only "
            "among themselves."
        )
        if ranking.level.grouped_by:
            notes.append("A group's population is that of its countries with a site in reach.")
    if rows["rank"].isna().any():
        lack = f"no {site_noun(ranking.dataset.nature)} of its own"
        if ranking.basis is Basis.WHOLE_POPULATION:
            lack = "data for under half its people"
        notes.append(f"A place with {lack} is listed last, without a rank.")
    return " ".join(notes)


def notice(source: SourceYear) -> str:
    """Why a result is not from the source that was asked for; empty if it is."""
    asked = source.instead_of
    if not asked:
        return ""
    lack = "no grid" if asked.kind != "grid" and source.dataset.kind == "grid" else None
    return (
        f"{asked.title} has {lack or f'no {source.year}'}, so this is from {source.dataset.title}."
    )


def averaging(dataset: Dataset) -> str:
    """How a dataset's values become a place's."""
    if dataset.kind == "series":
        return (
            f"The country values of {dataset.title} are the provider's own; it states no "
            "coverage, so that is taken as complete. Groups weigh countries by population."
        )
    if dataset.kind == "grid":
        return (
            f"In {dataset.title}, a place's value is the mean of its grid cells, weighted by the "
            "people in each. A cell's people are shared among the land in it. Coverage is the "
            "share of people in cells with data, and other shares are of those people."
        )
    site = site_noun(dataset.nature)
    step = {"monthly": "month", "annual": "year"}.get(dataset.cadence, "day")
    hours = f" A day needs {LEAST_HOURS} hours." if dataset.cadence == "hourly" else ""
    return (
        f"Figures from {dataset.title} describe people near {site}s, not whole countries. Each "
        f"{step}, a populated 0.1° cell within {REACH_KM} km of a {site} with a value takes the "
        "mean of such sites, weighted by inverse squared distance. Coverage is the share of a "
        f"country's people in those cells.{hours}"
    )


def daily_method(threshold: float) -> str:
    daily = [metrics.named(name, threshold).definition for name in metrics.OF_DAYS]
    return (
        f"Each cell or site has {words.listed(daily)}. A larger place takes the mean of its cells' "
        "figures, weighted by people. A year needs data on 75% of its days; missing days are not "
        "counted as bad."
    )


def _method(ranking: Ranking) -> str:
    method = [averaging(ranking.dataset)]
    if ranking.places is SITE:
        method.append(
            "A site's row uses its own values, and its population is the people within reach."
        )
    if ranking.threshold is not None:
        method.append(daily_method(ranking.threshold))
    if ranking.selection.zones:
        method.append("A country's figures and population are those of its part in the zones.")
    method.append("Rank 1 is the most exposed.")
    if ranking.filters:
        method.append("Ranks count only within the selection, and world ranks count all.")
    if ranking.people:
        method.append(f"People, and so the population totals, come from the grid {ranking.people}.")
    elif ranking.regions:
        method.append("People, and so the population totals, come from GPW's grid of 2020.")
    elif ranking.dataset.world == EARTH:
        method.append("Countries' population totals are the World Bank's where it has them.")
    if ranking.dataset.world == EARTH:
        method.append("Income groups are the World Bank's, and regions follow UN M49.")
    return " ".join([*method, RANGES] if has_ranges(ranking) else method)


def provenance(ranking: Ranking) -> Provenance:
    """With every setting of the ranking."""
    kind, threshold = ranking.level, ranking.threshold
    settings = {
        "Places": kind.many + (f" from {ranking.regions}" if ranking.regions else ""),
        "Selection": "; ".join(ranking.filters) or "all",
        "Ranked by": ranking.by.definition,
        "Listed": f"the first {ranking.top}" if ranking.top else "",
        "Daily threshold": "" if threshold is None else f"{threshold:g} {UNIT}",
        "Standard": ranking.standard.phrase if ranking.standard else "",
        "Income groups as of": ranking.income_year if ranking.dataset.world == EARTH else "",
    }
    return Provenance(
        ranking.dataset,
        ranking.source.period,
        _method(ranking),
        PEOPLE,
        settings=settings,
        countries=ranking.countries,
        threshold=threshold,
        notice=notice(ranking.source),
    )


def of_inequality(ranking: Ranking) -> Provenance:
    own = provenance(ranking)
    method = (
        f"{averaging(ranking.dataset)} Percentiles and the Gini coefficient are over people, in "
        f"bins {RATIO - 1:.0%} wide. Variation within a cell is unseen, so they understate "
        "inequality."
    )
    settings = {name: own.settings[name] for name in ("Selection", "Income groups as of")}
    return replace(own, method=method, settings=settings)


def of_comparison(pair: Comparison) -> Provenance:
    method = (
        "Both sources are for the same year, the nearest to the chosen one that both cover. Ranks "
        f"count only the listed countries where both cover {WELL_COVERED:.0%} of the people. The "
        "difference is the second source less the first."
    )
    own = provenance(pair.ranking)
    return Provenance(
        own.dataset,
        str(pair.year),
        method,
        PEOPLE,
        settings=own.settings,
        others=(pair.second,),
        countries=pair.table["code"].to_list(),
        notice=own.notice,
    )


def of_cells(ranking: Ranking, method: str = "") -> Provenance:
    """For a ranking's grid, or for a list of its cells."""
    own = provenance(ranking)
    mean = "Each cell holds its mean over the period, which needs 75% of the period's days."
    daily = f"Each cell holds {ranking.by.definition}; missing days are not counted as bad."
    said = [method or (daily if ranking.by.needs == "days" else mean)]
    if ranking.basis is Basis.NEAR_SITES:
        said.append(averaging(ranking.dataset))
    settings = {name: own.settings[name] for name in ("Selection", "Daily threshold")}
    return Provenance(
        own.dataset,
        own.period,
        " ".join(said),
        ("people", "outlines"),
        settings=settings,
        countries=own.countries,
        threshold=own.threshold,
    )


def of_worst_places(ranking: Ranking) -> Provenance:
    return of_cells(
        ranking,
        f"The most polluted grid cells with at least {cells.LEAST_DENSITY} people per km², each at "
        f"least {cells.APART_KM} km from a worse one.",
    )
