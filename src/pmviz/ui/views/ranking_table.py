"""A ranking's table and its exports, on Countries and on Extremes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pmviz.export import briefs, geojson
from pmviz.figures import findings
from pmviz.studies import methods
from pmviz.ui import downloads, show


def table(displayed: pd.DataFrame, columns: list[str], note: str = "") -> None:
    show.heading("Ranking")
    if note:
        st.caption(note)
    ranges = findings.rank_range(displayed) if "rank_low" in displayed else {}
    show.grid(displayed.filter(columns).assign(**ranges))


def exports(
    ranking: pd.DataFrame,
    full: Callable[[], pd.DataFrame],
    columns: list[str],
    by: str,
    top: int | None = None,
    shapes: dict[str, Any] | None = None,
) -> None:
    """`shapes` are the outlines of a user's own regions."""
    displayed, provenance = ranking.iloc[:top], methods.ranking(ranking)
    kept = displayed[[name for name in displayed if "_above_" not in name or name in columns]]
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.table(kept, "Ranking", provenance, "Displayed table,")
        printer = st.container(width="content")
        with st.popover("More"):
            everything = downloads.table_files(full, "Full ranking", provenance)
            downloads.buttons(everything, "Full ranking", provenance, "Full table,")
            outlines = {"geojson": lambda: geojson.to_geojson(kept, provenance, shapes)}
            downloads.buttons(outlines, "Ranking", provenance, "Displayed table,")
            mapped = "country" not in displayed and provenance.dataset.kind != "sites"
            with_map = mapped and st.checkbox("A map in the brief", True)
            brief = partial(briefs.ranking_brief, ranking, by, with_map, top)
            downloads.buttons({"html": brief}, "Ranking brief", provenance, "Ranking brief,")
        with printer:
            downloads.print_button(brief)
