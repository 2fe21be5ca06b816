"""The Data page's import: choose files, see what was understood, then confirm."""

import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from pmviz.data import catalogue, defaults, library, packs
from pmviz.data.intake import drafts, uploads
from pmviz.data.intake.options import CADENCES, NATURES
from pmviz.errors import PmvizError
from pmviz.ui import link, screen, show, visitor, work

PREVIEW, STORE = "import preview", "import store"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *\.", re.IGNORECASE)


def form() -> None:
    if reason := packs.obstacle(packs.named("core")):
        st.info(f"**Files can be stored now, but not yet mapped or ranked.** {reason}")
    files = st.file_uploader(
        "Grids, tables of sites (with a file of coordinates, if they have none), or regions",
        [suffix for suffix in drafts.SUFFIXES if suffix not in (".zarr", ".shp")],
        accept_multiple_files=True,
        help="Zip a Zarr store or a shapefile first.",
        **_field("files"),
    )
    # A visitor to a served app must never be able to name a path on the server.
    path = (
        ""
        if visitor.is_served()
        else st.text_input("Or a file or folder on this machine", **_field("path"))
        .strip()
        .strip('"')
    )
    first = files[0].name if files else Path(path).name
    suggestion = (
        re.sub(r"[^a-z0-9]+", "-", first.partition(".")[0].lower()).strip("-")[:40] or "my-data"
    )
    name = st.text_input("Name", placeholder=suggestion, **_field("name")) or suggestion
    options = _options()
    folder = visitor.folder()
    who = str(folder) if folder else None

    if st.button("Preview", type="primary", disabled=not (files or path)):
        _discard()
        try:
            name, draft = drafts.check_name(name), library.new_draft()
        except PmvizError as error:
            st.error(show.literal(str(error)))
            return
        st.session_state["draft"] = str(draft), name
        paths = [_saved(file, draft / f"upload-{k}") for k, file in enumerate(files)]
        paths += [str(Path(path).expanduser())] if path else []
        work.start(
            PREVIEW,
            uploads.preview,
            paths=paths,
            options=options,
            draft=str(draft),
            name=name,
            visitor=who,
        )

    if done := work.outcome(STORE, "Storing"):
        st.success(f"Stored as `{done.value}`. Every page that suits it now offers it.")
        _next_steps(done.value)
    elif previewed := work.outcome(PREVIEW, "Reading"):
        _confirmation(previewed.value, who)


def _next_steps(name: str) -> None:
    entries = library.entries()
    kind = entries[name].manifest["kind"] if name in entries else None
    if kind == "grid":
        show.link_to("map", "Map it", dataset=name)
        show.link_to("countries", "Rank its countries", dataset=name)
        st.caption("To rank its provinces, add a file of regions next.")
    elif kind == "sites":
        show.link_to("countries", "Rank its sites", dataset=name)
        if catalogue.dataset(name).has_days:
            show.link_to("extremes", "Count its bad days", dataset=name)
    elif kind in ("regions", "population"):
        grids = [grid for grid, entry in entries.items() if entry.manifest["kind"] == "grid"]
        for grid in [*grids, defaults.GRID]:
            query = {"dataset": grid, f"own_{kind}": name}
            show.link_to("countries", f"Rank {link.plain(grid)} with it", **query)


def _field(name: str) -> dict[str, Any]:
    """A new key empties a field, so each import starts on a clean form."""
    return {"key": f"import {name} {st.session_state.get('imports', 0)}", "on_change": _discard}


def _options() -> dict[str, Any]:
    """Named as on the command line, since that is how error messages name them."""
    unset: dict[str, Any] = {"index": None, "placeholder": "From the file"}
    degrees: dict[str, Any] = {"value": None, "format": "%.4f"}
    orders = {True: "--day-first", False: "--month-first"}
    marks = {True: "--hour-ending", False: "--hour-beginning"}
    fields: dict[str, Callable[..., Any]] = {
        "unit": partial(st.text_input, "`--unit`", None, placeholder="ug/m3"),
        "variable": partial(
            st.text_input, "`--variable`", None, placeholder="PM2.5, or regions' names"
        ),
        "year": partial(st.number_input, "`--year`", 1900, 2100, None),
        "lat": partial(st.number_input, "`--lat` of a single site", -90.0, 90.0, **degrees),
        "lon": partial(st.number_input, "`--lon`", -180.0, 180.0, **degrees),
        "cadence": partial(st.selectbox, "`--cadence`", CADENCES, **unset),
        "day_first": partial(
            st.selectbox, "Dates such as 01/02/2024", orders, format_func=orders.get, **unset
        ),
        "hour_ending": partial(st.selectbox, "A time marks", marks, format_func=marks.get, **unset),
        "decimal": partial(st.selectbox, "`--decimal` mark", [".", ","], **unset),
        "nature": partial(st.selectbox, "`--nature`", NATURES, None, placeholder="Not stated"),
        "wide": partial(st.checkbox, "`--wide`: each column is a site"),
        "dates_from_names": partial(st.checkbox, "`--dates-from-names`"),
        "population": partial(st.checkbox, "`--population`: the grid holds people"),
    }
    chosen = {}
    with st.expander("Options such as `--unit`, for files that leave something unsaid"):
        for column, (name, field) in screen.in_pairs(fields.items()):
            with column:
                chosen[name] = field(**_field(name))
    return {name: None if value == "" else value for name, value in chosen.items()}


def _saved(file: Any, folder: Path) -> str:
    folder.mkdir()
    name = re.sub(r"[^\w.() -]", "_", file.name)[-150:]
    path = folder / (f"_{name}" if _WINDOWS_DEVICE.match(name) else name)
    path.write_bytes(file.getbuffer())
    return str(path)


def _confirmation(report: dict[str, list[str]], who: str | None) -> None:
    draft, name = st.session_state["draft"]
    with st.container(border=True):
        st.markdown("**What pmviz understood**")
        st.text("\n".join(report["understood"]))
        st.markdown("**What it dropped**")
        st.text("\n".join(report["dropped"]) or "Nothing.")
        replace_all = name in library.entries() and st.checkbox(
            f"Replace all that `{name}` holds now (`--replace`). Otherwise, only a grid's new days "
            "are added."
        )
        with st.container(horizontal=True):
            if st.button(f"Store as {show.literal(name)}", type="primary"):
                work.start(
                    STORE,
                    uploads.store,
                    draft=draft,
                    name=name,
                    replace_all=replace_all,
                    visitor=who,
                )
                st.session_state["imports"] = st.session_state.get("imports", 0) + 1
                st.rerun()
            st.button("Discard", on_click=_discard)


def _discard() -> None:
    """A preview describes the files and options that it was made with, and no others."""
    jobs = st.session_state.get("jobs", {})
    if STORE in jobs and not jobs[STORE].finished.is_set():
        return
    if PREVIEW in jobs:
        work.runner.cancel(jobs[PREVIEW], visitor.name())
    work.clear(PREVIEW, STORE)
    if draft := st.session_state.pop("draft", None):
        shutil.rmtree(draft[0], ignore_errors=True)
