"""Does a model work in a climate it never saw?"""

import streamlit as st

from pmviz.ui import link, runs, transfer, work

st.title("Climate transfer", anchor=False)
with st.sidebar:
    run = runs.choose()
    st.subheader("Rerun it your way", anchor=False)
    runs.rerun_controls(run)

labels = {name: label for name, (label, _) in transfer.VIEWS.items()}
view = link.choice(
    "View", labels, "view", widget=st.pills, required=True, label_visibility="collapsed"
)
transfer.VIEWS[view][1](run, work.require(run, "This run"))
st.page_link(
    "pages/explanations.py", label="Why does it predict that?", icon=":material/arrow_forward:"
)
