"""Sentences and labels that pages and briefs share."""

import pandas as pd

from pmviz.exposure.rankings import WELL_COVERED
from pmviz.figures import words
from pmviz.vocabulary.variables import UNIT


def leader(table: pd.DataFrame, by: str) -> str:
    first, ranked, tied = table.iloc[0], table["rank"].count(), (table["rank"] == 1).sum()
    if not ranked:
        return "None of these places has enough data to be ranked."
    value = words.measure(first[by], by)
    if by == "days_over":
        value += f" above {first['threshold']:g} {UNIT}"
    elif "_above_" in by:
        value += f" of people above {by.rpartition('_')[2]} {UNIT}"
    elif by in ("max_day", "p99"):
        value += " on the highest day" if by == "max_day" else " at the 99th percentile of days"
    lead = f"{first['name']} was" if tied == 1 else f"{tied} places tied as"
    among = "" if first["ranked_among"] == "all" else f" ({first['ranked_among']})"
    when = f"{'From' if ' to ' in first['period'] else 'In'} {first['period']}"
    position = f"the most exposed of {ranked}" if ranked > 1 else "the only place ranked"
    sentence = f"{when}, {lead} {position}{among}, with {value}"
    covered = words.percent(first["coverage"])
    if "sites" in table:
        return f"{sentence} for people near monitors ({covered} of its people)."
    if first["coverage"] < WELL_COVERED and "describes" not in table:
        return f"{sentence} for the {covered} of its people who have data."
    return f"{sentence}."


def rank_range(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The range of world ranks as one column of text, under its heading."""
    text = table["rank_low"].astype(str) + "–" + table["rank_high"].astype(str)
    text = text.where(~table["sources_disagree"].fillna(False), text + ", far apart")
    years = table["compared_year"].dropna()
    return {f"World rank by source, {years.iloc[0]}": text} if len(years) else {}


def comparison(pair: pd.DataFrame, first: str, second: str, year: int) -> str:
    ratio = (pair["second"] / pair["first"]).median() - 1
    widest = pair.loc[pair["difference"].abs().idxmax()]
    values = f"{widest['second']:.1f} against {words.concentration(widest['first'])}"
    if len(pair) == 1:
        return f"For {widest['name']} in {year}, {second} gives {values} from {first}."
    if abs(widest["difference"]) < 0.05:
        return f"For {year}, {second} and {first} agree on all {len(pair)} countries."
    return (
        f"For {year}, {second} puts the median of {len(pair)} countries {abs(ratio):.0%} "
        f"{'higher' if ratio > 0 else 'lower'} than {first}. They differ most on "
        f"{widest['name']}: {values}."
    )


def comparison_headings(first: str, second: str) -> dict[str, str]:
    """Column names that `vocabulary.columns` prints as a concentration or a rank from a source."""
    return {
        "first": f"pm25_mean: {first}",
        "second": f"pm25_mean: {second}",
        "first_rank": f"rank: {first}",
        "second_rank": f"rank: {second}",
    }


def ablation(summary: pd.DataFrame) -> str:
    r2 = summary.set_index("model")["r2"]
    others = [f"{words.signed(value)} {name.lower()}" for name, value in r2.iloc[1:].items()]
    return (
        "The mean R² is "
        f"{words.listed([f'{words.signed(r2.iloc[0])} with all features', *others])}."
    )
