"""The parts of every page, in their order: finding, picture, table, method."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from pmviz.data.provenance import Provenance, merged_notes
from pmviz.figures import words
from pmviz.figures.chart import Chart, escape
from pmviz.ui import downloads, screen
from pmviz.vocabulary.columns import column

_WIDTHS = {"rank": 50, "name": 170, "period": 170, "provider": 280, "terms": 280}
_CHART_BUTTONS = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}


def literal(text: str) -> str:
    """Text that may hold a name from a user's file, made safe to put in Markdown."""
    return re.sub(r"([\\`*_\[\]<>$~#|]|:(?=\S))", r"\\\1", text)


def message(text: str) -> str:
    """Like `literal`, for an error whose remedy is a command between backticks."""
    parts = re.split(r"(`[^`\n]+`)", text)
    return "".join(part if position % 2 else literal(part) for position, part in enumerate(parts))


def finding(sentence: str, provenance: Provenance) -> None:
    st.markdown(
        "##### "
        + literal(sentence[0].upper() + sentence[1:]).replace(" µg", "\N{NO-BREAK SPACE}µg"),
        anchors=False,
    )
    st.caption(literal(provenance.line))


def heading(text: str) -> None:
    st.subheader(literal(text), anchor=False)


def chart(figure: Chart, provenance: Provenance) -> None:
    notes = provenance.notes()
    footer = [provenance.line, f"Method: {notes['Method']}", f"Cite: {notes['Citation']}"]
    lines = [escape(line) for note in footer for line in textwrap.wrap(note, 175)]
    # chart_image.js prints these on the saved image.
    figure = figure.with_layout(meta={"title": escape(figure.title), "notes": lines})
    if screen.is_narrow():
        # Dragging must scroll the page, and a legend takes a line for each entry.
        entries = len(figure.traces) if figure.layout.get("showlegend", True) else 0
        height = figure.layout["height"] + 18 * entries
        small = {"tickfont": {"size": 11}}
        figure = figure.with_layout(
            dragmode=False, margin_t=28, height=height, xaxis=small, yaxis=small
        )
    with st.container(gap="xxsmall"):
        st.markdown(f"**{literal(figure.title)}**")
        st.plotly_chart(figure.plotly(), config=_CHART_BUTTONS, alt=figure.title)


def table(
    rows: pd.DataFrame, name: str, provenance: Provenance, columns: Sequence[str] | None = None
) -> None:
    """A table with its downloads, which hold every column."""
    grid(rows if columns is None else rows[list(columns)])
    downloads.table(rows, name, provenance)


def small_table(rows: pd.DataFrame, name: str, provenance: Provenance) -> None:
    """For a narrow column: text wraps instead of scrolling."""
    if screen.is_narrow():  # too narrow even for that
        grid(rows)
    else:
        st.table(words.cells(rows).map(literal), hide_index=True, border="horizontal", alt=name)
    downloads.table(rows, name, provenance)


def grid(rows: pd.DataFrame, every_row: bool = False) -> None:
    shown, config = rows.copy(), {}
    for name in rows:
        spec = column(name)
        if name == "days_over" and "threshold" in rows:
            spec = replace(spec, label=f"Days above {rows['threshold'].iloc[0]:g}")
        if rows[name].dtype.kind == "M":
            timed = (rows[name] != rows[name].dt.normalize()).any()
            pattern = "YYYY-MM-DD HH:mm" if timed else "YYYY-MM-DD"
            config[name] = st.column_config.DatetimeColumn(spec.label, format=pattern)
        elif spec.digits is None:
            config[name] = st.column_config.Column(spec.label, width=_WIDTHS.get(name))
        else:
            shown[name] = rows[name] * (100 if spec.percent else 1)
            pattern = f"%,.{spec.digits}f" + "%%" * spec.percent
            config[name] = st.column_config.NumberColumn(spec.label, format=pattern)
    st.dataframe(
        shown,
        column_order=[name for name in rows if name != "threshold"],
        height="content" if every_row else "auto",
        hide_index=True,
        column_config=config,
        placeholder="–",
    )


def method(*provenances: Provenance) -> None:
    notes = merged_notes(provenances).items()
    with st.expander("Method and sources"):
        st.markdown("\n\n".join(f"**{name}.** {literal(text)}" for name, text in notes))


def link_to(page: str, label: str, **query: str) -> None:
    st.page_link(
        f"pages/{page}.py", label=label, icon=":material/arrow_forward:", query_params=query
    )
