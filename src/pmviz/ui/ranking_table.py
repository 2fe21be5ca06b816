"""A ranking's table and its exports, on Countries and on Extremes."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from pmviz.export import briefs, geojson
from pmviz.figures import findings
from pmviz.studies import methods
from pmviz.ui import show


def show_with_exports(
    displayed: pd.DataFrame, full: Callable[[], pd.DataFrame], columns: list[str], by: str
) -> None:
    provenance = methods.ranking(displayed)
    ranges = findings.rank_range(displayed) if "rank_low" in displayed else {}
    show.grid(displayed.filter(columns).assign(**ranges))
    kept = displayed[[name for name in displayed if "_above_" not in name or name in columns]]
    with st.container(horizontal=True):
        show.downloads(kept, "Ranking", provenance, "Displayed table,")
        show.downloads(full, "Full ranking", provenance, "Full table,")
        outlines = {"geojson": lambda: geojson.to_geojson(kept, provenance)}
        if "lat" in kept or "country" not in kept:  # a user's regions are theirs already
            show.buttons(outlines, "Ranking", provenance)
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        with_map = provenance.dataset.kind != "sites" and st.checkbox("With a map", True)
        with button:
            brief = {"html": lambda: briefs.ranking_brief(displayed, by, with_map)}
            show.buttons(brief, "Ranking brief", provenance, "Ranking brief,")
