"""Briefs: one self-contained HTML file that prints on A4."""

from importlib.resources import files
from typing import Any

import pandas as pd

from pmviz.data.provenance import merged_notes
from pmviz.export import svg
from pmviz.export.profile import Section, sections
from pmviz.figures import colours, findings, words
from pmviz.figures.simple import Bars
from pmviz.studies import methods
from pmviz.studies.profile import Profile
from pmviz.vocabulary.groups import BORDER_NOTE
from pmviz.vocabulary.variables import UNIT

MOST_BARS = 20
NATIONAL = colours.CONCENTRATION.titled(f"National averages of PM2.5 ({UNIT})")


def country_brief(profile: Profile, with_map: bool = True) -> bytes:
    values, world = profile.ranking.set_index("code")["pm25_mean"], profile.dataset.world
    picture = svg.country_map(values, NATIONAL, world, profile.code) if with_map else None
    return _render(f"{profile.row['name']}: exposure to fine particles", sections(profile), picture)


def ranking_brief(
    whole: pd.DataFrame, by: str = "pm25_mean", with_map: bool = True, top: int | None = None
) -> bytes:
    table = whole.iloc[:top]
    provenance, ranked = methods.ranking(table), table.dropna(subset="rank").head(MOST_BARS)
    shades = ranked["income_group"].map(colours.INCOME).fillna(colours.GREY).to_list()
    chart = Bars("The most exposed", ranked.set_index("name")[by], shades) if len(ranked) else None
    wanted = ["rank", "name", "income_group", "pm25_mean", by, "population", "coverage"]
    shown = table.filter(list(dict.fromkeys(wanted))).dropna(axis="columns", how="all")
    if provenance.dataset.kind == "series":
        shown = shown.drop(columns="coverage")
    if "rank_low" in table:
        shown = shown.assign(**findings.rank_range(table))
    picture = None
    if (
        with_map
        and provenance.dataset.kind != "sites"
        and "subregion" in table
        and "country" not in table
    ):
        values = table.set_index("code")["pm25_mean"]
        picture = svg.country_map(values, NATIONAL, provenance.dataset.world)
    title = "Ranking" if len(table) == len(whole) else f"The first {len(table)} of the ranking"
    section = Section(title, findings.leader(whole, by), provenance, chart, shown)
    return _render(f"Exposure to fine particles, {provenance.period}", [section], picture)


def _render(title: str, parts: list[Section], first_map: str | None) -> bytes:
    import jinja2

    blocks = [_block(section) for section in parts]
    if first_map:
        blocks[0]["pictures"].insert(0, first_map)
        blocks[0]["source"] += f" {BORDER_NOTE}"
    notes = merged_notes(section.provenance for section in parts)
    template = files("pmviz.export").joinpath("brief.html.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return page.render(title=title, sections=blocks, notes=notes.items()).encode()


def _block(section: Section) -> dict[str, Any]:
    table = pd.DataFrame() if section.table is None else section.table
    texts = words.cells(table)
    kinds = ["number" if values.dtype.kind in "iuf" else "text" for _, values in table.items()]
    return {
        "title": section.title,
        "text": section.text,
        "source": section.provenance.line,
        "pictures": [svg.draw(section.picture)] if section.picture else [],
        "headings": list(zip(texts, kinds, strict=True)),
        "rows": texts.to_numpy().tolist(),
    }
