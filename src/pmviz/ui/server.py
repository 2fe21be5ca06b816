"""The web server around the pages: how it starts, its one extra route, and how it stops."""

import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.routing import Route
from streamlit.web import cli as streamlit_cli

from pmviz import environment
from pmviz.errors import PmvizError
from pmviz.ui import assets, visitor, work

ROUTES = [Route(f"/{assets.ROUTE}/{{name}}", assets.serve)]


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    visitor.remove_abandoned()
    if not st.get_option("server.headless"):
        threading.Timer(0.5, _open_browser).start()  # by then the port is settled
    yield
    work.runner().close()


def _open_browser() -> None:
    """Streamlit does this for a plain script, but not for an st.App."""
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "0.0.0.0") or ":" in host else host
    webbrowser.open(f"http://{host}:{st.get_option('server.port')}")


def launch(host: str, port: int | None) -> None:
    try:
        socket.create_server((host, port or 0), family=socket.getaddrinfo(host, 0)[0][0]).close()
    except OSError as error:
        where = f"{host}:{port}" if port else host
        raise PmvizError(
            f"Cannot listen on {where}: {error.strerror}. Choose another --port or --host."
        ) from error
    options = ["--server.address", host, *(["--server.port", str(port)] if port else [])]
    streamlit_cli.main(["run", str(environment.APP_ROOT / "app.py"), *options], "streamlit")
