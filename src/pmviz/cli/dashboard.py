"""`pmviz app`."""

from typing import Annotated

import typer

LOOPBACK = "127.0.0.1"
Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="By default, 8501 or the next free.")
]
Host = Annotated[str, typer.Option(help="The address to listen on.")]


def app(port: Port = None, host: Host = LOOPBACK) -> None:
    """Open the dashboard."""
    from pmviz.ui import server

    server.launch(host, port)
