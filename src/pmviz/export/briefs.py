"""Briefs: one self-contained HTML file that prints on A4."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from pmviz.export import svg
from pmviz.export.sections import Section, Story
from pmviz.exposure.rankings import Ranking
from pmviz.figures import colours
from pmviz.figures.countries import MOST_BARS
from pmviz.figures.simple import Bars
from pmviz.text import methods, ranking_tables, rankings, words
from pmviz.text.provenance import merged_notes
from pmviz.vocabulary.groups import BORDER_NOTE
from pmviz.vocabulary.places import COUNTRY


def country_brief(story: Story, with_map: bool = True) -> bytes:
    """A profile's sections, and the reason for each one that is missing."""
    profile = story.profile
    picture = _map(profile.ranking, profile.code) if with_map else None
    title = f"{profile.row['name']}: exposure to fine particles"
    return _render(title, story.sections, picture, story.omissions)


def ranking_brief(ranking: Ranking, with_map: bool = True) -> bytes:
    """The ranking's finding, its chart and its table, as the page shows them."""
    ranked = ranking.listed.dropna(subset="rank").head(MOST_BARS)
    shades = ranked["income_group"].map(colours.INCOME).fillna(colours.GREY).to_list()
    values = ranked.set_index("name")[ranking.by.name]
    chart = Bars("The most exposed", values, shades, ranking.metrics) if len(ranked) else None
    text = f"{rankings.finding(ranking)} {ranking_tables.table_note(ranking)}"
    provenance, table = methods.provenance(ranking), ranking_tables.displayed(ranking)
    picture = _map(ranking) if with_map and can_be_mapped(ranking) else None
    title = f"Exposure to fine particles, {provenance.period}"
    return _render(title, [Section("Ranking", text, provenance, table, chart)], picture, {})


def can_be_mapped(ranking: Ranking) -> bool:
    """Whether it ranks countries, whose outlines can be filled."""
    return ranking.level is COUNTRY and bool(ranking.listed["rank"].notna().any())


def _map(ranking: Ranking, around: str | None = None) -> str:
    values = ranking.by_member().set_index("code")[ranking.by.name]
    scale = colours.scale_of(ranking.by)
    scale = scale.titled(f"By country, {ranking.source.period}: {scale.title}")
    return svg.country_map(values, scale, ranking.dataset.world, around)


def _render(
    title: str, parts: list[Section], first_map: str | None, omissions: Mapping[str, str]
) -> bytes:
    import jinja2

    blocks = [_block(section) for section in parts]
    if first_map:
        blocks[0]["pictures"].insert(0, first_map)
        blocks[0]["source"] += f" {BORDER_NOTE}"
    notes = merged_notes(section.provenance for section in parts)
    template = files("pmviz.export").joinpath("brief.html.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return page.render(
        title=title, sections=blocks, notes=notes.items(), omissions=omissions.items()
    ).encode()


def _layout(section: Section) -> str:
    """A long table may break across pages, and a narrow one stands beside its picture."""
    rows, columns = section.table.shape
    return "beside" if section.picture and columns == 2 else "long" if rows > 12 else ""


def _block(section: Section) -> dict[str, Any]:
    table = section.table
    texts = words.cells(table, section.provenance.metrics)
    kinds = ["number" if values.dtype.kind in "iuf" else "text" for _, values in table.items()]
    return {
        "layout": _layout(section),
        "title": section.title,
        "text": section.text,
        "source": section.provenance.line,
        "pictures": [svg.draw(section.picture)] if section.picture else [],
        "headings": list(zip(texts, kinds, strict=True)),
        "rows": texts.to_numpy().tolist(),
    }
