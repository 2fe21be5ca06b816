"""What is loaded, where is it from, and how do I add mine?"""

import streamlit as st

from pmviz.data import catalogue
from pmviz.export import tables
from pmviz.ui import link, show, visitor
from pmviz.ui.views import holdings, importing

VIEWS = {
    "import": ("Add your own", importing.form),
    "providers": ("Fetch a full record", holdings.providers),
    "packs": ("Fetch a pack", holdings.packs),
    "remove": ("Review or remove", holdings.removal),
}

st.title("Data", anchor=False)
held = holdings.table()
counts = held["status"].value_counts()
st.markdown(
    f"##### {len(held) - counts.get('Results only', 0)} of {len(held)} datasets are here in full, "
    f"and {counts.get('Added', 0)} of those were added by users.",
    anchors=False,
)
show.grid(held)
st.caption(catalogue.COPY_NOTE)
st.download_button(
    "CSV",
    lambda: tables.to_csv(held),
    "pmviz-datasets.csv",
    "text/csv",
    on_click="ignore",
    icon=":material/download:",
)

view = link.view(VIEWS)
if visitor.is_served():
    st.caption("What you add is yours alone, and goes when you close or reload this page.")
view()
