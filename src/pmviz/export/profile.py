"""A country's profile in sections. The Profile page and the country brief show the same ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmviz.data import catalogue
from pmviz.data.periods import MONTH_NAMES, MONTHS
from pmviz.data.provenance import Provenance
from pmviz.exposure.rankings import LEAST_COVERAGE, WELL_COVERED
from pmviz.figures import colours, words
from pmviz.figures.simple import Bars, Lines
from pmviz.studies import agreement, methods, rankings, seasons, trends
from pmviz.studies.extremes import Extremes
from pmviz.studies.profile import EverySource, Profile
from pmviz.vocabulary.milestones import milestones_for
from pmviz.vocabulary.standards import above_column
from pmviz.vocabulary.variables import UNIT

WHO_EDGES = (5, 10, 15, 25, 35)
SITE_DATASETS = ("china", "cities", "europe")  # the fullest measurements first
MOST_PROVINCES = 10
MOST_COUNTRIES = 150  # a ranking of fewer is not one of the world


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    provenance: Provenance
    picture: Bars | Lines | None = None
    table: pd.DataFrame | None = None


def sections(profile: Profile) -> list[Section]:
    """Those that the available data can fill, the level first."""
    parts = (_level, _sources, _bands, _health, _trend, _season, _extremes, _provinces)
    return [section for part in parts for section in part(profile)]


def _level(profile: Profile) -> Iterator[Section]:
    row, ranked = profile.row, profile.ranking.dropna(subset="rank")
    text = (
        f"In {row['period']}, people in {row['name']} breathed "
        f"{words.concentration(row['pm25_mean'])} on average, "
        f"{row['pm25_mean'] / profile.standard.annual:.1f} times {profile.standard.phrase}. "
    )
    group = ranked[ranked["income_group"] == row["income_group"]]
    if pd.isna(row["rank"]):
        text += (
            f"The data cover {words.percent(row['coverage'])} of its people: too few to rank it."
        )
    else:
        worldwide = len(ranked) > MOST_COUNTRIES
        if row["coverage"] < WELL_COVERED:
            text += f"That is for the {words.percent(row['coverage'])} of them who have data. "
        text += (
            f"It ranks {(group['rank'] < row['rank']).sum() + 1} of {len(group)} in its income "
            f"group ({row['income_group'].lower()}) and {row['rank']} of {len(ranked)} "
            f"{'in the world' if worldwide else 'countries that these data cover'}."
        )
    table = profile.ranking[profile.ranking["code"].isin(profile.names.index)]
    shades = np.where(table["code"] == profile.code, colours.BLUE, colours.GREY).tolist()
    chart = Bars("Beside its peers", table.set_index("name")["pm25_mean"], shades)
    columns = ["name", "pm25_mean", "world_rank", "income_group", "population"]
    yield Section("Level and rank", text, methods.ranking(profile.ranking), chart, table[columns])


def _sources(profile: Profile) -> Iterator[Section]:
    compared = profile.get(agreement.Agreement())
    if compared is None:
        return
    ranges = agreement.ranges_for(compared, profile.row["year"])
    if profile.code not in ranges["code"].to_numpy():
        return
    own = ranges.set_index("code").loc[profile.code]
    year = own["compared_year"]
    text = (
        f"For {year}, {own['sources_compared']} comparable sources put its world rank between "
        f"{own['rank_low']} and {own['rank_high']}."
    ) + (" They disagree sharply, so quote a rank with care." if own["sources_disagree"] else "")
    table = None
    if len(values := profile.mine(EverySource(), "values")):
        values = values[values["year"] == year]
        about = values["dataset"].map(catalogue.dataset)
        table = pd.DataFrame(
            {"source": [d.title for d in about], "pm25_mean": values["pm25_mean"]}
            | {"note": [d.caveat for d in about]}
        )
    provenance = Provenance(
        profile.dataset, str(year), methods.RANGES, sources="ACAG, NASA and AQLI"
    )
    yield Section("How far sources agree", text, provenance, table=table)


def _bands(profile: Profile) -> Iterator[Section]:
    rows = profile.mine(profile.grid, "countries")
    if rows.empty or rows["coverage"].item() < LEAST_COVERAGE:
        return
    above = rows.iloc[0][[above_column(edge) for edge in WHO_EDGES]].to_numpy(float)
    scale = colours.Scale.between("", WHO_EDGES, colours.HEAT[:6])
    labels = [f"{label} {UNIT}" for label in scale.labels]
    shares = pd.Series(np.abs(np.diff([1, *above, 0])), labels, name="share")
    text = (
        f"In {rows['period'].item()}, "
        f"{words.percent(rows[above_column(profile.standard.annual)].item())} of its people lived "
        f"above {profile.standard.phrase}. The largest share breathed {shares.idxmax()}."
    )
    chart = Bars("People between the WHO guideline and interim targets", shares, scale.colours)
    yield Section("People by WHO band", text, methods.ranking(rows, ranked=False), chart)


def _health(profile: Profile) -> Iterator[Section]:
    rows = profile.mine(profile.grid, "health")
    if rows.empty or profile.mine(profile.grid, "countries")["coverage"].min() < LEAST_COVERAGE:
        return
    table = rows.set_index("cap").loc[[np.inf, profile.standard.annual]].drop(columns="code")
    now, met = table.iloc[0], table.iloc[1]
    text = (
        f"At the levels of the {profile.grid.year} grid, {profile.grid.about.title}, PM2.5 "
        f"accounts for {now['attributable']:.1%} of adult deaths from non-communicable disease and "
        f"lower respiratory infection (95% interval {now['attributable_low']:.1%} to "
        f"{now['attributable_high']:.1%}). Meeting {profile.standard.phrase} everywhere would take "
        f"the mean from {now['pm25_mean']:.1f} to {words.concentration(met['pm25_mean'])}, and "
        f"that fraction to {met['attributable']:.1%}."
    )
    table.insert(0, "case", ["As it was", "Standard met"])
    provenance = methods.health(profile.grid.about, profile.grid.about.year(profile.grid.year))
    yield Section("Health, and meeting the standard", text, provenance, table=table)


def _trend(profile: Profile) -> Iterator[Section]:
    about = (
        profile.dataset if trends.has_trend(profile.dataset) else catalogue.dataset(rankings.LATEST)
    )
    slopes = profile.mine(trends.Trends(about.name), "slopes")
    if len(slopes) < 2:
        return
    recent, whole = (slopes.set_index("window").loc[window] for window in ("recent", "whole"))
    text = (
        f"Over {recent['period']}, exposure {words.trend(recent)}. The highest year was "
        f"{recent['peak_year']}. Over {whole['period']} it {words.trend(whole)}."
    )
    chart = None
    if len(rows := profile.mine(rankings.record_study(about), "countries", with_peers=True)):
        table = _lines(profile, rows, "year")
        chart = Lines("Annual mean", table, UNIT, milestones_for([profile.code], table.index))
    yield Section("Trend", text, methods.trends(about), chart)


def _season(profile: Profile) -> Iterator[Section]:
    own = [study.dataset for study in profile.own_studies if isinstance(study, seasons.Seasons)]
    for name in (*own, *SITE_DATASETS, "cesm-seasons"):
        rows = profile.mine(seasons.Seasons(name), "months", with_peers=True)
        if len(rows) and profile.code in rows["code"].to_numpy():
            table, mine = _lines(profile, rows, "month"), rows[rows["code"] == profile.code]
            cycle = mine.set_index("month")["pm25_mean"]
            text = (
                f"{_whose(mine.iloc[0])}, {MONTH_NAMES[cycle.idxmax() - 1]} is the worst month, at "
                f"{words.concentration(cycle.max())}, and {MONTH_NAMES[cycle.idxmin() - 1]} the "
                f"best, at {words.concentration(cycle.min())}."
            )
            chart = Lines("Mean by month", table.set_axis(MONTHS), UNIT)
            yield Section("Season", text, methods.seasons(catalogue.dataset(name)), chart)
            return


def _extremes(profile: Profile) -> Iterator[Section]:
    own = [study.dataset for study in profile.own_studies if isinstance(study, Extremes)]
    for name in (*own, *SITE_DATASETS):
        rows = profile.mine(Extremes(name), "countries")
        if len(rows):
            rows = rows[
                rows["sites"] > 0 if "sites" in rows else rows["coverage"] >= LEAST_COVERAGE
            ]
        if len(rows):
            last = rows.iloc[-1]
            text = (
                f"{_whose(last)}, {last['period']} had {last['days_over']:.0f} days above "
                f"{last['threshold']:g} {UNIT}, and a highest day of "
                f"{words.concentration(last['max_day'])}."
            ) + (" This is not a national figure." if "sites" in rows else "")
            table = rows[["period", "days_over", "max_day", "p99", "coverage"]].tail(5)
            provenance = methods.ranking(rows, ranked=False).over(catalogue.dataset(name).period)
            yield Section("Bad days", text, provenance, table=table)
            return


def _provinces(profile: Profile) -> Iterator[Section]:
    rows, values = (profile.mine(EverySource(), part) for part in ("provinces", "values"))
    if rows.empty:
        return
    year = min(max(profile.row["year"], rows["year"].min()), rows["year"].max())
    national = values.loc[(values["dataset"] == "aqli") & (values["year"] == year), "pm25_mean"]
    rows = rows[rows["year"] == year].sort_values("pm25", ascending=False)
    if national.empty or rows.empty:
        return
    text = (
        f"AQLI, which leaves out dust and sea salt, gives {words.concentration(national.item())} "
        f"for the whole country in {year}. Its {len(rows)} provinces run from "
        f"{rows['pm25'].min():.1f} to {words.concentration(rows['pm25'].max())}. Compare them only "
        "with one another."
    )
    worst = rows.head(MOST_PROVINCES).set_index("name")["pm25"]
    bars = pd.concat([pd.Series({"Whole country (AQLI)": national.item()}), worst]).rename(
        "pm25_mean"
    )
    chart = Bars("The most exposed provinces", bars, [colours.GREY, *[colours.BLUE] * len(worst)])
    provenance = Provenance(
        catalogue.dataset("aqli"), str(year), "Provinces are as AQLI publishes them."
    )
    yield Section("Provinces", text, provenance, chart)


def _lines(profile: Profile, rows: pd.DataFrame, along: str) -> pd.DataFrame:
    table = rows.pivot(index=along, columns="code", values="pm25_mean")
    return table.filter(profile.names.index).rename(columns=profile.names.to_dict())


def _whose(row: pd.Series) -> str:
    if "describes" in row:
        return f"For people near monitors ({words.percent(row['coverage'])} of the population)"
    return f"In {catalogue.dataset(row['dataset']).nature} data weighted by population"
