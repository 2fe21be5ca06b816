"""What should a minister know about this country?"""

from functools import partial

import streamlit as st

from pmviz.export import briefs
from pmviz.export.profile import sections
from pmviz.studies import profile, rankings
from pmviz.ui import controls, downloads, link, places, screen, show, work

panel = screen.begin("Country profile")
with panel:
    choices = st.container()
    needs = "annual means of total PM2.5 for real, whole countries"
    about = controls.dataset(profile.suits, controls.ranking_default(), needs)
    year = controls.year(about)
    standard = controls.standard()
everywhere = places.require(rankings.annual_study(about, year), year, about.title)
countries = everywhere.ranked().dropna(subset="pm25_mean")

with choices:
    names = controls.country_names(countries)
    most_populous = countries.dropna(subset="rank").nlargest(1, "population")["code"].item()
    code = link.choice("Country", names, "country", most_populous, pinned=True)
    usual = profile.default_peers(countries, code)
    others = {other: name for other, name in names.items() if other != code}
    hint = ", ".join(names[peer] for peer in usual)
    peers = link.choices("Peers", others, "peer", placeholder=hint, max_selections=5) or usual

subject = profile.Profile(countries, code, peers, standard, work.reader())
level, *rest = sections(subject)
show.finding(level.text, level.provenance)
with st.container(horizontal=True, vertical_alignment="center"):
    buttons = st.container(horizontal=True, width="content")
    brief = partial(briefs.country_brief, subject, st.checkbox("With a map", True))
    with buttons:
        downloads.print_button(brief)
        downloads.buttons({"html": brief}, f"Brief {code}", level.provenance, "Country brief,")

for study in subject.own_studies:
    work.need(study, f"{type(study).__name__} of {about.title}")
work.need(profile.EverySource(), "Provinces, the yearly series and each source's value")

for column, section in screen.in_pairs([level, *rest]):
    with column, st.container(border=True, height="stretch"):
        show.heading(section.title)
        if section is not level:
            st.markdown(show.literal(section.text))
        if section.picture:
            show.chart(section.picture.chart(), section.provenance)
        if section.table is not None:
            show.small_table(section.table, section.title, section.provenance)
        st.caption(show.literal(section.provenance.line))
show.method(level.provenance, *(section.provenance for section in rest))
