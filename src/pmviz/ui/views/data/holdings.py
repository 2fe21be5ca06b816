"""The Data page's list of what is here, and its ways to fetch and remove."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pmviz import api
from pmviz.data import catalogue, library, packs
from pmviz.data.providers import fetching
from pmviz.export import tables
from pmviz.ui import show, visitor, work

PROVIDERS = {
    "acag": "ACAG's annual grids",
    "power": "ACAG's monthly grids, with NASA POWER's weather",
}
PACK, PLAN, FETCH = "fetch pack", "provider plan", "provider fetch"


def table() -> pd.DataFrame:
    rows = []
    for about in catalogue.datasets().values():
        needed = [packs.named("chemistry")] if about.made_by else about.packs
        here = all(pack.downloaded for pack in needed)
        status = "Added" if about.is_imported else "Here" if here else "Results only"
        rows.append(
            {"dataset": about.name, "status": status, "kind": about.kind, "cadence": about.cadence}
            | {"period": about.period, "nature": about.nature, "provider": about.provider}
            | {"terms": about.terms, "citation": about.citation}
        )
    for name, entry in library.entries().items():
        if entry.manifest["kind"] in ("regions", "population"):
            rows.append({"dataset": name, "status": "Added", "kind": entry.manifest["kind"]})
    return pd.DataFrame(rows)


def listing() -> None:
    held = table()
    show.grid(held, every_row=True)
    st.caption(catalogue.COPY_NOTE)
    as_csv = partial(tables.to_csv, held)
    st.download_button(
        "CSV",
        as_csv,
        "pmviz-datasets.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def pack_list() -> None:
    missing = [pack for pack in packs.every().values() if not pack.downloaded]
    if not missing:
        st.markdown("Every pack is here.")
    elif reason := packs.obstacle(*missing):
        st.info(reason)
    else:
        with st.container(horizontal=True):
            for pack in missing:
                if st.button(f"{pack.name}, {pack.size}", icon=":material/download:"):
                    work.start(PACK, packs.fetch_named, name=pack.name)
    work.outcome(PACK, "Fetching")


def providers() -> None:
    if visitor.is_served():
        st.info(
            "On a served app, only its owner can fetch a provider's record, with `pmviz fetch`."
        )
        return
    forget: dict[str, Any] = {"on_change": work.clear, "args": [PLAN]}
    provider = st.radio("Record", list(PROVIDERS), format_func=PROVIDERS.__getitem__, **forget)
    years = st.text_input("Years", "2019-2023", **forget)
    if st.button("Check the size"):
        work.clear(FETCH)
        work.start(PLAN, fetching.describe, provider=provider, years=years)
    if plan := work.outcome(PLAN, "Asking the provider"):
        st.text("\n".join(plan.value))
        if st.button("Download", type="primary"):
            work.clear(PLAN)
            work.start(FETCH, fetching.fetch, provider=provider, years=years)
            st.rerun()
    if work.outcome(FETCH, "Fetching"):
        st.success("Fetched. Every page that suits it now offers it.")
    st.caption("MERRA-2 and CAMS need a login, so they are fetched with `pmviz fetch`.")


def removal() -> None:
    own = [name for name, entry in library.entries().items() if entry.is_own]
    if not own:
        st.markdown("You have added nothing yet.")
        return
    name = st.selectbox("Dataset", own)
    report = library.entry(name).manifest["report"]
    st.text("\n".join([*report["understood"], *(f"Dropped: {line}" for line in report["dropped"])]))
    if st.button(
        "Remove",
        disabled=not st.checkbox(f"Delete {show.literal(name)} for good", key=f"delete {name}"),
    ):
        api.remove(name)
        st.rerun()
