"""Who is looking: the machine's owner, or one of several visitors to a served app."""

import shutil
import tempfile
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pmviz import environment
from pmviz.engine.store.layers import Layer
from pmviz.engine.study import Study

ABANDONED_SECONDS = 24 * 3600
MOST_COMMON_BYTES = 500_000_000
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip")


def is_served() -> bool:
    """Whether this browser might be someone else's. Behind a proxy, anyone arrives by loopback."""
    if environment.shared() or st.get_option("server.address") not in _LOOPBACK:
        return True
    headers = st.context.headers if get_script_run_ctx(suppress_warning=True) else {}
    origin = urlsplit(headers.get("Origin", "")).hostname
    return origin not in (None, *_LOOPBACK) or any(name in headers for name in _PROXY_HEADERS)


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
    environment.visitor.set(folder())


def folder_for(study: Study, own: Path | None) -> Path | None:
    """Where a visitor's study is kept. Visitors share whatever owes nothing to their uploads.

    So a class that opens one link waits for one job, and the owner's store does not grow.
    """
    return own if own is None or study.is_upload else _common()


def _common() -> Path:
    return environment.home() / "visitors" / "common"


def make_room() -> None:
    Layer.under(_common()).trim(MOST_COMMON_BYTES)


def remove_abandoned() -> None:
    """A server that was killed leaves its visitors' folders behind."""
    for left in (environment.home() / "visitors").glob("*"):
        if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
            shutil.rmtree(left, ignore_errors=True)
