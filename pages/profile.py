"""What should a minister know about this country?"""

import streamlit as st

from pmviz.studies.exposure.profile import Profile, request_for
from pmviz.ui import controls, rankings, screen, show, work
from pmviz.ui.views import profile

panel = screen.begin("Country profile")
with panel:
    choices = st.container()
    source = controls.source()
    standard = controls.standard()
everyone = rankings.require(request_for(source))
with choices:
    code, peers = profile.choose(everyone)

gather = work.Gatherer()
story = profile.story_of(Profile(everyone, code, peers, standard, gather), gather)
show.finding(story.sections[0].text, story.sections[0].provenance)
with st.container():
    gather.show_progress("The rest of the profile")
    if not gather.is_waiting:  # or a brief could be saved with sections still to come
        profile.exports(story)
profile.sections(story)
show.method(*(section.provenance for section in story.sections))
