"""The parts of every page, in their order: finding, picture, table, method."""

import contextvars
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
import xarray as xr

from pmviz.data.provenance import Provenance, merged_notes
from pmviz.export import rasters, tables
from pmviz.figures import words
from pmviz.figures.layout import escape
from pmviz.vocabulary.columns import column

_FILE_KINDS = {
    "csv": ("CSV", "text/csv"),
    "xlsx": ("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "geojson": ("GeoJSON", "application/geo+json"),
    "html": ("for printing", "text/html"),
    "nc": ("NetCDF", "application/x-netcdf"),
    "tif": ("GeoTIFF", "image/tiff"),
}
_CHART_BUTTONS = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}


def literal(text: str) -> str:
    """Text that may hold a name from a user's file, made safe to put in Markdown."""
    return re.sub(r"([\\`*_\[\]<>$~#|]|:(?=\S))", r"\\\1", text)


def finding(sentence: str, provenance: Provenance) -> None:
    st.markdown(
        "##### "
        + literal(sentence[0].upper() + sentence[1:]).replace(" µg", "\N{NO-BREAK SPACE}µg"),
        anchors=False,
    )
    st.caption(literal(provenance.line))


def chart(figure: go.Figure, provenance: Provenance) -> None:
    notes = provenance.notes()
    footer = [provenance.line, f"Method: {notes['Method']}", f"Cite: {notes['Citation']}"]
    lines = [escape(line) for note in footer for line in textwrap.wrap(note, 175)]
    figure.layout.meta = {"notes": lines}  # chart_image.js prints them on the saved image
    st.plotly_chart(figure, config=_CHART_BUTTONS, alt=figure.layout.title.text)


def table(
    rows: pd.DataFrame, name: str, provenance: Provenance, columns: Sequence[str] | None = None
) -> None:
    """A table with its downloads, which hold every column."""
    grid(rows if columns is None else rows[list(columns)])
    downloads(rows, name, provenance)


def small_table(rows: pd.DataFrame, name: str, provenance: Provenance) -> None:
    """For a narrow column: text wraps instead of scrolling."""
    st.table(words.cells(rows).map(literal), hide_index=True, border="horizontal")
    downloads(rows, name, provenance)


def grid(rows: pd.DataFrame) -> None:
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
            config[name] = st.column_config.Column(
                spec.label, width=170 if name == "name" else None
            )
        else:
            shown[name] = rows[name] * (100 if spec.percent else 1)
            pattern = f"%,.{spec.digits}f" + "%%" * spec.percent
            config[name] = st.column_config.NumberColumn(spec.label, format=pattern)
    st.dataframe(
        shown,
        column_order=[name for name in rows if name != "threshold"],
        hide_index=True,
        column_config=config,
        placeholder="–",
    )


def downloads(
    rows: pd.DataFrame | Callable[[], pd.DataFrame],
    name: str,
    provenance: Provenance,
    label: str = "",
) -> None:
    build = rows if callable(rows) else lambda: rows
    files: dict[str, Callable[[], bytes]] = {
        "csv": lambda: tables.to_csv(tables.with_source(build(), provenance)),
        "xlsx": lambda: tables.to_excel({name[:31]: build()}, provenance),
    }
    buttons(files, name, provenance, label)


def grid_downloads(field: Callable[[], xr.DataArray], name: str, provenance: Provenance) -> None:
    files: dict[str, Callable[[], bytes]] = {
        "nc": lambda: rasters.to_netcdf(field(), provenance),
        "tif": lambda: rasters.to_geotiff(field(), provenance),
    }
    buttons(files, name, provenance, "Grid,")


def buttons(
    files: Mapping[str, Callable[[], bytes]], name: str, provenance: Provenance, label: str = ""
) -> None:
    """A button for each suffix. Nothing is built until the click."""
    stem = re.sub(
        r"\W+", "-", f"pmviz {name} {provenance.dataset.name} {provenance.period}".lower()
    )
    with st.container(horizontal=True, width="content"):
        for suffix, build in files.items():
            kind, mime = _FILE_KINDS[suffix]
            st.download_button(
                f"{label} {kind}".strip(),
                partial(_in_context, contextvars.copy_context(), build),
                f"{stem}.{suffix}",
                mime,
                key=f"download {name} {label} {suffix}",
                on_click="ignore",
                icon=":material/download:",
            )


def _in_context(context: contextvars.Context, build: Callable[[], bytes]) -> bytes:
    """A download is built on another thread, which must still know whose uploads it may read."""
    return context.copy().run(build)


def enable_chart_images() -> None:
    script = Path(__file__).with_name("chart_image.js").read_text(encoding="utf-8")
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def method(*provenances: Provenance) -> None:
    notes = merged_notes(provenances).items()
    with st.expander("Method and sources"):
        st.markdown("\n\n".join(f"**{name}.** {literal(text)}" for name, text in notes))
