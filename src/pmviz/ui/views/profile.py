"""The Profile page: choosing a country, and showing its sections."""

from collections.abc import Hashable
from functools import lru_cache, partial

import streamlit as st

from pmviz.export import briefs
from pmviz.export.sections import Story
from pmviz.exposure.rankings import Ranking
from pmviz.studies.exposure.profile import Profile, countries_of, usual_peers
from pmviz.ui import downloads, link, screen, show, work


def choose(everyone: Ranking) -> tuple[str, tuple[str, ...]]:
    """The country's code, and its peers'."""
    names, table = countries_of(everyone), everyone.table
    covered = table["population"] * table["coverage"]
    code = link.choice(
        "Country", names, "country", table.at[covered.idxmax(), "code"], pinned=True, insist=True
    )
    usual = usual_peers(everyone, code)
    others = {other: name for other, name in names.items() if other != code}
    link.leave_out("peer", code)
    hint = ", ".join(names[peer] for peer in usual)
    return code, link.choices("Peers", others, "peer", placeholder=hint) or usual


def story_of(profile: Profile, gather: work.Gatherer) -> Story:
    """Told once for all visitors, as soon as every result behind it is here."""
    known = _stories(profile.ranking, profile.code, profile.peers, profile.standard)
    if known:
        return known[0]
    story = Story.of(profile)
    if gather.gave_all:
        known.append(story)
    return story


@lru_cache(maxsize=256)
def _stories(*settings: Hashable) -> list[Story]:
    """A ranking is a new object whenever its data change, so no story outlives them."""
    return []


def exports(story: Story) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        brief = partial(briefs.country_brief, story, st.checkbox("With a map", True))
        with buttons:
            downloads.print_button(brief)
            name, provenance = f"Brief {story.profile.code}", story.sections[0].provenance
            downloads.buttons({"html": brief}, name, provenance, "Country brief,")


def sections(story: Story) -> None:
    for column, section in screen.in_pairs(story.sections):
        with column, st.container(border=True, height="stretch"):
            show.heading(section.title)
            if section is not story.sections[0]:  # whose text is the page's finding
                st.markdown(show.literal(section.text))
            if section.picture:
                show.chart(section.picture.chart(), section.provenance)
            show.small_table(section.table, section.title, section.provenance)
            st.caption(show.literal(section.provenance.line))
    if story.omissions:
        show.heading("Not shown, and why")
        lines = [f"- **{name}.** {show.message(why)}" for name, why in story.omissions.items()]
        st.markdown("\n".join(lines))
