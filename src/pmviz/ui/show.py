"""The parts of every page, in their order: finding, picture, table, method."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pmviz.data.provenance import Provenance
from pmviz.export import tables
from pmviz.vocabulary.columns import column

EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CHART_BUTTONS = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}


def finding(sentence: str, provenance: Provenance) -> None:
    st.markdown("##### " + sentence.replace(" µg", "\N{NO-BREAK SPACE}µg"), anchors=False)
    st.caption(provenance.line)


def chart(figure: go.Figure) -> None:
    st.plotly_chart(figure, config=_CHART_BUTTONS, alt=figure.layout.title.text)


def table(
    rows: pd.DataFrame, name: str, provenance: Provenance, columns: Sequence[str] | None = None
) -> None:
    """A table with its downloads, which hold every column."""
    grid(rows if columns is None else rows[list(columns)])
    downloads(rows, name, provenance)


def grid(rows: pd.DataFrame) -> None:
    shown, config = rows.copy(), {}
    for name in rows:
        spec = column(name)
        if spec.digits is None:
            config[name] = st.column_config.Column(
                spec.label, width=170 if name == "name" else None
            )
        else:
            shown[name] = rows[name] * (100 if spec.percent else 1)
            pattern = f"%,.{spec.digits}f" + "%%" * spec.percent
            config[name] = st.column_config.NumberColumn(spec.label, format=pattern)
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="–")


def downloads(rows: pd.DataFrame, name: str, provenance: Provenance, label: str = "") -> None:
    file = f"pmviz-{name}-{provenance.dataset.name}".lower().replace(" ", "-")
    sourced = rows.assign(dataset=provenance.dataset.name)
    formats = {
        "CSV": (lambda: tables.to_csv(sourced), "csv", "text/csv"),
        "Excel": (lambda: tables.to_excel({name[:31]: rows}, provenance), "xlsx", EXCEL),
    }
    with st.container(horizontal=True):
        for kind, (build, suffix, mime) in formats.items():
            st.download_button(
                f"{label} {kind}".strip(),
                build,
                f"{file}.{suffix}",
                mime,
                key=f"download {name} {kind}",
                on_click="ignore",
                icon=":material/download:",
            )


def method(provenance: Provenance) -> None:
    with st.expander("Method and sources"):
        st.markdown("\n\n".join(f"**{name}.** {text}" for name, text in provenance.notes().items()))
