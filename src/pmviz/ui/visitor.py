"""Who is looking: the machine's owner, or one of several visitors to a served app."""

import shutil
import tempfile
import time
import uuid
from pathlib import Path

import streamlit as st

from pmviz import environment
from pmviz.data import library
from pmviz.store import Store

ABANDONED_SECONDS = 24 * 3600


def is_served() -> bool:
    return st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1")


def name() -> str:
    return st.session_state.setdefault("visitor", uuid.uuid4().hex)


def folder() -> Path | None:
    """A visitor's own layer of the store, which goes when their session does."""
    if not is_served():
        return None
    if "visitor_folder" not in st.session_state:
        parent = environment.home() / "visitors"
        parent.mkdir(parents=True, exist_ok=True)
        st.session_state["visitor_folder"] = tempfile.TemporaryDirectory(
            dir=parent, ignore_cleanup_errors=True
        )
    return Path(st.session_state["visitor_folder"].name)


def enter() -> None:
    """Let this script run see the visitor's uploads, and nobody else's."""
    library.visitor.set(folder())


def store() -> Store:
    return Store.open(folder())


def remove_abandoned() -> None:
    """A server that was killed leaves its visitors' folders behind."""
    for left in (environment.home() / "visitors").glob("*"):
        if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
            shutil.rmtree(left, ignore_errors=True)
